"""Gathering what the rules say into one finding for each token and rule."""

from __future__ import annotations

from promptls.model.finding import Finding, Related, Severity, token
from promptls.model.origin import Notation
from promptls.model.request import Delivery, Request
from promptls.profiles import Support
from promptls.rules.objection import Objection, sentences
from promptls.text.source import Span

# A rule's objection is left out where one of these already speaks of the same text.
_COVERED_BY = {
    "unsupported-keyword": (
        *("invalid-root", "unsupported-map", "missing-items", "ref-siblings", "meaning-lost"),
        *("unsupported-format", "unsupported-pattern", "invalid-pattern"),
    ),
    "unsupported-pattern": ("invalid-pattern",),
    "unsupported-reference": ("dangling-ref",),
    "unsupported-recursion": ("ref-loop",),
    "empty-object": ("meaning-lost",),
}
# These go by another name where nobody would refuse the request.
_WHEN_ONLY_IGNORED = {"unsupported-keyword", "unsupported-format", "unsupported-pattern"}


class _Entry:
    __slots__ = ("finding", "is_by_default", "objection", "sites")

    def __init__(self) -> None:
        self.finding: Finding | None = None
        self.objection: Objection | None = None
        self.is_by_default = True
        self.sites: dict[Span, str] = {}


class Ledger:
    def __init__(self) -> None:
        self._entries: dict[tuple[Span, str], _Entry] = {}

    def add(self, said: Finding | Objection, request: Request, is_by_default: bool) -> None:
        if isinstance(said, Finding):
            span = said.span
            entry = self._entries.setdefault((span, said.rule), _Entry())
            if entry.finding is None or said.severity is Severity.ERROR != entry.finding.severity:
                entry.finding = said
        else:
            span = token(said.subject.origin, said.anchor)
            entry = self._entries.setdefault((span, said.rule), _Entry())
            entry.objection = entry.objection.joined(said) if entry.objection else said
            entry.is_by_default &= is_by_default
        if _is_far(span, request):
            verb = "Used" if request.delivery is Delivery.NONE else "Sent"
            entry.sites[request.site] = f"{verb} here"

    def findings(self) -> list[Finding]:
        covering = {rule for _, rule in self._entries}
        by_text = {
            (subject.origin.span, rule): entry
            for (_, rule), entry in self._entries.items()
            if (said := entry.objection or entry.finding) and (subject := said.subject)
        }
        findings = []
        for (span, rule), entry in self._entries.items():
            if objection := entry.objection:
                text = objection.subject.origin.span
                others = covering.intersection(_COVERED_BY.get(rule, ()))
                if any(_covers(by_text.get((text, other)), objection) for other in others):
                    entry.objection = None
            if finding := _finding(entry, span):
                findings.append(finding)
        return findings


def _covers(entry: _Entry | None, objection: Objection) -> bool:
    said = entry and (entry.objection or entry.finding)
    if not said or (objection.severity is Severity.ERROR and said.severity is not Severity.ERROR):
        return False
    return isinstance(said, Finding) or said.objectors >= objection.objectors


def _finding(entry: _Entry, span: Span) -> Finding | None:
    finding, objection = entry.finding, entry.objection
    if objection and finding and finding.severity is not Severity.INFO:
        # A mistake in any schema, which also makes a request fail.
        severity = Severity.ERROR if finding.severity is Severity.ERROR else objection.severity
        message = sentences(finding.message, objection.verdict())
        finding = finding._replace(severity=severity, message=message)
    elif objection:
        rule = objection.rule
        is_ignored = all(stance.support is Support.IGNORED for stance in objection.stances)
        choice = objection.way_to_choose() if entry.is_by_default else ""
        finding = Finding(
            "ignored-keyword" if is_ignored and rule in _WHEN_ONLY_IGNORED else rule,
            objection.severity,
            sentences(objection.verdict(), objection.advice, choice),
            span,
            objection.subject,
            objection.fix,
        )
    if finding and entry.sites:
        sites = (Related(site, message) for site, message in entry.sites.items())
        return finding._replace(related=(*finding.related, *sites))
    return finding


def _is_far(span: Span, request: Request) -> bool:
    """Whether a reader of the token could fail to see what sends it."""
    site, origin = request.site, request.schema.origin
    if site.source is not span.source:
        return True
    if origin.notation in (Notation.JSON, Notation.YAML) or _holds(site, span):
        return False
    if request.name and request.name.origin.span == span == request.name.origin.use:
        return False
    return not (origin.use == origin.span and _holds(origin.span, span))


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source is inner.source and outer.start <= inner.start and inner.end <= outer.end
