"""Running every rule on a file's requests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from promptls import profiles
from promptls.model.finding import Finding, Severity
from promptls.model.request import Delivery, Request, Sent
from promptls.model.traced import Traced
from promptls.profiles import Support
from promptls.rules import names, strict, validity
from promptls.rules.audience import NOBODY, Audience, audience_of
from promptls.rules.ledger import Ledger
from promptls.rules.meta_schema import ANY_DRAFT, draft_of
from promptls.rules.node import Rule, Said
from promptls.rules.strict.budgets import Budgets
from promptls.rules.survey import Setting, Survey, setting
from promptls.rules.targets import Targets, is_by_default, providers_for
from promptls.rules.validity.keys import repeated_in
from promptls.syntax.references import Resolver, Target
from promptls.text.files import Loader


def check(requests: Sequence[Request], targets: Targets, loader: Loader) -> list[Finding]:
    """One finding for each token and rule, however many requests and providers share it."""
    ledger, checker = Ledger(), _Checker(loader)
    for request in requests:
        delivery = Delivery.STRICT if targets.strict else request.delivery
        for said in checker.check(request, providers_for(request, targets), delivery):
            if isinstance(said, Finding) or said.stances:
                ledger.add(said, request, is_by_default(request, targets))
    return ledger.findings()


def accepting(request: Request, loader: Loader) -> dict[str, bool]:
    """For each profile, whether the request would succeed there if it were sent strictly."""
    accepts = dict.fromkeys(profiles.NAMES, True)
    checker = _Checker(loader)
    groups = _families(profiles.NAMES) if request.host else [profiles.NAMES]
    for providers in groups:
        for said in checker.check_schema(request, providers, Delivery.STRICT):
            if isinstance(said, Finding):
                refusing = providers if said.severity is Severity.ERROR else ()
            else:
                stances = said.stances
                refusing = tuple(s.profile.name for s in stances if s.support is Support.REJECTED)
            accepts.update(dict.fromkeys(refusing, False))
    return accepts


class _Checker:
    """Remembers, from one request to the next, what they share."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._names = names.Register()
        self._budgets = Budgets()
        self._done: dict[object, tuple[list[Said], list[Survey]]] = {}

    def check(
        self, request: Request, providers: tuple[str, ...], delivery: Delivery
    ) -> Iterator[Said]:
        yield from names.check(request, providers)
        yield from self._names.add(request)
        if request.envelope:
            yield from repeated_in(request.envelope)
        yield from self.check_schema(request, providers, delivery)

    def check_schema(
        self, request: Request, providers: tuple[str, ...], delivery: Delivery
    ) -> Iterator[Said]:
        schema, audience = request.schema, audience_of(request, providers, delivery)
        key = id(schema.value), schema.origin.span, request.host, audience, delivery
        if key not in self._done:
            self._done[key] = self._examine(request, providers, delivery, audience)
        said, sent = self._done[key]
        yield from said
        for survey in sent:
            yield from self._budgets.spend(request, survey)

    def _examine(
        self, request: Request, providers: tuple[str, ...], delivery: Delivery, audience: Audience
    ) -> tuple[list[Said], list[Survey]]:
        """What there is to say of the schema, and a survey of each form in which it is sent."""
        if request.host is None or delivery is Delivery.PROMPT:
            survey = self._survey(request.schema, audience, is_authored=True)
            return survey.said, [survey]
        said = self._survey(request.schema, NOBODY, is_authored=True).said
        surveys = []
        # A server that has no profile is reached through OpenAI's API.
        for family in _families(providers) or [()]:
            sent: Sent = request.sent(family[0] if family else "openai")
            said += sent.findings
            listening = audience_of(request, family, sent.delivery or delivery)
            if listening is not NOBODY and not sent.is_refused:
                surveys.append(self._survey(sent.schema, listening, is_authored=False))
                said += surveys[-1].said
        return said, surveys

    def _survey(self, schema: Traced, audience: Audience, is_authored: bool) -> Survey:
        """Validity is for the schema as authored. Without a host, that is also the one sent."""
        draft = draft_of(schema.value)
        validates = is_authored and draft >= 4
        survey = Survey(schema, _setting(validates, max(draft, 4), audience))
        if survey.having["$ref"]:
            survey.resolve(Resolver(schema, self._loader, survey.has_inner_ids))
        if validates:
            survey.said += validity.check_whole(survey)
            survey.said += _check_other_files(survey)
        if audience is not NOBODY:
            survey.said += strict.check_whole(survey)
        return survey


def _check_other_files(survey: Survey) -> Iterator[Said]:
    """Check the parts of other files that references lead to."""
    seen = set()
    pending = list(survey.references)
    for _, target in pending:
        if not isinstance(target, Target) or target.resolver is survey.resolver:
            continue
        if (target.resolver, target.pointer) not in seen:
            seen.add((target.resolver, target.pointer))
            draft = draft_of(target.resolver.document.value)
            part = Survey(target.schema, _setting(True, draft if draft >= 4 else ANY_DRAFT, NOBODY))
            part.resolve(target.resolver)
            pending += part.references
            yield from part.said
            yield from validity.check_whole(part)


@cache
def _setting(validates: bool, draft: int, audience: Audience) -> Setting:
    rules: tuple[Rule, ...] = validity.RULES if validates else ()
    return setting(rules + strict.RULES, draft, audience)


def _families(providers: Iterable[str]) -> list[tuple[str, ...]]:
    families: dict[str, tuple[str, ...]] = {}
    for name in providers:
        family = profiles.load(name).family
        families[family] = (*families.get(family, ()), name)
    return list(families.values())
