"""What an editor asks to run: a prompt, its test cases, or a schema in application code."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from pygls.exceptions import JsonRpcInvalidParams

from promptls.analysis import Report
from promptls.analysis.workspace import Workspace, is_code
from promptls.model.finding import Malformed
from promptls.model.request import Delivery, Request, Role
from promptls.model.values import JsonObject
from promptls.readers.prompt_kinds import CASES_ENDINGS, SCRIPT, is_cases_file, kind_of, sibling
from promptls.text.files import is_notebook
from promptls.text.source import Source, Span


class RunTarget(NamedTuple):
    source: Source
    is_test: bool = False
    # For a try: the line of the schema or of its call, counted from zero.
    line: int | None = None

    @classmethod
    def parse(cls, source: Source, argument: JsonObject) -> Self:
        line = argument.get("line")
        if line is not None and (type(line) is not int or line < 0):
            raise JsonRpcInvalidParams("`line` takes a number, counted from zero")
        if argument.get("test") is True or is_cases_file(source.path):
            return cls(source, is_test=True)
        return cls(source, line=None if kind_of(source.path) else line)

    @property
    def command(self) -> list[str]:
        """The words that follow `promptls`."""
        if self.is_test:
            return ["test", str(self.source.path)]
        return ["run", str(self.source.path) + ("" if self.line is None else f":{self.line + 1}")]


def has_cases(report: Report) -> bool:
    """Whether a prompt has a cases file beside it, or cases within it."""
    source = report.source
    if any(os.path.isfile(sibling(source.path, ending)) for ending in CASES_ENDINGS):
        return True
    with suppress(Malformed):
        if kind_of(source.path) == SCRIPT and b"tests" in source.data:
            from promptls.readers.genaiscript.script import Script

            return Script(source, report.loader).option("tests") is not None
        if kind_of(source.path) == "prompt_yaml":
            from promptls.readers import prompt_yaml

            return bool([*prompt_yaml.rows_of(prompt_yaml.load(source))])
    return False


def can_be_tried(path: Path) -> bool:
    """Whether it is application code. **Try** needs a line of a file, so not in a notebook."""
    return is_code(path) and not (kind_of(path) or is_notebook(path))


def places_to_try(workspace: Workspace, own: Report) -> Iterator[Span]:
    """In the report's file, the line of each schema that application code sends."""
    source = own.source
    if not can_be_tried(source.path):
        return
    reports = workspace.reports_on(source.path)
    calls: dict[Span, set[Span]] = defaultdict(set)
    for report in (each for each in reports if not kind_of(each.source.path)):
        for request in filter(_can_be_sent, report.reading.requests):
            origin = request.schema.origin
            spans = (origin.key, origin.use, origin.span, request.site)
            if here := next((s for s in spans if s and s.source.path == source.path), None):
                calls[here.first_line()].add(request.site)
    for place, sites in calls.items():
        yield place
        if len(sites) > 1:  # The schema's own line stands only for the first of its calls.
            yield from (each.first_line() for each in sites if each.source.path == source.path)


def _can_be_sent(request: Request) -> bool:
    return (
        request.role is not Role.BARE
        and request.delivery is not Delivery.NONE
        and isinstance(request.schema.value, dict)
    )
