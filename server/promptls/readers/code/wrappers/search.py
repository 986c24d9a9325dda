"""Following a call of a library out through the project's wrappers, to whoever supplies it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Generator
from pathlib import Path
from typing import TypeAlias, TypeVar

from promptls.languages.contexts import Caller, CallerKind, Site
from promptls.languages.program import Program
from promptls.model.values import Unknown
from promptls.readers.code.found_item import FoundItem, is_parameter
from promptls.readers.code.senders.sender import Rank, Sender, unchecked
from promptls.readers.code.wrappers.arguments import (
    PassedArguments,
    may_pass_schema,
    passed_arguments,
)
from promptls.readers.code.wrappers.attribution import (
    as_defaults,
    as_doubtful,
    credited_to_wrapper,
    has_new_schema,
    with_one_note,
)
from promptls.readers.code.wrappers.outcomes import CallPath, Outcome, calls_on, outcome_of
from promptls.readers.code.wrappers.parameters import NeededParameters
from promptls.readers.code.wrappers.path_limit import PathLimit
from promptls.readers.code.wrappers.placeholders import without_placeholders
from promptls.readers.code.wrappers.pruning import CallerHistory, Supplied, Visit
from promptls.text.wording import code

# These names do not identify a wrapper: `cache.get(key, Ticket)` takes a schema only to validate.
COMMON_METHODS = (
    *("get", "set", "put", "add", "post", "patch", "fetch", "request"),
    *("load", "loads", "read", "parse", "decode", "validate"),
)

T = TypeVar("T")
# Work that pauses after each small step, so that a server can answer meanwhile.
_Steps: TypeAlias = Generator[None, None, T]


class WrapperSearch:
    """A depth-first search of the call paths that lead to one sender.

    In each method, `outcome` is what the sender sends on `path`, before more callers are added.
    """

    def __init__(self, program: Program, sender: Sender, limit: PathLimit) -> None:
        self._program = program
        self._sender = sender
        self._limit = limit
        self._paths_read = 0
        self._has_hit_limit = False
        self._history = CallerHistory(program)
        # The callers whose evaluation hit a limit. It would do so again on any other path.
        self._too_costly: dict[Caller, Outcome] = {}
        # How many paths so far had arguments that steer a wrapper away from the sender.
        self._other_branches = 0
        self.wrapper_files: set[Path] = set()
        # The library's call, and each call of a wrapper that was found from it.
        self.calls = {sender.site.span: sender.site}

    def run(self) -> _Steps[list[FoundItem]]:
        try:
            found = yield from self._follow_outwards({}, (yield from self._read({})))
        except MemoryError:
            raise
        except Exception as error:  # A fault of ours on one call must not hide all the others.
            warnings.warn(repr(error), RuntimeWarning, stacklevel=1)  # This fails a test.
            return [self._note(f"promptls failed on it with {code(repr(error))}")]
        if self._has_hit_limit:
            ways = self._paths_read
            reason = f"it is reached in more than {ways:,} ways, and the rest were left out"
            found.append(self._note(reason))
        return [each for each in found if _is_worth_reporting(each)]

    def _note(self, reason: str) -> FoundItem:
        site = self._sender.site
        return FoundItem(unchecked(site.span, reason), site, site.span, Rank.CALL)

    def _read(self, path: CallPath) -> _Steps[Outcome]:
        if not self._limit.allows(self._paths_read + 1):
            self._has_hit_limit = True
            return Outcome()
        self._paths_read += 1
        outcome = outcome_of(self._program, self._sender, path)
        yield
        return outcome

    def _follow_outwards(self, path: CallPath, outcome: Outcome) -> _Steps[list[FoundItem]]:
        """What is sent on all the paths that extend this one by callers or subclasses."""
        # One function that has callers is enough: the longer paths report what they still need.
        for need in outcome.needs:
            callers = yield from self._callers_of(need.owner)
            if not outcome.awaits_schema or any(each.has_schema for each in outcome.found):
                # A call that matches only by name is trusted for nothing but a missing schema.
                callers = [each for each in callers if each.kind is not CallerKind.NAME_MATCH]
            supplied = yield from self._follow_callers(callers, path, need, outcome)
            if supplied is not None:
                return credited_to_wrapper(supplied, outcome)
        for cls in outcome.classes:
            # What a class sends may be complete, and yet be replaced by a subclass.
            callers = yield from self._callers_of(cls.owner)
            if subclasses := [each for each in callers if each.kind is CallerKind.SUBCLASS]:
                rest = outcome._replace(needs=(), classes=[e for e in outcome.classes if e != cls])
                is_constructed = any(each.kind is CallerKind.CALL for each in callers)
                own = (yield from self._follow_outwards(path, rest)) if is_constructed else None
                supplied = yield from self._follow_callers(subclasses, path, cls, outcome, own)
                return credited_to_wrapper(with_one_note(supplied or [], outcome), outcome)
        found = without_placeholders(outcome)
        if outcome.options_note and not any(each.request for each in found):
            found.append(outcome.options_note)
        return found

    def _follow_callers(
        self,
        callers: list[Caller],
        path: CallPath,
        need: NeededParameters,
        outcome: Outcome,
        found: Supplied = None,
    ) -> _Steps[Supplied]:
        """`found`, and all that the callers send. None if there is no real caller."""
        visit = Visit(self._history, need, outcome, found)
        # Nothing calls a test, and it makes its own objects, so the path stays in its file.
        if tests := [e.site for e in path.values() if self._program.is_in_test(e.site)]:
            callers = [each for each in callers if each.site.span.source is tests[0].span.source]
        for caller in callers:
            if self._has_hit_limit or self._is_test_without_schema(caller, need, outcome):
                continue
            if not visit.try_to_skip(caller):
                other_branches = self._other_branches
                supplied = yield from self._follow_caller(caller, path, need, outcome)
                visit.add(caller, supplied, self._other_branches > other_branches)
        return visit.found

    def _is_test_without_schema(
        self, caller: Caller, need: NeededParameters, outcome: Outcome
    ) -> bool:
        """A test counts only for a missing schema. Its provider is not the application's."""
        if not self._program.is_in_test(caller.site):
            return False
        is_missing = outcome.awaits_schema or any(type(e.schema) is Unknown for e in outcome.found)
        # In a test, a call that matches only by name is usually on a mock or another class.
        is_asked = is_missing and caller.kind is CallerKind.CALL
        return not (is_asked and may_pass_schema(self._program, caller, need))

    def _follow_caller(
        self, caller: Caller, path: CallPath, need: NeededParameters, outcome: Outcome
    ) -> _Steps[Supplied]:
        """What is sent through one caller. None if it turns out to call something else."""
        passed = passed_arguments(self._program, caller, need)
        # The method's name matches, but the class of the object is not known.
        is_name_match = caller.kind is CallerKind.NAME_MATCH
        if is_name_match and passed.passes_none:
            return None

        longer_path = {**path, need.owner: caller}
        with_caller = self._too_costly.get(caller) or (yield from self._read(longer_path))
        if with_caller.has_hit_limit:
            self._too_costly[caller] = with_caller
            if not outcome.awaits_schema:
                return list(outcome.found)  # What was known without this caller still holds.
        if with_caller.unreached and not passed.passes_none:
            self._other_branches += 1
        if is_name_match and not _has_progressed(with_caller, outcome):
            return None

        supplied = yield from self._follow_outwards(longer_path, with_caller)
        if is_name_match:
            return _judge_name_match(supplied, caller, need.owner.span.text, passed, outcome)
        if caller.kind is CallerKind.MAY_CONSTRUCT_SIBLING and any(
            each.request for each in supplied
        ):
            return [as_doubtful(supplied, caller.site.span)]
        if passed.passes_none:
            supplied += (each for each in with_caller.unreached if each.has_schema)
            wrapper = calls_on(self._sender, path)[-1].span
            supplied = as_defaults(supplied, caller.site.span, wrapper, outcome)
        return credited_to_wrapper(supplied, outcome)

    def _callers_of(self, owner: Site) -> _Steps[list[Caller]]:
        found: list[Caller] = []
        self.wrapper_files.add(owner.span.source.path)
        for callers in self._program.callers_by_file(owner):
            found += callers
            calls = (each.site for each in callers if each.kind is not CallerKind.SUBCLASS)
            self.calls |= {each.span: each for each in calls}
            yield
        return found


def _judge_name_match(
    supplied: list[FoundItem], caller: Caller, name: str, passed: PassedArguments, outcome: Outcome
) -> Supplied:
    """How much to keep of what `thing.name(…)` would send, if `thing` is the project's wrapper."""
    if not has_new_schema(supplied, outcome):
        # Many things have a `chat` or a `generate`, but few an `ask_for_object`.
        is_distinctive = passed.uses_keyword or re.search(r"[a-z][_A-Z]", name)
        return supplied if is_distinctive and any(each.request for each in supplied) else None
    if name in COMMON_METHODS and not passed.uses_keyword:
        return [as_doubtful(supplied, caller.site.span)]
    return credited_to_wrapper(supplied, outcome)


def _has_progressed(after: Outcome, before: Outcome) -> bool:
    """Whether one more caller changes what is found, or passes on parameters of its own."""
    is_same = {each.identity for each in after.found} == {each.identity for each in before.found}
    return not is_same or not {*after.needs} <= {*before.needs}


def _is_worth_reporting(found: FoundItem) -> bool:
    """False for an unknown schema in code that only looks like a request, such as a proxy's."""
    request = found.request
    if found.rank < Rank.BODY or request is None or found.has_schema:
        return True
    if found.rank is Rank.FORMAT:
        # If the schema is still a parameter, nothing calls this function. If it is None, the code
        # builds the format anyway, and decides later not to send it.
        return not is_parameter(found.schema) and found.schema is not None
    return found.rank is Rank.BODY and (
        request.envelope is not None or request.provider is not None
    )
