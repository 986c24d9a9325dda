"""The keywords that every converter writes alike."""

from collections.abc import Iterable, Sequence

from promptls.languages.javascript.primitives import MAX_SAFE_INTEGER
from promptls.languages.javascript.values import External
from promptls.model.values import Json, Unknown
from promptls.schemas.zod.drafts import Draft
from promptls.schemas.zod.tree import Check

BOUND_KEYWORDS = {
    "gte": "minimum",
    "gt": "exclusiveMinimum",
    "lte": "maximum",
    "lt": "exclusiveMaximum",
}
RANGES = {
    "int": (-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER),
    "int32": (-(2**31), 2**31 - 1),
    "uint32": (0, 2**32 - 1),
    "float32": (-3.4028234663852886e38, 3.4028234663852886e38),
    "float64": (-1.7976931348623157e308, 1.7976931348623157e308),
}
_TYPE_NAMES = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}


def types_of(values: Iterable[Json]) -> list[str]:
    """The distinct type names. An unknown value is a string, since TypeScript requires that."""
    return list(dict.fromkeys(_TYPE_NAMES.get(type(value), "string") for value in values))


def put_choices(draft: Draft) -> Draft:
    """For an enum or a literal."""
    schema = draft.schema
    values = schema.values()
    types = types_of(values)
    if len(types) == 1:
        draft.put("type", types[0])
    if schema.kind == "literal" and len(values) == 1:
        return draft.put("const", values[0])
    return draft.put("enum", values, schema)


def put_sizes(draft: Draft, unit: str) -> None:
    """The tightest bounds on a size. `unit` is `Length` or `Items`."""
    checks = draft.schema.checks
    for side in ("min", "max"):
        bounds = [check for check in checks if check.name in (side, "length")]
        if bounds:
            tightest = _tightest(bounds, is_lower=side == "min")
            draft.put(side + unit, tightest.value, tightest.call)


def put_number(draft: Draft, implied_ranges: Iterable[str]) -> Draft:
    """Sets a number's type, strictest bounds and `multipleOf`.

    The checks named in `implied_ranges`, such as `int32`, count as bounds too.
    """
    draft.put("type", "number")
    checks = draft.schema.checks
    for check in checks:
        if check.name == "range" and "int" in check.value:
            draft.put("type", "integer", check.call)
        if check.name == "range" and check.value in implied_ranges:
            low, high = RANGES[check.value]
            checks += Check("gte", low, check.call), Check("lte", high, check.call)
    for exclusive, inclusive in ("gt", "gte"), ("lt", "lte"):
        bounds = [
            check for name in (exclusive, inclusive) for check in checks if check.name == name
        ]
        if bounds:
            tightest = _tightest(bounds, is_lower=exclusive == "gt")
            draft.put(BOUND_KEYWORDS[tightest.name], tightest.value, tightest.call)
    divisors = {check.value: check.call for check in checks if check.name == "multipleOf"}
    if divisors:
        first, *others = divisors.items()
        draft.put("multipleOf", *first)
        if others:
            put_each(draft, "allOf", "multipleOf", others)
    return draft


def _tightest(bounds: list[Check], is_lower: bool) -> Check:
    """The strictest bound, and the first of them in a tie. An unknown bound always wins."""
    for bound in bounds:
        if isinstance(bound.value, Unknown) or len(bounds) == 1:
            return bound
    return (max if is_lower else min)(bounds, key=lambda bound: bound.value)


def put_all(
    draft: Draft, keyword: str, values: Sequence[tuple[Json, External]], combiner: str = "allOf"
) -> None:
    """Sets the keyword. With several values, each goes in its own branch of `combiner`."""
    if len(values) == 1:
        draft.put(keyword, *values[0])
    elif values:
        put_each(draft, combiner, keyword, values)


def put_each(
    draft: Draft, combiner: str, keyword: str, values: Sequence[tuple[Json, External]]
) -> None:
    branches = [Draft(draft.schema).put(keyword, value, cause) for value, cause in values]
    draft.put(combiner, branches, values[-1][1])
