"""The requests of one call in application code, made ready to be sent."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from promptls.analysis import Analysis
from promptls.model.request import OTHER_PROVIDER, Delivery, Request, Rewrite, Role
from promptls.model.schema import map_subschemas, walk
from promptls.model.traced import Traced
from promptls.model.values import is_known, unknowns
from promptls.runner.conversation import Message, MessageRole
from promptls.runner.source import RunError
from promptls.text.source import Span
from promptls.text.wording import code, listed

Log = Callable[[str], None]
_ANNOTATIONS = ("description", "title", "default", "examples")
_MOST_LINES_LISTED = 10
# The name of the only input: the text of `--prompt`, which follows the call's own messages.
TEXT_INPUT = "prompt"
_ROLES: dict[str, MessageRole] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai"), "assistant"),
}


def requests_at(analysis: Analysis, path: Path, line: int | None, log: Log) -> list[Request]:
    """The requests of the call at `line`, or of a call that sends the schema written there."""
    calls = _calls_at(_sent(analysis.check(path).reading.requests), path, line)
    if not calls or (line is None and len(calls) > 1):
        reports = analysis.reports_on(path)
        everything = _sent([each for report in reports for each in report.reading.requests])
        calls = _calls_at(everything, path, line)
        if not calls or (line is None and len(calls) > 1):
            raise RunError(_why_none(everything, path, line))
    responses = [each for each in calls[0] if each.role is not Role.TOOL]
    chosen = [*responses[:1], *(each for each in calls[0] if each.role is Role.TOOL)]
    if len(calls) > 1 or len(responses) > 1 or any(each.guess for each in chosen):
        place = f"{chosen[0].site.source.path.name}:{chosen[0].site.line + 1}"
        log(f"The code may send this in several ways. The first is tried, from {place}")
    return chosen


def _sent(requests: Sequence[Request]) -> list[Request]:
    return [
        each
        for each in requests
        if each.role is not Role.BARE and each.delivery is not Delivery.NONE
    ]


def _calls_at(requests: Sequence[Request], path: Path, line: int | None) -> list[list[Request]]:
    calls = defaultdict(list)
    for each in requests:
        calls[each.batch or each.site, each.provider, each.model].append(each)
    if line is None:
        return list(calls.values())
    # The call itself comes first, then the lines of its arguments and of its schema.
    for places in (lambda request: [request.site], _places, _places_of_fields):
        if found := [
            call
            for call in calls.values()
            if any(_covers(span, path, line) for request in call for span in places(request))
        ]:
            return found
    return []


def _places(request: Request) -> list[Span]:
    parts = filter(None, (request.schema, request.envelope))
    spans = [span for part in parts for span in (part.origin.span, part.origin.use) if span]
    return [*spans, request.batch] if isinstance(request.batch, Span) else spans


def _places_of_fields(request: Request) -> list[Span]:
    """Where the fields are written. A class's span is only its name, so it does not cover them."""
    origins = (request.schema.at(pointer).origin for pointer, _ in walk(request.schema.value))
    return [span for each in origins for span in (each.span, each.key) if span]


def _covers(span: Span, path: Path, line: int) -> bool:
    last = span.source.line_of(max(span.start, span.end - 1))
    return span.source.path == path and span.line <= line - 1 <= last


def _why_none(requests: Sequence[Request], path: Path, line: int | None) -> str:
    places = (
        next((s for s in (r.site, *_places(r)) if s.source.path == path), None) for r in requests
    )
    lines = sorted({span.line + 1 for span in places if span})[:_MOST_LINES_LISTED]
    if not lines:
        return f"promptls finds no schema that {code(path.name)} sends"
    problem = f"Line {line} sends no schema" if line else "Name the line whose schema to try"
    return f"{problem}. Use {listed([code(f'{path.name}:{each}') for each in lines], 'or')}"


def own_messages(request: Request) -> list[Message]:
    """The messages that the call itself sends. Empty unless all of them are plain text."""
    written = request.messages() if request.messages else None
    entries = [{"role": "user", "content": written}] if isinstance(written, str) else written
    messages = []
    for entry in entries if isinstance(entries, list) else ():
        if not isinstance(entry, dict):
            return []
        role, content = entry.get("role"), entry.get("content")
        parts = content if isinstance(content, list) else [{"text": content}]
        texts = [part.get("text") if isinstance(part, dict) else None for part in parts]
        if str(role) not in _ROLES or not all(isinstance(each, str) for each in texts):
            return []
        messages.append(Message(_ROLES[str(role)], "\n".join(map(str, texts))))
    return messages


def as_sent(request: Request, log: Log) -> Request:
    """Applies the library's rewrite. Raises RunError if the schema is not wholly known."""
    sent = request.sent(request.provider or OTHER_PROVIDER)
    schema = _without_unknown_annotations(sent.schema)
    for pointer, unknown in unknowns(schema.value):
        message = f"The schema cannot be tried, because {unknown.reason}"
        raise RunError.at(schema.at(pointer).origin.span, message)
    if not is_known(sent.schema.value):
        log("Descriptions and defaults that only running the code would tell are left out")
    sent = sent._replace(schema=schema)
    # The reply is validated against the author's schema, or the sent one if only that is known.
    meant = _without_unknown_annotations(request.schema)
    meant = meant if is_known(meant.value) else schema
    name, description = (
        each if each and is_known(each.value) else None
        for each in (request.name, request.description)
    )
    return request._replace(
        schema=_with_nulls(meant) if request.is_openapi else meant,
        rewrite=Rewrite(request.rewrite.name if request.rewrite else "", lambda *_: sent),
        delivery=sent.delivery or request.delivery,
        name=name,
        default_name=request.default_name
        or ("unnamed" if request.name or not request.envelope else ""),
        description=description,
    )


def _without_unknown_annotations(schema: Traced) -> Traced:
    if not isinstance(schema.value, dict) or is_known(schema.value):
        return schema
    unknown = [key for key in _ANNOTATIONS if not is_known(schema.value.get(key))]
    return map_subschemas(schema.changed({}, without=unknown), _without_unknown_annotations)


def _with_nulls(schema: Traced) -> Traced:
    """Turns OpenAPI's `nullable`, which a JSON Schema validator ignores, into an `anyOf`."""
    if not isinstance(schema.value, dict):
        return schema
    schema = map_subschemas(schema, _with_nulls)
    is_nullable = schema.value.get("nullable") is True
    return schema.derived({"anyOf": [schema, {"type": "null"}]}) if is_nullable else schema
