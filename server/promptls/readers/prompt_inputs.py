"""The inputs that a prompt of any kind takes, as far as reading it can tell."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from promptls.model.finding import Malformed
from promptls.model.schema import declared_types
from promptls.model.values import Json, JsonObject
from promptls.readers.prompt_file import PromptFile, declared_inputs, input_schema, optional_inputs
from promptls.readers.prompt_kinds import SCRIPT, kind_of, variable_key
from promptls.readers.templates import Template
from promptls.text.files import Loader
from promptls.text.source import Source

IMAGE = "image"
_TAG = r"\{[{%]((?:(?!\{[{%]|[}%]\}).)*+)"
# With a partial, a file of samples or custom delimiters, a template may take any input.
_MAY_TAKE_ANY_INPUT = r"\{\{~?\s*+#?[>=]|\$\{file:|(?m:^sample: *+[^\s{])"
_MEDIA = r"\{\{~?\s*+media\b[^}]{0,200}?\burl=(\w++)"
SCRIPT_VARIABLE = r"\benv\.vars\??\.(\w++)"
# A script that imports a module, or hands `env` or its vars on whole, may read any name.
MAY_READ_ANY_VARIABLE = r"""\bvars\b(?!\??\.\w|\s*+:)|\benv\b(?!\??\.)|["']\.\.?/|@include"""


class Input(NamedTuple):
    # Empty if the prompt does not say what it takes.
    schema: JsonObject
    is_required: bool

    @property
    def is_text(self) -> bool:
        types = declared_types(self.schema)
        return not types or "string" in types

    @property
    def is_image(self) -> bool:
        return self.schema.get("type") == IMAGE


class PromptInputs(NamedTuple):
    by_name: Mapping[str, Input] = {}
    # Further words that may name an input. None if any word may.
    possible_names: Collection[str] | None = None
    is_script: bool = False

    def find(self, name: str) -> Input | None:
        key = variable_key if self.is_script else str
        return next((each for own, each in self.by_name.items() if key(own) == key(name)), None)

    def may_take(self, name: str) -> bool:
        return self.possible_names is None or name in self.possible_names or bool(self.find(name))


def inputs_of(source: Source, loader: Loader) -> PromptInputs:
    from promptls.readers import dotprompt, prompt_yaml, prompty  # Few runs need them all.

    kind = kind_of(source.path)
    try:
        if kind == SCRIPT:
            return _of_script(source, loader)
        if kind == "prompty":
            prompt = prompty.load(source, loader, loader.is_in_project)
            return _of_prompt_file(source, prompt, prompty.template_of(source, prompt))
        if kind == "dotprompt":
            prompt = dotprompt.load(source, loader)
            return _of_prompt_file(source, prompt, dotprompt.template_of(source, prompt))
        prompt = prompt_yaml.load(source)
        return _of_prompt_file(source, prompt, prompt_yaml.template_of(source, prompt))
    except Malformed:
        return PromptInputs(is_script=kind == SCRIPT)


def _of_prompt_file(source: Source, prompt: PromptFile, template: Template) -> PromptInputs:
    mentions = [each for each in template.mentions if not each.parents]
    names = [*declared_inputs(prompt), *prompt.defaults, *(each.span.text for each in mentions)]
    needed = {each.span.text for each in mentions if each.needs_value}
    needed -= {*prompt.defaults, *optional_inputs(prompt)}
    images = re.findall(_MEDIA, source.text)
    by_name = {
        name: Input(
            {"type": IMAGE} if name in images else input_schema(prompt, name), name in needed
        )
        for name in names
    }
    if re.search(_MAY_TAKE_ANY_INPUT, source.text):
        return PromptInputs(by_name)
    in_tags = " ".join(re.findall(_TAG, source.text, re.DOTALL))
    return PromptInputs(by_name, {*re.findall(r"[\w-]+", in_tags), *re.findall(r"\w+", in_tags)})


def _of_script(source: Source, loader: Loader) -> PromptInputs:
    from promptls.frameworks.genaiscript.shorthand import expand
    from promptls.readers.genaiscript.script import Script

    script = Script(source, loader)
    parameters, presets = script.option("parameters"), script.option("vars")
    schema = _mapping(parameters and expand(parameters).value)
    names = [*re.findall(SCRIPT_VARIABLE, source.text), *_mapping(presets and presets.value)]
    required = schema.get("required")
    by_name = {
        name: Input(_mapping(each), isinstance(required, list) and name in required)
        for name, each in _mapping(schema.get("properties")).items()
    }
    declared = set(map(variable_key, by_name))
    by_name |= {name: Input({}, False) for name in names if variable_key(name) not in declared}
    return PromptInputs(
        by_name, None if re.search(MAY_READ_ANY_VARIABLE, source.text) else (), True
    )


def _mapping(value: Json) -> JsonObject:
    return value if isinstance(value, dict) else {}
