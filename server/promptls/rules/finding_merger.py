"""Merges the rules' results into one finding for each token and rule."""

from __future__ import annotations

from promptls.model.finding import Finding, Related, Severity
from promptls.model.intents import ReplaceValue
from promptls.model.origin import Notation
from promptls.model.request import Delivery, Request
from promptls.providers.profiles import Support
from promptls.rules.advice import with_notation_advice
from promptls.rules.guesses import token_of
from promptls.rules.node import RuleResult
from promptls.rules.objection import Objection, message, provider_advice, sentences
from promptls.text.source import Span

# One mistake gets one finding, so a rule is not reported on a value that one of these reports.
_COVERED_BY = {
    "unsupported-keyword": (
        *("invalid-root", "unsupported-map", "missing-items", "ref-siblings", "meaning-lost"),
        *("unsupported-format", "unsupported-pattern", "unsupported-enum", "invalid-pattern"),
    ),
    "unsupported-pattern": ("invalid-pattern",),
    "mismatched-value": ("unsupported-enum",),
    "unsupported-union": ("invalid-root",),
    "missing-type": ("invalid-root",),
    "unsupported-reference": ("dangling-ref",),
    "unsupported-recursion": ("ref-loop",),
    "empty-object": ("meaning-lost",),
}
_COVERING = {rule for rules in _COVERED_BY.values() for rule in rules}
# If every provider only ignores the keyword, these rules are reported as `ignored-keyword`.
_IGNORABLE = ("unsupported-keyword", "unsupported-format", "unsupported-pattern")


class _Entry:
    """All results for one token and rule."""

    def __init__(self) -> None:
        self.finding: Finding | None = None
        # Keyed by `Objection.what`.
        self.objections: dict[str, Objection] = {}
        self.uses_default_providers = True
        self.sites: dict[Span, Related] = {}
        # The severities that some request gets here for certain.
        self.certain: set[Severity] = set()
        # Advice on how to remove the guesses that the other results depend on.
        self.guess_advice: dict[str, None] = {}

    @property
    def is_certain_error(self) -> bool:
        return Severity.ERROR in self.certain

    @property
    def worst(self) -> RuleResult:
        objections = list(self.objections.values())
        if len(objections) == 1:
            return objections[0]
        result = max(objections, key=lambda each: each.rank, default=self.finding)
        assert result is not None, "an entry is made only for a result"
        return result

    @property
    def value_span(self) -> Span | None:
        """The whole value, whether its key or its first line is marked."""
        subject = self.worst.subject
        return subject.origin.span if subject else None

    @property
    def objectors(self) -> set[str]:
        return set().union(*(each.objectors for each in self.objections.values()))

    def covers(self, other: _Entry) -> bool:
        """Whether this is at least as severe and certain, for the same providers."""
        if other.worst.severity is Severity.ERROR and self.worst.severity is not Severity.ERROR:
            return False
        if other.is_certain_error and not self.is_certain_error:
            return False
        return self.finding is not None or self.objectors >= other.objectors

    def as_finding(self, span: Span) -> Finding:
        finding, worst = self.finding, self.worst
        if isinstance(worst, Finding):
            finding = worst
        elif finding:  # A mistake in any schema, which also makes this request fail.
            severity = Severity.ERROR if finding.severity is Severity.ERROR else worst.severity
            text = sentences(finding.message, worst.verdict())
            finding = finding._replace(severity=severity, message=text)
        else:
            objections = sorted(self.objections.values(), key=lambda each: -each.rank)
            choice = provider_advice(self.objectors) if self.uses_default_providers else ""
            is_ignored = worst.rule in _IGNORABLE and worst.rank == Support.IGNORED.rank
            rule = "ignored-keyword" if is_ignored else worst.rule
            text = sentences(message(list(map(with_notation_advice, objections))), choice)
            finding = Finding(rule, worst.severity, text, span, worst.subject, worst.fix)
        if finding.fix and _rewrites_constant(finding):
            finding = finding._replace(fix=finding.fix._replace(is_safe=False))
        if self.guess_advice and not self.is_certain_error and finding.severity not in self.certain:
            finding = finding._replace(
                severity=Severity.WARNING,
                message=sentences(finding.message, *self.guess_advice),
                fix=None,
                guessed_fix=finding.fix,
            )
        if self.sites:
            return finding._replace(related=(*finding.related, *self.sites.values()))
        return finding


class FindingMerger:
    def __init__(self) -> None:
        self._entries: dict[tuple[Span, str], _Entry] = {}

    def add(
        self,
        result: RuleResult,
        request: Request,
        uses_default_providers: bool,
        guess_advice: tuple[str, ...] = (),
    ) -> None:
        """`guess_advice` is empty if the result is certain, or else says how to make it so."""
        span = token_of(result)
        entry = self._entries.setdefault((span, result.rule), _Entry())
        if guess_advice:
            entry.guess_advice |= dict.fromkeys(guess_advice)
        else:
            entry.certain.add(result.severity)
        if isinstance(result, Finding):
            if entry.finding is None or _is_more_severe(result, entry.finding):
                entry.finding = result
        else:
            earlier = entry.objections.get(result.what)
            entry.objections[result.what] = earlier.joined(result) if earlier else result
            entry.uses_default_providers &= uses_default_providers
        if _is_far_from_call(span, request):
            verb = "Used" if request.delivery is Delivery.NONE else "Sent"
            entry.sites[request.site] = Related(request.site, f"{verb} here")

    def findings(self) -> list[Finding]:
        if not self._entries:
            return []
        covering = {
            (entry.value_span, rule): entry
            for (_, rule), entry in self._entries.items()
            if rule in _COVERING
        }

        def is_covered(entry: _Entry, rule: str) -> bool:
            others = (covering.get((entry.value_span, other)) for other in _COVERED_BY[rule])
            return any(other and other.covers(entry) for other in others)

        return [
            entry.as_finding(span)
            for (span, rule), entry in self._entries.items()
            if not (covering and rule in _COVERED_BY and is_covered(entry, rule))
        ]


def _rewrites_constant(finding: Finding) -> bool:
    """Whether its fix changes a value behind a name, which may also stand in an `enum`, say."""
    subject, fix = finding.subject, finding.fix
    is_replaced = fix is not None and isinstance(fix.intent, ReplaceValue)
    return bool(is_replaced and subject and not subject.origin.use.holds(subject.origin.span))


def _is_more_severe(finding: Finding, other: Finding) -> bool:
    return finding.severity is Severity.ERROR and other.severity is not Severity.ERROR


def _is_far_from_call(span: Span, request: Request) -> bool:
    """Whether the token is so far from its call that the finding should point to the call too."""
    site, origin = request.site, request.schema.origin
    if site.source is not span.source:
        return True
    if origin.notation in (Notation.JSON, Notation.YAML) or site.holds(span):
        return False
    written = [part.origin for part in (request.schema, request.name, request.envelope) if part]
    return not any(each.use == each.span and each.span.holds(span) for each in written)
