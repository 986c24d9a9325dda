"""Running every rule on a file's requests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from promptls.model.finding import Finding, Severity
from promptls.model.origin import Notation
from promptls.model.request import Delivery, Request, Sent
from promptls.model.traced import Traced
from promptls.providers import profiles
from promptls.providers.profiles import Limit, Support
from promptls.rules import guesses, names, response_format, strict, validity
from promptls.rules.finding_merger import FindingMerger
from promptls.rules.meta_schema import ANY_DRAFT, draft_of
from promptls.rules.node import RuleResult
from promptls.rules.schema_walk import SchemaWalk, WalkOptions, walk_options
from promptls.rules.strict.call_limits import CallTotals
from promptls.rules.target_profiles import NO_PROFILES, TargetProfiles, target_profiles
from promptls.rules.targets import (
    TargetSettings,
    possible_providers,
    providers_for,
    uses_default_providers,
)
from promptls.rules.validity.keys import repeated_in
from promptls.schemas.openapi import respell
from promptls.schemas.references import ReferenceResolver, ReferenceTarget
from promptls.text.files import Loader


def check(requests: Sequence[Request], targets: TargetSettings, loader: Loader) -> list[Finding]:
    """One finding for each token and rule, however many requests and providers share it."""
    merger, taken_names = FindingMerger(), names.TakenNames()
    candidates = _CandidateChecker(targets, loader)
    for request in requests:
        for result, guess_advice in candidates.check(request):
            merger.add(result, request, uses_default_providers(request, targets), guess_advice)
        for finding in taken_names.add(request):
            merger.add(finding, request, uses_default_providers=False)
    return merger.findings()


def accepting(request: Request, loader: Loader) -> dict[str, bool]:
    """For each profile, whether it would take the schema if that were sent strictly."""
    checker, refusing = _Checker(loader), set[str]()
    for providers in _families(profiles.NAMES) if request.rewrite else [profiles.NAMES]:
        for result in checker.check_schema(request, providers, Delivery.STRICT):
            if not isinstance(result, Finding):
                rejections = (
                    each for each in result.restrictions if each.support is Support.REJECTED
                )
                refusing.update(restriction.profile.name for restriction in rejections)
            elif result.severity is Severity.ERROR:
                refusing.update(providers)
    return {name: name not in refusing for name in profiles.NAMES}


class _CandidateChecker:
    """Checks each candidate of a request: each way of sending it, to each possible provider."""

    def __init__(self, targets: TargetSettings, loader: Loader) -> None:
        self._targets = targets
        # Each candidate has its own checker, so that their counts towards limits stay apart.
        self._checkers: dict[object, _Checker] = defaultdict(lambda: _Checker(loader))

    def check(self, request: Request) -> Iterator[tuple[RuleResult, tuple[str, ...]]]:
        """Each result, with advice on how to make it certain if it depends on a guess."""
        targets = self._targets
        ways = (request, *request.guess.alternatives) if request.guess else (request,)
        results = [
            result
            for index, way in enumerate(ways)
            for result in self._check(index, way, providers_for(way, targets))
            if guesses.is_reported(result)
        ]
        if not results or (len(ways) == 1 and len(possible_providers(request, targets)) == 1):
            yield from ((result, ()) for result in results)
            return
        # Only a request with findings pays for a check of each candidate on its own.
        faults = [
            [
                guesses.faults_in(self._check((index, providers), way, providers))
                for providers in dict.fromkeys(possible_providers(way, targets))
            ]
            for index, way in enumerate(ways)
        ]
        example = next(iter(providers_for(request, targets)), profiles.DEFAULTS[0])
        is_code = bool(request.library)
        advice = request.guess.advice.removesuffix(".") if request.guess else ""
        for result in results:
            yield (
                result,
                guesses.advice_for_guess(result, faults, example if is_code else None, advice),
            )

    def _check(
        self, candidate: object, request: Request, providers: tuple[str, ...]
    ) -> Iterator[RuleResult]:
        delivery = Delivery.STRICT if self._targets.strict else request.delivery
        return self._checkers[candidate].check(request, providers, delivery)


class _Checker:
    """Checks requests in turn. It walks a shared schema once, and keeps each call's totals."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._call_totals = CallTotals()
        self._written: dict[object, SchemaWalk] = {}
        self._sent: dict[object, tuple[Sent, SchemaWalk | None]] = {}

    def check(
        self, request: Request, providers: tuple[str, ...], delivery: Delivery
    ) -> Iterator[RuleResult]:
        yield from names.check(request, providers)
        yield from response_format.check(request, providers, delivery)
        if request.envelope:
            yield from repeated_in(request.envelope)
        yield from self.check_schema(request, providers, delivery)

    def check_schema(
        self, request: Request, providers: tuple[str, ...], delivery: Delivery
    ) -> Iterator[RuleResult]:
        if request.rewrite is None or delivery is Delivery.PROMPT:
            # What was written is what is sent, so one walk serves all the rules.
            walk = self._walk_as_written(request, target_profiles(request, providers, delivery))
            yield from walk.results
            yield from self._call_totals.add(request, walk)
            return
        from promptls.rules import clean_cache  # Only a rewrite needs it, and `weakref` with it.

        targets = target_profiles(request, providers, delivery)
        cache_key = request.schema.value, request.rewrite, (targets, providers)
        if clean_cache.is_known_clean(*cache_key):
            return
        results = [*self._check_rewritten(request, providers, delivery)]
        # A result is not cached if it may depend on other files or on other requests' counts.
        is_self_contained = not self._walk_as_written(request, NO_PROFILES).references
        if not results and is_self_contained and not targets.has_limit(Limit.STRICT_TOOLS):
            clean_cache.remember_clean(*cache_key)
        yield from results

    def _check_rewritten(
        self, request: Request, providers: tuple[str, ...], delivery: Delivery
    ) -> Iterator[RuleResult]:
        yield from self._walk_as_written(request, NO_PROFILES).results
        for family in _families(providers) or [()]:
            sent, rewritten = self._walk_as_sent(request, family, delivery)
            yield from sent.findings
            if rewritten:
                yield from rewritten.results
                yield from self._call_totals.add(request, rewritten)

    def _walk_as_written(self, request: Request, targets: TargetProfiles) -> SchemaWalk:
        schema = request.schema
        key = _cache_key(schema), targets
        if key not in self._written:
            resolver = ReferenceResolver(schema, self._loader)
            walk = self._written[key] = _walk(schema, resolver, targets, validates=True)
            if walk.references:
                walk.results += _check_other_files(walk)
        return self._written[key]

    def _walk_as_sent(
        self, request: Request, family: tuple[str, ...], delivery: Delivery
    ) -> tuple[Sent, SchemaWalk | None]:
        key = (
            _cache_key(request.schema),
            request.rewrite,
            target_profiles(request, family, delivery),
        )
        if key not in self._sent:
            # A server that has no profile is reached through OpenAI's API.
            sent, walk = request.sent(family[0] if family else "openai"), None
            request = request._replace(is_openapi=False) if sent.is_json_schema else request
            targets = target_profiles(request, family, sent.delivery or delivery)
            if targets is not NO_PROFILES and not sent.is_refused:
                schema = respell(sent.schema) if request.is_openapi else sent.schema
                walk = _walk(
                    schema, ReferenceResolver(schema, self._loader), targets, validates=False
                )
            self._sent[key] = sent, walk
        return self._sent[key]


def _cache_key(schema: Traced) -> object:
    """Equal Zod schemas share one value, so the key includes the span.

    JSON objects are never shared, and finding their spans would cost a scan.
    """
    is_unique = schema.origin.notation is Notation.JSON and isinstance(schema.value, dict)
    return id(schema.value), is_unique or schema.origin.span


def _walk(
    schema: Traced, resolver: ReferenceResolver, targets: TargetProfiles, validates: bool
) -> SchemaWalk:
    draft = draft_of(resolver.document.value)
    # Drafts before 4 differ too much to validate: there, `required: true` is correct.
    if draft < 4:
        draft, validates = ANY_DRAFT, False
    walk = SchemaWalk(schema, _walk_options(validates, draft, targets), resolver)
    if validates:
        walk.results += validity.check_whole(walk)
    if targets is not NO_PROFILES:
        walk.results += strict.check_whole(walk)
    return walk


@cache
def _walk_options(validates: bool, draft: int, targets: TargetProfiles) -> WalkOptions:
    return walk_options(
        validity.RULES + strict.RULES if validates else strict.RULES, draft, targets
    )


def _check_other_files(walk: SchemaWalk) -> Iterator[RuleResult]:
    """Check the parts of other files that references lead to."""
    seen = set()
    pending = list(walk.references)
    for _, target in pending:
        if not isinstance(target, ReferenceTarget) or target.resolver is walk.resolver:
            continue
        if (target.resolver, target.pointer) not in seen:
            seen.add((target.resolver, target.pointer))
            part = _walk(target.schema, target.resolver, NO_PROFILES, validates=True)
            pending += part.references
            yield from part.results


def _families(providers: Iterable[str]) -> list[tuple[str, ...]]:
    families: dict[str, tuple[str, ...]] = {}
    for name in providers:
        family = profiles.load(name).family
        families[family] = (*families.get(family, ()), name)
    return list(families.values())
