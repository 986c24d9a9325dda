"""The methods of a Zod schema, each of which gives a new schema."""

from collections.abc import Callable
from typing import Any, TypeAlias

from promptls.languages.javascript.tracing import to_traced
from promptls.languages.javascript.values import External, Function, Slot
from promptls.model.schema import APPLICATORS
from promptls.model.values import Overlay, Unknown, is_complete
from promptls.schemas.zod.arguments import ZodCall
from promptls.schemas.zod.checks import read_checks
from promptls.schemas.zod.tree import Check, MetadataEntry, ZodNotModelled, ZodType
from promptls.text.wording import code

_Method: TypeAlias = Callable[[ZodType, ZodCall], ZodType]
# Metadata is copied into the JSON Schema, where these would change how the rest is converted.
_STRUCTURE = APPLICATORS | {"$ref", "required", "enum"}


def apply_method(schema: ZodType, call: ZodCall) -> ZodType:
    method = _COMMON.get(call.name) or _BY_KIND.get((schema.kind, call.name))
    if method:
        return method(schema, call)
    if schema.kind == "opaque":
        return schema.copy_with(call.link)
    checks = read_checks(schema.kind, call)
    if checks is None:
        if schema.kind == "date" and call.name in ("min", "max"):
            return _refine(schema, call) if schema.major == 4 else schema.copy_with(call.link)
        raise call.not_modelled("the method")
    return _copy_keeping_metadata(schema, call, checks=schema.checks + checks) if checks else schema


def pipe(start: ZodType, end: ZodType, call: External, variant: str = "") -> ZodType:
    return start.wrapped("pipe", call, parts=(end,), variant=variant)


def _copy_keeping_metadata(schema: ZodType, call: ZodCall, **changes: Any) -> ZodType:
    """A copy as `.min()` makes it, which keeps all metadata except `id`."""
    if schema.major == 3:
        return schema.copy_with(call.link, **changes)
    if "id" in schema.metadata and "metadata" not in changes:
        changes["metadata"] = _inherited_metadata(schema)
    return schema.copy_with(call.link, parent=schema, **changes)


def _copy_as_new_schema(schema: ZodType, call: ZodCall, **changes: Any) -> ZodType:
    """A copy as `.extend()` makes it. In Zod 4 it loses its metadata."""
    return schema.copy_with(
        call.link, **{"metadata": schema.metadata if schema.major == 3 else {}, **changes}
    )


def _inherited_metadata(schema: ZodType) -> dict[str, MetadataEntry]:
    return {key: entry for key, entry in schema.metadata.items() if key != "id"}


def _wrap(schema: ZodType, kind: str, call: ZodCall, **members: Any) -> ZodType:
    """Wraps the schema. Zod 3 copies its description to most wrappers."""
    if schema.metadata and schema.major == 3:
        members["metadata"] = schema.metadata
    return schema.wrapped(kind, call.link, **members)


def _describe(schema: ZodType, call: ZodCall) -> ZodType:
    metadata = _inherited_metadata(schema) if schema.metadata else {}
    metadata["description"] = MetadataEntry(call.data(0), call.link)
    return schema.copy_with(
        call.link, metadata=metadata, parent=schema if schema.major == 4 else None
    )


def _meta(schema: ZodType, call: ZodCall) -> ZodType:
    metadata = _inherited_metadata(schema) | _given_metadata(schema, call)
    return _copy_keeping_metadata(schema, call, metadata=metadata)


def _given_metadata(schema: ZodType, call: ZodCall) -> dict[str, MetadataEntry]:
    if schema.major == 3:
        raise call.not_modelled("the method")
    given = to_traced(Slot.of(call.object(0)))
    if not isinstance(given.value, dict) or not is_complete(given.value):
        raise ZodNotModelled("its metadata is not all known")
    for key, value in given.value.items():
        if key in _STRUCTURE or (key in ("id", "type") and not isinstance(value, str)):
            raise ZodNotModelled(f"this {code(key)} in its metadata is not modelled")
    return {key: MetadataEntry(member.value, member) for key, member in given.members().items()}


def _register(schema: ZodType, call: ZodCall) -> ZodType:
    registry = call.slot(0).value
    if not isinstance(registry, External):
        raise call.unusable(registry)
    if registry.name != "globalRegistry":
        return schema
    # Unlike `.meta()`, this replaces the schema's own metadata, and makes no child of it.
    inherited = _inherited_metadata(schema.parent) if schema.parent else {}
    metadata = inherited | _given_metadata(schema, call.without_first_argument())
    return schema.copy_with(call.link, parent=schema.parent, metadata=metadata)


def _refine(schema: ZodType, call: ZodCall) -> ZodType:
    if schema.major == 3:
        return schema.wrapped("refine", call.link)
    return _copy_keeping_metadata(
        schema, call, checks=(*schema.checks, Check("refine", None, call.link))
    )


def _check(schema: ZodType, call: ZodCall) -> ZodType:
    """`.check(z.minLength(1), …)` does what `.min(1)` does, in one step."""
    checked = schema
    for slot in call.slots:
        given = slot.value
        if isinstance(given, Function):
            checked = _refine(checked, call)
        elif isinstance(given, External) and given.package == call.link.package:
            checked = apply_method(checked, ZodCall(call.evaluator, given, call.version))
        else:
            raise call.unusable(given)
    return _copy_keeping_metadata(schema, call, checks=checked.checks, metadata=checked.metadata)


def _transform(schema: ZodType, call: ZodCall) -> ZodType:
    if schema.major == 3:
        return _wrap(schema, "transform", call)
    return pipe(schema, call.make("conversion"), call.link)


def _combine(schema: ZodType, call: ZodCall) -> ZodType:
    kind = "union" if call.name == "or" else "intersection"
    metadata = schema.metadata if schema.major == 3 else {}
    return call.make(kind, parts=(schema, call.schema(0)), metadata=metadata)


def _with_default(schema: ZodType, call: ZodCall) -> ZodType:
    return _wrap(schema, call.name, call, value=call.data_or_result(0))


def _unwrap(schema: ZodType, call: ZodCall) -> ZodType:
    return schema.inner


def _set_unknown_keys(schema: ZodType, call: ZodCall) -> ZodType:
    """`strict`, `strip`, `passthrough` and `loose`."""
    variant = "passthrough" if call.name == "loose" else call.name
    if schema.major == 3:
        return _copy_as_new_schema(schema, call, variant=variant, variant_call=call.link)
    rest = {"strict": call.make("never"), "passthrough": call.make("unknown")}.get(variant)
    return _copy_as_new_schema(schema, call, rest=rest, variant_call=call.link)


def _with_rest(schema: ZodType, call: ZodCall) -> ZodType:
    return _copy_as_new_schema(schema, call, rest=call.schema(0), variant_call=call.link)


def _extend(schema: ZodType, call: ZodCall) -> ZodType:
    added = call.object(0)
    unknown_fields = schema.unknown_fields
    if rest := added.rest:
        replaced = (
            schema.shape.keys() if rest.allows_any_key else schema.shape.keys() & rest.possible
        )
        unknown_fields = Overlay(rest.reason, rest.replaceable | replaced)
    return _copy_as_new_schema(
        schema, call, shape={**schema.shape, **added.members}, unknown_fields=unknown_fields
    )


def _merge(schema: ZodType, call: ZodCall) -> ZodType:
    other = call.schema(0)
    if other.kind != "object":
        raise ZodNotModelled(other.value.reason) if other.kind == "opaque" else call.not_modelled()
    shape = {**schema.shape, **other.shape}
    return other.copy_with(
        call.link,
        shape=shape,
        unknown_fields=other.unknown_fields or schema.unknown_fields,
        metadata={},
    )


def _pick(schema: ZodType, call: ZodCall) -> ZodType:
    names = call.mask(0)
    for name in names:
        if name not in schema.shape:
            raise ZodNotModelled(f"it is not known to have a field {code(name)} to pick")
    return _copy_as_new_schema(
        schema, call, shape={name: schema.shape[name] for name in names}, unknown_fields=None
    )


def _omit(schema: ZodType, call: ZodCall) -> ZodType:
    names = set(call.mask(0))
    shape = {name: slot for name, slot in schema.shape.items() if name not in names}
    return _copy_as_new_schema(schema, call, shape=shape)


def _each_field(schema: ZodType, call: ZodCall, change: _Method) -> ZodType:
    names = set(call.mask(0) if call.has(0) else schema.shape)
    shape = {
        name: call.evaluator.slot_for(change(call.resolve(slot), call), slot)
        if name in names
        else slot
        for name, slot in schema.shape.items()
    }
    return _copy_as_new_schema(schema, call, shape=shape)


def _optional(schema: ZodType, call: ZodCall) -> ZodType:
    return _wrap(schema, "optional", call)


def _required(field: ZodType, call: ZodCall) -> ZodType:
    if field.major == 4:
        return field.wrapped("nonoptional", call.link)
    while field.kind == "optional":
        field = field.inner
    return field


def _keyof(schema: ZodType, call: ZodCall) -> ZodType:
    if schema.unknown_fields or not schema.shape:
        raise call.not_modelled()
    choices = tuple((name, name, slot) for name, slot in schema.shape.items())
    return call.make("enum", choices=choices)


def _extract_or_exclude(schema: ZodType, call: ZodCall) -> ZodType:
    names = [call.data_in(slot) for slot in call.array(0).items]
    by_name = {choice[0]: choice for choice in schema.choices}
    is_known = not any(isinstance(value, Unknown) for value in schema.values())
    if not is_known or not all(isinstance(name, str) and name in by_name for name in names):
        raise call.not_modelled()
    kept = names if call.name == "extract" else [name for name in by_name if name not in names]
    if not kept:
        raise call.not_modelled()
    return _copy_as_new_schema(
        schema, call, choices=tuple(by_name[name] for name in kept), checks=()
    )


_COMMON: dict[str, _Method] = {
    "describe": _describe,
    "meta": _meta,
    "register": _register,
    **dict.fromkeys(("optional", "exactOptional"), _optional),
    "nullable": lambda schema, call: _wrap(schema, "nullable", call),
    "nullish": lambda schema, call: _optional(_wrap(schema, "nullable", call), call),
    **dict.fromkeys(("default", "prefault", "catch"), _with_default),
    **dict.fromkeys(("array", "readonly", "nonoptional"), lambda s, c: s.wrapped(c.name, c.link)),
    **dict.fromkeys(("or", "and"), _combine),
    **dict.fromkeys(("refine", "superRefine", "refinement", "overwrite"), _refine),
    **dict.fromkeys(("check", "with"), _check),
    "transform": _transform,
    "pipe": lambda schema, call: pipe(schema, call.schema(0), call.link),
    "brand": lambda schema, call: _wrap(schema, "brand", call) if schema.major == 3 else schema,
}
_OF_OBJECTS: dict[str, _Method] = {
    **dict.fromkeys(("strict", "strip", "passthrough", "loose"), _set_unknown_keys),
    **dict.fromkeys(("extend", "safeExtend"), _extend),
    "catchall": _with_rest,
    "merge": _merge,
    "pick": _pick,
    "omit": _omit,
    "partial": lambda schema, call: _each_field(schema, call, _optional),
    "required": lambda schema, call: _each_field(schema, call, _required),
    "keyof": _keyof,
}
_BY_KIND: dict[tuple[str, str], _Method] = {
    **{("object", name): method for name, method in _OF_OBJECTS.items()},
    **{(kind, "unwrap"): _unwrap for kind in ("optional", "nullable", "default", "array", "brand")},
    ("default", "removeDefault"): _unwrap,
    ("refine", "innerType"): _unwrap,
    ("transform", "innerType"): _unwrap,
    ("tuple", "rest"): _with_rest,
    ("enum", "extract"): _extract_or_exclude,
    ("enum", "exclude"): _extract_or_exclude,
}
