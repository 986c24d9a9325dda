"""Names that TypeScript accepts for a type."""

from collections.abc import Container, Mapping

# Keywords, built-in types, and the two generics that rendered types use.
_RESERVED = """
    Array Record abstract any arguments as asserts await bigint boolean break case catch class const
    continue debugger default delete do else enum eval export extends false finally for function
    globalThis if implements import in infer instanceof interface intrinsic keyof let never new null
    number object package private protected public readonly return static string super switch symbol
    this throw true try typeof undefined unique unknown var void while with yield
"""


def is_identifier(name: str) -> bool:
    return name.replace("$", "_").isidentifier()


def identifier(name: str) -> str:
    """`name` with an underscore for each character that no identifier may hold."""
    if not is_identifier(name):
        name = "".join(each if is_identifier("_" + each) else "_" for each in name) or "Schema"
    return name if is_identifier(name) else "_" + name


class TypeNames:
    """Hands out each name once."""

    def __init__(
        self,
        declared: Container[str] = (),
        shared: Container[str] = (),
        numbers: Mapping[str, int] | None = None,
    ) -> None:
        """Avoids the `declared` names, but may reuse the `shared` ones among them.

        `numbers` holds the last suffix that an earlier `TypeNames` gave to each name.
        """
        self._declared = declared
        self._shared = shared
        self._earlier_numbers = numbers or {}
        self._reserved = set(_RESERVED.split())
        self._taken: set[str] = set()
        # For each stem, the number that its last name has.
        self.numbers: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        stem = identifier(wanted)
        name = stem = stem + "_" if stem in self._reserved else stem
        while name in self._taken or (name in self._declared and name not in self._shared):
            self.numbers[stem] = self.numbers.get(stem, self._earlier_numbers.get(stem, 1)) + 1
            name = f"{stem}{self.numbers[stem]}"
        self._taken.add(name)
        return name
