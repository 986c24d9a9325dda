"""Telling what a caller would add, without reading the library's call again for it.

A wrapper is read once for each way in which callers reach it, and in a large application most of
those ways tell nothing new.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable

from promptls.languages.contexts import Caller
from promptls.languages.program import Program
from promptls.readers.code.found_item import FoundItem, all_are_among
from promptls.readers.code.wrappers.arguments import given_by
from promptls.readers.code.wrappers.outcomes import Outcome
from promptls.readers.code.wrappers.parameters import Need

# What a caller sends. None if it turned out to call something else.
Supplied = list[FoundItem] | None

_WAYS_WITHOUT_SCHEMA = 2


class Shortcuts:
    """What has been learned about the callers of one library's call."""

    def __init__(self, program: Program) -> None:
        self.program = program
        # The callers that supplied no schema, and no provider that an earlier one had not.
        self.redundant_callers: defaultdict[Need, set[Caller]] = defaultdict(set)
        # The other callers. A redundant caller only repeats what one of these supplied.
        self.informative_callers: defaultdict[Need, set[Caller]] = defaultdict(set)
        # For a need and what was known on reaching it, what each caller supplied.
        self.supplied: defaultdict[Hashable, dict[Caller, Supplied]] = defaultdict(dict)
        self.visits = Counter[Hashable]()


class Visit:
    """One arrival at a function or class, whose callers are then gone through in order."""

    def __init__(self, shortcuts: Shortcuts, need: Need, outcome: Outcome, found: Supplied) -> None:
        self._program = shortcuts.program
        self._need = need
        self._own_sites = {each.site for each in outcome.found}
        self._own = {each.subject for each in outcome.complete}
        self._redundant_callers = shortcuts.redundant_callers[need]
        self._informative_callers = shortcuts.informative_callers[need]
        key = need, *(each.identity for each in outcome.found)
        self._earlier = shortcuts.supplied[key] if outcome.awaits_argument else {}
        shortcuts.visits[key] += 1
        # Wrappers that delegate to each other are reached in every order. If no caller has had a
        # schema on several such ways, there is none with which to compare them.
        self._is_like_earlier = shortcuts.visits[key] > _WAYS_WITHOUT_SCHEMA and not any(
            _has_schema(each) for each in self._earlier.values() if each
        )
        self._has_lost_informative_caller = False
        self._ineffective_arguments: set[Hashable] = set()
        self._known = self.found = found

    def skips(self, caller: Caller) -> bool:
        """Whether it is known what the caller supplies. If so, that is in `found`."""
        if self._program.index.is_unfiltered:
            return False
        if self._is_like_earlier and caller in self._earlier:
            self._keep(self._earlier[caller])
            return True
        # The caller that it repeated may have taken another branch this time.
        if caller in self._redundant_callers and not self._has_lost_informative_caller:
            return True
        return (
            bool(self._ineffective_arguments)
            and self._arguments(caller) in self._ineffective_arguments
        )

    def add(self, caller: Caller, supplied: Supplied, has_other_branch: bool) -> None:
        """Nothing is learned from a caller that takes another branch, as it may not next time."""
        if has_other_branch:
            self._has_lost_informative_caller |= caller in self._informative_callers
        else:
            self._learn(caller, supplied)
        self._keep(supplied)

    def _learn(self, caller: Caller, supplied: Supplied) -> None:
        # Two ways may differ in what they do to a schema, which shows only once they have one.
        if (before := self._earlier.get(caller)) and supplied and _has_schema(supplied):
            self._is_like_earlier = all_are_among(supplied, before) and len(supplied) == len(before)
        self._earlier[caller] = supplied
        changes_nothing = supplied is not None and self._leaves_schemas_unchanged(supplied)
        if changes_nothing:
            self._ineffective_arguments |= {self._arguments(caller)} - {None}
        if (
            changes_nothing
            and self._known is not None
            and all_are_among(supplied or (), self._known)
        ):
            self._redundant_callers.add(caller)
        elif supplied is not None:
            self._informative_callers.add(caller)
            self._known = [*(self._known or ()), *supplied]

    def _leaves_schemas_unchanged(self, supplied: list[FoundItem]) -> bool:
        """Whether the caller has neither added a schema nor ruled one out."""
        is_all_kept = self._own <= {each.subject for each in supplied if each.request}
        return is_all_kept and all(each.site in self._own_sites for each in supplied)

    def _keep(self, supplied: Supplied) -> None:
        if supplied is not None:
            self.found = [*(self.found or ()), *supplied]

    def _arguments(self, caller: Caller) -> Hashable:
        return given_by(self._program, caller, self._need).constants


def _has_schema(found: list[FoundItem]) -> bool:
    return any(each.has_schema for each in found)
