"""The test cases in a `*.cases.yaml` file, as they are written."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from promptls.languages.documents import parse_document
from promptls.model.finding import Anchor, Finding
from promptls.model.intents import Fix, RenameKey
from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject
from promptls.providers.profiles.keywords import KEYWORDS
from promptls.readers.reading_builder import ReadingBuilder, non_null, one_or_many
from promptls.text.source import Source, Span
from promptls.text.wording import closest, code, listed

KEYS = ("name", "vars", "var-files", "files", "expect", "expect-schema")
INVALID_CASE = "invalid-case"


class WrittenCase(NamedTuple):
    name: str
    # Its first line.
    span: Span
    # Both are mappings, which may be empty.
    vars: Traced
    var_files: Traced
    files: Sequence[Traced]
    expect: Traced | None
    expect_schema: Traced | None


def load(source: Source, builder: ReadingBuilder) -> list[WrittenCase]:
    """Raises `Malformed`. Any other mistake is an error in `notes`."""
    document = parse_document(source)
    if not isinstance(document.value, list | None):
        builder.error(
            document, INVALID_CASE, "A cases file must be a list. Start each case with `- `"
        )
    cases = []
    for number, entry in enumerate(document.items(), 1):
        if isinstance(entry.value, dict):
            cases.append(_case(number, entry, builder))
        else:
            builder.error(
                entry, INVALID_CASE, "A case must be a mapping, as in `- vars: {text: Hello}`"
            )
    return cases


def has_own_keys(data: bytes) -> bool:
    """True if the file has keys that only promptls uses. Other tools use this ending too."""
    return bool(re.search(rb"(?m)^(?:- |  )(?:var-files|expect-schema):", data))


def findings_in(builder: ReadingBuilder) -> list[Finding]:
    return [each for each in builder.found if isinstance(each, Finding)]


def rename_fix(name: str, known: Sequence[str]) -> tuple[str, Fix | None]:
    """A sentence to append to a message about a key, and the fix that goes with it."""
    meant = closest(name, known, similarity=0.6)
    if meant is None:
        return "", None
    fix = Fix(f"Change to {code(meant)}", RenameKey(meant), is_safe=False)
    return f". Did you mean {code(meant)}?", fix


def _case(number: int, entry: Traced, builder: ReadingBuilder) -> WrittenCase:
    builder.complete_keys_with(entry, KEYS)
    for key, member in entry.members().items():
        # A misspelt `expect` would let the case pass with nothing compared.
        if key not in KEYS:
            advice, fix = rename_fix(key, KEYS)
            advice = advice or f". Use {listed([*map(code, KEYS)], 'or')}"
            builder.error(
                member, INVALID_CASE, f"A case has no {code(key)}{advice}", Anchor.KEY, fix
            )
    _report_repeated_keys(entry, builder)
    variables, var_files = _mapping(entry, "vars", builder), _mapping(entry, "var-files", builder)
    paths = one_or_many(entry.get("files"))
    for path in (*paths, *var_files.members().values()):
        if not (isinstance(path.value, str) and path.value):
            builder.error(
                path, INVALID_CASE, "This must be the path of a file, from this file's folder"
            )
    for name in var_files.value.keys() & variables.value.keys():
        builder.error(var_files[name], INVALID_CASE, f"`vars` sets {code(name)} too", Anchor.KEY)
    schema, name = entry.get("expect-schema"), non_null(entry, "name")
    if schema and not isinstance(schema.value, dict):
        builder.error(schema, INVALID_CASE, "`expect-schema` must be a JSON Schema, as a mapping")
    elif schema:
        _report_unknown_keywords(schema, builder)
    return WrittenCase(
        str(name.value) if name else f"case {number}",
        entry.origin.span.first_line(),
        variables,
        var_files,
        paths,
        entry.get("expect"),
        schema,
    )


def _mapping(entry: Traced, key: str, builder: ReadingBuilder) -> Traced:
    member = non_null(entry, key)
    if member and isinstance(member.value, dict):
        return member
    if member:
        builder.error(
            member, INVALID_CASE, f"{code(key)} must be a mapping from the names of inputs"
        )
    return entry.derived({})


def _report_unknown_keywords(schema: Traced, builder: ReadingBuilder) -> None:
    """A validator ignores an unknown keyword, so the case would pass with nothing compared."""
    for pointer, node in walk(schema.value):
        for key in (each for each in node if each not in KEYWORDS):
            meant = closest(key, KEYWORDS, similarity=0.8)
            advice = (
                f"Did you mean {code(meant)}?" if meant else "A field belongs under `properties`"
            )
            message = f"JSON Schema has no keyword {code(key)}. {advice}"
            builder.error(schema.at((*pointer, key)), INVALID_CASE, message, Anchor.KEY)


def _report_repeated_keys(part: Traced, builder: ReadingBuilder) -> None:
    """With its dash forgotten, a case would silently replace the one above it."""
    if isinstance(part.value, IrregularObject):
        for key in part.value.repeated_keys:
            message = f"{code(key)} is given twice, so the first is lost"
            builder.error(part[key], "duplicate-key", message, Anchor.KEY)
    for inner in (*part.members().values(), *part.items()):
        if isinstance(inner.value, dict | list):
            _report_repeated_keys(inner, builder)
