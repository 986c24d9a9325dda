"""Findings that are held back: silenced by a comment, in doubt, or born of half-typed text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.request import Reading
from promptls.model.values import replaceable_keys
from promptls.text.source import Source, Span

_DIRECTIVE = rb"promptls:[ \t]*ignore\[([\w, \t-]*)\]"
# A star starts a line of a block comment only before a space: `*args` and `*alias` are code.
_COMMENT_LINE = rb"[ \t]*(?://|/\*|\*\s|#|<!--|\{/\*)"


def is_silenced(finding: Finding) -> bool:
    """By `promptls: ignore[rule]` on the finding's first line, or in a comment line above it."""
    silenced = finding.span.source.derive(_silenced)
    return bool(silenced) and (finding.span.line, finding.rule) in silenced


def _silenced(source: Source) -> set[tuple[int, str]]:
    """Each line and rule."""
    silenced: set[tuple[int, str]] = set()
    if b"promptls:" not in source.data:
        return silenced
    for directive in re.finditer(_DIRECTIVE, source.data):
        line = source.line_of(directive.start())
        is_alone = re.compile(_COMMENT_LINE).match(source.data, source.line_start(line))
        for rule in directive[1].decode().split(","):
            silenced |= {(line, rule.strip()), (line + bool(is_alone), rule.strip())}
    return silenced


def soften_replaceable(finding: Finding) -> Finding:
    """An error is only a warning where an unknown spread may replace what it rests on."""
    part = finding.subject if finding.severity is Severity.ERROR else None
    while part and part.parent:
        keys = replaceable_keys(part.parent.value)
        if part.step in keys or (part.step == "properties" and "required" in keys):
            message = f"{finding.message} (unless a later spread replaces it)"
            return finding._replace(severity=Severity.WARNING, message=message)
        part = part.parent
    return finding


def mute_garbled(findings: Iterable[Finding], reading: Reading) -> Iterator[Finding]:
    """One note takes the place of whatever was found in text that did not parse."""
    garbled = _Garbled(reading.garbled)
    schemas = (request.schema.origin.span for request in reading.requests)
    muted = dict.fromkeys(filter(None, map(garbled.touching, schemas)))
    for finding in findings:
        if span := garbled.touching(finding.span):
            muted[span] = None
        else:
            yield finding
    for span in muted:
        message = "This cannot be checked because the code here does not parse"
        yield Finding("unresolved-schema", Severity.INFO, message, span.first_line())


class _Garbled:
    def __init__(self, spans: Iterable[Span]) -> None:
        # Less those that lie within another, so that their ends are in order as their starts are.
        self._by_source: dict[Source, list[Span]] = {}
        for span in sorted(spans, key=lambda each: (each.start, -each.end)):
            kept = self._by_source.setdefault(span.source, [])
            if not kept or span.end > kept[-1].end:
                kept.append(span)

    def touching(self, span: Span) -> Span | None:
        spans = self._by_source.get(span.source, [])
        index = bisect_left(spans, span.start, key=lambda each: each.end)
        return spans[index] if index < len(spans) and spans[index].start <= span.end else None
