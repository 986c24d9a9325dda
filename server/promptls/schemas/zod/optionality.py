"""Whether a field may be left out. Its author, Zod 3 and Zod 4 each have their own answer."""

from collections.abc import Callable, Sequence

from promptls.languages.javascript.values import UNDEFINED, External
from promptls.model.values import Json, Unknown
from promptls.schemas.zod.tree import TRANSPARENT, ZodType, input_side

_OPTIONAL = ("optional", "default", "prefault")
_COMPARISONS: dict[str, Callable[[Json, Json], bool]] = {
    "min": lambda value, limit: len(value) >= limit,
    "max": lambda value, limit: len(value) <= limit,
    "length": lambda value, limit: len(value) == limit,
    "gt": lambda value, limit: value > limit,
    "gte": lambda value, limit: value >= limit,
    "lt": lambda value, limit: value < limit,
    "lte": lambda value, limit: value <= limit,
}
_DATA_TYPES = {"string": (str,), "array": (list,), "number": (int, float)}


def _find(
    start: ZodType,
    matches: Callable[[ZodType], bool],
    under: Callable[[ZodType], Sequence[ZodType]],
) -> ZodType | None:
    """The outermost schema that matches, looking through wrappers, unions and lazy schemas."""
    pending = [start]
    seen: set[ZodType] = set()
    while pending and len(seen) < 1000:  # A function can make new lazy schemas without end.
        schema = pending.pop()
        if schema in seen:
            continue
        seen.add(schema)
        if matches(schema):
            return schema
        if schema.kind == "lazy":
            pending.append(schema.target())
        else:
            pending += schema.parts[::-1] if schema.kind == "union" else under(schema)
    return None


def optional_by(field: ZodType) -> External | None:
    """The call by which the author lets the field be left out."""
    if field.kind in _OPTIONAL:
        return field.call
    if field.kind in _DATA_TYPES:
        return None
    found = _find(field, lambda schema: schema.kind in (*_OPTIONAL, "undefined"), _inner_as_meant)
    return found.call if found else None


def _inner_as_meant(schema: ZodType) -> Sequence[ZodType]:
    if schema.kind == "pipe":
        return [input_side(schema)]
    is_wrapper = schema.kind in TRANSPARENT or schema.kind == "nullable"
    return [schema.inner] if is_wrapper and schema.kind != "nonoptional" else ()


def is_optional_in_zod_4(field: ZodType, is_input: bool) -> bool:
    if not is_input:
        return _find(field, lambda schema: schema.kind == "optional", _inner_for_output) is not None
    while field.kind == "catch" or (field.kind == "pipe" and field.inner.kind == "conversion"):
        field = field.inner if field.kind == "catch" else field.parts[0]
    kinds = (*_OPTIONAL, "catch", "conversion")
    return _find(field, lambda schema: schema.kind in kinds, _inner_for_input) is not None


def _inner_for_input(schema: ZodType) -> Sequence[ZodType]:
    return [schema.inner] if schema.kind in ("nullable", "readonly", "pipe") else ()


def _inner_for_output(schema: ZodType) -> Sequence[ZodType]:
    if schema.kind == "pipe":
        return schema.parts
    return [schema.inner] if schema.kind in ("nullable", "readonly", "catch") else ()


def zod_3_takes(schema: ZodType, null_or_undefined: Json) -> bool:
    """Whether Zod 3 accepts None or UNDEFINED for it. Refinements are assumed to pass."""
    found = _find(schema, lambda part: _takes_itself(part, null_or_undefined), _wrapped_schemas)
    return found is not None


def _takes_itself(schema: ZodType, null_or_undefined: Json) -> bool:
    kind = schema.kind
    if kind in ("any", "unknown", "catch"):
        return True
    if schema.variant == "coerced":
        return _takes_coerced(schema, null_or_undefined)
    if kind == "intersection":
        return all(zod_3_takes(side, null_or_undefined) for side in schema.parts)
    if kind == "pipe":
        is_replaced = _find(schema.inner, _replaces_data, _wrapped_schemas) is not None
        ends = [schema.inner] if is_replaced else [schema.inner, *schema.parts]
        return all(zod_3_takes(end, null_or_undefined) for end in ends)
    if null_or_undefined is None:
        return kind in ("nullable", "null") or (kind == "literal" and None in schema.values())
    if kind == "default":
        return _passes_checks(schema.inner, schema.value)
    return kind in ("optional", "undefined", "void")


def _wrapped_schemas(schema: ZodType) -> Sequence[ZodType]:
    # This is `z.custom`, whose check is assumed to fail.
    if schema.kind == "refine" and schema.inner.kind == "any":
        return ()
    return [schema.inner] if schema.kind in TRANSPARENT or schema.kind == "nullable" else ()


def _replaces_data(schema: ZodType) -> bool:
    return schema.kind in ("default", "transform", "catch")


def _takes_coerced(schema: ZodType, null_or_undefined: Json) -> bool:
    if schema.kind == "string":
        is_shaped = any(check.name not in (*_COMPARISONS, "rewrite") for check in schema.checks)
        return not is_shaped and _passes_checks(
            schema, "null" if null_or_undefined is None else "undefined"
        )
    if null_or_undefined is UNDEFINED:
        return schema.kind == "boolean"
    return schema.kind != "bigint" and _passes_checks(schema, 0)


def _passes_checks(schema: ZodType, value: Json) -> bool:
    """Zod 3 parses a default, so one that breaks a bound leaves its field required."""
    while schema.kind in TRANSPARENT or schema.kind == "nullable":
        if schema.kind == "catch":
            return True
        schema = schema.inner
    if type(value) not in _DATA_TYPES.get(schema.kind, ()):
        return True
    return all(
        _COMPARISONS[check.name](value, check.value)
        if check.name in _COMPARISONS
        else check.name != "format" or value != ""
        for check in schema.checks
        if not isinstance(check.value, Unknown)
    )
