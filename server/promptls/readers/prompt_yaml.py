"""`*.prompt.yml`, the format of GitHub Models, whose definition is JSON in a YAML string."""

import re

from promptls.frameworks.genaiscript.requests import ReplyFormat, unknown_choice
from promptls.languages.yaml_string import StringContent, parse_json_in
from promptls.model.finding import Anchor, Finding, Malformed, Severity, token
from promptls.model.intents import Fix, SetMember
from promptls.model.request import Delivery, Reading, Request
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.readers.prompt_file import ModelSettings, PromptFile, top_mapping
from promptls.readers.reading_builder import ReadingBuilder, non_null
from promptls.readers.templates import INVALID_TEMPLATE, Mention, Template, read_template
from promptls.schemas import request_bodies
from promptls.text.files import Loader
from promptls.text.source import Source
from promptls.text.wording import code

_ROLES = ("system", "user", "assistant")
_FORMATS: dict[str, ReplyFormat] = {
    "json_schema": "json",
    "json_object": "json_object",
    "text": "text",
}


def read(source: Source, loader: Loader) -> Reading:
    prompt = load(source)
    return prompt.reading_with(template_of(source, prompt))


def template_of(source: Source, prompt: PromptFile) -> Template:
    """Only `{{name}}` is replaced. A near miss of a column's tag gets a warning."""
    messages = prompt.header.get("messages")
    columns = [name for row in rows_of(prompt) for name in row]
    mentions, findings = [], []
    for message in messages.items() if messages else ():
        content = message.get("content")
        if content is None or not isinstance(content.value, str):
            continue
        text = StringContent(content)
        for tag in re.finditer(rb"\{\{ *+([\w.\x80-\xff-]++)(?: *+\}\}?)?", text.data):
            name = text.outer(text.span(*tag.span(1)))
            if tag[0] == b"{{%b}}" % tag[1]:
                mentions.append(Mention(name, needs_value=True))
            elif name.text in columns:
                advice = f"This is sent as it is. Write {code('{{' + name.text + '}}')}"
                span = text.outer(text.span(*tag.span()))
                findings.append(Finding(INVALID_TEMPLATE, Severity.WARNING, advice, span))
    template = read_template(lambda: mentions, {"properties": dict.fromkeys(columns)})
    return template._replace(findings=[*template.findings, *findings])


def rows_of(prompt: PromptFile) -> list[JsonObject]:
    rows = prompt.header.value.get("testData")
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def document_of(source: Source) -> Traced:
    """Raises `Malformed`."""
    return top_mapping(source.span(0, len(source.data)), "A `.prompt.yml` file")


def load(source: Source) -> PromptFile:
    builder, header = ReadingBuilder(), document_of(source)
    model = ModelSettings.from_id(header.value.get("model"))
    _check_messages(header, builder)
    _check_rows(header, builder)
    kind = non_null(header, "responseFormat")
    if kind:
        builder.complete_value_with(kind, list(_FORMATS))
    if kind and str(kind.value) not in _FORMATS:
        builder.found.append(unknown_choice(kind, "a response format", tuple(_FORMATS)))
    reply_format = _FORMATS.get(str(kind.value), "json") if kind else "text"
    if written := non_null(header, "jsonSchema"):
        call = model.call(written.origin.key or written.origin.span)
        is_sent = reply_format == "json"
        for each in _read_definition(written, call, builder):
            if isinstance(each, Request) and not is_sent:
                each = each._replace(delivery=Delivery.NONE)
            builder.found.append(each)
        if not is_sent:
            _warn_unsent(written, header, builder)
    elif kind and kind.value == "json_schema":
        builder.error(kind, "missing-schema", "`responseFormat: json_schema` needs a `jsonSchema`")
    options = builder.mapping(header, "modelParameters").value
    reading = builder.reading(source, is_runnable="messages" in header.value)
    return PromptFile(reading, header, model, options, reply_format)


def _read_definition(
    written: Traced, call: request_bodies.ApiCall, builder: ReadingBuilder
) -> request_bodies.Found:
    if isinstance(written.value, str):
        try:
            yield from request_bodies.read_definition(parse_json_in(written), call)
        except Malformed as error:
            yield error.finding
    else:
        message = "`jsonSchema` must be a string that holds JSON. Write `jsonSchema: |-` above it"
        builder.error(written, "invalid-option", message, Anchor.KEY)
        yield from request_bodies.read_definition(written, call)


def _warn_unsent(written: Traced, header: Traced, builder: ReadingBuilder) -> None:
    message = "`jsonSchema` is never sent without `responseFormat: json_schema`"
    fix = Fix("Send the schema", SetMember("responseFormat", "json_schema"), is_safe=False)
    key = token(written.origin, Anchor.KEY)
    builder.found.append(Finding("ignored-option", Severity.WARNING, message, key, header, fix))


def _check_messages(header: Traced, builder: ReadingBuilder) -> None:
    messages = non_null(header, "messages")
    if messages and not isinstance(messages.value, list):
        builder.error(messages, "invalid-option", "`messages` must be a list")
    for message in messages.items() if messages else ():
        role, content = non_null(message, "role"), non_null(message, "content")
        if role:
            builder.complete_value_with(role, _ROLES)
        if role and role.value not in _ROLES:
            builder.found.append(unknown_choice(role, "a role", _ROLES))
        elif not role or not content or not isinstance(content.value, str):
            builder.error(
                message, "invalid-option", "A message needs a `role`, and text as `content`"
            )


def _check_rows(header: Traced, builder: ReadingBuilder) -> None:
    if rows := non_null(header, "testData"):
        is_list = isinstance(rows.value, list)
        for row in rows.items() if is_list else [rows]:
            if not is_list or not isinstance(row.value, dict):
                message = "`testData` must be a list of mappings, each from names to values"
                builder.error(row, "invalid-option", message)
