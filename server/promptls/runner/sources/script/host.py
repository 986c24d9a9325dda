"""One run of one script: the methods that its prelude may call."""

from pathlib import Path

from promptls.model.finding import Malformed
from promptls.model.values import JsonObject
from promptls.runner.conversation import Conversation, ConversationResult
from promptls.runner.remedies import Remedy, distinct
from promptls.runner.sandbox.bridge import Bridge, Method
from promptls.runner.sandbox.deno import PRELUDE, Deno
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import REFUSAL_OPENING, Permissions, real_path
from promptls.runner.script_errors import ScriptError, unsupported
from promptls.runner.source import ReturnedValue, Run, RunError
from promptls.runner.sources.script import blocks
from promptls.runner.sources.script.call_sites import CallSites
from promptls.runner.sources.script.callbacks import Callbacks
from promptls.runner.sources.script.data_calls import DataCalls
from promptls.runner.sources.script.host_exec import execute
from promptls.runner.sources.script.imported_options import without_options
from promptls.runner.sources.script.imports import Imports
from promptls.runner.sources.script.messages import Messages, nothing_to_add
from promptls.runner.sources.script.options import misspellings
from promptls.runner.sources.script.parameters import (
    declared_vars,
    given_vars,
    unknown_variable_problems,
)
from promptls.runner.sources.script.prompts import CallOptions, Prompts
from promptls.runner.sources.script.results import result_for_script
from promptls.runner.sources.script.schemas import traced_from_script
from promptls.runner.sources.script.staged_modules import StagedModules
from promptls.runner.sources.script.workspace import ScriptWorkspace
from promptls.runner.validation.client import non_json_values
from promptls.text.limits import MAX_SCRIPT_SECONDS
from promptls.text.wording import code, counted, listed

_META_OPTIONS = ("title", "description", "group", "model")
_ONLY_SYSTEM_TEXT = "The prompt has only system text, and so asks nothing. Add a message with `$`"


class ScriptHost:
    def __init__(self, run: Run, deno: Deno, permissions: Permissions) -> None:
        self._run = run
        self._permissions = permissions
        self._broker = deno.broker
        self._source = source = run.invocation.source
        # Only with one of these endings does Deno take a file for a module, in any project.
        ending = ".mjs" if source.path.suffix.lower() in (".js", ".mjs") else ".mts"
        self._address = Path(str(source.path).removesuffix(ending) + ending)
        self._staged = deno.scratch / f"script{ending}"
        self._bridge = Bridge(deno.process, self._output)
        self._sites = CallSites(source, [self._address, self._staged], permissions)
        self._modules = StagedModules(
            run.invocation.unsaved, deno.scratch, self._sites, permissions
        )
        self._workspace = ScriptWorkspace(run, permissions, deno.scratch)
        self._prompts = Prompts(
            self._sites,
            Callbacks(self._bridge, self._sites, permissions),
            lambda: Messages(self._workspace, permissions, run.log),
        )
        self._options = CallOptions(Fields(None), source.line(0))
        self._inputs: list[JsonObject] = []
        self._warnings: set[str] = set()
        self._has_inner_prompts = self._has_options = False
        self._result: ConversationResult | ReturnedValue | None = None

    async def run_prompt(self) -> ConversationResult | ReturnedValue | None:
        self._permissions.allow_read(self._address)
        self._stage()
        idle_limit = None if self._run.invocation.timeout else MAX_SCRIPT_SECONDS
        try:
            await self._bridge.serve(self._methods(), idle_limit)
        except RunError as error:
            error.remedies = distinct([error.remedies, self._remedies_for(str(error))])
            raise
        finally:
            self._note_dependencies()
        return self._result

    def _output(self, line: str) -> None:
        self._run.output(line)
        self._run.add_remedies(self._remedies_for(line))

    def _remedies_for(self, text: str) -> list[Remedy]:
        sent = (self._bridge.errors, self._broker.refusals)
        return distinct(each.remedies_for(text) for each in sent)

    def _note_dependencies(self) -> None:
        for path in self._broker.read_paths | self._modules.imported.keys():
            is_own = path.is_relative_to(real_path(self._run.invocation.project))
            if is_own and not path.is_relative_to(PRELUDE) and "node_modules" not in path.parts:
                self._run.depend_on(path)

    def _methods(self) -> dict[str, Method]:
        job, workspace = self._bridge.job, self._workspace
        return {
            "begin": self._begin,
            "script": self._script,
            "reference": self._reference,
            "runPrompt": job(self._run_prompt),
            "finish": job(self._finish),
            "exec": job(lambda call: execute(call, self._permissions)),
            "resolve": Imports(self._sites, self._permissions).resolve,
            "stageModule": self._modules.stage,
            "withoutOptions": without_options,
            "ungrantedVariable": self._on_ungranted_variable,
            "fail": self._fail,
            "unsupported": self._unsupported,
            "read": workspace.read,
            "findFiles": workspace.find_files,
            "stat": workspace.stat,
            "write": workspace.write,
            "copy": workspace.copy,
            "writeCached": workspace.write_cached,
            **DataCalls(self._run, self._sites).methods(),
        }

    def _stage(self) -> None:
        """Deno runs a copy, since the text may be Markdown, or an editor's unsaved buffer."""
        program = self._source.text
        if self._source.path.suffix.lower() == ".md":
            from promptls.runner.sources.script.markdown import to_typescript

            try:
                program = to_typescript(self._source, self._included)
            except Malformed as error:
                raise RunError.at(error.finding.span, str(error)) from None
        self._staged.write_bytes(program.encode())

    def _included(self, filename: str) -> str:
        beside_script = self._source.path.parent / filename
        return self._workspace.text(str(beside_script) if beside_script.exists() else filename)

    def _begin(self, _: Fields) -> JsonObject:
        invocation, path = self._run.invocation, self._source.path
        self._inputs = self._workspace.inputs(invocation.inputs)
        return {
            "url": self._address.as_uri(),
            "stagedUrl": self._staged.as_uri(),
            "hasUnsavedFiles": bool(invocation.unsaved.keys() - {path}),
            "dir": str(invocation.project),
            "runDir": str(self._run.folder),
            "variables": self._permissions.visible_variables(invocation.variables),
            "vars": given_vars(invocation),
            "meta": {"id": Path(path.stem).stem},
            "files": self._inputs,
        }

    async def _script(self, call: Fields) -> JsonObject:
        self._check_options(call)
        options, site = (
            call.inner("options").with_defaults(self._options.fields.value),
            self._sites.of(call),
        )
        refiner = self._options.refiner if call.get("refiner") is None else call.count("refiner")
        self._options, self._has_options = CallOptions(options, site, refiner), True
        parameters = traced_from_script(options.inner("parameters").value, site)
        return {
            "vars": await declared_vars(self._run, parameters, options.inner("vars").value),
            "meta": {key: options.value[key] for key in _META_OPTIONS if key in options.value},
            "files": self._accepted_inputs(options),
        }

    def _accepted_inputs(self, options: Fields) -> list[JsonObject]:
        files = self._inputs or self._workspace.default_inputs(options.texts("files"))
        endings = tuple(
            options.text("accept", "").lower().replace("*", "").replace(" ", "").split(",")
        )
        accepted = [file for file in files if file["filename"].lower().endswith(endings)]
        if left_out := len(files) - len(accepted):
            self._run.log(
                f"Left out {counted(left_out, 'input')} that the script does not `accept`"
            )
        return accepted

    def _check_options(self, call: Fields) -> None:
        self._prompts.check_options(call)
        options = call.inner("options")
        for warning in misspellings(options.value):
            self._warn(f"The option {warning}")
        names = [code(str(name)) for name in options.items("system") if name not in ("", "system")]
        if names:
            self._warn(f"GenAIScript's system prompts are not sent: {listed(names)}")

    def _warn(self, message: str) -> None:
        """Logs each warning only once, since the call may be in a loop."""
        if message not in self._warnings:
            self._warnings.add(message)
            self._run.log(message)

    def _reference(self, call: Fields) -> str:
        name, options = call.text("name", ""), call.inner("options")
        if call.flag("isEmpty") and not options.flag("ignoreEmpty"):
            raise nothing_to_add(f"The `def` of {code(name)}" if name else "`fence`")
        inherited = call.inner("promptOptions").with_defaults(self._options.fields.value)
        return blocks.reference(name, options.with_defaults(inherited.value))

    async def _run_prompt(self, call: Fields) -> JsonObject:
        self._check_options(call)
        own = CallOptions(call.inner("options"), self._sites.of(call), call.count("refiner"))
        conversation = self._prompts.conversation(call, own, self._options.fields)
        if conversation is None:
            raise ScriptError("The prompt is empty. Add to the context that `runPrompt` passes")
        if _has_only_system_text(conversation):
            raise ScriptError(_ONLY_SYSTEM_TEXT)
        self._has_inner_prompts = True
        self._check_vars()
        result = await self._run.converse(conversation)
        return result_for_script(result, conversation.named_schemas, conversation.label)

    def _check_vars(self) -> None:
        """Checks `--vars` for a script that never calls `script()`, which normally checks them."""
        if not self._has_options and (problems := unknown_variable_problems(self._run, [])):
            raise RunError("\n".join(problems), remedies=[Remedy("set_input")])

    async def _finish(self, call: Fields) -> None:
        self._check_vars()
        try:
            conversation = self._prompts.conversation(call, self._options, self._options.fields)
        except ScriptError as error:
            raise RunError.at(self._options.site, str(error), error.remedies) from None
        if conversation and not _has_only_system_text(conversation):
            if isinstance(call.get("returned"), dict | list):
                self._warn("The reply to the script's prompt is its result, not what it returns")
            self._result = await self._run.converse(conversation)
        elif conversation and self._has_inner_prompts:
            self._warn("The script's system text is not sent: `runPrompt` does not inherit it")
        elif conversation:
            raise RunError.at(self._options.site, _ONLY_SYSTEM_TEXT)
        if self._result is None and "returned" in call.value:
            if failures := non_json_values(call.get("returned")):
                raise RunError("What the script returns is not JSON", failures)
            self._result = ReturnedValue(call.get("returned"))
        self._bridge.close()

    def _on_ungranted_variable(self, call: Fields) -> None:
        if self._sites.is_made_by_user(call):
            self._permissions.check_variable(call.text("name"))

    def _fail(self, call: Fields) -> None:
        message = call.text("message", "The script failed")
        if self._broker.last_refusal and REFUSAL_OPENING not in message:
            message += f"\n{self._broker.last_refusal}"
        raise self._sites.error(message, call)

    def _unsupported(self, call: Fields) -> None:
        raise self._sites.error(unsupported(code(call.text("name"))), call)


def _has_only_system_text(conversation: Conversation) -> bool:
    return all(message.role == "system" for message in conversation.messages)
