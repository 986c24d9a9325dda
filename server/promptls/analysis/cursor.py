"""Which part of which schema is under a cursor."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from promptls.analysis import Report
from promptls.model.origin import Notation
from promptls.model.request import Request
from promptls.model.schema import subschemas
from promptls.model.traced import Traced
from promptls.model.values import Pointer
from promptls.text.source import Source, Span


class Cursor(NamedTuple):
    source: Source
    offset: int

    def is_on(self, span: Span | None) -> bool:
        return span is not None and span.touches(self.source, self.offset)


class Hit(NamedTuple):
    report: Report
    request: Request
    # From the request's schema to the innermost schema at the cursor.
    pointer: Pointer
    span: Span

    @property
    def schema(self) -> Traced:
        return self.request.schema.at(self.pointer)

    def keyword_at(self, cursor: Cursor) -> Traced | None:
        """The member of the schema whose key or value the cursor is on."""
        for member in self.schema.members().values():
            origin = member.origin
            is_spelled_out = origin.notation is not Notation.DERIVED
            if is_spelled_out and (cursor.is_on(origin.key) or cursor.is_on(origin.use)):
                return member
        return None


def schema_at(reports: Iterable[Report], cursor: Cursor) -> Hit | None:
    """The innermost schema whose text, key or name the cursor is on."""
    hits = [
        Hit(report, request, pointer, span)
        for report in reports
        for request in report.reading.requests
        for pointer, span in _touched(request, cursor)
    ]
    return min(
        hits, key=lambda hit: (hit.span.end - hit.span.start, len(hit.pointer)), default=None
    )


def request_at(reports: list[Report], cursor: Cursor) -> tuple[Report, Request] | None:
    """The request whose schema, or else whose call, the cursor is on."""
    if hit := schema_at(reports, cursor):
        return hit.report, hit.request
    senders = ((report, request) for report in reports for request in report.reading.requests)
    return next((each for each in senders if each[1].site.end and cursor.is_on(each[1].site)), None)


def schema_named_at(reports: list[Report], cursor: Cursor) -> Hit | None:
    """The schema that a variable, or a mention in a prompt, stands for."""
    referent = reports[0].reading.referent
    found = referent(cursor.offset) if referent else None
    if found is None:
        return None
    token, definition = found
    for report in reports:
        for request in report.reading.requests:
            if request.envelope and request.envelope.origin.span == definition:
                return Hit(report, request, (), token)
            for pointer, span in _touched(request, Cursor(definition.source, definition.start)):
                if span[1:] == definition[1:]:
                    return Hit(report, request, pointer, token)
    return None


def _touched(request: Request, cursor: Cursor) -> Iterator[tuple[Pointer, Span]]:
    if request.name and cursor.is_on(request.name.origin.use):
        yield (), request.name.origin.use
    pending: list[tuple[Pointer, Traced]] = [((), request.schema)]
    while pending:
        pointer, schema = pending.pop()
        origin = schema.origin
        spans = [
            span for span in (origin.key, origin.use, origin.span) if span and cursor.is_on(span)
        ]
        yield from ((pointer, span) for span in spans)
        may_be_inside = spans or origin.may_have_part_at(cursor.source, cursor.offset)
        if isinstance(schema.value, dict) and may_be_inside:
            pending += (
                (pointer + steps, schema.at(steps)) for steps, _ in subschemas(schema.value)
            )
