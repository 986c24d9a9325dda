"""What may be written at a cursor, keeping to what the target providers accept."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from promptls import rules
from promptls.analysis import Analysis, Report
from promptls.analysis.cursor import Cursor, SchemaHit, schema_at
from promptls.analysis.gap import CompletionGap, GapContext, gap_at
from promptls.languages.file_names import yaml_in
from promptls.model.origin import Notation
from promptls.model.request import Delivery, Role
from promptls.model.schema import TYPE_NAMES, declared_types, definitions
from promptls.model.values import JsonObject
from promptls.providers import profiles
from promptls.providers.profiles.keywords import FORMATS, KEYWORDS
from promptls.readers.prompt_kinds import is_cases_file
from promptls.text.edits import Edit
from promptls.text.source import Source, Span

_PLACEHOLDER = "promptlsCursor"
_COMMONEST = ("type", "description", "properties", "required", "additionalProperties", "items")
_ROOT_ONLY = ("$schema", "$id", "$defs", "definitions")
# Only authors of meta-schemas need these.
_NEVER_OFFERED = (
    "$vocabulary",
    "$dynamicRef",
    "$dynamicAnchor",
    "$recursiveRef",
    "$recursiveAnchor",
)


class CompletionKind(Enum):
    KEYWORD = auto()
    VALUE = auto()
    PROPERTY = auto()
    REFERENCE = auto()


class Completion(NamedTuple):
    label: str
    kind: CompletionKind
    edit: Edit
    description: str = ""


def complete(
    analysis: Analysis, cursor: Cursor, users: Sequence[Path] = (), current: Sequence[Report] = ()
) -> list[Completion]:
    """Best first. `users` are other files that may send the schema at the cursor.

    With the file's `current` reports, valid JSON need not be read again.
    """
    path = cursor.source.path
    if mention := _schema_mention(cursor):
        return _schema_names(analysis.check(path), mention)
    if word := _picoschema_container(cursor):
        from promptls.readers.dotprompt.picoschema import CONTAINERS

        return [Completion(name, CompletionKind.VALUE, Edit(word, name)) for name in CONTAINERS]
    gap = gap_at(cursor)
    if gap is None:
        return []
    if (found := _complete_in_valid_json(current, gap)) is not None:
        return found
    fork = analysis.fork(only=[path, *users])
    # A file with no valid `type` may not be recognised as a schema, so a real one is filled in.
    for source in gap.filled_versions("object" if gap.key == "type" else _PLACEHOLDER):
        fork.files.buffers[path] = source
        reports = [fork.read(each) for each in (path, *users)]
        found = _suggest(reports, source, gap)
        if found is not None:
            return found
    return []


def _complete_in_valid_json(
    reports: Sequence[Report], gap: CompletionGap
) -> list[Completion] | None:
    """Within a string that is a keyword's whole value, the text needs no repair."""
    is_whole_value = gap.context is GapContext.VALUE and gap.quote and not gap.lacks_closing_quote
    if not is_whole_value or gap.word.source.path.suffix not in (".json", ".jsonc"):
        return None
    inside = Cursor(gap.word.source, gap.start + 1)
    hit = schema_at(reports, inside)
    # At the root, the value may decide whether the file is taken for a schema at all.
    keyword = hit.keyword_at(inside) if hit and hit.pointer else None
    if hit is None or keyword is None or hit.schema.origin.notation is not Notation.JSON:
        return None
    if keyword.origin.span[1:] != (gap.start, gap.end):
        return None
    kind, values = _values(hit, str(keyword.step), gap)
    return [_completion(value, kind, gap, Notation.JSON) for value in values]


def _suggest(reports: list[Report], source: Source, gap: CompletionGap) -> list[Completion] | None:
    """None if this version of the file shows nothing that has choices at the gap."""
    inside = Cursor(source, gap.start + 1)
    hit = schema_at(reports, inside)
    keyword = hit.keyword_at(inside) if hit else None
    if hit and keyword and hit.schema.origin.notation is not Notation.DERIVED:
        notation = hit.schema.origin.notation
        if gap.context is GapContext.KEY:
            names = _keywords(hit) if keyword.step == _PLACEHOLDER else []
            return [_completion(name, CompletionKind.KEYWORD, gap, notation) for name in names]
        kind, values = _values(hit, str(keyword.step), gap)
        return [_completion(value, kind, gap, notation) for value in values]
    choices = reports[0].reading.choices
    if (
        gap.context is not GapContext.ITEM
        and choices
        and (values := choices(inside.offset, gap.key))
    ):
        notation = Notation.YAML if inside.is_on(yaml_in(source)) else Notation.JAVASCRIPT
        kind = CompletionKind.KEYWORD if gap.context is GapContext.KEY else CompletionKind.VALUE
        found = [_completion(value, kind, gap, notation) for value in values]
        # In a test case, a field called `type` is not JSON Schema's keyword.
        return (
            [each._replace(description="") for each in found]
            if is_cases_file(source.path)
            else found
        )
    return None


def _keywords(hit: SchemaHit) -> list[str]:
    node: JsonObject = hit.schema.value
    types = set(declared_types(node))
    unwanted = {*node, *_NEVER_OFFERED, *(_ROOT_ONLY if hit.pointer else ())}
    fitting = [
        name
        for name, keyword in KEYWORDS.items()
        if name not in unwanted and (not keyword.types or not types or types & set(keyword.types))
    ]
    accepted = _accepted(hit, fitting, profiles.Profile.keyword)
    return sorted(accepted, key=lambda name: (name not in _COMMONEST, not KEYWORDS[name].types))


def _values(
    hit: SchemaHit, keyword: str, gap: CompletionGap
) -> tuple[CompletionKind, Sequence[str]]:
    node: JsonObject = hit.schema.value
    listed = (
        node[keyword] if gap.context is GapContext.ITEM and isinstance(node[keyword], list) else []
    )
    if keyword == "type":
        return CompletionKind.VALUE, [
            name for name in TYPE_NAMES if name not in listed or name == "object"
        ]
    if keyword == "format":
        return CompletionKind.VALUE, _accepted(hit, FORMATS, profiles.Profile.format)
    if keyword == "required" and isinstance(properties := node.get("properties"), dict):
        names = [name for name in properties if name not in listed]
        return CompletionKind.PROPERTY, names if gap.context is GapContext.ITEM else []
    if keyword == "$ref":
        return CompletionKind.REFERENCE, [
            *(each for _, each in definitions(hit.request.schema.value)),
            "#",
        ]
    return CompletionKind.VALUE, []


def _accepted(
    hit: SchemaHit, names: Iterable[str], fact_of: Callable[[profiles.Profile, str], profiles.Fact]
) -> list[str]:
    targets = hit.report.targets
    if not targets.strict and hit.request.delivery not in (Delivery.STRICT, Delivery.LOOSE):
        return list(names)
    target_profiles = [profiles.load(name) for name in rules.providers_for(hit.request, targets)]
    refusals = (profiles.Support.REJECTED, profiles.Support.IGNORED)
    return [
        name
        for name in names
        if not any(fact_of(profile, name).support in refusals for profile in target_profiles)
    ]


def _completion(
    label: str, kind: CompletionKind, gap: CompletionGap, notation: Notation
) -> Completion:
    if gap.quote:
        text = json.dumps(label, ensure_ascii=False)[1:-1]
        text = (
            text.replace("'", "''" if notation is Notation.YAML else r"\'")
            if gap.quote == "'"
            else text
        )
        text += gap.quote * gap.lacks_closing_quote
    else:
        text = (
            label if _may_be_bare(label, kind, notation) else json.dumps(label, ensure_ascii=False)
        )
        text += ": " * (kind is CompletionKind.KEYWORD and not gap.has_colon)
    description = (
        KEYWORDS[label].description if kind is CompletionKind.KEYWORD and label in KEYWORDS else ""
    )
    return Completion(label, kind, Edit(gap.word, text), description)


def _may_be_bare(label: str, kind: CompletionKind, notation: Notation) -> bool:
    if notation is Notation.YAML:
        is_word = re.fullmatch(r"[A-Za-z$_][\w-]*", label)
        return bool(is_word) and label.lower() not in ("null", "true", "false")
    return notation is Notation.JAVASCRIPT and kind is CompletionKind.KEYWORD


def _schema_mention(cursor: Cursor) -> Span | None:
    source, offset = cursor
    typed = re.search(rb"""\bschema=["']?([\w-]*)\Z""", source.data[max(0, offset - 100) : offset])
    return source.span(offset - len(typed[1]), offset) if typed else None


def _picoschema_container(cursor: Cursor) -> Span | None:
    """The word after the bracket of a key such as `tags(array)`."""
    source, offset = cursor
    if source.path.suffix.lower() != ".prompt" or not cursor.is_on(yaml_in(source)):
        return None
    line = source.line(source.line_of(offset))
    key = re.compile(rb" ++[^\s(:#]++\((\w*+)").match(source.data, line.start, line.end)
    return source.span(*key.span(1)) if key and key.start(1) <= offset <= key.end(1) else None


def _schema_names(report: Report, mention: Span) -> list[Completion]:
    names = [request.label for request in report.reading.requests if request.role is Role.NAMED]
    return [
        Completion(name, CompletionKind.REFERENCE, Edit(mention, name)) for name in names if name
    ]
