"""What an expression is known to be. Parts are evaluated only when they are asked for."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from promptls.languages.python.parsing import span_of
from promptls.model.origin import Origin
from promptls.model.reasons import depending_on
from promptls.model.traced import Traced
from promptls.text.limits import MAX_ALTERNATIVES
from promptls.text.source import Span
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.python.context import PythonContext
    from promptls.languages.python.frame import Frame
    from promptls.languages.python.module import Module


class Place(NamedTuple):
    """A syntax node, and the frame in which it is evaluated."""

    frame: Frame
    node: ast.AST

    @property
    def span(self) -> Span:
        return span_of(self.frame.source, self.node)

    @property
    def quoted(self) -> str:
        source, start, end = self.span
        return code(" ".join(source.span(start, min(end, start + 400)).text.split()))

    def with_node(self, node: ast.AST) -> Place:
        return Place(self.frame, node)


class SizedJson(NamedTuple):
    traced: Traced
    # How many values it expands to, and in how many levels.
    size: int
    levels: int


class Value:
    # Set on data that was not written in Python's literals, such as a model's schema.
    origin: Origin | None = None
    # The same data as JSON. It is set only while no code has changed the data.
    traced: Traced | None = None
    # The cached result of `tracing`, so that a shared constant is converted only once.
    measured: SizedJson | None = None
    # If this data stands for the result of a library's call: that call.
    made_by: Call | None = None
    # For a type: its JSON Schema, once that has been worked out.
    schema: Traced | None = None
    # True if `bool(value)` is certainly true, as for a function or a class.
    is_always_true = False

    def __init__(self, place: Place) -> None:
        self.place = place


class Slot:
    """An argument, an item or a member: the expression that stands there, and its value."""

    __slots__ = ("_compute", "_value", "key", "place")

    def __init__(
        self, place: Place, key: Span | None = None, compute: Callable[[], Value] | None = None
    ) -> None:
        self.place = place
        self.key = key
        self._compute = compute
        self._value: Value | None = None

    @classmethod
    def of(cls, value: Value, place: Place | None = None, key: Span | None = None) -> Slot:
        slot = cls(place or value.place, key)
        slot._value = value
        return slot

    @property
    def value(self) -> Value:
        if self._value is None:
            frame, node = self.place
            if self._compute:
                self._value = Opaque(self.place)  # What it sees if it leads back to itself.
            self._value = self._compute() if self._compute else frame.evaluate(node)
        return self._value

    def holding(self, value: Value) -> Slot:
        """A slot at the same place and key, with another value."""
        return Slot.of(value, self.place, self.key)


class Gap(Slot):
    """A placeholder in a list for any number of unknown items."""

    def __init__(self, place: Place, cause: Value) -> None:
        super().__init__(place, None, lambda: as_opaque(cause, place))


class PossibleItem(Gap):
    """An item that a list holds only if some condition is met."""

    def __init__(self, item: Slot) -> None:
        Slot.__init__(self, item.place, item.key, lambda: item.value)


class Opaque(Value):
    """What only running the code would tell."""

    def __init__(self, place: Place, reason: str = "", cause: Value | None = None) -> None:
        self.place = place
        self._reason = reason
        # The unknown value that it derives from, if that is not a part of its own expression.
        self.cause = cause
        # Whether it is a parameter that has no value here, or is taken from one.
        self.is_parameter = isinstance(place.node, ast.arg)

    @property
    def reason(self) -> str:
        text = self._reason or f"{self.place.quoted} is known only when the code runs"
        return depending_on(text, lambda: self.place.frame.program.parameters_behind(self))


class ChangedUnseen(Opaque):
    """A list or dictionary after code that was not followed has changed it."""

    def __init__(self, change: Place, before: Value, is_finished: bool = False) -> None:
        where = f"{change.span.line_name} of {code(change.frame.source.path.name)}"
        super().__init__(change, f"it may be changed on {where}", before)
        self.keys: list[Hashable] = before.keys if isinstance(before, ChangedUnseen) else []
        if isinstance(before, Dictionary):
            self.keys = list(before.members)
        # True for a dictionary if the change is over, so that a later `d[key] = …` is known.
        self.accepts_later_members = is_finished and isinstance(before, Dictionary)


class Constant(Value):
    def __init__(self, place: Place, value: object) -> None:
        self.place = place
        self.value = value


class Items(Value):
    """A list, tuple or set."""

    def __init__(self, place: Place, items: list[Slot], kind: type = list) -> None:
        super().__init__(place)
        self.items = items
        self.kind = kind


class Dictionary(Value):
    def __init__(
        self, place: Place, members: dict[Hashable, Slot], rest: Opaque | None = None
    ) -> None:
        super().__init__(place)
        self.members = members
        # Set when it may have further keys.
        self.rest = rest
        # The keys that were written before `rest` was spread in, and so may have been replaced.
        self.replaceable: frozenset[Hashable] = frozenset()
        self.repeated_keys: tuple[str, ...] = ()
        # The values that it may hold under keys that are not known.
        self.unnamed: list[Slot] = []

    def with_members(self, members: dict[Hashable, Slot]) -> Dictionary:
        result = Dictionary(self.place, members, self.rest)
        result.origin, result.made_by = self.origin, self.made_by
        result.replaceable, result.unnamed = self.replaceable, self.unnamed
        return result


class Either(Value):
    """One of several values, depending on the path that the code takes."""

    def __init__(self, place: Place, options: list[Value]) -> None:
        super().__init__(place)
        self.options = options
        # Set if it is known though the value is not, as for `unknown and False`.
        self.truth: bool | None = None


class External(Value):
    """Something from outside the project, by its dotted name, such as `builtins.str`."""

    def __init__(self, place: Place, name: str) -> None:
        super().__init__(place)
        self.name = name


class Namespace(Value):
    """A module of the project, or a folder of them with no `__init__.py`."""

    def __init__(self, place: Place, stem: Path, module: Module | None) -> None:
        super().__init__(place)
        self.stem = stem
        self.module = module


class Member(Value):
    """An attribute that the project does not define."""

    def __init__(self, place: Place, owner: Value, name: str) -> None:
        super().__init__(place)
        self.owner = owner
        self.name = name


class Call(Value):
    """The result of a call that was not followed."""

    def __init__(
        self, place: Place, callee: Value, positional: Items, keywords: Dictionary
    ) -> None:
        super().__init__(place)
        self.callee = callee
        self.positional = positional.items
        self.keywords = keywords

    @property
    def name(self) -> str:
        return name_of(self.callee)

    def argument(self, position: int | None, keyword: str = "") -> Slot | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.members.get(keyword)


class Subscripted(Value):
    """A generic type with its arguments. `A | B` is `typing.Union` with two."""

    def __init__(self, place: Place, base: Value, arguments: list[Slot]) -> None:
        super().__init__(place)
        self.base = base
        self.arguments = arguments


class TypeVariable(Value):
    def __init__(self, place: Place, name: str, declaration: Call | None) -> None:
        super().__init__(place)
        self.name = name
        self.declaration = declaration


class NamedType(Value):
    """What `type Name = ...` makes."""

    def __init__(self, place: Place, name: str, target: Slot) -> None:
        super().__init__(place)
        self.name = name
        self.target = target


class Function(Value):
    is_always_true = True

    def __init__(
        self, place: Place, receiver: Value | None = None, partial: Call | None = None
    ) -> None:
        super().__init__(place)
        self.receiver = receiver
        # The arguments that `functools.partial` has given it so far.
        self.partial = partial

    def on(self, receiver: Value | None) -> Function:
        return Function(self.place, receiver, self.partial)


class Instance(Value):
    """An object of a class. With no `call`, only its type is known, as for a parameter."""

    def __init__(self, place: Place, of: Value, call: Call | None = None) -> None:
        super().__init__(place)
        self.of = of
        self.call = call
        self.is_always_true = call is not None
        # Set if whoever constructs or extends the class could tell more about it.
        self.context: PythonContext | None = None
        # By their definitions, the runs of its methods that have been needed so far.
        self.method_runs: dict[ast.AST, Frame] | None = None
        # What `super().__init__` gives to a library's base class.
        self.base_call: Call | None = None

    @property
    def is_class_itself(self) -> bool:
        """`cls` may be any subclass, so like `self` it has the class's attributes but no schema."""
        return getattr(self.place.node, "arg", "") == "cls"


def name_of(value: Value) -> str:
    return value.name if isinstance(value, External) else ""


def text_of(value: Value) -> str | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, str) else None


def is_none(value: Value) -> bool:
    return isinstance(value, Constant) and value.value is None


def truth_of(value: Value) -> bool | None:
    if isinstance(value, Constant):
        return bool(value.value)
    if isinstance(value, Dictionary):
        return bool(value.members) or (None if value.rest else False)
    if isinstance(value, Items):
        is_any_certain = any(not isinstance(item, Gap) for item in value.items)
        return is_any_certain or (None if value.items else False)
    if isinstance(value, Either):
        if value.truth is not None:
            return value.truth
        truths = set(map(truth_of, value.options))
        return truths.pop() if len(truths) == 1 else None
    return True if value.is_always_true else None


def known_items(value: Value) -> list[Slot] | None:
    """The items of a list, tuple or set, if it is certain how many there are."""
    if not isinstance(value, Items) or any(isinstance(item, Gap) for item in value.items):
        return None
    return value.items


def options_of(value: Value) -> list[Value]:
    return value.options if isinstance(value, Either) else [value]


def either(place: Place, values: Iterable[Value]) -> Value:
    """One value if they are all the same, which is how two imports of one name end up."""
    values = list(values)
    if len(values) == 1:
        return values[0]
    distinct: dict[object, Value] = {}
    for value in values:
        for option in options_of(value):
            distinct.setdefault(_identity(option), option)
    options = list(distinct.values())
    if len(options) == 1:
        return options[0]
    return Either(place, options) if 0 < len(options) <= MAX_ALTERNATIVES else Opaque(place)


def as_opaque(value: Value, place: Place) -> Opaque:
    """An unknown value that says why `value`, which stands at `place`, is no plain data."""
    if isinstance(value, Opaque):
        return value
    # Where branches set one key, `place` may be the literal that another branch gives it.
    is_misleading = isinstance(value, Member) and isinstance(place.node, ast.Dict | ast.Constant)
    opaque = Opaque(value.place if isinstance(value, Call) or is_misleading else place)
    if isinstance(value, Either):
        opaque = Opaque(place, f"{place.quoted} depends on the path that the code takes")
    elif isinstance(value, External):
        opaque = Opaque(place, f"{place.quoted} is not defined in this project")
    opaque.is_parameter, opaque.cause = is_from_parameter(value), value
    return opaque


def is_from_parameter(value: Value) -> bool:
    while isinstance(value, Member | Call):
        value = value.owner if isinstance(value, Member) else value.callee
    if isinstance(value, Either):
        return any(map(is_from_parameter, value.options))
    if isinstance(value, Instance):
        return value.context is not None or isinstance(value.place.node, ast.arg)
    return isinstance(value, Opaque) and value.is_parameter


def _identity(value: Value) -> object:
    if isinstance(value, Constant) and isinstance(value.value, Hashable):
        return type(value.value), value.value
    return name_of(value) or value
