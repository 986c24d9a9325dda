"""The result of a test such as `value instanceof z.ZodObject`."""

from promptls.languages.javascript.values import Array, External, Literal, Object, Value
from promptls.schemas.zod.chains import Zod

# No schema of one of these kinds is an instance of the class of another.
_DISTINCT_KINDS = (
    *("object", "array", "tuple", "record", "union", "intersection", "enum", "literal"),
    *("string", "number", "boolean", "optional", "nullable", "default"),
)
# Each other kind has several classes. In Zod 4, a string may be a `ZodString` or a `ZodEmail`.
_KINDS_OF_ONE_CLASS = ("object", "array", "optional", "nullable")


def is_instance(zod: Zod, value: Value, cls: External) -> bool | None:
    """None if that is not known, or if the class is not Zod's."""
    if not cls.name.startswith("Zod") or zod.namespace(cls) is None:
        return None
    schema, kind = zod.schema(value), cls.name.removeprefix("Zod").lower()
    if schema is None:
        return False if isinstance(value, Object | Array | Literal) else None
    if kind in ("type", "schema"):
        return True
    has_one_class = schema.kind in _KINDS_OF_ONE_CLASS or schema.call.name == schema.kind
    if schema.kind not in _DISTINCT_KINDS:
        return None
    if has_one_class:
        return kind == schema.kind
    return False if kind in _DISTINCT_KINDS and kind != schema.kind else None
