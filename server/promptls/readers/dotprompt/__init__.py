"""`*.prompt`. The format has no strict flag, so only `--strict` holds it to a provider's rules."""

from promptls.frameworks.genaiscript.requests import DEFAULT_RESPONSE_NAME, ReplyFormat
from promptls.languages.front_matter import split_front_matter
from promptls.model.request import Delivery, Reading, Request, Role
from promptls.readers.dotprompt.picoschema import to_json_schema
from promptls.readers.prompt_file import ModelSettings, PromptFile, front_matter
from promptls.readers.reading_builder import ReadingBuilder, non_null
from promptls.readers.templates import Template, handlebars, read_template
from promptls.text.files import Loader
from promptls.text.source import Source


def read(source: Source, loader: Loader) -> Reading:
    prompt = load(source, loader)
    return prompt.reading_with(template_of(source, prompt))


def template_of(source: Source, prompt: PromptFile) -> Template:
    # Other tools keep plain text in `.prompt` files, so only front matter makes it a template.
    header, body = split_front_matter(source, after_comments=True)
    inputs = prompt.inputs if isinstance(prompt.inputs, dict) else {}
    if isinstance(declared := inputs.get("properties"), dict):
        inputs = inputs | {"properties": dict.fromkeys(prompt.defaults) | declared}
    template = read_template(lambda: handlebars.mentions(body), inputs)
    return template if header else template._replace(findings=())


def load(source: Source, loader: Loader) -> PromptFile:
    builder, header = ReadingBuilder(), front_matter(source, after_comments=True)
    model = ModelSettings.from_id(header.value.get("model"))
    inputs, output = builder.mapping(header, "input"), builder.mapping(header, "output")
    values = builder.mapping(inputs, "default")
    schema = to_json_schema(inputs.get("schema"), builder, loader)
    reply_format: ReplyFormat = "text"
    if kind := non_null(output, "format"):
        builder.complete_value_with(kind, ("json", "text"))
        reply_format = "json" if kind.value == "json" else "text"
    since = len(builder.found)
    if response := to_json_schema(output.get("schema"), builder, loader):
        call = model.call(output.origin.key or output.origin.span)
        # Formats such as `text` and `jsonl` ask for a reply that is not one JSON value.
        is_sent = kind is None or kind.value in ("json", "array")
        reply_format = "json" if is_sent else "text"
        request = Request(
            Role.RESPONSE,
            Delivery.GUIDANCE if is_sent else Delivery.NONE,
            response,
            call.site,
            default_name=DEFAULT_RESPONSE_NAME,
            provider=call.provider,
            model=call.model,
            rewrite=builder.rewrite_if_errors("Dotprompt", since),
        )
        builder.found.append(request)
    options = builder.mapping(header, "config").value
    reading = builder.reading(source, is_runnable=not source.path.name.startswith("_"))
    declared = schema.value if schema else None
    return PromptFile(reading, header, model, options, reply_format, declared, values.value)
