"""Findings that the user should not see: silenced by a comment, or born of half-typed text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from promptls.model.finding import Finding, Severity
from promptls.model.request import Reading
from promptls.text.source import Source, Span

_DIRECTIVE = r"promptls:\s*ignore\[([^\]]*)\]"
_COMMENT_OPENINGS = ("//", "/*", "*", "#", "<!--", "{/*")


def is_silenced(finding: Finding) -> bool:
    """By `promptls: ignore[rule]` on the finding's first line, or in a comment line above it."""
    source = finding.span.source
    if not source.derive(_has_directive):
        return False
    line = finding.span.line
    texts = [source.line(line).text]
    if line and (above := source.line(line - 1).text.lstrip()).startswith(_COMMENT_OPENINGS):
        texts.append(above)
    directives = re.findall(_DIRECTIVE, "\n".join(texts))
    return any(finding.rule in map(str.strip, names.split(",")) for names in directives)


def _has_directive(source: Source) -> bool:
    return b"promptls:" in source.data


def mute_garbled(findings: Iterable[Finding], reading: Reading) -> Iterator[Finding]:
    """One note takes the place of whatever was found in text that did not parse."""
    muted = {
        garbled: None
        for request in reading.requests
        if (garbled := _garbled_at(request.schema.origin.span, reading.garbled))
    }
    for finding in findings:
        if garbled := _garbled_at(finding.span, reading.garbled):
            muted[garbled] = None
        else:
            yield finding
    for span in muted:
        message = "This cannot be checked because the code here does not parse"
        yield Finding("unresolved-schema", Severity.INFO, message, span.first_line())


def _garbled_at(span: Span, garbled: Sequence[Span]) -> Span | None:
    for each in garbled:
        if each.source is span.source and each.start <= span.end and span.start <= each.end:
            return each
    return None
