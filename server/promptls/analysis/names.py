"""Which schema a name under the cursor stands for, and which request it belongs to."""

import re
from enum import Enum, auto
from typing import NamedTuple

from promptls.analysis import Report
from promptls.analysis.cursor import Cursor, SchemaHit, parts_at, parts_near, requests_in, schema_at
from promptls.analysis.sent import name_of
from promptls.model.origin import Notation
from promptls.model.request import Request, Role
from promptls.model.traced import Traced
from promptls.readers.code.schema_under_cursor import NamedSchema, schema_named
from promptls.render.type_names import is_identifier
from promptls.text.source import Span

# The start of `const Name: Type = `, or of Python's `NAME = `, up to the value.
_DECLARATION = rb"(?:^[ \t]*|\b(?:const|let|var)\s+)([\w$\x80-\xff]+)(?:\s*:[^=\n]+| +)=\s*\Z"


class Relation(Enum):
    """How the schema under the cursor relates to the part of a request that was found for it."""

    SAME = auto()
    # It is a base class of that part, or a Zod schema that the part extends or wraps.
    CONTAINED = auto()
    OVERLAPPING = auto()


class SchemaAtCursor(NamedTuple):
    """The schema that the user points at."""

    hit: SchemaHit
    # Empty if the schema has no name of its own.
    name: str = ""
    relation: Relation = Relation.SAME
    # The schema under the cursor, if that is not the hit's own schema.
    schema: Traced | None = None


def named_at(reports: list[Report], cursor: Cursor) -> SchemaAtCursor | None:
    """For a variable, a class or a mention in a prompt. None if nothing of it is sent."""
    if not any(report.reading.requests for report in reports):
        return None
    if named := schema_named(cursor.source, cursor.offset, reports[0].loader):
        hit = _defined_at(reports, named.schema.origin.span, named.token)
        return _by_name(hit, named.name) if hit else _related(reports, named)
    referent = reports[0].reading.referent
    found = referent(cursor.offset) if referent else None
    if found is None:
        return None
    token, definition = found
    for report, request in requests_in(reports):
        if request.envelope and request.envelope.origin.span == definition:
            return SchemaAtCursor(SchemaHit(report, request, (), token))
    hit = _defined_at(reports, definition, token)
    return _by_name(hit, token.text) if hit else None


def written_at(hit: SchemaHit) -> SchemaAtCursor:
    """A hit on the value of a variable goes by the variable's name."""
    source, start, _ = hit.span
    origin = hit.schema.origin
    if origin.notation is Notation.PYDANTIC and not hit.pointer:
        return SchemaAtCursor(hit, name_of(hit.request))
    if hit.span != origin.span or origin.notation in (Notation.JSON, Notation.YAML):
        return SchemaAtCursor(hit)
    before = source.data[source.line_start(max(0, hit.span.line - 1)) : start][-300:]
    declared = re.search(_DECLARATION, before, re.MULTILINE)
    return _by_name(hit, declared[1].decode(errors="replace")) if declared else SchemaAtCursor(hit)


def request_at(reports: list[Report], cursor: Cursor) -> tuple[Report, Request] | None:
    """The request whose schema, or else whose call, the cursor is on."""
    named, written = named_at(reports, cursor), schema_at(reports, cursor)
    # In `User = Base.extend(…)`, a `Base` that is not sent itself stands for this `User`.
    is_sent_itself = named and named.relation is Relation.SAME and not named.hit.pointer
    if hit := named.hit if named and (is_sent_itself or not written) else written:
        return hit.report, hit.request
    senders = requests_in(reports)
    return next((each for each in senders if each[1].site.end and cursor.is_on(each[1].site)), None)


def _by_name(hit: SchemaHit, name: str) -> SchemaAtCursor:
    """The name that `defSchema` gives wins, since that is the one which the prompt uses."""
    is_renamed = hit.request.role is Role.NAMED and not hit.pointer
    return SchemaAtCursor(hit, name if is_identifier(name) and not is_renamed else "")


def _defined_at(reports: list[Report], definition: Span, token: Span) -> SchemaHit | None:
    """Finds where the definition is sent. A whole schema is preferred to a part of one."""
    hits = (
        SchemaHit(report, request, pointer, token)
        for report, request in requests_in(reports)
        for pointer, span in parts_at(request, Cursor(definition.source, definition.start))
        if span[1:] == definition[1:]
    )
    return min(hits, key=lambda hit: len(hit.pointer), default=None)


def _related(reports: list[Report], named: NamedSchema) -> SchemaAtCursor | None:
    """For a schema that is not sent itself, the sent one that has the most of its fields."""
    own = _defining_spans(named.schema)
    cursors = [Cursor(span.source, span.start) for span in own]
    shares = (
        (len(own & _defining_spans(part)), SchemaHit(report, request, pointer, named.token))
        for report, request in requests_in(reports)
        for pointer, part in parts_near(request, cursors)
    )
    count, hit = max(shares, key=lambda each: each[0], default=(0, None))
    if not count or hit is None:
        return None
    relation = Relation.CONTAINED if count == len(own) else Relation.OVERLAPPING
    return SchemaAtCursor(hit, named.name, relation, named.schema)


def _defining_spans(schema: Traced) -> set[Span]:
    """Where its fields are written, or its keywords if it has no field."""
    definitions, target = schema.get("$defs"), schema.get("$ref")
    if definitions and target:  # A model that refers to itself.
        schema = definitions.get(str(target.value).rpartition("/")[2]) or schema
    properties = schema.get("properties")
    fields = properties.members().values() if properties else ()
    keys = {each.origin.key for each in fields if each.origin.key}
    return keys or {each.origin.span for each in schema.members().values()}
