"""The profiles that a schema is checked against, and which of them restrict a feature."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from promptls.model.request import Delivery, Request, Role
from promptls.providers import profiles
from promptls.providers.profiles import Fact, Feature, Limit, Profile, Support


class Restriction(NamedTuple):
    """A fact by which one provider rejects or ignores something."""

    profile: Profile
    fact: Fact
    # True if only strict mode rejects it, and that mode is off. The provider then ignores it.
    is_strict_off: bool = False

    @property
    def support(self) -> Support:
        return Support.IGNORED if self.is_strict_off else self.fact.support


Restrictions = tuple[Restriction, ...]
_Target = tuple[Profile, Delivery]


class TargetProfiles:
    """The profiles that a request goes to, each with how the schema is delivered to it.

    Get one from `target_profiles`, so that equal ones are the same object and can key a cache.
    """

    def __init__(self, targets: tuple[_Target, ...]) -> None:
        self._targets = targets
        self.profiles = tuple(profile for profile, _ in targets)
        self._by_feature: dict[Feature, Restrictions] = {}
        self._thresholds: dict[Limit, list[int]] = {}
        for profile, delivery in targets:
            for limit, facts in profile.limits.items() if delivery is Delivery.STRICT else ():
                self._thresholds.setdefault(limit, []).extend(facts)

    def structure_restrictions(self, feature: Feature) -> Restrictions:
        """For a feature such as an open object, which matters only if the schema is enforced."""
        if feature not in self._by_feature:
            self._by_feature[feature] = self.enforced_restrictions(
                lambda profile: profile.feature(feature)
            )
        return self._by_feature[feature]

    def constraint_restrictions(self, feature: Feature) -> Restrictions:
        """For a way of using a constraint, which is worth a warning even if it is only ignored."""
        return self.restrictions(lambda profile: profile.feature(feature))

    def restricts(self, *features: Feature) -> bool:
        return any(map(self.structure_restrictions, features))

    def enforced_restrictions(self, fact_of: Callable[[Profile], Fact]) -> Restrictions:
        """`restrictions`, without those of the providers that do not enforce the schema."""
        return tuple(
            restriction
            for restriction in self.restrictions(fact_of)
            if not restriction.is_strict_off
        )

    def restrictions(self, fact_of: Callable[[Profile], Fact]) -> Restrictions:
        """One for each profile whose fact says that it rejects or ignores something."""
        restrictions = []
        for profile, delivery in self._targets:
            fact = fact_of(profile)
            is_enforced = fact.always or delivery is Delivery.STRICT
            if fact.support.rank and (is_enforced or delivery is Delivery.LOOSE):
                restrictions.append(Restriction(profile, fact, is_strict_off=not is_enforced))
        return tuple(restrictions)

    def has_limit(self, limit: Limit) -> bool:
        return limit in self._thresholds

    def exceeded(self, limit: Limit, count: int) -> tuple[int, Restrictions] | None:
        """The most serious threshold that `count` is above, and the providers that have it."""
        if limit not in self._thresholds or count <= min(self._thresholds[limit]):
            return None
        passed = [
            (entry[0], Restriction(profile, entry[1]))
            for profile, delivery in self._targets
            if delivery is Delivery.STRICT and (entry := profile.exceeded(limit, count))
        ]
        threshold, _ = max(passed, key=lambda entry: entry[1].support.rank)
        return threshold, tuple(restriction for each, restriction in passed if each == threshold)

    def reading_under(self, keyword: str) -> TargetProfiles:
        """The profiles that read the schemas under `keyword`."""
        # A refused `oneOf` is fixed by renaming it, so its branches still need checking.
        if keyword == "oneOf":
            keyword = "anyOf"
        return _cached(tuple(each for each in self._targets if _reads(each[0], keyword)))


def _reads(profile: Profile, keyword: str) -> bool:
    if keyword == "additionalProperties" and profile.feature(Feature.MAP).support.rank:
        return False
    return profile.keyword(keyword).support is Support.SUPPORTED


@cache
def _cached(targets: tuple[_Target, ...]) -> TargetProfiles:
    return TargetProfiles(targets)


NO_PROFILES = _cached(())


def target_profiles(
    request: Request, providers: tuple[str, ...], delivery: Delivery
) -> TargetProfiles:
    if delivery in (Delivery.PROMPT, Delivery.NONE):
        return NO_PROFILES
    return _cached_for_request(
        providers, delivery, request.role, _conditions_of(request), request.model
    )


@lru_cache(maxsize=256)
def _cached_for_request(
    providers: tuple[str, ...],
    delivery: Delivery,
    role: Role,
    when: frozenset[str],
    model: str | None,
) -> TargetProfiles:
    targets = []
    for name in providers:
        profile = profiles.load(name, when, model)
        is_forced = profile.ignores_strict_flag and role is Role.RESPONSE
        is_strict = is_forced and delivery is Delivery.LOOSE
        targets.append((profile, Delivery.STRICT if is_strict else delivery))
    return _cached(tuple(targets))


def profile_for(request: Request, provider: str) -> Profile:
    return profiles.load(provider, _conditions_of(request), request.model)


def _conditions_of(request: Request) -> frozenset[str]:
    holds = {
        "tool": request.role is Role.TOOL,
        "responses-api": request.is_responses_api,
        "openapi": request.is_openapi,
        "vertex": request.may_be_vertex,
    }
    return frozenset(condition for condition in holds if holds[condition])
