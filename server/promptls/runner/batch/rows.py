"""What each row of a batch gives to the prompt."""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from promptls.model.values import Json, JsonObject
from promptls.readers.prompt_inputs import PromptInputs
from promptls.runner.batch.tables import TableRecord, read_records
from promptls.runner.document_text import read_bytes
from promptls.runner.globs import expand
from promptls.runner.sandbox.permissions import Permissions, shown_path
from promptls.runner.source import RunError
from promptls.text.files import UnreadableFile, absolute
from promptls.text.wording import closest, code, did_you_mean, listed


class BatchRow(NamedTuple):
    # A file's name or a table's record, as it is shown in the output.
    input: Json
    # What a message calls it.
    label: str
    vars: JsonObject = {}  # noqa: RUF012
    var_files: Mapping[str, Path] = {}
    # For `env.files`.
    files: Sequence[Path] = ()
    # Why it cannot be run, if it cannot.
    problem: str = ""

    def key(self, common: str) -> str:
        """Equal for two rows only if they give the prompt the same things."""
        digest = sha256(json.dumps([common, self.input, [*self.var_files]]).encode())
        for path in (*self.var_files.values(), *self.files):
            try:
                digest.update(read_bytes(path))
            except UnreadableFile:
                return ""
        return digest.hexdigest()[:32]


def common_key(inputs: Sequence[str], files: Sequence[Path], variables: Mapping[str, Json]) -> str:
    """A digest of what every row is given, with the content of the files."""
    digest = sha256(json.dumps([inputs, variables], sort_keys=True).encode())
    for path in files:
        with suppress(UnreadableFile):
            digest.update(sha256(read_bytes(path)).digest())
    return digest.hexdigest()


def file_rows(
    typed: Sequence[str], into: str | None, permissions: Permissions
) -> Iterator[BatchRow]:
    """With no `into`, each file is the script's `env.files`."""
    seen = set()
    for name in typed:
        named = absolute(name)
        is_named = os.path.lexists(named) and not os.path.isdir(named)
        paths = [named] if is_named else _search(name)
        if not paths:
            yield BatchRow(name, name, problem=f"No input file matches {code(name)}")
        for path in (each for each in paths if each not in seen):
            seen.add(path)
            shown = shown_path(path, Path.cwd())
            row = BatchRow(shown, shown)
            permissions.allow_input(path)
            if problem := permissions.refusal_to_read(path):
                yield row._replace(problem=problem)
            else:
                yield row._replace(var_files={into: path}) if into else row._replace(files=[path])


def _search(name: str) -> list[Path]:
    """Skips hidden files, such as the `.DS_Store` that a folder of documents often holds."""
    top = absolute(name)
    paths = expand(name, Path.cwd())
    if top.is_dir():
        paths = [p for p in paths if not any(s.startswith(".") for s in p.relative_to(top).parts)]
    return paths


def input_for_files(inputs: PromptInputs, into: str | None, given: Collection[str]) -> str | None:
    """The input that each file fills. None stands for a script's `env.files`."""
    if into and not inputs.may_take(into):
        raise RunError(f"The prompt has no input {code(into)}{did_you_mean(into, inputs.by_name)}")
    if into in given:
        raise RunError(f"`--into` names {code(str(into))}, which already has a value")
    if into or inputs.is_script:
        return into
    free = {
        name: each
        for name, each in inputs.by_name.items()
        if name not in given and (each.is_text or each.is_image)
    }
    candidates = [name for name, each in free.items() if each.is_required] or list(free)
    if not candidates:
        raise RunError("The prompt has no text input for `--each` to fill. Pass `--into NAME`")
    if len(candidates) > 1:
        names = listed([*map(code, candidates)], "or")
        raise RunError(f"Each file could fill {names}. Choose one with `--into NAME`")
    return candidates[0]


def table_rows(path: Path, inputs: PromptInputs, given: Collection[str]) -> Iterator[BatchRow]:
    shown = shown_path(path, Path.cwd())
    problems: dict[tuple[str, ...], str] = {}
    for record in read_records(path):
        columns = tuple(record.values)
        if columns not in problems:
            problems[columns] = _column_problem(columns, inputs, given)
        values, problem = _values(record, inputs), record.problem or problems[columns]
        filled = (name for name, value in values.items() if str(value).strip())
        if not problem and not any(inputs.may_take(n) and n not in given for n in filled):
            problem = "The row has no value for any input"
        yield BatchRow(record.values, f"{shown}:{record.line}", values, problem=problem)


def _column_problem(columns: Collection[str], inputs: PromptInputs, given: Collection[str]) -> str:
    """Catches a misspelt column, which would leave every row with the prompt's own value."""
    unfilled = [name for name in inputs.by_name if name not in columns and name not in given]
    for column in columns:
        if not inputs.find(column) and (meant := closest(column, unfilled, similarity=0.85)):
            return f"The column {code(column)} is not an input. Did you mean {code(meant)}?"
    if any(inputs.may_take(column) and column not in given for column in columns):
        return ""
    advice = f". The header must name {listed([*map(code, unfilled)], 'or')}" if unfilled else ""
    return f"No column gives the prompt an input{advice}"


def _values(record: TableRecord, inputs: PromptInputs) -> JsonObject:
    """A null is no value at all, and neither is an empty cell for an input that is not text."""
    return {
        name: value
        for name, value in record.values.items()
        if value is not None
        if value != "" or (declared := inputs.find(name)) is None or declared.is_text
    }
