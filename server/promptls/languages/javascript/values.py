"""The values that expressions evaluate to. Each remembers the syntax that made it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, TypeAlias

from promptls.model.traced import Traced
from promptls.text.source import Source, Span

if TYPE_CHECKING:
    from tree_sitter import Node

    from promptls.languages.javascript.context import JavaScriptContext
    from promptls.languages.javascript.scope import Scope
    from promptls.languages.javascript.unknowns import Rest

    # An expression, or a part of some data such as an imported JSON file.
    Place: TypeAlias = Node | Traced


class Undefined(Enum):
    UNDEFINED = "undefined"


UNDEFINED = Undefined.UNDEFINED
NOT_READ = object()
# A whole number is always an `int`.
Primitive: TypeAlias = str | int | float | bool | Undefined | None


class Value:
    """What an expression evaluates to. A constant is the same object wherever it is used."""

    __slots__ = ("place", "source")

    def __init__(self, source: Source, place: Place) -> None:
        self.source = source
        self.place = place

    @property
    def span(self) -> Span:
        """The text that defines the value."""
        place = self.place
        if isinstance(place, Traced):
            return place.origin.span
        return Span(self.source, place.start_byte, place.end_byte)


class Opaque(Value):
    """What only running the code would tell. In an array, it may stand for any number of items."""

    __slots__ = ("is_parameter", "reason")

    def __init__(
        self, source: Source, place: Place, reason: str, is_parameter: bool = False
    ) -> None:
        self.source, self.place = source, place
        # Whether it is a parameter that has no value here, or is taken from one.
        self.is_parameter = is_parameter
        # Completes "This cannot be checked because …".
        self.reason = reason


class Either(Opaque):
    """One of several values, as a condition decides at run time."""

    __slots__ = ("branches",)

    def __init__(self, source: Source, place: Place, reason: str, branches: Sequence[Slot]) -> None:
        super().__init__(source, place, reason)
        self.branches = branches


class AndOr(Either):
    """`a && b` or `a || b`, where `a` is not known. The second branch is `b`."""

    __slots__ = ("deciding_truth",)

    def __init__(self, either: Either, deciding_truth: bool) -> None:
        super().__init__(either.source, either.place, either.reason, either.branches)
        # If `b` has this truth, so has the whole: false for `&&`, and true for `||`.
        self.deciding_truth = deciding_truth


class PossibleItems(Either):
    """Stands in an array for any of its branches, or for none."""

    __slots__ = ()


class Literal(Value):
    __slots__ = ("value",)

    def __init__(self, source: Source, place: Place, value: Primitive) -> None:
        self.source, self.place = source, place
        self.value = value


class RegExp(Value):
    __slots__ = ("flags", "pattern")

    def __init__(self, source: Source, place: Place, pattern: str, flags: str) -> None:
        self.source, self.place = source, place
        self.pattern, self.flags = pattern, flags


class Array(Value):
    __slots__ = ("is_complete", "items")

    def __init__(
        self, source: Source, place: Place, items: list[Slot], is_complete: bool = True
    ) -> None:
        self.source, self.place = source, place
        self.items = items
        # False after a spread of something unknown, which is then one opaque item.
        self.is_complete = is_complete


class Object(Value):
    """An object literal, an enum or a module's exports. Keys are in JavaScript's order."""

    __slots__ = ("members", "repeated_keys", "rest")

    def __init__(
        self,
        source: Source,
        place: Place,
        members: dict[str, Slot],
        rest: Rest | None = None,
        repeated_keys: tuple[str, ...] = (),
    ) -> None:
        self.source, self.place = source, place
        self.members = members
        # Set when it may have further keys, as after a spread of something unknown.
        self.rest = rest
        self.repeated_keys = repeated_keys

    def possible_members(self) -> dict[str, Slot]:
        """The members, including those that a condition or a later change may add."""
        return {**self.rest.possible, **self.members} if self.rest else self.members

    def with_members(self, members: dict[str, Slot], rest: Rest | None) -> Object:
        kind = Map if isinstance(self, Map) else Object
        return kind(self.source, self.place, members, rest, self.repeated_keys)


class Map(Object):
    """A `Map`, whose entries stand as its members."""

    __slots__ = ()


class Class(Object):
    """A class. Its `members` are its static members."""

    __slots__ = ("body", "declaration", "scope")

    def __init__(self, scope: Scope, declaration: Node, rest: Rest) -> None:
        super().__init__(scope.source, declaration, {}, rest)
        self.scope = scope
        self.declaration = declaration
        self.body = declaration.child_by_field_name("body") or declaration


class Instance(Object):
    __slots__ = ("arguments", "bodies", "context", "library_base", "of")

    def __init__(
        self, made_at: Value, of: Class, arguments: Sequence[Slot] | None, rest: Rest | None
    ) -> None:
        super().__init__(made_at.source, made_at.place, {}, rest)
        self.of = of
        # None if only its class is known.
        self.arguments = arguments
        # The scopes in which it is `this`: the body of its class, then those of the bases.
        self.bodies: dict[Node, Scope] = {}
        # The same object, if its class extends one from a package.
        self.library_base: External | None = None
        # Set if whoever constructs or extends the class could tell more about it.
        self.context: JavaScriptContext | None = None


class Function(Value):
    __slots__ = ("_run", "node", "result", "scope")

    def __init__(self, scope: Scope, node: Node, run: Callable[[Scope, Node], Value]) -> None:
        self.source, self.place = scope.source, node
        # The scope in which it was made.
        self.scope = scope
        self.node = node
        self._run = run
        # Kept by a reader that must see the same value each time, as for `z.lazy`.
        self.result: Slot | None = None

    def call(self, arguments: Sequence[Slot] | None) -> Value:
        """With None, the arguments are not known."""
        return self.scope.inner(self.node, arguments).evaluate(self.node, self._run)


class External(Value):
    """The last link of a chain that starts at a package, or at a global name.

    With `import { z } from "zod"`, `z.string().min(1)` is `min(1)`, whose target is `string()`,
    whose target is `z`, whose target is the package itself.
    """

    __slots__ = ("arguments", "is_new", "meaning", "name", "package", "stands_for", "target")

    def __init__(
        self,
        source: Source,
        place: Place,
        package: str,
        target: External | None = None,
        name: str = "",
        arguments: Sequence[Slot] | None = None,
        is_new: bool = False,
    ) -> None:
        self.source, self.place = source, place
        # As it is imported, such as `zod/v4`, less any `npm:` and version. Empty for a global.
        self.package = package
        self.target = target
        # The member that is read or called: `default` for a default import, and empty for the
        # package itself or for a call of a call's result.
        self.name = name
        # None unless the member is called. A spread of something unknown is one opaque argument.
        self.arguments = arguments
        self.is_new = is_new
        # The unknown value, if this is only what its declared type says.
        self.stands_for: Value | None = None
        # What a reader of its package has made of it, such as a Zod schema.
        self.meaning: object = NOT_READ

    def chain(self) -> list[External]:
        """The links from the package, which is left out, to this one."""
        links = []
        link = self
        while link.target is not None:
            links.append(link)
            link = link.target
        return links[::-1]

    @property
    def name_span(self) -> Span:
        """The token that names this link, such as `min`."""
        node = self.place
        if isinstance(node, Traced):
            return self.span
        for field in ("function", "constructor", "property"):
            node = node.child_by_field_name(field) or node
        return Span(self.source, node.start_byte, node.end_byte)


class Slot:
    """An argument, an item or a member. It is evaluated when first asked for."""

    __slots__ = ("_evaluate", "_value", "key_node", "place", "source")

    def __init__(
        self,
        source: Source,
        place: Place,
        evaluate: Callable[[Node], Value] | None,
        key_node: Node | None = None,
    ) -> None:
        self.source = source
        self.place = place
        self.key_node = key_node
        self._evaluate = evaluate
        self._value: Value | None = None

    @classmethod
    def of(cls, value: Value, standing_at: Slot | None = None) -> Slot:
        """A slot that holds `value`, placed at `standing_at` or else where the value was made."""
        if standing_at is None:
            slot = cls(value.source, value.place, None)
        else:
            slot = cls(standing_at.source, standing_at.place, None, standing_at.key_node)
        slot._value = value
        return slot

    @property
    def value(self) -> Value:
        if self._value is None:
            evaluate, self._evaluate = self._evaluate, None
            if evaluate is None or isinstance(self.place, Traced):
                return Opaque(self.source, self.place, "it is defined in terms of itself")
            self._value = evaluate(self.place)
        return self._value

    @property
    def known_value(self) -> Value | None:
        """The value, if it takes no evaluation to get it."""
        return self._value

    @property
    def use(self) -> Span:
        """The expression that stands here: the value itself, or a name that leads to it."""
        place = self.place
        if isinstance(place, Traced):
            return place.origin.use
        return Span(self.source, place.start_byte, place.end_byte)

    @property
    def key(self) -> Span | None:
        if isinstance(self.place, Traced):
            return self.place.origin.key
        node = self.key_node
        return None if node is None else Span(self.source, node.start_byte, node.end_byte)


# Asked when the evaluator needs the contents of an external value: for a spread, `Object.keys`,
# `.map` or a template. It gives a plain value, or None if it cannot tell.
PlainValueOf: TypeAlias = Callable[[External], Value | None]
