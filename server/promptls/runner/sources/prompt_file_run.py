"""What running any prompt file takes: its inputs, the files and variables it names, its options."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from promptls.model.finding import Malformed, Severity
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, is_known, unknowns
from promptls.readers.prompt_file import PromptFile, input_schema
from promptls.readers.prompty.references import EnvironmentValue
from promptls.readers.templates import Template
from promptls.runner.coercion import coerced
from promptls.runner.conversation import Conversation, Message, ModelOptions
from promptls.runner.images import data_address
from promptls.runner.remedies import choose_model
from promptls.runner.sandbox.permissions import Permissions, about_prompt
from promptls.runner.script_errors import ScriptError
from promptls.runner.source import Run, RunError, SetupError
from promptls.runner.sources.input_problems import InputProblems
from promptls.text.files import Files, UnreadableFile, absolute
from promptls.text.limits import MAX_FILE_BYTES
from promptls.text.source import Source, Span
from promptls.text.wording import code, listed

# By each format's name for an option, in lower case and without underscores.
_OPTIONS = {
    "temperature": "temperature",
    "topp": "top_p",
    "seed": "seed",
    "reasoningeffort": "effort",
    **dict.fromkeys(("maxtokens", "maxoutputtokens", "maxcompletiontokens"), "max_tokens"),
}
_OPENAI_OPTIONS = {
    "stop": "stop",
    "stopsequences": "stop",
    "frequencypenalty": "frequency_penalty",
    "presencepenalty": "presence_penalty",
}
_OPTIONS_WITHOUT_NOTICE = (
    "responseformat",
    "additionalproperties",
    "stream",
    "tools",
    "toolchoice",
)

_TemplateReader = Callable[[Source, PromptFile], Template]


class PromptFileRun:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.source = run.invocation.source
        self.input_problems = InputProblems()
        self._permissions = Permissions(run.invocation.project, run.invocation.allow)
        self.files = Files()
        self.files.buffers.update(run.invocation.unsaved)
        if run.invocation.inputs:
            raise RunError(
                "A prompt file takes no input files. Pass `--each` to run it once for each,"
                " or give values with `--var-file NAME=PATH` and `--vars NAME=VALUE`"
            )

    def load_checked(
        self, load: Callable[[], PromptFile], template_of: _TemplateReader
    ) -> PromptFile:
        """Loads the file and shows `check`'s warnings. Raises RunError if it finds an error."""
        return self.run.once("prompt", lambda: self._load_and_check(load, template_of))

    def note(self, message: str) -> None:
        """Logs the message once, however many rows are run."""
        self.run.once(message, lambda: self.run.log(message))

    def _load_and_check(
        self, load: Callable[[], PromptFile], template_of: _TemplateReader
    ) -> PromptFile:
        try:
            prompt = load()
        except Malformed as error:
            raise SetupError.at(error.finding.span, str(error)) from None
        # Only the template's warnings are shown here. The real renderer reports its errors.
        of_template = template_of(self.source, prompt).findings
        warnings = (each for each in of_template if each.severity is Severity.WARNING)
        self.run.report_or_stop([*prompt.reading.findings, *warnings])
        if _length(prompt.header.value) > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES:,} characters"
            raise RunError(f"With its aliases and files, the prompt is past the limit of {limit}")
        if tools := [code(r.label) for r in prompt.reading.requests if r.role is Role.TOOL]:
            self.run.log(f"The file has no code for its tools. Left out: {listed(tools)}")
        return prompt

    def inputs(self, prompt: PromptFile, without_samples: JsonObject | None = None) -> JsonObject:
        """`--vars`, in the declared types, over the file's defaults.

        If some of those are only samples, `without_samples` holds the others.
        """
        given, defaults = self.run.invocation.vars, prompt.defaults
        if without_samples is not None and not self.run.invocation.uses_samples:
            defaults = without_samples
            self.input_problems.unused_samples = prompt.defaults.keys() - defaults.keys()
        values = {k: self.with_env_values(v) for k, v in defaults.items() if k not in given}
        for name, value in given.items():
            schema = input_schema(prompt, name)
            try:
                values[name] = coerced(value, schema) if isinstance(value, str) else value
            except ValueError as types:
                self.input_problems.add_mistyped(name, str(types), value)
                values[name] = value  # Rendering goes on, to find any other problem.
        return values

    def with_env_values(self, value: Json) -> Json:
        """`value` with each `${env:…}` replaced."""
        if isinstance(value, dict):
            return {key: self.with_env_values(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.with_env_values(item) for item in value]
        if not isinstance(value, EnvironmentValue):
            return value
        span, text = value.written.origin.span, self.run.invocation.variables.get(value.name)
        if text is None and not value.fallback:
            message = f"{code(value.name)} is not set, or holds a key, which no prompt may read"
            raise RunError.at(span, message)
        if text is None:
            return value.fallback
        with self._as_run_errors(span):
            self._permissions.check_variable(value.name)
        return text

    def allow_read(self, path: Path) -> bool:
        """Raises RunError, which names the flag, for a file that the prompt may not read."""
        with self._as_run_errors():
            self._permissions.check_read(path)
        self.run.depend_on(path)
        return True

    def text_of(self, path: Path) -> str:
        self.allow_read(path)
        try:
            return self.files.read(absolute(path)).text
        except UnreadableFile as error:
            raise RunError(f"{code(path.name)} cannot be read: {error}") from None

    def image(self, address: str) -> str:
        with self._as_run_errors():
            if address.startswith(("https://", "http://")):
                # The provider would fetch it, and an address can carry data out.
                self._permissions.check_net(address)
            elif not address.startswith("data:image/"):
                path = absolute(self.source.path.parent / address)
                self.allow_read(path)
                if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
                    limit = f"{MAX_FILE_BYTES >> 20} MiB"
                    raise RunError(f"{code(address)} is not an image file of at most {limit}")
                return data_address(path.read_bytes(), address)
        return address

    def conversation(self, prompt: PromptFile, messages: Sequence[Message]) -> Conversation:
        if not messages:
            raise RunError("The prompt has no text to send")
        response = prompt.response
        if response and response.delivery is Delivery.NONE:
            response = None
        return Conversation(
            messages,
            response.site if response else self.source.line(0),
            self._options(prompt),
            response and self._request_with_env_values(response),
            prompt.reply_format,
        )

    def _request_with_env_values(self, request: Request) -> Request:
        def with_env_values(part: Traced) -> Traced:
            return (
                part
                if is_known(part.value)
                else Traced(self.with_env_values(part.value), part.origin)
            )

        schema = with_env_values(request.schema)
        for pointer, unknown in unknowns(schema.value):
            message = f"The reply could not be validated, because {unknown.reason}. Write it out"
            raise RunError.at(request.schema.at(pointer).origin.span, message)
        return request._replace(
            schema=schema,
            name=request.name and with_env_values(request.name),
            description=request.description and with_env_values(request.description),
        )

    def _options(self, prompt: PromptFile) -> ModelOptions:
        chosen: JsonObject = {}
        for_openai, unsent = {}, []
        for key, value in prompt.options.items():
            plain = key.lower().replace("_", "")
            if plain in _OPTIONS:
                chosen[_OPTIONS[plain]] = self._option(key, value, plain == "reasoningeffort")
            elif plain in _OPENAI_OPTIONS:
                for_openai[_OPENAI_OPTIONS[plain]] = self.with_env_values(value)
            elif plain not in _OPTIONS_WITHOUT_NOTICE:
                unsent.append(code(key))
        if unsent:
            self.note(f"Options that promptls does not send: {listed(unsent)}")
        provider, name, _ = prompt.model
        if self.run.invocation.has_model:
            provider = name = None
        name = self._model_setting(name)
        return ModelOptions(
            model=f"{provider}:{name}" if provider and name else name or None,
            provider=provider,
            endpoint=partial(self._endpoint, prompt),
            openai_extra=for_openai,
            **chosen,
        )

    def _option(self, key: str, value: Json, is_text: bool) -> Json:
        value = self.with_env_values(value)
        try:
            return value if is_text or value is None else coerced(str(value), {"type": "number"})
        except ValueError as types:
            raise RunError(f"{code(key)} must be {types}, not {code(str(value))}") from None

    def _endpoint(self, prompt: PromptFile, provider: str) -> tuple[str, Path] | None:
        if not prompt.model.endpoint or provider != (prompt.model.provider or provider):
            return None
        return self._model_setting(prompt.model.endpoint), self.source.path

    def _model_setting(self, value: Json) -> str:
        """Expands the model's name or endpoint. If a variable is unset, suggests another model."""
        try:
            return str(self.with_env_values(value) or "")
        except RunError as error:
            remedies = [*error.remedies, choose_model()]
            raise SetupError(str(error), error.failures, remedies) from None

    @contextmanager
    def _as_run_errors(self, span: Span | None = None) -> Iterator[None]:
        try:
            yield
        except (ScriptError, OSError) as error:
            message = about_prompt(str(error))
            remedies = error.remedies if isinstance(error, ScriptError) else ()
            raise RunError.at(span, message, remedies) from None


def _length(value: Json) -> int:
    if isinstance(value, dict):
        return _length([*value, *value.values()])
    return sum(map(_length, value)) if isinstance(value, list) else len(str(value))
