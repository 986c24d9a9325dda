"""The calls with which a script sends or uses a schema."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from promptls.frameworks.genaiscript import requests
from promptls.frameworks.genaiscript.shorthand import expand, expand_unless_keywords
from promptls.languages.javascript.call_options import member_at, string_in, with_only_keys
from promptls.languages.javascript.parsing import (
    STATEMENT_LISTS,
    call_of,
    callee_name,
    field,
    text,
    unwrapped,
)
from promptls.languages.javascript.primitives import truth
from promptls.languages.javascript.values import External, Opaque, Slot
from promptls.model.finding import Finding, Malformed
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.readers.genaiscript.script_file import ScriptFile
from promptls.text.files import Loader
from promptls.text.source import Source, Span

_RUNTIME_PACKAGES = ("@genaiscript/runtime", "genaiscript/runtime")
_MODEL_OPTIONS = ("model", "provider")
_OPTIONS = (*_MODEL_OPTIONS, "responseType", "responseSchema", "responseFormat")
# What may stand between a call and its statement without making the call conditional.
_UNCONDITIONAL = frozenset(
    {"expression_statement", "lexical_declaration", "variable_declaration", "variable_declarator"}
    | {"export_statement", "await_expression", "parenthesized_expression"}
    | {"template_substitution", "template_string", "call_expression"}
)


class Script:
    def __init__(self, source: Source, loader: Loader) -> None:
        self.file = ScriptFile(source, loader)
        self.requests: list[Request] = []
        self.findings: list[Finding] = []
        # Strings in options such as `{ schema: "CITIES" }`, which name a `defSchema`.
        self.schema_names: list[Slot] = []
        # Where to offer to run it. A system prompt is only ever part of another script.
        self.start: Span | None = None if any(self.global_calls("system")) else source.span(0, 0)
        self._model: str | None = None
        self._front_matter: Traced | None = None
        self._batches: dict[tuple[int, str], Span] = {}
        if source.path.suffix.lower() == ".md":
            self._read_front_matter()
        self._read_conversations()
        self._read_definitions()
        self._read_validations()

    def choices(self, offset: int, key: str) -> Sequence[str]:
        """The values that the option `key` may have at `offset`."""
        if key == "responseType":
            return requests.RESPONSE_TYPES
        options = [
            each for call in self.calls("defSchema") for each in self.file.arguments(call)[2:]
        ]
        is_in_options = any(each.use.touches(self.file.source, offset) for each in options)
        return requests.SCHEMA_FORMATS if key == "format" and is_in_options else ()

    def option(self, key: str) -> Traced | None:
        """An option of `script()` or of the front matter. The last one that is written wins."""
        found = self._front_matter.get(key) if self._front_matter else None
        for call in self.global_calls("script"):
            for slot in self.file.arguments(call)[:1]:
                if member := member_at(slot, key):
                    found = self.file.trace(member)
        return found

    def calls(self, name: str) -> Iterator[Node]:
        """Calls of the global, or of the method of some prompt's context, by this name."""
        for call in self.file.code.calls(name):
            callee = self.file.callee(call)
            if isinstance(callee, Opaque) or (isinstance(callee, External) and not callee.package):
                yield call

    def global_calls(self, name: str) -> Iterator[Node]:
        for call in self.file.code.calls(name):
            callee = self.file.callee(call)
            if isinstance(callee, External) and not callee.package and len(callee.chain()) == 1:
                yield call

    def _read_front_matter(self) -> None:
        from promptls.languages.genai_markdown import split_script
        from promptls.languages.yaml_document import parse_yaml

        source = self.file.source
        if front_matter := source.derive(split_script).front_matter:
            try:
                options = self._front_matter = parse_yaml(front_matter)
            except Malformed as error:
                self.findings.append(error.finding)
                return
            self._model = requests.model_of(options)
            schema = options.get("responseFormat") or options.get("responseSchema")
            self._read_options(options, (schema and schema.origin.key) or source.line(0))

    def _read_conversations(self) -> None:
        file = self.file
        for call in self.global_calls("script"):
            self.start = file.site(call)
            for slot in file.arguments(call)[:1]:
                options = file.trace(with_only_keys(slot, _OPTIONS))
                self._model = requests.model_of(options)
                self._read_options(options, file.site(call))
        with_options = [(call, 1) for call in self.calls("runPrompt")]
        with_options += ((call, 0) for call in file.code.calls("options") if _is_on_prompt(call))
        for call, position in with_options:
            for slot in file.arguments(call)[position : position + 1]:
                self._read_options(file.trace(with_only_keys(slot, _OPTIONS)), file.site(call))
        for call in file.code.calls("cast"):
            callee = file.callee(call)
            if isinstance(callee, External) and callee.package in _RUNTIME_PACKAGES:
                self._read_cast(call, *file.arguments(call)[1:3])

    def _read_options(self, options: Traced, site: Span) -> None:
        self.findings += requests.option_findings(options)
        if request := requests.response_request(options, site, inherited_model=self._model):
            self.requests.append(request)

    def _read_cast(self, call: Node, item: Slot | None = None, given: Slot | None = None) -> None:
        if item is None:
            return
        schema = self.file.trace(item)
        multiple = member_at(given, "multiple")
        if multiple and truth(multiple.value):
            schema = schema.derived({"type": "array", "items": expand(schema)})
        options = self.file.trace(with_only_keys(given, _OPTIONS)) if given else schema.derived({})
        if isinstance(options.value, dict):
            self._read_options(options.changed({"responseSchema": schema}), self.file.site(call))
        else:
            self._add_bare(item, call)

    def _read_definitions(self) -> None:
        for call in self.calls("defSchema"):
            self._read_named(call, *self.file.arguments(call)[:3])
        for call in self.calls("defTool"):
            arguments: list[Slot | None] = [*self.file.arguments(call), None, None, None]
            if spec := member_at(arguments[0], "spec"):
                arguments = [member_at(spec, key) for key in ("name", "description", "parameters")]
            self._read_tool(call, *arguments[:3])

    def _read_named(
        self,
        call: Node,
        name: Slot | None = None,
        schema: Slot | None = None,
        options: Slot | None = None,
    ) -> None:
        file = self.file
        if name is None or (schema is None and not isinstance(name.value, Opaque)):
            return
        request = requests.named_request(
            file.trace(name), file.trace(schema or name), file.site(call), self._batch(call)
        )
        self.requests.append(request)
        file.schema_of_call[file.code.span(call)] = request.schema.origin.span
        if slot := member_at(options, "format"):
            chosen, formats = file.trace(slot), requests.SCHEMA_FORMATS
            if not isinstance(chosen.value, Unknown) and chosen.value not in formats:
                self.findings.append(requests.unknown_choice(chosen, "a schema format", formats))

    def _read_tool(
        self, call: Node, name: Slot | None, description: Slot | None, parameters: Slot | None
    ) -> None:
        file = self.file
        if name and parameters:
            request = requests.tool_request(
                file.trace(name),
                file.trace(description) if description else None,
                file.trace(parameters),
                file.site(call),
                self._batch(call),
                self._model_at(call),
            )
            self.requests.append(request)

    def _read_validations(self) -> None:
        file = self.file
        for call in self.calls("validateJSON"):
            for slot in file.arguments(call)[:1]:
                self._add_bare(slot, call)
        calls = list(self.calls("defFileOutput"))
        for owner in ("workspace", "parsers"):
            methods = (token.parent for token in file.code.tokens(owner))
            calls += filter(None, (call_of(each) for each in methods if each))
        for call in calls:
            is_reader = text(callee_name(call)) not in ("validateJSON", "writeText")
            options = file.arguments(call)[1:] if is_reader else []
            if options and (schema := member_at(options[-1], "schema")):
                if string_in(schema) is not None:
                    self.schema_names.append(schema)
                elif schema.value.span not in file.schema_of_call:
                    self._add_bare(schema, call)

    def _add_bare(self, slot: Slot, call: Node) -> None:
        schema = expand_unless_keywords(self.file.trace(slot))
        self.requests.append(Request(Role.BARE, Delivery.NONE, schema, self.file.site(call)))

    def _batch(self, call: Node) -> Span:
        """A span that is the same for all calls that surely add to one prompt.

        Those are the calls in one block, on one context. Limits for a whole request count them
        together.
        """
        site, outer = self.file.site(call), call.parent
        while outer and outer.type in _UNCONDITIONAL:
            outer = outer.parent
        if outer is None or outer.type not in STATEMENT_LISTS:
            return site
        return self._batches.setdefault((outer.id, text(field(call, "function"))), site)

    def _model_at(self, node: Node) -> str | None:
        """The model of the innermost `runPrompt` around `node` that names one."""
        for outer in reversed(self.file.code.ancestors(node) or ()):
            if outer.type == "call_expression" and text(callee_name(outer)) == "runPrompt":
                for slot in self.file.arguments(outer)[1:2]:
                    if any(member_at(slot, key) for key in _MODEL_OPTIONS):
                        return requests.model_of(
                            self.file.trace(with_only_keys(slot, _MODEL_OPTIONS))
                        )
        return self._model


def _is_on_prompt(call: Node) -> bool:
    """Whether this is ``prompt`…`.options(…)``."""
    tagged = unwrapped(field(unwrapped(field(call, "function")), "object"))
    return tagged.type == "call_expression" and text(callee_name(tagged)) == "prompt"
