"""Trying the schema that a line of application code sends. None of the application runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from promptls import rules
from promptls.analysis import Analysis
from promptls.model.finding import Finding, Severity
from promptls.model.request import OTHER_PROVIDER, Request, Role
from promptls.model.values import JsonObject
from promptls.providers.table import provider_of
from promptls.runner.conversation import (
    Api,
    Conversation,
    ConversationResult,
    Failure,
    Message,
    ModelOptions,
    RunStatus,
    Tool,
)
from promptls.runner.outcome import RunOutcome
from promptls.runner.remedies import Remedy, choose_model
from promptls.runner.source import Run, RunError
from promptls.runner.sources.application_calls import TEXT_INPUT, as_sent, own_messages, requests_at
from promptls.text.files import Loader
from promptls.text.wording import code, counted

# The service through which promptls reaches each provider, by the name of its profile.
_SERVICES = {
    **{name: name for name in ("openai", "azure", "anthropic")},
    "openai-fine-tuned": "openai",
    "gemini": "google",
    "llama.cpp": "ollama",
}
_NOT_RUN = "The application was not run, so its validators and refinements were not applied"


class Verdicts(NamedTuple):
    """Whether the schema is accepted. None where there is no answer."""

    promptls: bool | None = None
    provider: bool | None = None

    def to_json(self) -> JsonObject:
        words = {True: "accepted", False: "rejected", None: None}
        agree = None if None in self else self.promptls == self.provider
        return {"promptls": words[self.promptls], "provider": words[self.provider], "agree": agree}


class SchemaTry:
    """Sends the schema of one line to its provider. `line` counts from one."""

    def __init__(self, analysis: Analysis, path: Path, line: int | None) -> None:
        self._analysis = analysis
        self._path = path
        self._line = line
        self._errors: list[Finding] = []
        self._verdicts = Verdicts()
        self._conclusion = ""

    async def run_prompt(self, run: Run) -> ConversationResult:
        if run.invocation.inputs or run.invocation.vars.keys() - {TEXT_INPUT}:
            raise RunError("Application code takes no inputs. Pass the text with `--prompt`")
        written = requests_at(self._analysis, self._path, self._line, run.log)
        first = written[0]
        own = self._provider_of(first)
        options = self._options(run, first, own)
        model = run.model_for(options)
        # Any other server is reached as `openai:NAME`, and is still judged by its own profile.
        keeps_profile = own not in _SERVICES and model.startswith("openai:")
        profile = own if keeps_profile else provider_of(model) or OTHER_PROVIDER
        bound = [_for_provider(each, profile, model) for each in written]
        if profile != own:
            run.log("The line calls another provider, whose library may build the schema otherwise")
        sent = [as_sent(each, run.log) for each in bound]
        self._check_with_rules(run, bound)
        response = next((each for each in sent if each.role is not Role.TOOL), None)
        conversation = Conversation(
            self._messages(first, run),
            first.site,
            options._replace(
                api=_api(first, model, run.invocation.has_model),
                tool_choice=None if response else "required",
            ),
            response,
            "json" if response else "text",
            tools=[Tool(each, _never_called) for each in sent if each.role is Role.TOOL],
            is_schema_try=True,
        )
        result = await run.converse(conversation)
        if result.status is not RunStatus.ERROR and result.finish_reason != "content_filter":
            self._verdicts = self._verdicts._replace(provider=result.finish_reason != "fail")
        if result.status is RunStatus.VALID:
            run.log(_NOT_RUN)
        self._conclusion = self._comparison_message(result)
        return result

    def with_verdicts(self, outcome: RunOutcome) -> RunOutcome:
        errors = [Failure.of_finding(each) for each in self._errors]
        failures = errors if self._verdicts.provider is False else outcome.failures
        is_answered = self._conclusion and outcome.status is not RunStatus.ERROR
        message = self._conclusion if is_answered else outcome.message
        return outcome._replace(
            message=message, failures=failures, verdicts=self._verdicts.to_json()
        )

    def _provider_of(self, request: Request) -> str:
        setting = self._analysis.settings_for(self._path).provider
        return request.provider or setting or next(iter(request.likely_providers), "openai")

    def _options(self, run: Run, request: Request, provider: str) -> ModelOptions:
        if run.invocation.has_model:
            return ModelOptions()
        if provider not in _SERVICES:
            whom = "another server" if provider == OTHER_PROVIDER else code(provider)
            remedy = choose_model(" with `--model`")
            advice = "If it has OpenAI's API, set OPENAI_BASE_URL and choose `openai:NAME`"
            message = f"This goes to {whom}, which has no client. {advice}{remedy.advice}"
            raise RunError.at(request.site, message, [remedy])
        if not request.model:
            run.log("The call's model is not known, so the default is used")
        return ModelOptions(f"{_SERVICES[provider]}:{request.model or ''}")

    def _check_with_rules(self, run: Run, requests: Sequence[Request]) -> None:
        """Ignore comments do not count: the provider does not read them."""
        findings = rules.check(
            requests, rules.TargetSettings(), Loader(self._analysis.files, self._path)
        )
        run.report([each for each in findings if each.severity is not Severity.INFO])
        self._errors = [each for each in findings if each.severity is Severity.ERROR]
        provider = requests[0].provider or OTHER_PROVIDER
        if any(each.sent(provider).is_refused for each in requests):
            run.log("The application's library throws on this schema, and would send nothing")
        elif rules.providers_for(requests[0], rules.TargetSettings()):
            self._verdicts = Verdicts(promptls=not self._errors)

    def _messages(self, request: Request, run: Run) -> list[Message]:
        own, text = own_messages(request), run.invocation.vars.get(TEXT_INPUT)
        if not own and not text:
            remedy = Remedy("set_input", TEXT_INPUT, ". Pass the text to send with `--prompt`")
            message = f"The call's messages are not known{remedy.advice}"
            raise RunError.at(request.site, message, [remedy])
        if own:
            then = ", and then your text" if text else ""
            run.log(f"Sending the call's own {counted(len(own), 'message')}{then}")
        return [*own, Message("user", text)] if text else own

    def _comparison_message(self, result: ConversationResult) -> str:
        expected, is_accepted = self._verdicts
        if is_accepted is None:
            return result.message
        errors = counted(len(self._errors), "error")
        if is_accepted:
            surprise = f", which disagrees with promptls's {errors}" if expected is False else ""
            has_data = result.data and result.is_structured
            fine = "The reply is valid" if has_data else "The model called no tool"
            return f"The provider accepted the schema{surprise}. {result.message or fine}"
        if expected:
            surprise = "If that is about the schema, it disagrees with promptls, which saw no error"
            return f"{result.message.rstrip('.')}. {surprise}"
        agreement = f". promptls also found {errors}" if self._errors else ""
        return result.message.rstrip(".") + agreement


def _for_provider(request: Request, profile: str, model: str) -> Request:
    """The request with its provider and model fixed, so that the rules guess nothing."""
    return request._replace(
        provider=profile,
        model=model.partition(":")[2],
        is_openapi=request.is_openapi and profile == "gemini",
        likely_providers=(),
        may_be_vertex=False,
        guess=None,
    )


def _api(request: Request, model: str, is_other_model: bool) -> Api | None:
    if model.startswith("google:"):
        return "gemini"
    if request.is_responses_api and model.startswith(("openai:", "azure:")):
        return "responses"
    return None if is_other_model or not request.model else "usual"


async def _never_called(_: JsonObject) -> str:
    raise AssertionError("a try ends at the model's first reply")
