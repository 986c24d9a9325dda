"""`{name, description, schema, strict}`, wherever it is written."""

from promptls.model.finding import Finding, Severity
from promptls.model.request import Delivery
from promptls.model.traced import Traced
from promptls.model.values import Unknown, is_complete, replaceable_keys


def delivery_of(definition: Traced, unset: Delivery) -> Delivery:
    """Where `strict` cannot be known, nothing is blamed on it."""
    flag = _strict_flag(definition)
    strict = flag.value if flag else None
    if isinstance(strict, bool):
        return Delivery.STRICT if strict else Delivery.LOOSE
    if isinstance(strict, Unknown) or (strict is None and not is_complete(definition.value)):
        return Delivery.GUIDANCE
    return unset


def check_strict_flag(definition: Traced) -> list[Finding]:
    strict = _strict_flag(definition)
    if strict is None or isinstance(strict.value, bool | None):
        return []
    if isinstance(strict.value, Unknown):
        message = f"Strict mode is not checked: `strict` is unknown because {strict.value.reason}"
        return [Finding.on(strict, "unresolved-schema", Severity.INFO, message)]
    message = "`strict` must be `true` or `false`"
    if str(strict.value).lower() in ("true", "false"):
        message += ", with no quotes"
    return [Finding.on(strict, "invalid-strict-flag", Severity.ERROR, message)]


def _strict_flag(definition: Traced) -> Traced | None:
    strict = definition.get("strict")
    if strict and "strict" in replaceable_keys(definition.value):
        return strict.derived(Unknown("the spread after it may replace it"))
    return strict
