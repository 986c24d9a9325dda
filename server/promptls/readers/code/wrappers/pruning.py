"""Skipping the callers whose result can be told without reading the sender again.

The search comes to a wrapper once for each call path inside it, and each time goes through all its
callers. In a large application, most of that repeats earlier work. `Visit` has three rules for
skipping a caller, and each says what it relies on. tests/project/test_call_graphs.py compares the
results for random wrappers with and without them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable

from promptls.languages.contexts import Caller
from promptls.languages.program import Program
from promptls.readers.code.found_item import FoundItem, all_are_among
from promptls.readers.code.wrappers.arguments import passed_arguments
from promptls.readers.code.wrappers.outcomes import Outcome
from promptls.readers.code.wrappers.parameters import NeededParameters

# What a caller sends. None if it turned out to call something else.
Supplied = list[FoundItem] | None

# After this many visits in which no caller had a schema, the callers' results are reused.
_VISITS_WITHOUT_SCHEMA = 2


class CallerHistory:
    """What the visits so far have shown about the callers around one sender."""

    def __init__(self, program: Program) -> None:
        self.program = program
        # The callers that supplied no schema, and no provider that an earlier one had not.
        self.redundant_callers: defaultdict[NeededParameters, set[Caller]] = defaultdict(set)
        # The other callers. A redundant caller only repeats what one of these supplied.
        self.informative_callers: defaultdict[NeededParameters, set[Caller]] = defaultdict(set)
        # These two are keyed by the needed parameters and what was found before the visit.
        self.supplied: defaultdict[Hashable, dict[Caller, Supplied]] = defaultdict(dict)
        self.visits = Counter[Hashable]()


class Visit:
    """One pass through the callers of a function or class, for one call path inside it."""

    def __init__(
        self, history: CallerHistory, need: NeededParameters, outcome: Outcome, found: Supplied
    ) -> None:
        self.found = found
        self._program = history.program
        self._need = need
        self._wrapper_sites = {each.site for each in outcome.found}
        self._wrapper_schemas = {each.subject for each in outcome.complete}

        # For `_has_reusable_result`.
        key = need, *(each.identity for each in outcome.found)
        self._earlier = history.supplied[key] if outcome.awaits_schema else {}
        history.visits[key] += 1
        self._is_like_earlier = history.visits[key] > _VISITS_WITHOUT_SCHEMA and not any(
            _has_schema(each) for each in self._earlier.values() if each
        )
        # For `_is_redundant`.
        self._redundant_callers = history.redundant_callers[need]
        self._informative_callers = history.informative_callers[need]
        self._has_lost_informative_caller = False
        self._known = found
        # For `_repeats_constants`.
        self._ineffective_constants: set[Hashable] = set()

    def try_to_skip(self, caller: Caller) -> bool:
        """True if the caller need not be read. Whatever it sends is then in `found` already."""
        if self._program.index.shortcuts_are_off:  # Tests turn all skipping off this way.
            return False
        if self._has_reusable_result(caller):
            self._keep(self._earlier[caller])
            return True
        return self._is_redundant(caller) or self._repeats_constants(caller)

    def _has_reusable_result(self, caller: Caller) -> bool:
        """Whether the caller was read on an earlier visit that is like this one.

        Both visits need the same parameters and have found the same so far, and a caller's
        arguments do not depend on the path. So only the path's treatment of a schema could differ.
        To test that, callers are read until one sends the same schemas as before. If no caller has
        had a schema in several visits, there is none to treat differently.

        This assumes that two paths which treat one caller's schema alike do so for all callers.
        """
        return self._is_like_earlier and caller in self._earlier

    def _is_redundant(self, caller: Caller) -> bool:
        """Whether, on an earlier visit, the caller only repeated what others had supplied.

        Those others are not skipped by this rule, so they supply it again. If one of them takes
        another branch this time, the rule is off for the rest of the visit.

        This assumes that the needed parameters serve the same purpose on each path.
        """
        return caller in self._redundant_callers and not self._has_lost_informative_caller

    def _repeats_constants(self, caller: Caller) -> bool:
        """Whether an earlier caller in this visit passed the same constants, and changed no schema.

        After `ask("Hi", model="a")`, `ask("Bye", model="a")` is skipped if only `model` is needed.
        The sender would get the same values. Its result would be reported at the wrapper, like the
        first, and be dropped as a duplicate.
        """
        ineffective = self._ineffective_constants
        return bool(ineffective) and self._constants(caller) in ineffective

    def add(self, caller: Caller, supplied: Supplied, takes_other_branch: bool) -> None:
        """Records what a caller that was not skipped sends."""
        if takes_other_branch:  # It may not do so on another path, so it is no basis for skipping.
            self._has_lost_informative_caller |= caller in self._informative_callers
        else:
            self._compare_with_earlier_visit(caller, supplied)
            if supplied is not None:
                self._classify(caller, supplied)
        self._keep(supplied)

    def _compare_with_earlier_visit(self, caller: Caller, supplied: Supplied) -> None:
        if (before := self._earlier.get(caller)) and supplied and _has_schema(supplied):
            self._is_like_earlier = all_are_among(supplied, before) and len(supplied) == len(before)
        self._earlier[caller] = supplied

    def _classify(self, caller: Caller, supplied: list[FoundItem]) -> None:
        """Records the caller as redundant or informative, and its constants if ineffective."""
        changes_no_schema = self._leaves_schemas_unchanged(supplied)
        if changes_no_schema and (constants := self._constants(caller)) is not None:
            self._ineffective_constants.add(constants)
        if changes_no_schema and self._known is not None and all_are_among(supplied, self._known):
            self._redundant_callers.add(caller)
        else:
            self._informative_callers.add(caller)
            self._known = [*(self._known or ()), *supplied]

    def _leaves_schemas_unchanged(self, supplied: list[FoundItem]) -> bool:
        """Whether the caller has neither added a schema nor ruled one out."""
        is_all_kept = self._wrapper_schemas <= {each.subject for each in supplied if each.request}
        return is_all_kept and all(each.site in self._wrapper_sites for each in supplied)

    def _keep(self, supplied: Supplied) -> None:
        if supplied is not None:
            self.found = [*(self.found or ()), *supplied]

    def _constants(self, caller: Caller) -> Hashable:
        return passed_arguments(self._program, caller, self._need).constants


def _has_schema(found: list[FoundItem]) -> bool:
    return any(each.has_schema for each in found)
