"""Each place that sends a schema, and how much of it could be checked."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from promptls import rules
from promptls.analysis.ignore_comments import is_silenced
from promptls.analysis.report import Report
from promptls.analysis.uncertain_findings import mute_broken_statements
from promptls.model.finding import Finding
from promptls.model.origin import Notation
from promptls.model.request import Delivery, Request
from promptls.model.values import Unknown
from promptls.providers import profiles
from promptls.readers import format_of
from promptls.text.source import Span

_NOTE = "unresolved-schema"


class Status(StrEnum):
    CHECKED = "checked"
    PARTLY = "partly"
    UNCHECKED = "unchecked"


class SchemaUse(NamedTuple):
    site: Span
    name: str
    library: str
    providers: tuple[str, ...]
    is_guessed: bool
    # None if that is a guess.
    is_strict: bool | None
    status: Status
    # Why it is not wholly checked.
    reason: str | None = None
    # An ignore comment says that the user knows.
    is_acknowledged: bool = False


def schema_uses(reports: Iterable[Report]) -> list[SchemaUse]:
    """One for each schema at each place, however many providers or paths it has."""
    uses: dict[object, SchemaUse] = {}
    for report in reports:
        for key, use in _uses_in(report):
            uses[key] = _joined(uses[key], use) if key in uses else use
    # If a call's tools and format are unknown for the same reason, that counts once.
    distinct = {e if e.status is Status.UNCHECKED else key: e for key, e in uses.items()}
    return list(distinct.values())


def _uses_in(report: Report) -> Iterator[tuple[object, SchemaUse]]:
    notes = {each.span: each for each in report.unfiltered if each.rule == _NOTE}
    unclaimed = dict(notes)
    noted = [(each, _notes_on(each, report) if notes else []) for each in report.reading.requests]
    of_libraries = {note.span for each, own in noted if each.library for note in own}
    for request, own in noted:
        if own and not request.library and all(each.span in of_libraries for each in own):
            continue  # The statement does not parse, and its library's request has the same note.
        for note in own:
            unclaimed.pop(note.span, None)
        schema = request.schema
        is_code = bool(request.library) or not isinstance(schema.value, dict)
        use = _use(request, report, own)
        if isinstance(schema.value, Unknown):
            yield (use.site, request.role, use.name), use
        else:
            key = request.site, request.role, request.label, schema.origin.span
            yield key if is_code else id(request), use
    for span, note in unclaimed.items():  # Such as code that does not parse.
        if not any(request.site.line == span.line for request in report.reading.requests):
            use = SchemaUse(
                span, "", _title(report), (), False, None, Status.UNCHECKED, _reason(note)
            )
            yield span, use._replace(is_acknowledged=is_silenced(note))


def _notes_on(request: Request, report: Report) -> list[Finding]:
    found = mute_broken_statements(
        rules.check([request], report.targets, report.loader),
        report.reading._replace(requests=[request]),
    )
    return [each for each in found if each.rule == _NOTE]


def _use(request: Request, report: Report, notes: list[Finding]) -> SchemaUse:
    ways = (request, *request.guess.alternatives) if request.guess else (request,)
    providers = dict.fromkeys(
        name for way in ways for name in rules.providers_for(way, report.targets)
    )
    is_guessed = len({way.provider for way in ways}) > 1 or rules.is_provider_guessed(
        request, report.targets
    )
    strictness = {
        _is_strict(way, name)
        for way in ways
        for name in rules.providers_for(way, report.targets) or profiles.DEFAULTS[:1]
    }
    is_unknown = isinstance(request.schema.value, Unknown)
    status = Status.UNCHECKED if is_unknown else Status.PARTLY if notes else Status.CHECKED
    is_sent = request.delivery is not Delivery.NONE or report.targets.strict
    has_providers = is_sent and (not is_unknown or bool(request.provider))
    # A library derives the name from the schema, so for an unknown one it is only a stand-in.
    is_nameless = is_unknown and request.name and request.name.origin.notation is Notation.DERIVED
    return SchemaUse(
        request.site if request.site.end else request.schema.origin.span,
        "" if is_nameless else request.label or _title_of_schema(request),
        request.library or _title(report),
        tuple(providers) if has_providers else (),
        is_guessed and has_providers,
        None if is_unknown or len(strictness) > 1 else strictness.pop(),
        status,
        request.schema.value.reason if is_unknown else _reason(notes[0]) if notes else None,
        bool(notes) and all(map(is_silenced, notes)),
    )


def _is_strict(request: Request, provider: str) -> bool:
    """Some libraries turn strict mode on by themselves, for a schema that fits it."""
    if request.delivery is Delivery.STRICT:
        return True
    return request.sent(provider).delivery is Delivery.STRICT


def _joined(first: SchemaUse, second: SchemaUse) -> SchemaUse:
    worse = max(first, second, key=lambda each: list(Status).index(each.status))
    return worse._replace(
        providers=tuple(dict.fromkeys(first.providers + second.providers)),
        is_guessed=first.is_guessed or second.is_guessed,
        is_strict=first.is_strict if first.is_strict == second.is_strict else None,
        is_acknowledged=worse.is_acknowledged
        and all(e.is_acknowledged or e.status is Status.CHECKED for e in (first, second)),
    )


def _reason(note: Finding) -> str:
    return note.message.partition(" because ")[2] or note.message


def _title_of_schema(request: Request) -> str:
    title = request.schema.value.get("title") if isinstance(request.schema.value, dict) else None
    return title if isinstance(title, str) else ""


def _title(report: Report) -> str:
    file_format = format_of(report.source.path.name)
    return file_format.title if file_format else ""
