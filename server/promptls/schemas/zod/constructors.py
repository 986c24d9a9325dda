"""The functions of the `z` namespace."""

from collections.abc import Callable

from promptls.languages.javascript.objects import in_key_order
from promptls.languages.javascript.values import Array, Literal, Object, Slot
from promptls.model.values import Json, Unknown
from promptls.schemas.zod.arguments import ZodCall
from promptls.schemas.zod.checks import FORMATS, format_check
from promptls.schemas.zod.methods import apply_method, pipe
from promptls.schemas.zod.tree import Check, MetadataEntry, ZodNotModelled, ZodType

_PLAIN = frozenset(
    {"string", "number", "boolean", "null", "any", "unknown", "never", "undefined", "void"}
    | {"date", "bigint", "symbol", "nan", "function"}
)
_RANGES = ("int", "int32", "uint32", "float32", "float64")
_ISO_FORMATS = ("date", "time", "datetime", "duration")
# Methods that are also functions of a schema. Zod Mini has only these.
_METHODS = frozenset(
    {"nullish", "nonoptional", "exactOptional", "readonly", "_default", "prefault", "catch", "pipe"}
    | {"extend", "safeExtend", "merge", "pick", "omit", "partial", "required", "catchall", "keyof"}
)
# The position of the options, which may hold a description, where in Zod 3 it is not 0 or 1.
_OPTIONS_AT = {"discriminatedUnion": 2, "intersection": 2, "record": 2, "map": 2, "preprocess": 2}


def construct(namespace: str, call: ZodCall) -> ZodType:
    """`z.name(…)`, or `z.namespace.name(…)`."""
    schema = _construct(namespace, call)
    if schema.major == 3 and len(call.slots) > (index := _options_index(call)):
        options = call.value(index)
        if isinstance(options, Object) and (slot := options.members.get("description")):
            return schema.copy_with(
                call.link, metadata={"description": MetadataEntry(call.data_in(slot), call.link)}
            )
    return schema


def _options_index(call: ZodCall) -> int:
    return 0 if call.name in _PLAIN else _OPTIONS_AT.get(call.name, 1)


def _construct(namespace: str, call: ZodCall) -> ZodType:
    name = call.name
    if not namespace and name in _PLAIN:
        return call.make(name)
    if namespace == "coerce" and name in _PLAIN:
        return call.make(name, variant="coerced", variant_call=call.link)
    if not namespace and name in _SHARED:
        return _SHARED[name](call)
    if call.version[0] == 4:
        if namespace == ("iso" if name in _ISO_FORMATS else "") and name in FORMATS[4]:
            return call.make("string", checks=(format_check(call),))
        if not namespace and name in _ONLY_4:
            return _ONLY_4[name](call)
        if not namespace and name in _METHODS:
            method = call.without_first_argument()
            method.name = name.lstrip("_")
            return apply_method(call.schema(0), method)
    raise call.not_modelled("the function")


def _wrapper(call: ZodCall) -> ZodType:
    return call.make(call.name, inner=call.schema(0))


def _object(call: ZodCall) -> ZodType:
    schema = call.make("object", resolve=call.resolve)
    if call.has(0):
        shape = call.object(0)
        schema.shape = shape.members
        schema.unknown_fields = shape.rest.as_unknown() if shape.rest else None
    if call.name == "object":
        return schema
    method = call.without_first_argument()
    method.name = call.name.removesuffix("Object")
    return apply_method(schema, method)


def _union(call: ZodCall) -> ZodType:
    is_discriminated = call.name == "discriminatedUnion"
    options = call.schemas(1 if is_discriminated else 0)
    if not options:
        raise call.not_modelled()
    variant = "discriminated" if is_discriminated else "exclusive" if call.name == "xor" else ""
    return call.make("union", parts=options, variant=variant)


def _tuple(call: ZodCall) -> ZodType:
    if not call.array(0).is_complete:
        raise ZodNotModelled("the number of its items is not known")
    has_rest = call.version[0] == 4 and _is_given_a_schema(call, 1)
    return call.make("tuple", parts=call.schemas(0), rest=call.schema(1) if has_rest else None)


def _record(call: ZodCall) -> ZodType:
    kind = "map" if call.name == "map" else "record"
    if not _is_given_a_schema(call, 1):
        return call.make(kind, parts=(call.make("string"),), inner=call.schema(0))
    is_partial = call.name == "partialRecord" or call.version[0] == 3
    variant = "partial" if is_partial else ""
    return call.make(kind, parts=(call.schema(0),), inner=call.schema(1), variant=variant)


def _is_given_a_schema(call: ZodCall, index: int) -> bool:
    """Whether the argument is a schema, and not options or an error message."""
    return call.has(index) and not isinstance(call.value(index), Object | Literal)


def _enum(call: ZodCall) -> ZodType:
    given = call.value(0)
    if isinstance(given, Array):
        values = [(call.data_in(slot), slot) for slot in given.items]
        choices = tuple((str(value), value, slot) for value, slot in values)
    else:
        choices = _members_of_enum(call)
    if not choices or not all(type(value) in (str, int, float, Unknown) for _, value, _ in choices):
        raise call.not_modelled()
    if call.version[0] == 4:  # It keeps them as the keys of an object.
        choices = tuple(in_key_order({choice[0]: choice for choice in choices}).values())
    return call.make("enum", choices=choices, variant="" if isinstance(given, Array) else "native")


def _members_of_enum(call: ZodCall) -> tuple[tuple[str, Json, Slot], ...]:
    enum = call.object(0)
    members = [(name, call.data_in(slot), slot) for name, slot in enum.members.items()]
    if enum.rest or any(isinstance(value, Unknown) for _, value, _ in members):
        raise ZodNotModelled("the values of the enum are not all known")
    # TypeScript also maps each number back to its name.
    numbers = {str(value) for _, value, _ in members if not isinstance(value, str)}
    return tuple(member for member in members if member[0] not in numbers)


def _literal(call: ZodCall) -> ZodType:
    given = call.value(0)
    slots = given.items if isinstance(given, Array) and call.version[0] == 4 else [call.slot(0)]
    choices = tuple(("", call.data_in(slot), slot) for slot in slots)
    for _, value, _ in choices:
        if isinstance(value, Unknown):
            raise ZodNotModelled(value.reason)
    if not choices or any(isinstance(value, dict | list) for _, value, _ in choices):
        raise call.not_modelled()
    return call.make("literal", choices=choices)


def _lazy(call: ZodCall) -> ZodType:
    getter = call.function(0)
    lazy = call.make("lazy", getter_span=getter.span)
    lazy.target = lambda: call.resolve(call.evaluator.result_of(getter))
    return lazy


def _preprocess(call: ZodCall) -> ZodType:
    if call.version[0] == 3:
        return call.make("preprocess", inner=call.schema(1))
    return pipe(call.make("conversion"), call.schema(1), call.link)


def _custom(call: ZodCall) -> ZodType:
    if call.version[0] == 4:
        return call.make("custom")
    anything = call.make("any")
    return anything.wrapped("refine", call.link) if call.has(0) else anything


def _json(call: ZodCall) -> ZodType:
    value = call.make("lazy")
    scalars = map(call.make, ("string", "number", "boolean", "null"))
    record = call.make("record", parts=(call.make("string"),), inner=value)
    any_value = call.make("union", parts=(*scalars, call.make("array", inner=value), record))
    value.target = lambda: any_value
    return value


def _ranged_number(call: ZodCall) -> ZodType:
    return call.make("number", checks=(Check("range", call.name, call.link),))


_SHARED: dict[str, Callable[[ZodCall], ZodType]] = {
    **dict.fromkeys(("array", "set", "optional", "nullable", "promise"), _wrapper),
    **dict.fromkeys(("object", "strictObject"), _object),
    **dict.fromkeys(("union", "discriminatedUnion"), _union),
    **dict.fromkeys(("record", "map"), _record),
    **dict.fromkeys(("enum", "nativeEnum"), _enum),
    **dict.fromkeys(("custom", "instanceof"), _custom),
    "intersection": lambda call: call.make("intersection", parts=(call.schema(0), call.schema(1))),
    "tuple": _tuple,
    "literal": _literal,
    "lazy": _lazy,
    "preprocess": _preprocess,
}
_ONLY_4: dict[str, Callable[[ZodCall], ZodType]] = {
    **dict.fromkeys(_RANGES, _ranged_number),
    "looseObject": _object,
    "partialRecord": _record,
    "xor": _union,
    "json": _json,
    "transform": lambda call: call.make("conversion"),
    "codec": lambda call: pipe(call.schema(0), call.schema(1), call.link, "codec"),
    "stringbool": lambda call: pipe(call.make("string"), call.make("boolean"), call.link, "codec"),
}
