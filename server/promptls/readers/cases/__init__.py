"""A `*.cases.yaml` file, read against the prompt beside it."""

import re

from promptls.model.finding import Anchor, Finding, Malformed, Severity
from promptls.model.request import Delivery, Reading, Request, Role
from promptls.readers import data_file, format_of
from promptls.readers.cases import parsing
from promptls.readers.cases.expectations import ExpectationChecker
from promptls.readers.cases.parsing import INVALID_CASE, WrittenCase, rename_fix
from promptls.readers.prompt_inputs import PromptInputs, inputs_of
from promptls.readers.prompt_kinds import KINDS, SCRIPT, kind_of, sibling
from promptls.readers.reading_builder import ReadingBuilder
from promptls.text.files import Loader
from promptls.text.source import Source
from promptls.text.wording import code

_INNER_PROMPT = r"\b(?:runPrompt|cast|return)\b|\bprompt`"


def read(source: Source, loader: Loader) -> Reading:
    prompts = [each for ending in KINDS if (each := loader.find(sibling(source.path, ending)))]
    if not prompts and not parsing.has_own_keys(source.data):
        return data_file.read(source, loader)  # Other tools use this ending too.
    builder = ReadingBuilder()
    cases = parsing.load(source, builder)
    if not prompts:
        example = code(sibling(source.path, ".prompty").name)
        message = f"No prompt beside this file has its stem, as {example} would"
        builder.found.append(Finding(INVALID_CASE, Severity.WARNING, message, source.line(0)))
    for prompt in prompts:
        inputs, response = inputs_of(prompt, loader), _response_of(prompt, loader)
        for case in cases:
            _check_inputs(case, prompt, inputs, builder)
            if response:
                expectations = ExpectationChecker(response.schema.value, builder)
                expectations.check_value(case.expect)
                expectations.check_schema(case.expect_schema)
    return builder.reading(source, is_runnable=False)


def _check_inputs(
    case: WrittenCase, prompt: Source, inputs: PromptInputs, builder: ReadingBuilder
) -> None:
    title = code(prompt.path.name)
    free = [n for n in inputs.by_name if n not in case.vars.value | case.var_files.value]
    for given in (case.vars, case.var_files):
        builder.complete_keys_with(given, free)
        for name, member in given.members().items():
            if not inputs.may_take(name):
                advice, fix = rename_fix(name, free)
                message = f"{title} has no input {code(name)}{advice}"
                builder.error(member, INVALID_CASE, message, Anchor.KEY, fix)
    if case.files and not inputs.is_script:
        message = f"Only a script takes `files`. Give {title} its files with `var-files`"
        builder.error(case.files[0], INVALID_CASE, message)


def _response_of(prompt: Source, loader: Loader) -> Request | None:
    """The schema of the prompt's result, if there is certain to be one."""
    file_format = format_of(prompt.path.name)
    try:
        reading = file_format.read(prompt, loader) if file_format else Reading()
    except Malformed:
        return None
    responses = [
        each
        for each in reading.requests
        if each.role is Role.RESPONSE and each.delivery is not Delivery.NONE
    ]
    if kind_of(prompt.path) == SCRIPT and re.search(_INNER_PROMPT, prompt.text):
        responses = [each for each in responses if each.site == reading.runnable]
    return responses[0] if len(responses) == 1 else None
