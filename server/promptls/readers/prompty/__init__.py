"""`*.prompty`, whose two versions are told apart by their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from promptls.frameworks.genaiscript.requests import ReplyFormat
from promptls.languages.front_matter import split_front_matter
from promptls.model.finding import Anchor
from promptls.model.request import Delivery, Reading, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, Unknown
from promptls.providers.table import provider_at
from promptls.readers.prompt_file import ModelSettings, PromptFile, front_matter
from promptls.readers.prompty.properties import (
    PROPERTY_KINDS,
    PropertyConverter,
    named_entries,
    property_kind,
)
from promptls.readers.prompty.references import ReferenceExpander
from promptls.readers.reading_builder import ReadingBuilder, non_null
from promptls.readers.templates import Template, handlebars, plain_jinja, read_template
from promptls.schemas import request_bodies
from promptls.text.files import Loader
from promptls.text.source import Source, Span

_V2_MODEL_KEYS = frozenset({"id", "provider", "connection", "options", "apiType"})
_INPUT_KINDS = (*PROPERTY_KINDS, "thread", "image")


def read(source: Source, loader: Loader) -> Reading:
    prompt = load(source, loader, loader.is_in_project)
    return prompt.reading_with(template_of(source, prompt))


def template_of(source: Source, prompt: PromptFile) -> Template:
    body, language = split_front_matter(source)[1], template_language(prompt.header)
    # A `sample` that is kept in a file which cannot be read may hold any input.
    is_known = isinstance(prompt.header.value.get("sample"), dict | None)
    names = [*prompt.inputs["properties"], *prompt.defaults] if is_known else []
    inputs = {"properties": dict.fromkeys(names)}
    if language == "mustache":
        return read_template(lambda: handlebars.mentions(body, is_mustache=True), inputs)
    if language not in ("jinja2", "nunjucks"):
        return Template()
    if (printed := plain_jinja.mentions(body)) is not None:
        return read_template(lambda: printed, inputs)
    from promptls.readers.templates import jinja

    return read_template(lambda: jinja.mentions(body), inputs)


def template_language(header: Traced) -> str:
    """From `template`, which is a name, or holds one under `type`, `format` or `format.kind`."""
    name = header.value.get("template")
    while isinstance(name, dict):
        name = name.get("format") or name.get("kind") or name.get("type")
    return str(name or "jinja2")


def load(source: Source, loader: Loader, may_read: Callable[[Path], bool]) -> PromptFile:
    """`may_read` is asked before `${file:}` touches a file."""
    builder, written = ReadingBuilder(), front_matter(source)
    references = ReferenceExpander(loader, may_read, builder)
    header = references.expanded(written)
    if is_v2(header):
        model, options = _read_v2(header, written, builder)
        _check_folders(references, source, builder)
    else:
        model, options = _read_v1(header, builder)
    reading = builder.reading(source)
    reading = reading._replace(referent=partial(_referent, references, reading, source))
    prompt = PromptFile(reading, header, model, options, "text", *_inputs(header))
    return prompt._replace(reply_format="json" if prompt.response else _schemaless_format(options))


def is_v2(header: Traced) -> bool:
    model = header.value.get("model")
    if isinstance(model, str) or (isinstance(model, dict) and _V2_MODEL_KEYS & model.keys()):
        return True
    entries = (
        entry for key in ("inputs", "outputs") for _, entry in named_entries(header.get(key))
    )
    is_list = isinstance(header.value.get("outputs"), list)
    return is_list or any(entry.get("kind") for entry in entries)


def _inputs(header: Traced) -> tuple[JsonObject, JsonObject]:
    """The inputs' schema and their defaults. Only `required: false` makes an input optional."""
    properties, required, defaults = {}, [], {}
    for written_name, entry in named_entries(header.get("inputs")):
        name = str(written_name.value)
        fields = entry.value if isinstance(entry.value, dict) else {"default": entry.value}
        kind = fields.get("kind", fields.get("type"))
        properties[name] = {"type": "number" if kind == "float" else kind}
        if fields.get("required", kind != "thread"):
            required.append(name)
        if (default := fields.get("default", fields.get("sample"))) is not None:
            defaults[name] = default
    sample = header.value.get("sample")
    defaults |= sample if isinstance(sample, dict) else {}
    return {"properties": properties, "required": required}, defaults


def _read_v1(header: Traced, builder: ReadingBuilder) -> tuple[ModelSettings, JsonObject]:
    is_unknown = isinstance(header.value.get("model"), Unknown)
    settings = header.derived({}) if is_unknown else builder.mapping(header, "model")
    where = builder.mapping(settings, "configuration").value
    model = ModelSettings.of(
        where.get("type"),
        where.get("azure_deployment") or where.get("name") or where.get("model"),
        where.get("azure_endpoint") or where.get("base_url") or where.get("endpoint"),
    )
    parameters = builder.mapping(settings, "parameters")
    builder.found += request_bodies.read_body(parameters, _call(model, parameters))
    if not non_null(parameters, "response_format") and (outputs := non_null(header, "outputs")):
        message = (
            "Prompty v1 never sends `outputs`. Give `model.parameters.response_format`, or move to"
            " v2, whose properties have a `kind`"
        )
        builder.warn(outputs, "ignored-option", message)
    return model, parameters.value


def _read_v2(
    header: Traced, written: Traced, builder: ReadingBuilder
) -> tuple[ModelSettings, JsonObject]:
    name = header.value.get("model")
    is_short = isinstance(name, str | Unknown)
    settings = header.derived({"id": name}) if is_short else builder.mapping(header, "model")
    endpoint = builder.mapping(settings, "connection").value.get("endpoint")
    model = ModelSettings.of(settings.value.get("provider"), settings.value.get("id"), endpoint)
    options = builder.mapping(settings, "options")
    additional = builder.mapping(options, "additionalProperties")
    if parameters := non_null(settings, "parameters"):
        _warn_v1_parameters(written.at(("model", "parameters")), parameters, builder)
    for _, entry in named_entries(header.get("inputs")):
        if isinstance(entry.value, dict) and (kind := property_kind(entry, builder)):
            builder.complete_value_with(kind, _INPUT_KINDS)
    _read_tools(header, model, builder)
    outputs = header.get("outputs")
    outputs = outputs if outputs and outputs.value else None
    if outputs:
        call = _call(model, written["outputs"])
        request = _request(Role.RESPONSE, outputs, outputs, call, builder, is_strict=True)
        builder.found.append(request._replace(default_name="structured_output"))
    if response_format := non_null(additional, "response_format"):
        as_written = written.at(("model", "options", "additionalProperties", "response_format"))
        if outputs:
            message = "Prompty sends `outputs` in place of this `response_format`"
            builder.warn(as_written, "ignored-option", message)
        elif as_written.step == "response_format" and isinstance(as_written.value, str):
            message = (
                "Prompty sends this as text: it expands no reference in `additionalProperties`"
            )
            builder.error(as_written, "invalid-option", message)
        else:
            builder.found += request_bodies.read_response_format(
                response_format, _call(model, additional)
            )
    return model, additional.value | options.value


def _warn_v1_parameters(written: Traced, parameters: Traced, builder: ReadingBuilder) -> None:
    message = "Prompty v2 silently ignores `model.parameters`. Move these to `model.options`"
    if parameters.get("response_format"):
        written = written.get("response_format") or written
        message = (
            "Prompty v2 silently ignores `model.parameters`, so this `response_format` is never"
            " sent. Describe the reply under `outputs`"
        )
    builder.warn(written, "ignored-option", message)


def _read_tools(header: Traced, model: ModelSettings, builder: ReadingBuilder) -> None:
    for name, tool in named_entries(header.get("tools")):
        if not isinstance(tool.value, dict) or tool.value.get("kind") != "function":
            continue
        call, is_strict = _call(model, header["tools"]), bool(tool.value.get("strict"))
        parameters = non_null(tool, "parameters")
        request = _request(Role.TOOL, parameters or tool, parameters, call, builder, is_strict)
        builder.found.append(request._replace(name=name, description=non_null(tool, "description")))


def _check_folders(references: ReferenceExpander, source: Source, builder: ReadingBuilder) -> None:
    for reference, path in references.followed:
        if not path.is_relative_to(source.path.parent):
            message = (
                "Prompty v2 throws on a file outside the prompt's folder, unless the code that"
                " loads the prompt passes `allowed_file_roots`"
            )
            builder.warn(reference, "helper-throws", message, anchor=Anchor.VALUE)


def _call(model: ModelSettings, holder: Traced) -> request_bodies.ApiCall:
    call = model.call(holder.origin.key or holder.origin.span.first_line())
    if isinstance(model.endpoint, str) and call.provider in (None, "openai"):
        return call._replace(provider=provider_at(model.endpoint))
    return call


def _request(
    role: Role,
    holder: Traced,
    properties: Traced | None,
    call: request_bodies.ApiCall,
    builder: ReadingBuilder,
    is_strict: bool,
) -> Request:
    since = len(builder.found)
    schema = PropertyConverter(builder, call.provider, is_strict).object(
        holder, properties, is_strict
    )
    return Request(
        role,
        Delivery.STRICT if is_strict else Delivery.GUIDANCE,
        schema,
        call.site,
        provider=call.provider,
        model=call.model,
        rewrite=builder.rewrite_if_errors("Prompty", since),
        batch=call.site,
    )


def _schemaless_format(options: JsonObject) -> ReplyFormat:
    return "json_object" if options.get("response_format") == {"type": "json_object"} else "text"


def _referent(
    references: ReferenceExpander, reading: Reading, source: Source, offset: int
) -> tuple[Span, Span] | None:
    """The schema in the file that a reference names."""
    for reference, path in references.followed:
        for request in reading.requests:
            token, schema = reference.origin.span, request.schema.origin.span
            if token.touches(source, offset) and schema.source.path == path:
                return token, schema
    return None
