"""The requests that a script's calls stand for, for the static reader and the runner alike."""

from collections.abc import Callable
from typing import Literal

from promptls.frameworks.genaiscript.shorthand import expand
from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.intents import Fix, ReplaceValue
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown, is_complete, lacks
from promptls.providers.table import provider_of
from promptls.schemas.api_call import first_member, unknown_rest
from promptls.schemas.definition import check_fields, delivery_of
from promptls.schemas.strict import STRICT
from promptls.text.source import Span
from promptls.text.wording import closest, code, did_you_mean, listed

# Turns what a script wrote where a schema belongs, such as a Zod type, into JSON.
Convert = Callable[[Traced], Traced]
ReplyFormat = Literal["text", "json", "yaml", "json_object"]

RESPONSE_TYPES = ("text", "markdown", "json", "yaml", "json_object", "json_schema")
SCHEMA_FORMATS = ("typescript", "json", "yaml")
DEFAULT_RESPONSE_NAME = "result"


def _as_written(schema: Traced) -> Traced:
    return schema


def model_of(options: Traced) -> str | None:
    """The model id that the options of `script()` or `runPrompt` choose."""
    model, provider = _text(options, "model"), _text(options, "provider")
    if provider and ":" not in (model or "") and model != "local":
        return f"{provider}:{model or 'large'}"
    return model


def for_model(request: Request, model_id: str | None) -> Request:
    """`request`, as it goes to one model."""
    provider = provider_of(model_id)
    delivery = request.delivery
    if provider == "anthropic" and delivery is Delivery.LOOSE:
        delivery = Delivery.PROMPT  # Anthropic has no response format that is not strict.
    model = (model_id or "").partition(":")[2] or None
    return request._replace(provider=provider, model=model, delivery=delivery)


def response_request(
    options: Traced, site: Span, convert: Convert = _as_written, inherited_model: str | None = None
) -> Request | None:
    """What the options of `script()` or `runPrompt` ask of the whole reply."""
    if definition := first_member(options, "responseFormat"):
        request = _defined_request(definition, site, convert)
    elif schema := first_member(options, "responseSchema"):
        delivery = _delivery(options)
        request = Request(
            Role.RESPONSE,
            delivery,
            _schema(schema, convert),
            site,
            default_name=DEFAULT_RESPONSE_NAME,
            rewrite=STRICT if delivery is Delivery.STRICT else None,
        )
    else:
        return None
    model = (
        model_of(options)
        if first_member(options, "model")
        else model_of(options) or inherited_model
    )
    return for_model(request._replace(batch=site), model) if request else None


def named_request(
    name: Traced | None,
    schema: Traced,
    site: Span,
    batch: Span | None = None,
    convert: Convert = _as_written,
) -> Request:
    """A call of `defSchema`."""
    return Request(Role.NAMED, Delivery.PROMPT, _schema(schema, convert), site, name, batch=batch)


def tool_request(
    name: Traced | None,
    description: Traced | None,
    parameters: Traced,
    site: Span,
    batch: Span | None = None,
    model: str | None = None,
    convert: Convert = _as_written,
) -> Request:
    """A call of `defTool`."""
    schema = _schema(parameters, convert)
    request = Request(
        Role.TOOL, Delivery.GUIDANCE, schema, site, name, description=description, batch=batch
    )
    return for_model(request, model)


def reply_format(options: Traced) -> ReplyFormat:
    match _text(options, "responseType"):
        case "yaml":
            return "yaml"
        case "json_object":
            return "json_object"
        case "json":
            return "json"
    has_schema = first_member(options, "responseSchema") or first_member(options, "responseFormat")
    return "json" if has_schema else "text"


def option_findings(options: Traced) -> list[Finding]:
    """Response options that are misspelt, incomplete or at odds with each other."""
    kind = first_member(options, "responseType")
    schema, definition = (
        first_member(options, "responseSchema"),
        first_member(options, "responseFormat"),
    )
    findings = []
    if kind and not isinstance(kind.value, Unknown) and kind.value not in RESPONSE_TYPES:
        findings.append(unknown_choice(kind, "a response type", RESPONSE_TYPES))
    if schema and definition:
        message = "`responseFormat` has a schema of its own. Give it or `responseSchema`, not both"
        findings.append(Finding.on(schema, "invalid-option", Severity.ERROR, message, Anchor.KEY))
    elif schema and _is_definition(schema):
        message = "This looks like a whole `{name, schema}` definition, which is a `responseFormat`"
        findings.append(Finding.on(schema, "invalid-option", Severity.WARNING, message, Anchor.KEY))
    if definition:
        findings += _definition_findings(_unwrapped(definition))
    elif kind and kind.value == "json_schema" and not schema and is_complete(options.value):
        message = '`responseType: "json_schema"` needs a `responseSchema`'
        findings.append(Finding.on(kind, "missing-schema", Severity.ERROR, message))
    return findings


def unknown_choice(option: Traced, what: str, choices: tuple[str, ...]) -> Finding:
    written = str(option.value)
    advice = did_you_mean(written, choices)
    advice = advice or f". Use {listed([code(each) for each in choices], 'or')}"
    meant = closest(written, choices)
    fix = Fix(f"Change to {code(meant)}", ReplaceValue(meant), is_safe=False) if meant else None
    message = f"{code(written)} is not {what}{advice}"
    return Finding.on(option, "invalid-option", Severity.ERROR, message, fix=fix)


def _is_definition(option: Traced) -> bool:
    members = option.members()
    if not {"name", "schema"} <= members.keys() <= {"name", "schema", "description", "strict"}:
        return False
    return isinstance(members["name"].value, str) and members["schema"].get("type") is not None


def _definition_findings(definition: Traced) -> list[Finding]:
    shape = "`{name, description, schema, strict}`"
    if isinstance(definition.value, Unknown):
        return []
    if not isinstance(definition.value, dict):
        message = f"`responseFormat` must be an object: {shape}"
        return [Finding.on(definition, "invalid-option", Severity.ERROR, message)]
    if lacks(definition.value, "schema"):
        message = f"`responseFormat` has no `schema`. Write {shape}"
        return [Finding.on(definition, "missing-schema", Severity.ERROR, message)]
    return [*check_fields(definition)]


def _defined_request(definition: Traced, site: Span, convert: Convert) -> Request | None:
    definition = _unwrapped(definition)
    value = definition.value
    if isinstance(value, Unknown):
        return Request(Role.RESPONSE, Delivery.GUIDANCE, definition.as_root(), site)
    if not isinstance(value, dict) or lacks(value, "schema"):
        return None
    schema = definition.get("schema") or unknown_rest(definition)
    return Request(
        Role.RESPONSE,
        delivery_of(definition, unset=Delivery.LOOSE),
        _converted(schema, convert),
        site,
        name=definition.get("name"),
        description=first_member(definition, "description"),
        envelope=definition,
    )


def _unwrapped(definition: Traced) -> Traced:
    """People also paste the whole of a `response_format`."""
    return definition.get("json_schema") or definition


def _delivery(options: Traced) -> Delivery:
    kind = first_member(options, "responseType")
    if kind is None:
        return Delivery.STRICT if is_complete(options.value) else Delivery.PROMPT
    if kind.value == "json_schema":
        return Delivery.STRICT
    return Delivery.LOOSE if kind.value == "json_object" else Delivery.PROMPT


def _schema(written: Traced, convert: Convert) -> Traced:
    return expand(_converted(written, convert))


def _converted(written: Traced, convert: Convert) -> Traced:
    converted = convert(written)
    return written.as_root() if converted is written else converted


def _text(options: Traced, key: str) -> str | None:
    option = options.get(key)
    return option.value if option and isinstance(option.value, str) else None
