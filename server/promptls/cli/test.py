"""`promptls test`: run the cases of prompts, and tell whether the replies are right."""

import argparse
from contextlib import suppress

from promptls.cli.run_events import EventReporter, emit
from promptls.cli.run_flags import add_engine_flags, analysis_for, count, engine_for
from promptls.cli.run_output import Reporter, RowListener, TextReporter
from promptls.cli.signals import run_until_signalled
from promptls.cli.terminal import EXIT_ERROR
from promptls.cli.test_output import json, junit, text
from promptls.runner.engine.progress import Listener
from promptls.testing.results import CaseResult, CaseStatus, TestReport
from promptls.testing.running import TestOptions, TestRun
from promptls.text.files import absolute

_WRITERS = {"text": text.write, "json": json.write, "junit": junit.write}
_EXIT_STATUSES = {CaseStatus.PASSED: 0, CaseStatus.FAILED: 1, CaseStatus.ERROR: EXIT_ERROR}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="prompts, cases files or folders (default: .)")
    add(
        "--model",
        action="append",
        default=[],
        metavar="ID",
        help="the model to use in place of each prompt's; name several to compare them",
    )
    add("--repeat", type=_repeats, default=1, metavar="N", help="run each case this often")
    add(
        "--min-pass",
        type=_rate,
        default=1.0,
        metavar="RATE",
        help="the share of runs that each prompt must pass with each model, as in 0.9 or 90%%",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--record", action="store_true", help="keep the replies, and ask only for new ones")
    mode("--replay", action="store_true", help="use the recorded replies, and ask no model")
    add_engine_flags(parser)
    add(
        "--output-format",
        choices=[*_WRITERS, "events"],
        default="text",
        help="use junit for CI, and events for JSON Lines that a program reads",
    )


def main(arguments: argparse.Namespace) -> int:
    reporter = EventReporter() if arguments.output_format == "events" else TextReporter()
    report, signal_status = run_until_signalled(_test(arguments, reporter))
    reporter.clear()
    if report is None:
        return signal_status or EXIT_ERROR
    if isinstance(reporter, EventReporter):
        json.end_events(report, reporter)
    else:
        _WRITERS[arguments.output_format](report)
    return signal_status or _EXIT_STATUSES[report.status]


async def _test(arguments: argparse.Namespace, reporter: Reporter) -> TestReport:
    options = TestOptions(
        [absolute(path) for path in arguments.paths or ["."]],
        arguments.model,
        arguments.repeat,
        arguments.min_pass,
        "record" if arguments.record else "replay" if arguments.replay else "live",
        arguments.max_repairs,
        arguments.allow,
    )
    async with engine_for(arguments, analysis_for(arguments)) as engine:
        return await TestRun(engine, options, _Progress(reporter)).run()


class _Progress:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def for_case(self, label: str) -> Listener:
        return RowListener(self._reporter, label)

    def count(self, done: int, total: int, failed: int) -> None:
        self._reporter.count(done, total, failed)

    def result(self, result: CaseResult) -> None:
        if isinstance(self._reporter, EventReporter):
            emit({"event": "case", **json.case_json(result)})


def _repeats(word: str) -> int:
    return count(word, least=1)


def _rate(word: str) -> float:
    with suppress(ValueError):
        # Dividing by 100 could give a number just above the share that is meant.
        rate = float(word.replace("%", "e-2"))
        if 0 <= rate <= 1:
            return rate
    raise argparse.ArgumentTypeError("must be a share from 0 to 1, or a percentage such as 90%")
