"""What goes wrong while an SDK helper rewrites one schema."""

from collections.abc import Callable

from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.intents import Fix
from promptls.model.request import Rewrite, Sent, WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.text.wording import code

# One step of a rewrite. It takes the schema so far, where to report, and the provider's name.
RewriteStep = Callable[[Traced, "RewriteFindings", str], Traced | Sent]


class RewriteFindings:
    def __init__(self, helper: str) -> None:
        self._name = helper
        self._helper = code(helper)
        self._findings: list[Finding] = []
        self._has_reported_size = False

    def throws(
        self, cause: Traced, how: str, anchor: Anchor = Anchor.VALUE, fix: Fix | None = None
    ) -> None:
        """`how` completes "`helper` throws …"."""
        self._findings.append(throws_finding(self._name, cause, how, anchor, fix))

    def may_fail(self, cause: Traced, rule: str, how: str) -> None:
        """Warns of what fails only in some environments. `how` completes "`helper` …"."""
        self._findings.append(Finding.on(cause, rule, Severity.WARNING, f"{self._helper} {how}"))

    def loses(
        self, subject: Traced, how: str, anchor: Anchor = Anchor.VALUE, fix: Fix | None = None
    ) -> None:
        """`how` completes "`helper` …"."""
        message = f"{self._helper} {how}"
        finding = Finding.on(subject, "meaning-lost", Severity.WARNING, message, anchor, fix)
        self._findings.append(finding)

    def cannot_tell(self, subject: Traced, reason: str) -> None:
        message = f"What {self._helper} makes of this cannot be checked because {reason}"
        self._findings.append(Finding.on(subject, "unresolved-schema", Severity.INFO, message))

    def too_large(self, part: Traced) -> Traced:
        """Returns an unknown for a `part` past the limits of inlining.

        Only the first is reported.
        """
        unknown = Unknown(f"it grows too large when {self._helper} inlines its definitions")
        if not self._has_reported_size:
            self._has_reported_size = True
            message = f"This schema cannot be checked because {unknown.reason}"
            self._findings.append(Finding.on(part, "unresolved-schema", Severity.INFO, message))
        return part.derived(unknown)

    def sent(self, schema: Traced) -> Sent:
        """The result of the rewrite: `schema` with the findings. An error among them refuses it."""
        is_refused = any(finding.severity is Severity.ERROR for finding in self._findings)
        return Sent(schema, self._findings, is_refused)


def throws_finding(
    helper: str, cause: Traced, how: str, anchor: Anchor = Anchor.VALUE, fix: Fix | None = None
) -> Finding:
    """`how` completes "`helper` throws …"."""
    message = f"{code(helper)} throws {how}"
    return Finding.on(cause, "helper-throws", Severity.ERROR, message, anchor, fix)


def throwing_rewrite(helper: str, cause: Traced, how: str) -> Rewrite:
    """The rewrite of a helper that throws before it looks at the schema."""

    def rewrite(schema: Traced, _: str) -> Sent:
        return Sent(schema, [throws_finding(helper, cause, how)], is_refused=True)

    return Rewrite(helper, rewrite, always_throws=True)


def add_step(wrapped: WrappedSchema, helper: str, step: RewriteStep) -> WrappedSchema:
    """The same schema, with one more step on its way to the provider."""
    before = wrapped.rewrite

    def apply(schema: Traced, provider: str) -> Sent:
        sent = before.apply(schema, provider) if before else Sent(schema)
        if sent.is_refused or not isinstance(sent.schema.value, dict):
            return sent
        report = RewriteFindings(helper)
        result = step(sent.schema, report, provider)
        result = result if isinstance(result, Sent) else report.sent(result)
        findings = [*sent.findings, *result.findings]
        return result._replace(findings=findings, delivery=result.delivery or sent.delivery)

    return WrappedSchema(wrapped.schema, Rewrite(helper, apply))


def add_rewrite(wrapped: WrappedSchema, rewrite: Rewrite) -> WrappedSchema:
    """Like `add_step`, for a whole rewrite, such as that of an SDK which a framework calls."""
    return add_step(wrapped, rewrite.name, lambda sent, _, provider: rewrite.apply(sent, provider))
