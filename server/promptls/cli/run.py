"""`promptls run`: run a prompt, validate the reply and repair it."""

import argparse
import os
import re
from pathlib import Path

from promptls.cli.inputs import read_standard_input
from promptls.cli.run_events import EventReporter
from promptls.cli.run_flags import add_engine_flags, analysis_for, engine_for
from promptls.cli.run_output import Reporter, TextReporter
from promptls.cli.signals import run_until_signalled
from promptls.cli.terminal import EXIT_ERROR, CommandError
from promptls.languages.file_names import is_javascript, is_python
from promptls.readers.prompt_kinds import kind_of
from promptls.runner.batch.plan import BatchPlan
from promptls.runner.conversation import RunStatus
from promptls.runner.engine.execution import RunOptions, execute
from promptls.runner.engine.shared import LoadedPrompt
from promptls.runner.file_inputs import read_var_files
from promptls.runner.models.replay import Replay
from promptls.runner.outcome import INTERRUPTED, RunOutcome, outcome_of_error
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.source import RunError
from promptls.text.files import absolute
from promptls.text.source import Source
from promptls.text.wording import code

_EXIT_STATUSES = {
    RunStatus.VALID: 0,
    RunStatus.INVALID: 1,
    RunStatus.REFUSED: 1,
    RunStatus.ERROR: EXIT_ERROR,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a prompt, or a line of code such as app.py:12")
    add("inputs", nargs="*", metavar="INPUT", help="files, folders or globs for `env.files`")
    add(
        "--model",
        metavar="ID",
        help="the model, such as openai:gpt-6-luna, ollama:llama3.2 or local",
    )
    add("--prompt", metavar="TEXT", help="what to ask, when trying a schema from code")
    add("--vars", action="append", nargs="+", default=[], metavar="K=V", help="set variables")
    add(
        "--var-file",
        action="append",
        default=[],
        metavar="NAME=PATH",
        help="take an input's value from a text or PDF file",
    )
    rows = parser.add_mutually_exclusive_group().add_argument
    rows("--each", action="store_true", help="run once for each INPUT file")
    rows("--rows", metavar="DATA", help="run once for each row of a CSV or JSON Lines file")
    add("--into", metavar="NAME", help="the input that each file of --each fills")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--dry-run", action="store_true", help="print the first request and send nothing")
    source("--replay", metavar="PATH", help="take replies from a run folder or from one file")
    add_engine_flags(parser)
    add("--apply-edits", action="store_true", help="write the proposed files into the project")
    folder = parser.add_mutually_exclusive_group().add_argument
    folder("--out", metavar="FOLDER", help="where to keep the trace (default: .promptls/runs/…)")
    folder("--resume", metavar="RUN", help="go on with the batch in this run folder")
    add(
        "--stdin-filename",
        nargs="?",
        const="",
        metavar="NAME",
        help="read the prompt from standard input, as if it were this file (default: FILE)",
    )
    add(
        "--output-format",
        choices=("text", "csv", "events"),
        default="text",
        help="use csv for a batch, and events for JSON Lines that a program reads",
    )


def main(arguments: argparse.Namespace) -> int:
    reporter = EventReporter() if arguments.output_format == "events" else TextReporter()
    try:
        outcome, signal_status = run_until_signalled(_run(arguments, reporter))
    except CommandError as error:
        outcome, signal_status = RunOutcome(RunStatus.ERROR, str(error)), None
    except RunError as error:
        outcome, signal_status = outcome_of_error(error), None
    outcome = outcome or INTERRUPTED
    reporter.outcome(outcome)
    return signal_status or _EXIT_STATUSES[outcome.status]


async def _run(arguments: argparse.Namespace, reporter: Reporter) -> RunOutcome:
    analysis = analysis_for(arguments)
    is_batch = bool(arguments.each or arguments.rows or arguments.resume)
    if arguments.into and not arguments.each:
        raise CommandError("`--into` needs `--each`")
    if arguments.output_format == "csv" and not is_batch:
        raise CommandError("`--output-format csv` needs `--each` or `--rows`")
    uses_saved_plan = is_batch and not (arguments.each or arguments.rows)
    plan = _saved_plan(arguments) if uses_saved_plan else _plan(arguments)
    file, line = _file_and_line(plan.file)
    path = absolute(file)
    if arguments.stdin_filename is not None:
        read_standard_input(analysis, file)
    is_code = kind_of(path) is None and (line or arguments.prompt or _is_code(path))
    if is_code and is_batch:
        raise CommandError("A batch needs a prompt file, not application code")
    if arguments.prompt and not is_code:
        raise CommandError("`--prompt` is for application code. Give a prompt's inputs in `--vars`")
    async with engine_for(arguments, analysis) as engine:
        if is_code:
            from promptls.runner.sources.application import SchemaTry
            from promptls.runner.sources.application_calls import TEXT_INPUT

            attempt = SchemaTry(analysis, path, line)
            prompt = engine.load(path, attempt.run_prompt)
            options = await _options(arguments, plan, prompt, reporter)
            if arguments.prompt:
                options = options._replace(vars={**options.vars, TEXT_INPUT: arguments.prompt})
            return attempt.with_verdicts(await execute(engine, prompt, options, reporter))
        prompt = engine.load(path)
        if uses_saved_plan:
            _check_saved_paths(plan, Permissions(prompt.project, arguments.allow))
        options = await _options(arguments, plan, prompt, reporter)
        if not is_batch:
            return await execute(engine, prompt, options, reporter)
        from promptls.cli.run_batch import run_batch

        return await run_batch(engine, prompt, plan, options, arguments, reporter)


def _file_and_line(name: str) -> tuple[str, int | None]:
    """Such as `app.py:12`, or `app.py:12:5` as a finding spells it."""
    place = None if os.path.lexists(name) else re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", name)
    return (place[1], int(place[2])) if place else (name, None)


def _is_code(path: Path) -> bool:
    source = Source(path, b"")
    return is_python(source) or is_javascript(source)


def _plan(arguments: argparse.Namespace) -> BatchPlan:
    variables, later_names = _variables(arguments.vars)
    names = [name for name in (arguments.file, *arguments.inputs, *later_names) if name]
    if piped := arguments.stdin_filename:
        same = [each for each in names if absolute(_file_and_line(each)[0]) == absolute(piped)]
        names = [*(same[:1] or [piped]), *(each for each in names if each not in ("-", *same))]
    if not names:
        raise CommandError("Name the prompt to run, as in `promptls run cities.genai.mjs`")
    files = {}
    for word in arguments.var_file:
        name, _, path = word.partition("=")
        if not (name and path):
            raise CommandError(f"`--var-file` takes NAME=PATH, not {code(word)}")
        if name in variables:
            raise CommandError(f"Both `--vars` and `--var-file` set {code(name)}")
        files[name] = path
    return BatchPlan(
        names[0], names[1:], arguments.rows, arguments.into, variables, files, arguments.model
    )


def _saved_plan(arguments: argparse.Namespace) -> BatchPlan:
    if arguments.inputs or arguments.vars or arguments.var_file:
        raise CommandError("To resume with other inputs, also pass `--each` or `--rows`")
    plan = BatchPlan.saved_in(absolute(arguments.resume))
    return plan._replace(file=arguments.file or plan.file, model=arguments.model or plan.model)


def _check_saved_paths(plan: BatchPlan, permissions: Permissions) -> None:
    """A run folder may come with a project, so it may name only what a prompt could read."""
    for name in filter(None, (plan.rows, *plan.inputs, *plan.var_files.values())):
        if not permissions.may_read(absolute(name)):
            advice = "Repeat the whole command, and add `--resume` to it"
            raise CommandError(f"The run read {code(name)}, which a prompt may not. {advice}")


async def _options(
    arguments: argparse.Namespace, plan: BatchPlan, prompt: LoadedPrompt, reporter: Reporter
) -> RunOptions:
    folder_names = (arguments.replay, arguments.out or arguments.resume)
    replay, out = (absolute(name) if name else None for name in folder_names)
    if replay and out in (replay, replay.parent):
        raise CommandError("`--out` would overwrite what `--replay` reads. Choose another folder")
    is_each = arguments.each or (arguments.resume and plan.rows is None)
    files = {name: Path(path) for name, path in plan.var_files.items()}
    return RunOptions(
        inputs=() if is_each else plan.inputs,
        vars={**plan.vars, **await read_var_files(prompt, files, reporter.log)},
        model=plan.model,
        is_dry_run=arguments.dry_run,
        replay=Replay(replay) if replay else None,
        max_repairs=arguments.max_repairs,
        allow=arguments.allow,
        applies_edits=arguments.apply_edits,
        out=out,
    )


def _variables(groups: list[list[str]]) -> tuple[dict[str, str], list[str]]:
    """The variables, and the names of files that came after them."""
    for first, *_ in groups:
        if "=" not in first[1:]:
            raise CommandError(f"`--vars` takes NAME=VALUE, not {code(first)}")
    parts = [word.partition("=") for group in groups for word in group]
    variables = {name: value for name, equals, value in parts if equals}
    return variables, [name for name, equals, _ in parts if not equals]
