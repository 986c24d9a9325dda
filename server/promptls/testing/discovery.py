"""Finds the prompts that have test cases, and reads the cases."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.discovery import walk
from promptls.model.finding import Malformed, Severity
from promptls.readers.cases import parsing
from promptls.readers.prompt_kinds import (
    CASES_ENDINGS,
    SCRIPT,
    is_cases_file,
    kind_of,
    prompts_of,
    sibling,
)
from promptls.readers.reading_builder import ReadingBuilder
from promptls.runner.conversation import Failure
from promptls.runner.engine.shared import Engine, LoadedPrompt
from promptls.runner.source import RunError
from promptls.testing import prompt_yaml_cases
from promptls.testing.cases import Case
from promptls.text.files import UnreadableFile
from promptls.text.wording import code


class Suite(NamedTuple):
    prompt: LoadedPrompt
    cases: Sequence[Case]


def find_suites(paths: Sequence[Path], engine: Engine) -> tuple[list[Suite], list[Failure]]:
    """The suites, and the problems that keep any cases from being run."""
    prompts: dict[Path, None] = {}
    problems: list[Failure] = []
    for path in paths:
        for found in _files_in(path, engine):
            if own := _prompts_named_by(found):
                prompts |= dict.fromkeys(own)
            elif found == path or not _belongs_to_another_tool(found, engine):
                problems.append(Failure(f"{found}: {_why_no_prompt(found)}"))
    suites = []
    for path in prompts:
        try:
            prompt = engine.load(path)
            if cases := [*_own_cases(prompt), *_cases_beside(prompt, engine)]:
                suites.append(Suite(prompt, cases))
            elif path in paths or any(sibling(path, each).exists() for each in CASES_ENDINGS):
                wanted = code(sibling(path, CASES_ENDINGS[0]).name)
                raise RunError(f"{code(path.name)} has no cases. Write some in {wanted}")
        except Malformed as error:
            problems.append(Failure(str(error), error.finding.span))
        except RunError as error:
            problems += error.failures or [Failure(str(error))]
    return suites, list(dict.fromkeys(problems))


def _files_in(path: Path, engine: Engine) -> list[Path]:
    """The cases files in a folder, and the prompts of the kinds that can hold their own cases."""
    if not path.is_dir():
        return [path]

    def is_wanted(name: str) -> bool:
        return is_cases_file(Path(name)) or kind_of(Path(name)) in (SCRIPT, "prompt_yaml")

    found = sorted(walk(path, is_wanted=is_wanted))
    return [each for each in found if not engine.analysis.settings_for(each).excludes(each)]


def _prompts_named_by(path: Path) -> list[Path]:
    if not os.path.lexists(path):
        return []
    if is_cases_file(path):
        return prompts_of(path)
    return [path] if kind_of(path) else []


def _belongs_to_another_tool(path: Path, engine: Engine) -> bool:
    source = engine.analysis.files.find(path)
    return source is not None and not parsing.has_own_keys(source.data)


def _why_no_prompt(path: Path) -> str:
    if not os.path.lexists(path):
        return "No such file or folder"
    if is_cases_file(path):
        return f"No prompt beside it has its stem, as {code(sibling(path, '.prompty').name)} would"
    if path.is_dir():
        return "The folder cannot be read"
    return "This is neither a prompt nor a `.cases.yaml` file"


def _own_cases(prompt: LoadedPrompt) -> list[Case]:
    kind = kind_of(prompt.source.path)
    if kind == SCRIPT:
        from promptls.testing import script_cases  # It loads a JavaScript parser.

        return script_cases.cases_in(prompt.source, prompt.loader, prompt.project)
    return prompt_yaml_cases.cases_in(prompt.source) if kind == "prompt_yaml" else []


def _cases_beside(prompt: LoadedPrompt, engine: Engine) -> Iterator[Case]:
    for path in (sibling(prompt.source.path, ending) for ending in CASES_ENDINGS):
        if not os.path.lexists(path):
            continue
        builder = ReadingBuilder()
        try:
            written = parsing.load(engine.analysis.files.read(path), builder)
        except UnreadableFile as error:
            raise RunError(f"{path}: {error}") from None
        # A misspelt field or keyword would let a case pass with nothing compared.
        found = parsing.findings_in(builder) or engine.analysis.check(path).findings
        errors = [Failure(f.message, f.span) for f in found if f.severity is Severity.ERROR]
        if errors:
            raise RunError("The cases cannot be used", errors)
        for each in written:
            yield Case(
                each.name,
                each.span,
                each.vars.value,
                var_files={name: path.parent / file for name, file in each.var_files.value.items()},
                files=[file.value for file in each.files],
                folders=[path.parent],
                expect=each.expect,
                expect_schema=each.expect_schema,
            )
