"""What the options around a schema mean, for a hover on their keys."""

import re
from collections.abc import Iterator, Sequence

from promptls import rules
from promptls.analysis import Report
from promptls.analysis.cursor import Cursor, requests_in
from promptls.model.request import Request, Role
from promptls.providers import profiles
from promptls.text.source import Span

_KEY = re.compile(
    rb"""\b(name|description|strict|responseType|responseFormat|format)\\?["']?\s*[:=]\s*"""
)
_NAME = {
    Role.TOOL: "What the model calls this tool by. No two tools of a request may share it.",
    Role.RESPONSE: "Identifies the response format in the request. The reply does not hold it.",
}
_DESCRIPTION = {
    Role.TOOL: "Tells the model what the tool does, and so when to call it.",
    Role.RESPONSE: "Tells the model what the reply is for, which guides how it fills the schema.",
}
_STRICT = (
    "Whether the provider enforces the schema.",
    "- `true`: the model can write only data that fits. Only a part of JSON Schema is accepted,"
    " and the request fails if the schema uses more.\n"
    "- `false`: the schema is a hint, so validate what comes back.",
)
# For each option that has a fixed set of values: what it decides, and what each value does.
_CHOICES = {
    "responseType": (
        "How the reply is asked for, and how `responseSchema` reaches the model.",
        {
            "json_schema": "in the request, enforced by the provider. The default with a schema",
            "json_object": "in the request, not enforced. For Anthropic, in the prompt",
            "json": "in the prompt as a TypeScript type, for a reply in JSON",
            "yaml": "in the prompt as a TypeScript type, for a reply in YAML",
            "text": "the reply is plain text",
            "markdown": "the reply is Markdown",
        },
    ),
    "responseFormat": (
        "What kind of reply is asked for.",
        {
            "json_schema": "JSON that fits `jsonSchema`",
            "json_object": "any JSON object. `jsonSchema` is not sent",
            "text": "plain text. `jsonSchema` is not sent",
        },
    ),
    "format": (
        "How the schema is written into the prompt. The reply is validated in every case.",
        {
            "typescript": "as a TypeScript type, which is the shortest. The default",
            "json": "as JSON Schema",
            "yaml": "as JSON Schema in YAML",
        },
    ),
    # Dotprompt's `output.format`.
    "output.format": (
        "What kind of reply is asked for.",
        {
            "json": "JSON that fits `schema`. The default with a schema",
            "text": "plain text. `schema` is not sent",
        },
    ),
}


def explain_option(reports: list[Report], cursor: Cursor) -> tuple[Span, tuple[str, ...]] | None:
    """The key under the cursor, and Markdown paragraphs that hold none of the user's text."""
    source, offset = cursor
    nearby = _KEY.finditer(source.data, max(0, offset - 20), offset + 100)
    found = next((each for each in nearby if each.start(1) <= offset <= each.end(1)), None)
    if found is None:
        return None
    key, choices = source.span(*found.span(1)), reports[0].reading.choices
    paragraphs = _explain_field(reports, cursor, key.text) or _explain_choices(
        key.text, choices(found.end(), key.text) if choices else ()
    )
    return (key, (f"**`{key.text}`**: {paragraphs[0]}", *paragraphs[1:])) if paragraphs else None


def _explain_field(reports: list[Report], cursor: Cursor, key: str) -> tuple[str, ...]:
    for report, request in requests_in(reports):
        if request.role in _NAME and _is_on_field(request, cursor, key):
            if key == "name":
                return _NAME[request.role], "\n".join(_name_rules(report, request))
            return _STRICT if key == "strict" else (_DESCRIPTION[request.role],)
    return ()


def _is_on_field(request: Request, cursor: Cursor, key: str) -> bool:
    if key == "strict":
        # A request keeps no place for its flag, but the flag stands beside the other fields.
        parts = (request.name, request.description, request.schema)
        holders = [request.envelope, *(part.parent for part in parts if part)]
        fields = [holder.get(key) for holder in holders if holder]
    else:
        fields = [{"name": request.name, "description": request.description}.get(key)]
    return any(field and cursor.is_on(field.origin.key) for field in fields)


def _name_rules(report: Report, request: Request) -> Iterator[str]:
    for profile in map(profiles.load, rules.providers_for(request, report.targets)):
        kind = "tool" if request.role is Role.TOOL else "response"
        if rule := profile.names.get(kind):
            yield f"- {profile.title}: up to {rule.length} characters from `{rule.characters}`"
        elif kind in profile.names:
            yield f"- {profile.title}: not sent"


def _explain_choices(key: str, choices: Sequence[str]) -> tuple[str, ...]:
    for option, (purpose, meanings) in _CHOICES.items():
        if option.rpartition(".")[2] == key and meanings.keys() == {*choices}:
            return purpose, "\n".join(f"- `{value}`: {text}" for value, text in meanings.items())
    return ()
