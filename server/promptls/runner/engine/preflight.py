"""The check before a request: `check`'s own rules, on the schemas that running the prompt made."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from promptls.analysis import Analysis
from promptls.model.finding import Finding, Severity
from promptls.model.origin import Notation, Origin
from promptls.model.request import Request
from promptls.model.traced import Traced
from promptls.model.values import Step
from promptls.readers.prompt_kinds import SCRIPT, kind_of
from promptls.runner.conversation import Failure
from promptls.runner.source import RunError, SetupError
from promptls.schemas.bundling import bundle
from promptls.text.files import Loader
from promptls.text.source import Source, Span
from promptls.text.wording import counted


class Preflight:
    def __init__(self, analysis: Analysis, path: Path, project: Path) -> None:
        self._analysis = analysis.fork()
        # Only the provider that gets this request matters, so `also-providers` must not stop it.
        self._analysis.overrides = analysis.overrides._replace(also_providers=(), strict=False)
        self._path = path
        self._loader = _ConfinedLoader(analysis.files, project=lambda: project)
        self._reported: set[tuple[Span, str]] = set()

    @cached_property
    def written(self) -> Sequence[Request]:
        """The requests that can be read from the file without running it."""
        return self._analysis.read(self._path).reading.requests

    @property
    def referenced_files(self) -> Collection[Path]:
        """The files that a `$ref` has led to."""
        return self._loader.seen.keys()

    def locate(self, request: Request) -> Request:
        """Finds the request in the file's text, so that findings point at the right tokens.

        A running script hands over only values. Other files that a `$ref` names are inlined too.
        """
        candidates = [
            each
            for each in self.written
            if each.role is request.role and _may_be_same(each, request)
        ]
        if candidates and _is_computed(request.schema):
            best = max(candidates, key=lambda each: _likeness(each, request))
            request = request._replace(
                schema=_with_origins_of(request.schema, best.schema),
                name=request.name and _with_origins_of(request.name, best.name),
                envelope=request.envelope and _with_origins_of(request.envelope, best.envelope),
            )
        return request._replace(schema=bundle(request.schema, self._loader))

    def locate_schema(self, schema: Traced) -> Traced:
        candidates = (each.schema for each in self.written if each.schema.value == schema.value)
        return bundle(_with_origins_of(schema, next(candidates, None)), self._loader)

    def check(self, requests: Sequence[Request]) -> list[Finding]:
        return self.report_or_stop(
            self._analysis.check_requests(self._path, requests) if requests else []
        )

    def passes(self, request: Request) -> bool:
        findings = self._analysis.check_requests(self._path, [request])
        return not any(each.severity is Severity.ERROR for each in findings)

    def report_or_stop(self, findings: Sequence[Finding]) -> list[Finding]:
        """The warnings that have not been shown yet. Raises RunError if there is an error."""
        findings = self._analysis.shown(self._path, findings)
        if errors := [each for each in findings if each.severity is Severity.ERROR]:
            failures = [Failure.of_finding(each) for each in errors]
            problem = counted(len(errors), "error")
            advice = "To send it anyway, put `promptls: ignore[RULE]` in a comment on the line"
            # A `SetupError` ends a whole batch, but a script may build another schema for the next
            # row.
            kind = RunError if kind_of(self._path) == SCRIPT else SetupError
            raise kind(f"The request was not sent, because of {problem}. {advice}", failures)
        warnings = [
            each
            for each in findings
            if each.severity is Severity.WARNING and (each.span, each.rule) not in self._reported
        ]
        self._reported.update((each.span, each.rule) for each in warnings)
        return warnings


def _is_computed(schema: Traced) -> bool:
    return schema.origin.notation in (Notation.DERIVED, Notation.ZOD)


def _likeness(written: Request, computed: Request) -> tuple[bool, bool, bool]:
    site = written.site
    lines = range(site.line, site.source.line_of(site.end) + 1)
    is_here = site.source.path == computed.site.source.path and computed.site.line in lines
    return written.schema.value == computed.schema.value, is_here, written.label == computed.label


def _may_be_same(written: Request, computed: Request) -> bool:
    is_equal, is_here, _ = _likeness(written, computed)
    return is_equal or is_here


def _with_origins_of(computed: Traced, written: Traced | None) -> Traced:
    return Traced(computed.value, _OriginOf(written)) if written else computed


class _OriginOf(Origin):
    """Gives the parts of a computed value the source positions of the value as written."""

    def __init__(self, written: Traced) -> None:
        origin = written.origin
        super().__init__(origin.span, origin.notation, key=origin.key, use=origin.use)
        self._written = written

    def member(self, step: Step) -> Origin | None:
        inner = self._written.get(step)
        return _OriginOf(inner) if inner else None


class _ConfinedLoader(Loader):
    """What a `$ref` brings in is sent, so it may reach no further than a script may read."""

    def find(self, path: Path) -> Source | None:
        source = super().find(path)
        return source if source and self.is_in_project(path) else None
