"""Which part of which schema is under a cursor."""

from collections.abc import Iterable, Iterator, Sequence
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


class SchemaHit(NamedTuple):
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


def requests_in(reports: Iterable[Report]) -> list[tuple[Report, Request]]:
    return [(report, request) for report in reports for request in report.reading.requests]


def schema_at(reports: Iterable[Report], cursor: Cursor) -> SchemaHit | None:
    """The innermost schema whose text, key or name the cursor is on."""
    hits = [
        SchemaHit(report, request, pointer, span)
        for report, request in requests_in(reports)
        for pointer, span in parts_at(request, cursor)
    ]
    return min(
        hits, key=lambda hit: (hit.span.end - hit.span.start, len(hit.pointer)), default=None
    )


def parts_at(request: Request, cursor: Cursor) -> Iterator[tuple[Pointer, Span]]:
    """The parts of the request's schema that the cursor is on, each with the text it is on."""
    if request.name and cursor.is_on(request.name.origin.use):
        yield (), request.name.origin.use
    for pointer, schema in parts_near(request, [cursor]):
        yield from ((pointer, span) for span in _spans_of(schema) if cursor.is_on(span))


def parts_near(request: Request, cursors: Sequence[Cursor]) -> Iterator[tuple[Pointer, Traced]]:
    """The parts of the request's schema, except some that are certainly far from the cursors."""
    pending: list[tuple[Pointer, Traced]] = [((), request.schema)]
    while pending:
        pointer, schema = pending.pop()
        yield pointer, schema
        origin = schema.origin
        if isinstance(schema.value, dict) and any(
            origin.may_have_part_at(*each) for each in cursors
        ):
            is_json = origin.notation is Notation.JSON
            members = schema.members()  # Shared, so that the origin of each is found only once.
            for steps, _ in subschemas(schema.value):
                pending.append((pointer + steps, members[str(steps[0])].at(steps[1:])))
                if is_json and len(cursors) == 1 and _is_only_part_at(pending[-1][1], cursors[0]):
                    break


def _is_only_part_at(part: Traced, cursor: Cursor) -> bool:
    """JSON values never overlap, so the search can stop here and skip locating the others."""
    origin = part.origin
    if origin.span.source.path != cursor.source.path or origin.notation is not Notation.JSON:
        return False
    return origin.span.start < cursor.offset < origin.span.end


def _spans_of(schema: Traced) -> list[Span]:
    origin = schema.origin
    if isinstance(schema.value, bool) and origin.notation in (Notation.ZOD, Notation.DERIVED):
        return []  # Nobody wrote the `additionalProperties: false` that `z.object` implies.
    spans = [span for span in (origin.key, origin.use, origin.span) if span]
    if origin.notation is Notation.PYDANTIC:
        from promptls.schemas.pydantic.origins import PydanticSyntax

        is_whole = origin.key or schema.parent is None or schema.parent.step == "$defs"
        if is_whole and isinstance(origin.syntax, PydanticSyntax):
            spans += origin.syntax.assignments()
    return spans
