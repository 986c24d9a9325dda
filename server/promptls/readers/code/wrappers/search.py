"""Following a call of a library out through the project's wrappers, to whoever supplies it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Generator, Hashable, Sequence
from pathlib import Path
from typing import TypeAlias, TypeVar

from promptls.languages.contexts import Caller, CallerKind, Site
from promptls.languages.program import Program
from promptls.model.request import Role
from promptls.model.schema import walk
from promptls.model.values import Json, Unknown
from promptls.readers.code.found_item import FoundItem, distinct, is_argument
from promptls.readers.code.senders.library_calls import Callers, Rank, Sender, unchecked
from promptls.readers.code.wrappers.arguments import given_by, may_hand_over_schema
from promptls.readers.code.wrappers.outcomes import Outcome, outcome_of
from promptls.readers.code.wrappers.parameters import Need
from promptls.readers.code.wrappers.path_limit import PathLimit
from promptls.readers.code.wrappers.pruning import Shortcuts, Supplied, Visit
from promptls.text.source import Span
from promptls.text.wording import code

# Caches, parsers and HTTP clients have these too, and are also given a schema, to validate with.
COMMON_METHODS = (
    *("get", "set", "put", "add", "post", "patch", "fetch", "request"),
    *("load", "loads", "read", "parse", "decode", "validate"),
)

T = TypeVar("T")
# Work that pauses after each small step, so that a server can answer meanwhile.
_Steps: TypeAlias = Generator[None, None, T]


class Follower:
    def __init__(self, program: Program, sender: Sender, limit: PathLimit) -> None:
        self._program = program
        self._sender = sender
        self._limit = limit
        self._ways = 0
        self._has_hit_limit = False
        self._shortcuts = Shortcuts(program)
        # The callers that ran out of steps, and would again on each other way to them.
        self._given_up: dict[Caller, Outcome] = {}
        # How many ways so far have turned out to take another branch.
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
            reason = f"it is reached in more than {self._ways:,} ways, and the rest were left out"
            found.append(self._note(reason))
        return [each for each in found if _is_worth_reporting(each)]

    def _note(self, reason: str) -> FoundItem:
        site = self._sender.site
        return FoundItem(unchecked(site.span, reason), site, site.span, Rank.CALL)

    def _read(self, callers: Callers) -> _Steps[Outcome]:
        if not self._limit.allows(self._ways + 1):
            self._has_hit_limit = True
            return Outcome()
        self._ways += 1
        outcome = outcome_of(self._program, self._sender, callers)
        yield
        return outcome

    def _follow_outwards(self, callers: Callers, outcome: Outcome) -> _Steps[list[FoundItem]]:
        """What is sent once callers and subclasses have told what they can."""
        for need in outcome.needs:
            uses = yield from self._callers_of(need.site)
            if not outcome.awaits_argument or any(each.has_schema for each in outcome.found):
                uses = [each for each in uses if each.kind is not CallerKind.POSSIBLE_CALL]
            supplied = yield from self._follow_callers(uses, callers, need, outcome)
            if supplied is not None:
                return _credited_to_wrapper(supplied, outcome)
        for cls in outcome.classes:
            # What a class sends may be complete, and yet be replaced by a subclass.
            uses = yield from self._callers_of(cls.site)
            if subclasses := [each for each in uses if each.kind is CallerKind.SUBCLASS]:
                rest = outcome._replace(needs=(), classes=[e for e in outcome.classes if e != cls])
                is_constructed = any(each.kind is CallerKind.CALL for each in uses)
                own = (yield from self._follow_outwards(callers, rest)) if is_constructed else None
                supplied = yield from self._follow_callers(subclasses, callers, cls, outcome, own)
                return _credited_to_wrapper(_with_one_note(supplied or [], outcome), outcome)
        found = _without_placeholders(outcome)
        if outcome.doubt and not any(each.request for each in found):
            found.append(outcome.doubt)
        return found

    def _follow_callers(
        self,
        uses: list[Caller],
        callers: Callers,
        need: Need,
        outcome: Outcome,
        found: Supplied = None,
    ) -> _Steps[Supplied]:
        visit = Visit(self._shortcuts, need, outcome, found)
        # A test is called by nothing, and makes its own objects.
        if tests := [e.site for e in callers.values() if self._program.is_in_test(e.site)]:
            uses = [each for each in uses if each.site.span.source is tests[0].span.source]
        for caller in uses:
            if self._has_hit_limit or self._is_test_without_schema(caller, need, outcome):
                continue
            if not visit.skips(caller):
                other_branches = self._other_branches
                supplied = yield from self._follow_caller(caller, callers, need, outcome)
                visit.add(caller, supplied, self._other_branches > other_branches)
        return visit.found

    def _is_test_without_schema(self, caller: Caller, need: Need, outcome: Outcome) -> bool:
        """A test's provider and options tell nothing about those of the application."""
        if not self._program.is_in_test(caller.site):
            return False
        is_missing = outcome.awaits_argument or any(
            type(e.schema) is Unknown for e in outcome.found
        )
        # An object of unknown class is, in a test, as a rule a mock or of some other class.
        is_asked = is_missing and caller.kind is CallerKind.CALL
        return not (is_asked and may_hand_over_schema(self._program, caller, need))

    def _follow_caller(
        self, caller: Caller, callers: Callers, need: Need, outcome: Outcome
    ) -> _Steps[Supplied]:
        extended = {**callers, need.site: caller}
        given = given_by(self._program, caller, need)
        # Any object may have a method of this name, but few are given a schema.
        is_possible = caller.kind is CallerKind.POSSIBLE_CALL
        if is_possible and given.is_nothing:
            return None
        inner = self._given_up.get(caller) or (yield from self._read(extended))
        if inner.is_given_up:
            self._given_up[caller] = inner
        if inner.is_given_up and not outcome.awaits_argument:
            return list(outcome.found)  # What was known without this caller still holds.
        self._other_branches += bool(inner.unreached) and not given.is_nothing
        if is_possible and not _gives_or_forwards(inner, outcome):
            return None
        supplied = yield from self._follow_outwards(extended, inner)
        if caller.kind is CallerKind.DOUBTFUL_CALL and any(each.request for each in supplied):
            return [_as_doubtful(supplied, caller.site.span)]
        if is_possible and not _has_new_schema(supplied, outcome):
            # Many things have a `chat` or a `generate`, but few an `ask_for_object`.
            is_telling = given.is_named or re.search(r"[a-z][_A-Z]", need.site.span.text)
            return supplied if is_telling and any(each.request for each in supplied) else None
        if is_possible and not given.is_named and need.site.span.text in COMMON_METHODS:
            return [_as_doubtful(supplied, caller.site.span)]
        if given.is_nothing:
            site = [self._sender.site, *(each.site for each in callers.values())][-1].span
            supplied += (each for each in inner.unreached if each.has_schema)
            supplied = _as_defaults(supplied, caller.site.span, site, outcome)
        return _credited_to_wrapper(supplied, outcome)

    def _callers_of(self, need: Site) -> _Steps[list[Caller]]:
        found: list[Caller] = []
        self.wrapper_files.add(need.span.source.path)
        for callers in self._program.callers_by_file(need):
            found += callers
            calls = (each.site for each in callers if each.kind is not CallerKind.SUBCLASS)
            self.calls |= {each.span: each for each in calls}
            yield
        return found


def _with_one_note(from_subclasses: list[FoundItem], outcome: Outcome) -> list[FoundItem]:
    """A method that nothing calls gets one note, however many classes inherit it."""
    own = {each.subject: each for each in outcome.found if is_argument(each.schema)}
    return [own.get(e.subject, e) if is_argument(e.schema) else e for e in from_subclasses]


def _gives_or_forwards(inner: Outcome, outer: Outcome) -> bool:
    """False if one more caller changes neither what is missing nor who could supply it."""
    is_same_gap = {each.identity for each in inner.found} == {each.identity for each in outer.found}
    return not is_same_gap or not {*inner.needs} <= {*outer.needs}


def _as_doubtful(found: list[FoundItem], call: Span) -> FoundItem:
    first, request = next((each, each.request) for each in found if each.request)
    reason = "it is not known whether this object is the project's wrapper"
    files = frozenset(each.request.schema.origin.span.source.path for each in found if each.request)
    note = unchecked(call, reason, request.library, request.role)._replace(unread_in=files)
    return first._replace(item=note, site=call)


def _as_defaults(
    found: list[FoundItem], caller: Span, site: Span, outcome: Outcome
) -> list[FoundItem]:
    """A caller that gives nothing rules nothing out, and what it sends is the wrapper's default."""
    sent = {each.subject for each in found if each.request}
    moved = [each.at(site) if each.site == caller else each for each in found]
    return moved + [each for each in outcome.complete if each.subject not in sent]


def _is_empty_format(found: FoundItem) -> bool:
    return found.request is not None and found.request.role is Role.RESPONSE and found.schema == {}


def _without_fallbacks(found: Sequence[FoundItem]) -> list[FoundItem]:
    """In `tool.schema if has_schema else {}`, nothing shows that the `{}` is ever sent."""
    unknown = {_name_of(each) for each in found if isinstance(each.schema, Unknown)}
    return [each for each in found if not (each.schema == {} and _name_of(each) in unknown)]


def _name_of(found: FoundItem) -> Span | None:
    """Where its name is written, which two alternatives for one tool's schema share."""
    name = found.request.name if found.request else None
    return name.origin.span if name else None


def _without_placeholders(outcome: Outcome) -> list[FoundItem]:
    """A class often has `{}` where other code, which may be out of sight, puts a schema."""
    found = _without_fallbacks(outcome.found)
    empty = list(filter(_is_empty_format, found))
    kept = [each for each in found if not _is_empty_format(each)]
    if not empty or any(each.request and not each.has_schema for each in kept):
        return kept
    if not outcome.classes:
        return found
    note = unchecked(empty[0].site, "a subclass decides what it is")
    return [*kept, empty[0]._replace(item=note)]


def _credited_to_wrapper(found: Sequence[FoundItem], outcome: Outcome) -> list[FoundItem]:
    """A schema that callers leave unchanged is reported once, at the wrapper, not at each call."""
    own: dict[Hashable, list[FoundItem]] = {}
    for each in outcome.found:
        if not is_argument(each.schema):
            own.setdefault(each.identity, []).append(each)
    kept = []
    for each in found:
        if same := next(filter(each.has_same_schema, own.get(each.identity, ())), None):
            each = same
        elif each.request and (site := _site_in_wrapper(each, outcome)):
            # A caller has told only the provider or a detail, so the schema is still the wrapper's.
            each = each.at(site)._replace(is_conditional=False)
        kept.append(each)
    return distinct(kept)


def _site_in_wrapper(found: FoundItem, outcome: Outcome) -> Span | None:
    """None unless the wrapper writes the schema, and leaves no whole part of it to its callers."""
    earlier = _earlier_forms(found, outcome)
    is_own = any(found.has_same_schema(e) or not _takes_subschema(e.schema) for e in earlier)
    return earlier[-1].site if is_own else None


def _earlier_forms(found: FoundItem, outcome: Outcome) -> list[FoundItem]:
    """The same written schema, as it was known before a caller was asked."""
    schemas = (each for each in outcome.found if each.has_schema and found.has_schema)
    return [each for each in schemas if each.schema_key == found.schema_key]


def _takes_subschema(schema: Json) -> bool:
    parts = (
        part
        for _, node in walk(schema)
        for key in ("items", "properties")
        if key in node
        for part in (node[key], *(node[key].values() if isinstance(node[key], dict) else ()))
    )
    return any(map(is_argument, parts))


def _has_new_schema(found: Sequence[FoundItem], outcome: Outcome) -> bool:
    return any(
        each.has_schema
        and not each.schema.keys().isdisjoint(("type", "properties", "anyOf", "$ref"))
        and not any(map(each.has_same_schema, _earlier_forms(each, outcome)))
        for each in found
    )


def _is_worth_reporting(found: FoundItem) -> bool:
    """Much code that looks like a request only passes on what it is given, whatever that is."""
    request = found.request
    if found.rank < Rank.BODY or request is None or found.has_schema:
        return True
    if found.rank is Rank.FORMAT:  # A parameter here means that nothing calls its function.
        return not is_argument(found.schema)
    return found.rank is Rank.BODY and (
        request.envelope is not None or request.provider is not None
    )
