"""What to show for a schema: its type, how it travels, and what exactly is sent."""

import json
from typing import NamedTuple

from promptls import profiles, rules
from promptls.analysis import Report
from promptls.analysis.cursor import Cursor, Hit, schema_at, schema_named_at
from promptls.model.request import Delivery, Request, Role
from promptls.model.values import JsonObject, Pointer, is_known
from promptls.profiles.keywords import KEYWORDS
from promptls.render.typescript import render_type, render_types
from promptls.syntax.references import bundle
from promptls.text.source import Span
from promptls.text.wording import counted, listed

_MOST_HOVER_LINES = 200
_HOW_SENT = {
    Delivery.STRICT: "Sent as a strict {role}",
    Delivery.LOOSE: "Sent as a {role}, not strictly",
    Delivery.GUIDANCE: "Sent as a {role}",
    Delivery.PROMPT: "Written into the prompt",
    Delivery.NONE: "Not sent from here",
}
_SUPPORT_HEADINGS = {
    profiles.Support.SUPPORTED: "Accepted by",
    profiles.Support.REJECTED: "Rejected by",
    profiles.Support.DOUBTFUL: "May be rejected by",
    profiles.Support.IGNORED: "Ignored by",
    profiles.Support.UNKNOWN: "Not documented for",
}


class Preview(NamedTuple):
    span: Span
    # TypeScript, which holds the user's text.
    code: str
    # Markdown paragraphs, which hold none of it.
    notes: tuple[str, ...]


class SentText(NamedTuple):
    title: str
    text: str


def hover(reports: list[Report], cursor: Cursor) -> Preview | None:
    hit = schema_at(reports, cursor)
    keyword = hit.keyword_at(cursor) if hit else None
    if hit and not keyword and hit.pointer[-1:] in (("items",), ("additionalProperties",)):
        keyword = hit.schema
    if keyword and keyword.step in KEYWORDS and (key := keyword.origin.key) and cursor.is_on(key):
        return Preview(key, "", _explain_keyword(str(keyword.step), keyword.value))
    hit = hit or schema_named_at(reports, cursor)
    return _preview_type(hit, cursor) if hit else None


def type_declarations(report: Report) -> str:
    return render_types(
        (_type_name(request), bundle(request.schema, report.loader).value)
        for request in report.reading.requests
    )


def sent_text(report: Report, request: Request) -> SentText:
    """The request's definition, as JSON, for the first provider that it may go to."""
    provider = next(iter(rules.providers_for(request, report.targets)), profiles.DEFAULTS[0])
    profile, sent = profiles.load(provider), request.sent(provider)
    title = f"{request.label or 'Schema'} for {profile.title}"
    if sent.is_refused:
        return SentText(title, json.dumps({"error": [f.message for f in sent.findings]}, indent=2))
    shown = sent.schema.value
    delivery = sent.delivery or request.delivery
    if delivery not in (Delivery.PROMPT, Delivery.NONE):
        shown = _envelope(request, delivery, profile) | {_schema_key(request, profile): shown}
    text = json.dumps(shown, indent=2, ensure_ascii=False, default=lambda u: f"<{u.reason}>")
    return SentText(title, text)


def _envelope(request: Request, delivery: Delivery, profile: profiles.Profile) -> JsonObject:
    if request.role is Role.RESPONSE and profile.names.get("response", True) is None:
        return {}
    envelope: JsonObject = {"name": request.name.value if request.name else request.default_name}
    if request.description:
        envelope["description"] = request.description.value
    if delivery is not Delivery.GUIDANCE:
        envelope["strict"] = delivery is Delivery.STRICT
    return envelope


def _schema_key(request: Request, profile: profiles.Profile) -> str:
    if request.role is not Role.TOOL:
        return "schema"
    return "input_schema" if profile.name == "anthropic" else "parameters"


def _preview_type(hit: Hit, cursor: Cursor) -> Preview:
    schema = bundle(hit.request.schema, hit.report.loader).value
    lines = render_type(_type_name(hit.request, hit.pointer), schema, hit.pointer).split("\n")
    if len(lines) > _MOST_HOVER_LINES:
        rest = counted(len(lines) - _MOST_HOVER_LINES, "more line")
        lines[_MOST_HOVER_LINES:] = [f"// … {rest}. `promptls types` prints them all."]
    line = cursor.source.line(cursor.source.line_of(cursor.offset))
    span = cursor.source.span(max(hit.span.start, line.start), min(hit.span.end, line.end))
    return Preview(span, "\n".join(lines), (_explain_delivery(hit),))


def _type_name(request: Request, pointer: Pointer = ()) -> str:
    """The name of the nearest property or definition, else of the whole."""
    for index in reversed(range(1, len(pointer))):
        if pointer[index - 1] in ("properties", "$defs", "definitions"):
            return str(pointer[index]) + "Item" * ("items" in pointer[index + 1 :])
    return (request.label or "Schema") + "Item" * ("items" in pointer)


def _explain_delivery(hit: Hit) -> str:
    request = hit.request
    how = _HOW_SENT[request.delivery].format(role=request.role)
    if not isinstance(request.schema.value, dict):
        return f"{how}. It cannot be checked without running the code."
    accepts = rules.accepting(request, hit.report.loader)
    verdicts = [
        f"{verb} by {listed(titles)}"
        for verb, verdict in (("accepted", True), ("rejected", False))
        if (titles := [profiles.load(name).title for name in accepts if accepts[name] is verdict])
    ]
    sentence = "; ".join(verdicts)
    if request.delivery is not Delivery.STRICT:
        sentence = f"in strict mode, {sentence}"
    if not is_known(request.schema.value):
        sentence = f"as far as it is known, {sentence}"
    return f"{how}. {sentence[0].upper()}{sentence[1:]}."


def _explain_keyword(keyword: str, value: object) -> tuple[str, ...]:
    titles: dict[profiles.Support, list[str]] = {}
    for profile in map(profiles.load, profiles.NAMES):
        is_format = keyword == "format" and isinstance(value, str)
        fact = profile.format(str(value)) if is_format else profile.keyword(keyword)
        titles.setdefault(fact.support, []).append(profile.title)
    verdicts = [
        f"- {heading} {listed(titles[support])}"
        for support, heading in _SUPPORT_HEADINGS.items()
        if support in titles
    ]
    subject = "This format in" if keyword == "format" else "In"
    description = f"**`{keyword}`**: {KEYWORDS[keyword].description}"
    return description, f"{subject} strict mode:", "\n".join(verdicts)
