"""The parts of Python's standard library with which people build schemas."""

import ast
import os
from collections.abc import Callable
from pathlib import Path

from promptls.languages.documents import parse_document
from promptls.languages.json_document import parse_json
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.containers import iterate, key_of, look_up, merge, possibly
from promptls.languages.python.operators import path_constant, text_constant
from promptls.languages.python.tracing import from_traced
from promptls.languages.python.values import (
    Call,
    Constant,
    Dictionary,
    External,
    Function,
    Gap,
    Items,
    Member,
    Opaque,
    Place,
    Slot,
    Subscripted,
    TypeVariable,
    Value,
    either,
    is_none,
    known_items,
    name_of,
    options_of,
    text_of,
)
from promptls.model.finding import Malformed
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.text.source import Source
from promptls.text.wording import code

_PLAIN_TYPES = {each.__name__: each for each in (dict, list, tuple, str, int, float, bool, type)}
_TEXT_METHODS = ("strip", "lstrip", "rstrip", "lower", "upper", "title", "capitalize")


def result_of(call: Call) -> Value | None:
    if isinstance(call.callee, Member):
        return _method(call, call.callee.owner, call.callee.name)
    if call.name == "builtins.dict":
        return _dictionary(call)
    if call.name == "builtins.list" and not call.positional:
        return Items(call.place, [])
    function = _FUNCTIONS.get(call.name)
    return function(call, call.positional[0]) if function and call.positional else None


def path_attribute(owner: Constant, name: str, use: Place) -> Value | None:
    path = owner.value
    return Constant(use, path.parent) if isinstance(path, Path) and name == "parent" else None


def _dictionary(call: Call) -> Value:
    if not call.positional:
        return call.keywords
    return merge(call.place, [call.positional[0], Slot.of(call.keywords)])


def _method(call: Call, owner: Value, name: str) -> Value | None:
    if isinstance(owner, Dictionary | Items) and name == "copy":
        return owner
    if isinstance(owner, Dictionary):
        return _dictionary_method(call, owner, name)
    if isinstance(owner, Constant) and isinstance(owner.value, Path):
        return owner if name in ("resolve", "absolute") else _path_method(call, owner.value, name)
    text = text_of(owner)
    if text is not None and name in _TEXT_METHODS and not call.positional:
        return text_constant(call.place, [getattr(text, name)()])
    if text is not None and name == "replace":
        old_and_new = _texts(Items(call.place, call.positional)) or []
        if len(old_and_new) == 2 and old_and_new[0]:
            return text_constant(call.place, text.split(old_and_new[0]), old_and_new[1])
    if text is not None and name == "join" and call.positional:
        parts = _texts(iterate(call.positional[0]))
        return None if parts is None else text_constant(call.place, parts, text)
    return None


def _dictionary_method(call: Call, owner: Dictionary, name: str) -> Value | None:
    place = call.place
    if name in ("get", "pop") and call.positional:
        key = key_of(call.positional[0].value)
        default = call.positional[1].value if call.positional[1:] else Constant(place, None)
        found = look_up(owner, key, place)
        if found is None:
            return None if owner.rest else default
        # None also stands for a member that may be absent.
        options = [default if is_none(each) else each for each in options_of(found)]
        is_there = key is not None and key.value in owner.members
        return either(place, options if is_there else [*options, default])
    if name not in ("keys", "values", "items"):
        return None
    unknown = Slot.of(owner.rest or Opaque(place))
    entries = [(Slot.of(Constant(place, key)), slot) for key, slot in owner.members.items()]
    entries += ((unknown, slot) for slot in owner.unnamed)
    items = [
        Slot.of(Items(place, list(pair), tuple)) if name == "items" else pair[name == "values"]
        for pair in entries
    ]
    certain = len(owner.members)
    unseen = [Gap(place, owner.rest)] if owner.rest and not owner.unnamed else []
    return Items(place, [*items[:certain], *map(possibly, items[certain:]), *unseen])


def _texts(value: Value) -> list[str] | None:
    items = known_items(value)
    texts = [text_of(key_of(item.value) or item.value) for item in items or ()]
    return None if items is None or None in texts else [text or "" for text in texts]


def _sorted(call: Call, first: Slot) -> Value | None:
    value = first.value
    texts = _texts(value if isinstance(value, Items) else iterate(first))
    if texts is None or call.keywords.members:
        return None
    ordered = sorted(set(texts) if isinstance(value, Items) and value.kind is set else texts)
    return Items(call.place, [Slot.of(Constant(call.place, text)) for text in ordered])


def _set(call: Call, first: Slot) -> Value:
    value = first.value
    return Items(call.place, (value if isinstance(value, Items) else iterate(first)).items, set)


def _length(call: Call, first: Slot) -> Value | None:
    items = known_items(iterate(first))
    return None if items is None else Constant(call.place, len(items))


def _is_instance(call: Call, first: Slot) -> Value | None:
    """For plain data and for classes, which is what tells one form of a schema from another."""
    tested = call.positional[-1].value
    kinds = [each.value for each in known_items(tested) or ()] or [tested]
    if isinstance(tested, Subscripted) and name_of(tested.base) == "typing.Union":
        kinds = [each.value for each in tested.arguments]
    if call.name == "inspect.isclass":
        kinds = [External(call.place, "builtins.type")]
    # Other tests are left undecided, since their value is often a costly list of messages.
    is_for_schema = any(name_of(each) in ("builtins.dict", "builtins.type") for each in kinds)
    if not is_for_schema and not _is_parameter(first.place):
        return None
    verdict, *others = {_is_one_of(each, kinds) for each in options_of(first.value)}
    return None if others or verdict is None else Constant(call.place, verdict)


def _is_one_of(value: Value, kinds: list[Value]) -> bool | None:
    own = _type_of(value)
    if own is None:
        return None
    names = [name_of(each).removeprefix("builtins.") for each in kinds]
    if any(issubclass(own, _PLAIN_TYPES[each]) for each in names if each in _PLAIN_TYPES):
        return True
    # Another class may be a protocol or an abstract base that plain data fits.
    is_known = (
        name in _PLAIN_TYPES
        or name == "pydantic.BaseModel"
        or (is_none(value) and isinstance(kind, Class))
        for name, kind in zip(names, kinds, strict=True)
    )
    return False if all(is_known) else None


def _type_of(value: Value) -> type | None:
    if isinstance(value, Dictionary):
        return None if value.made_by else dict
    if isinstance(value, Items):
        return value.kind
    if isinstance(value, Constant):
        return type(value.value)
    return type if isinstance(value, Class) else None


def _is_subclass(call: Call, first: Slot) -> Value | None:
    cls, base = unsubscripted(first.value), call.positional[-1].value
    if not isinstance(cls, Class):
        return None
    is_known = cls.library_bases <= {"pydantic.BaseModel", "abc.ABC"}
    if isinstance(base, Class):
        is_derived = any(each.node is base.node for each in cls.classes)
        is_known &= "typing.Protocol" not in base.library_bases
    else:
        is_derived = name_of(base) in cls.library_bases - {""}
        is_known &= name_of(base) == "pydantic.BaseModel"
    return Constant(call.place, is_derived) if is_derived or is_known else None


def _origin_of_type(call: Call, first: Slot) -> Value | None:
    value = first.value
    name = name_of(value.base).rpartition(".")[2].lower() if isinstance(value, Subscripted) else ""
    if name in _PLAIN_TYPES:
        return External(call.place, f"builtins.{name}")
    return Constant(call.place, None) if isinstance(value, Class | Dictionary) else None


def _is_parameter(place: Place) -> bool:
    frame, node = place
    variable = frame.scopes.variable(node.id, node) if isinstance(node, ast.Name) else None
    return variable is not None and isinstance(variable.bindings[0], ast.arg)


def _partial(call: Call, first: Slot) -> Value | None:
    function = first.value
    if not isinstance(function, Function) or function.partial:
        return None
    given = Call(call.place, function, Items(call.place, call.positional[1:]), call.keywords)
    return Function(function.place, function.receiver, given)


def _enumerate(call: Call, first: Slot) -> Value:
    place, items = call.place, iterate(first).items
    pairs = (Slot.of(Items(place, [Slot.of(Opaque(place)), item], tuple)) for item in items)
    return Items(
        place, [possibly(p) if isinstance(i, Gap) else p for p, i in zip(pairs, items, strict=True)]
    )


def _dedent(call: Call, first: Slot) -> Value | None:
    from textwrap import dedent

    text = text_of(first.value)
    return None if text is None else text_constant(call.place, [dedent(text)])


def _type_arguments(call: Call, first: Slot) -> Value | None:
    value = first.value
    if isinstance(value, Subscripted) and name_of(value.base) == "typing.Literal":
        return Items(call.place, value.arguments, tuple)
    return None


def _path_of(value: Value) -> Path | None:
    path = value.value if isinstance(value, Constant) else None
    return Path(path) if isinstance(path, str | Path) else None


def _path(call: Call, _: Slot) -> Value | None:
    parts = [path for slot in call.positional if (path := _path_of(slot.value))]
    if len(parts) < len(call.positional):
        return None
    path = Path(*parts)
    return path_constant(call.place, path.parent if call.name == "os.path.dirname" else path)


def _path_method(call: Call, path: Path, name: str) -> Value | None:
    argument = text_of(call.positional[0].value) if len(call.positional) == 1 else None
    if argument and name in ("joinpath", "with_name"):
        return path_constant(call.place, (path if name == "joinpath" else path.parent) / argument)
    return None


def _opened_path(value: Value) -> Path | None:
    """The file of `open(path)`, `path.read_text()`, `open(path).read()` and their like."""
    while isinstance(value, Call):
        callee = value.callee
        if value.name == "builtins.open" and value.positional:
            return _path_of(value.positional[0].value)
        if not isinstance(callee, Member):
            break
        if callee.name in ("open", "read_text", "read_bytes"):
            return _path_of(callee.owner)
        if callee.name != "read":
            break
        value = callee.owner
    return None


def _load_json(call: Call, first: Slot) -> Value | None:
    place, text = call.place, text_of(first.value)
    source = _data_file(place, path) if (path := _opened_path(first.value)) else None
    try:
        if text is not None and place.frame.program.spend(len(text) // 8):
            return _parse_text(first.value.place, text)
        return from_traced(parse_document(source), place) if source else None
    except Malformed as error:
        what = code(source.path.name) if source else "its text"
        return Opaque(place, f"{what} is not valid JSON: {error}")


def _data_file(place: Place, path: Path) -> Source | None:
    """A relative path depends on the working directory, so it must fit exactly one folder."""
    module = place.frame.module
    paths = {Path(os.path.normpath(folder / path)) for folder in module.folders}
    inside = (each for each in paths if each.is_relative_to(module.folders[-1]))
    found = list(filter(None, map(module.program.loader.find, inside)))
    for each in found:
        module.program.note_import(module.source.path, each.path)
    return found[0] if len(found) == 1 and path.suffix == ".json" else None


def _parse_text(place: Place, text: str) -> Value:
    literal = place.span
    parsed = parse_json(Source.from_text(literal.source.path, text))
    return from_traced(Traced(parsed.value, Origin(literal, Notation.DERIVED)), place)


_FUNCTIONS: dict[str, Callable[[Call, Slot], Value | None]] = {
    "builtins.list": lambda call, first: Items(call.place, iterate(first).items),
    "builtins.tuple": lambda call, first: Items(call.place, iterate(first).items, tuple),
    "builtins.set": _set,
    "builtins.frozenset": _set,
    "builtins.sorted": _sorted,
    "builtins.len": _length,
    "builtins.isinstance": _is_instance,
    "builtins.issubclass": _is_subclass,
    "typing.get_origin": _origin_of_type,
    "builtins.enumerate": _enumerate,
    "inspect.isclass": _is_instance,
    "functools.partial": _partial,
    "copy.copy": lambda _, first: first.value,
    "copy.deepcopy": lambda _, first: first.value,
    "json.load": _load_json,
    "json.loads": _load_json,
    "textwrap.dedent": _dedent,
    "typing.cast": lambda call, _: call.positional[-1].value,
    "typing.NewType": lambda call, _: call.positional[-1].value,
    "typing.get_args": _type_arguments,
    "typing.TypeVar": lambda call, name: TypeVariable(call.place, text_of(name.value) or "", call),
    **dict.fromkeys(("pathlib.Path", "os.path.join", "os.path.dirname"), _path),
    **dict.fromkeys(("os.path.abspath", "os.path.realpath"), _path),
}
