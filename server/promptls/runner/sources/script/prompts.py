"""Turns a prompt, as the script recorded it, into a conversation for the engine."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from promptls.frameworks.genaiscript import requests
from promptls.model.finding import Severity
from promptls.model.request import Request, Role
from promptls.model.values import Json
from promptls.runner.conversation import Conversation, Failure, FileOutput, Message, Tool
from promptls.runner.sandbox.fields import Fields
from promptls.runner.script_errors import ScriptError, unsupported
from promptls.runner.source import RunError
from promptls.runner.sources.script.call_sites import CallSites
from promptls.runner.sources.script.callbacks import Callbacks
from promptls.runner.sources.script.messages import Messages
from promptls.runner.sources.script.options import first_unsupported, model_options
from promptls.runner.sources.script.results import result_for_script
from promptls.runner.sources.script.schemas import traced_from_script
from promptls.schemas.bundling import bundle
from promptls.text.source import Span
from promptls.text.wording import code, did_you_mean

_DEFAULT_SYSTEM_TEXT = "Be accurate and brief."
_PROSE_ADVICE = {"text": "Write plain text, with no Markdown.", "markdown": "Write in Markdown."}
# The options that a prompt's parts take from their conversation, or from the script.
_INHERITED_BY_PARTS = ("fenceFormat", "lineNumbers")


class CallOptions(NamedTuple):
    """The options of one call of `script()` or `runPrompt`, and its line."""

    fields: Fields
    site: Span
    # The id of the script's function that checks the reply's Zod refinements.
    refiner: int | None = None


class Prompts:
    def __init__(
        self, sites: CallSites, callbacks: Callbacks, new_messages: Callable[[], Messages]
    ) -> None:
        self._sites = sites
        self._callbacks = callbacks
        self._new_messages = new_messages

    def conversation(self, prompt: Fields, own: CallOptions, script: Fields) -> Conversation | None:
        """None if the prompt is empty."""
        options = traced_from_script(own.fields.value, own.site)
        inherited_model = requests.model_of(traced_from_script(script.value, own.site))
        model = requests.model_of(options) or inherited_model
        parts = partial(_parts_of_kind, prompt)
        named = [self._named_request(part, own.site) for part in parts("schema")]
        defaults = {
            key: own.fields.with_defaults(script.value).get(key) for key in _INHERITED_BY_PARTS
        }
        messages = self._messages(prompt, defaults, named)
        if not messages:
            return None
        reply_format = requests.reply_format(options)
        wants_data = reply_format != "text" or bool(named)
        response = requests.response_request(options, own.site, inherited_model=inherited_model)
        refiners = {
            (role, str(part.get("name"))): part.count("refiner")
            for kind, role in (("schema", Role.NAMED), ("tool", Role.TOOL))
            for part in parts(kind)
        }
        if response:
            refiners[Role.RESPONSE, response.label] = own.refiner
        return Conversation(
            messages=_with_default_system_text(messages, own.fields, wants_data),
            site=own.site,
            options=model_options(own.fields, script),
            response=response,
            reply_format=reply_format,
            named_schemas=named,
            tools=[self._tool(part, own.site, model) for part in parts("tool")],
            file_outputs=[self._file_output(part, named) for part in parts("fileOutput")],
            file_merges=[self._callbacks.file_merge(part) for part in parts("fileMerge")],
            output_processors=[
                self._callbacks.output_processor(part, lambda r: result_for_script(r, named))
                for part in parts("outputProcessor")
            ],
            participants=[
                self._callbacks.participant(part, lambda turn: self._messages(turn, defaults, []))
                for part in parts("participant")
            ],
            refine=self._callbacks.refine(refiners),
            label=own.fields.text("label", ""),
        )

    def check_options(self, call: Fields) -> None:
        options = call.inner("options")
        self._refuse_unsupported(call)
        findings = requests.option_findings(traced_from_script(options.value, self._sites.of(call)))
        errors = [Failure(f.message, f.span) for f in findings if f.severity is Severity.ERROR]
        if errors:
            raise RunError(errors[0].message, errors)

    def _refuse_unsupported(self, call: Fields) -> None:
        if key := first_unsupported(call.inner("options")):
            raise self._sites.error(unsupported(f"option {code(key)}"), call)

    def _messages(self, prompt: Fields, defaults: Json, named: list[Request]) -> list[Message]:
        messages = self._new_messages()
        schemas, errors = iter(named), []
        for part in prompt.inner_list("parts"):
            try:
                self._refuse_unsupported(part)
                options = part.inner("options").with_defaults(defaults)
                match part.text("kind"):
                    case "text":
                        messages.add_text(part.text("text"), options)
                    case "template":
                        messages.add_template(part, options)
                    case "def":
                        messages.add_definition(part, options)
                    case "data":
                        messages.add_data(part, options)
                    case "images":
                        messages.add_images(part, options)
                    case "schema" if request := next(schemas, None):
                        messages.add_schema(part.text("name"), request.schema.value, options)
            except ScriptError as error:
                errors.append(self._sites.error(str(error), part))
        if errors:
            raise RunError.of_all(errors, "The request was not sent: the prompt has")
        return messages.built()

    def _named_request(self, part: Fields, batch: Span) -> Request:
        site = self._sites.of(part)
        if not isinstance(part.get("schema"), dict | list):
            raise self._sites.error("`defSchema` takes a name, and then a schema", part)
        name, schema = (traced_from_script(part.get(key), site) for key in ("name", "schema"))
        request = requests.named_request(name, schema, site, batch)
        # The message spells it out, so it needs what the schema takes from other files.
        return request._replace(schema=bundle(request.schema, self._sites))

    def _tool(self, part: Fields, batch: Span, model: str | None) -> Tool:
        site = self._sites.of(part)
        name, parameters = (
            traced_from_script(part.get(key), site) for key in ("name", "parameters")
        )
        description = traced_from_script(part.text("description", ""), site)
        request = requests.tool_request(name, description, parameters, site, batch, model)
        return Tool(request, self._callbacks.tool(part))

    def _file_output(self, part: Fields, named: list[Request]) -> FileOutput:
        schema = part.inner("options").get("schema")
        by_name = {request.label: request for request in named}
        if schema is not None and not (isinstance(schema, str) and schema in by_name):
            advice = did_you_mean(schema, by_name) if isinstance(schema, str) else ""
            message = f"`schema` must be the name that a `defSchema` of this prompt gave{advice}"
            raise self._sites.error(message, part)
        request = by_name[schema] if schema else None
        return FileOutput(part.texts("patterns"), part.text("description", ""), request)


def _parts_of_kind(prompt: Fields, kind: str) -> list[Fields]:
    return [part for part in prompt.inner_list("parts") if part.get("kind") == kind]


def _with_default_system_text(
    messages: list[Message], options: Fields, wants_data: bool
) -> list[Message]:
    """A script that has system text of its own, or sets `system: []`, gets none of ours."""
    if messages[0].role == "system" or options.get("system") in ([], [""], ""):
        return messages
    advice = [] if wants_data else [_PROSE_ADVICE[options.text("responseType", "markdown")]]
    return [Message("system", " ".join([_DEFAULT_SYSTEM_TEXT, *advice])), *messages]
