"""Makes optional properties of a literal schema required and nullable.

Nothing changes for others who share a constant: the change is made where the constant is used.
"""

from collections.abc import Sequence

from promptls.fixes.code_literals import CodeLiteral
from promptls.fixes.containers import container_of, holder_of, is_unshared_literal
from promptls.fixes.plan import Container, Declined, ExistingText, FixPlan, Spread, is_in_place
from promptls.model.origin import Notation
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown, is_complete, is_known, lacks
from promptls.schemas.strict import Nullability

_NULL = {"type": "null"}
_MAY_REJECT_NULL = frozenset(
    {"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "not", "if"}
)


def owner_of(field: Traced) -> Traced:
    """The object schema that lists the property. GenAIScript's shorthand has none to edit."""
    properties = field.parent
    if not properties or not properties.parent or properties.step != "properties":
        raise Declined
    return properties.parent


def needs_null(field: Traced) -> bool:
    """Whether `null` must be added. True if in doubt, since allowing null twice does no harm."""
    node = field.value
    if isinstance(node, dict):
        is_certain = is_complete(node) and is_known([node.get("type"), node.get("enum")])
        is_certain &= not any(
            isinstance(node[key], Unknown) for key in _MAY_REJECT_NULL & node.keys()
        )
    else:
        is_certain = isinstance(node, bool)
    return not is_certain or not Nullability(root=False).admits(node)


def require(plan: FixPlan, schema: Traced, names: Sequence[str]) -> None:
    properties, required = schema["properties"], schema.get("required")
    holder = holder_of(properties)
    fields = [properties.get(name) for name in names]
    if not all(fields) or not (required or lacks(schema.value, "required")):
        raise Declined
    changing = [field for field in fields if field and needs_null(field)]
    if _is_filled_in_by_callers(holder, properties, names):
        _require_in_call(plan, holder, properties, required, names, changing)
        return
    _allow_null_in(plan, holder, properties, changing)
    if required is None:
        plan.add(holder, "required", [*names])
    elif not isinstance(required.value, list):
        raise Declined
    elif not holder.holds(required.origin):
        if holder is not container_of(schema):
            raise Declined
        plan.add(holder, "required", [*required.value, *names], is_override=True)
    elif is_unshared_literal(holder, required):
        _append(plan, required, names)
    else:
        plan.replace(holder, required.origin, [Spread(required.origin.use), *names])


def _is_filled_in_by_callers(holder: Container, properties: Traced, names: Sequence[str]) -> bool:
    """Whether the schema is what a helper function returns, and each call has other properties."""
    if not isinstance(holder, CodeLiteral):
        return False
    is_spelled_out = is_unshared_literal(holder, properties) and all(
        container_of(properties).holds(properties[name].origin) for name in names
    )
    return not is_spelled_out and holder.takes_parameter(properties.origin)


def _require_in_call(
    plan: FixPlan,
    helper: Container,
    properties: Traced,
    required: Traced | None,
    names: Sequence[str],
    changing: Sequence[Traced],
) -> None:
    assert isinstance(helper, CodeLiteral)
    if not required or not all(helper.is_argument(each.origin) for each in (properties, required)):
        raise Declined
    for field in changing:
        _allow_null(plan, container_of(properties), field)
    _append(plan, required, names)


def _append(plan: FixPlan, required: Traced, names: Sequence[str]) -> None:
    for name in names:
        plan.append(container_of(required), name)


def _allow_null_in(
    plan: FixPlan, holder: Container, properties: Traced, fields: Sequence[Traced]
) -> None:
    if is_unshared_literal(holder, properties):
        for field in fields:
            _allow_null(plan, container_of(properties), field)
    elif fields:
        overrides = {field.step: _nullable_copy(field) for field in fields}
        plan.replace(holder, properties.origin, {Spread(properties.origin.use): None, **overrides})


def _allow_null(plan: FixPlan, properties: Container, field: Traced) -> None:
    origin = field.origin
    if not properties.holds(origin):
        plan.add(properties, str(field.step), _nullable_copy(field), is_override=True)
    elif not (is_in_place(origin) and _allow_null_within(plan, field)):
        plan.replace(properties, origin, {"anyOf": [ExistingText(origin.use), _NULL]})


def _allow_null_within(plan: FixPlan, field: Traced) -> bool:
    """Changes the one keyword that keeps null out, if there is just one."""
    if field.origin.notation is Notation.DERIVED or not isinstance(field.value, dict):
        return False
    literal = container_of(field)
    deciding = [field[keyword] for keyword in _MAY_REJECT_NULL.intersection(field.value)]
    if len(deciding) != 1 or not is_complete(field.value) or not literal.holds(deciding[0].origin):
        return False
    [keyword] = deciding
    origin, value = keyword.origin, keyword.value
    is_own_list = isinstance(value, list) and is_unshared_literal(literal, keyword)
    if keyword.step == "type" and isinstance(value, str):
        plan.replace(literal, origin, [ExistingText(origin.use), "null"])
    elif keyword.step == "type" and is_own_list and is_known(value):
        plan.append(container_of(keyword), "null")
    elif keyword.step in ("anyOf", "oneOf") and is_own_list:
        plan.append(container_of(keyword), _NULL)
    elif keyword.step == "$ref":
        plan.replace(literal, origin, [{"$ref": ExistingText(origin.use)}, _NULL], key="anyOf")
    else:
        return False
    return True


def _nullable_copy(field: Traced) -> Json:
    node = field.value
    if not is_known(node) or field.origin.notation in (Notation.ZOD, Notation.PYDANTIC):
        raise Declined
    if isinstance(node, dict) and _MAY_REJECT_NULL.intersection(node) == {"type"}:
        kinds = node["type"]
        return {**node, "type": [*kinds, "null"] if isinstance(kinds, list) else [kinds, "null"]}
    return {"anyOf": [node, _NULL]}
