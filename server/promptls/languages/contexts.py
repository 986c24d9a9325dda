"""Evaluating code with the arguments that particular callers give it.

    def ask(shape):                                # A function with a parameter.
        client.responses.parse(text_format=shape)  # The site to evaluate.
    ask(Ticket)                                    # A caller.

In a context with no callers, `shape` is unknown, and `needing_callers` then lists `ask`. In a
context that maps `ask` to the call `ask(Ticket)`, `shape` is `Ticket`.

Terms that both evaluators use:

- Site: a call, literal, function, class or loop in the code.
- Caller: a call that gives a function its arguments, or what constructs or extends a class.
- Context: one chosen caller for each of some functions and classes, and one chosen turn for each
  of some loops.
- Turn: one iteration of a loop.
- Outer context: the context in which a caller's own arguments are evaluated. They do not depend
  on what the function does with them, so all call paths through that caller share it.
- Registry: a list or dictionary that a function such as `register(tool)` fills.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar, cast

from promptls.languages.expression import Arguments, Expression
from promptls.text.limits import MAX_LOOP_TURNS
from promptls.text.source import Span

if TYPE_CHECKING:
    from promptls.languages.program import Program

T = TypeVar("T")


class Site(NamedTuple):
    """A call, literal, function, class or loop."""

    # Only a name or a first line, so that a finding can point to it.
    span: Span
    node: Hashable


class CallerKind(Enum):
    CALL = auto()
    # Only the name fits: `thing.ask()` on an object of uncertain class, or a call of a parameter.
    NAME_MATCH = auto()
    # `load("openai")(…)`, where `load` returns `type[Base]`. The constant selects one subclass, but
    # it is not known whether that is this one.
    MAY_CONSTRUCT_SIBLING = auto()
    SUBCLASS = auto()


class Caller(NamedTuple):
    """What gives a function its arguments, or a class its fields."""

    site: Site
    kind: CallerKind = CallerKind.CALL


class EvaluatedCall(NamedTuple):
    callee: Expression
    arguments: Arguments
    # If the call is a decorator or a base class: the function or class that it applies to.
    decorated: Expression | None = None


class CallContext(ABC):
    """Evaluates sites for one choice of callers, and records what other callers could supply."""

    def __init__(
        self, program: Program, callers: Mapping[Site, Caller], turns: Mapping[Site, int]
    ) -> None:
        self._program = program
        self.callers = callers
        # For some loops, the index of the item that their variable holds.
        self.turns = turns
        self._outer_contexts: dict[Site, Self] = {}
        # The functions whose parameters were read with no caller to supply them.
        self._functions_read: dict[Site, None] = {}
        # For each class, the members that were read. A subclass may replace them.
        self._members_read: dict[Site, set[str]] = {}
        # The loops whose variable was read with no turn chosen, and how many items each has.
        self._loops_read: dict[Site, int] = {}
        # Set if a chosen caller turns out to call some other method of the same name.
        self._is_impossible = False

    @abstractmethod
    def call(self, site: Site) -> EvaluatedCall: ...

    @abstractmethod
    def callee(self, site: Site) -> Expression:
        """What a call calls. This is far cheaper than `call`, which evaluates spread arguments."""

    @abstractmethod
    def value(self, site: Site) -> Expression:
        """The site's value, with the changes that later code makes to the variable holding it."""

    @abstractmethod
    def argument(self, function: Site, name: str) -> Expression | None:
        """What the caller of a function or class gives for a `Parameter`, if it does."""

    @abstractmethod
    def is_reached(self, site: Site) -> bool | None:
        """None if that depends on a condition that is not known."""

    @abstractmethod
    def _owners(self, site: Site) -> set[Hashable]:
        """The nodes of the functions and classes that are or hold the site, and of their bases."""

    @property
    def needing_callers(self) -> list[Site]:
        """The functions and classes whose parameters or members were read, but have no caller.

        Inner functions come first, since they are called last.
        """
        functions = {site: None for each in self._with_outer() for site in each._functions_read}
        return [*sorted(functions, key=lambda site: -site.span.start), *self.members_read]

    @property
    def members_read(self) -> dict[Site, set[str]]:
        """For each class with no caller, the members that were read from it."""
        found: dict[Site, set[str]] = {}
        for each in self._with_outer():
            for cls, members in each._members_read.items():
                found.setdefault(cls, set()).update(members)
        return found

    @property
    def loops_needing_turn(self) -> dict[Site, int]:
        """The loops whose variable was read with no turn chosen, and how many items each has.

        Outer loops come first, since they may decide the items of inner ones.
        """
        loops = (loop for each in reversed(self._with_outer()) for loop in each._loops_read.items())
        return {loop: count for loop, count in loops if loop not in self.turns}

    @property
    def is_impossible(self) -> bool:
        """True if one of the chosen callers does not call its function after all."""
        return any(each._is_impossible for each in self._with_outer())

    def is_reached_by_these_callers(self, site: Site) -> bool | None:
        """Like `is_reached`, but False only if the callers' arguments rule the site out.

        Code behind `if DEBUG:` gives None even with `DEBUG = False`, since that may be turned on.
        """
        verdict = self.is_reached(site)
        if verdict is not False:
            return verdict
        shared = self._program.shared_contexts or SharedContexts()
        return (
            None if self._shared_context(shared, site, {}, {}).is_reached(site) is False else False
        )

    def ignore_subclasses(self) -> None:
        self._members_read.clear()

    def item_of(self, loop: Site, items: Sequence[T]) -> T | None:
        """The item that a loop's variable holds in this context, if one was chosen."""
        if loop in self.turns:
            return next(iter(items[self.turns[loop] :]), None)
        if len(items) > 1:
            self._loops_read[loop] = len(items)
        return None

    def for_each_loop_turn(
        self, read: Callable[[Self], T], max_turns: int = MAX_LOOP_TURNS
    ) -> Iterator[tuple[Self, T]]:
        """What `read` gives, once for each item of the loops whose variables it reads.

        That keeps the parts of one item, such as a tool's name and its schema, together.
        """
        result = read(self)
        loop, count = next(iter(self.loops_needing_turn.items()), (None, 0))
        if loop is None or not 0 < count <= max_turns:
            yield self, result
            return
        for index in range(count):
            turn = type(self)(self._program, self.callers, {**self.turns, loop: index})
            yield from turn.for_each_loop_turn(read, max_turns // count)

    def _context_of(self, site: Site) -> Self:
        """The context in which the code around a site is evaluated."""
        if site not in self._outer_contexts:
            self._outer_contexts[site] = self._find_context(site)
        return self._outer_contexts[site]

    def _find_context(self, site: Site) -> Self:
        shared = self._program.shared_contexts
        if shared is None or not self._is_caller(site):
            return self
        for outer in self._outer_contexts.values():
            if outer is not self and outer._is_caller(site):
                return outer._context_of(site)
        callers = self._callers_supplying(site, shared)
        if len(callers) == len(self.callers):
            return self

        outer = self._shared_context(shared, site, callers, {})
        for loop, index in self.turns.items():
            if loop in outer.loops_needing_turn:
                outer = self._shared_context(shared, site, callers, {**outer.turns, loop: index})
        return outer

    def _shared_context(
        self,
        shared: SharedContexts,
        site: Site,
        callers: Mapping[Site, Caller],
        turns: Mapping[Site, int],
    ) -> Self:
        key = site, tuple(callers.items()), tuple(turns.items())
        if key not in shared.contexts:
            shared.contexts[key] = type(self)(self._program, callers, turns)
        return cast(Self, shared.contexts[key])

    def _is_caller(self, site: Site) -> bool:
        return any(each.site == site for each in self.callers.values())

    def _callers_supplying(self, site: Site, shared: SharedContexts) -> dict[Site, Caller]:
        """The callers of the functions and classes around the site, their callers, and so on."""
        for each in (site, *self.callers, *(caller.site for caller in self.callers.values())):
            if each not in shared.owners:
                shared.owners[each] = self._owners(each)
        kept: set[Site] = set()
        pending = [site]
        for each in pending:
            for owner, caller in self.callers.items():
                if owner not in kept and not shared.owners[owner].isdisjoint(shared.owners[each]):
                    kept.add(owner)
                    pending.append(caller.site)
        return {owner: caller for owner, caller in self.callers.items() if owner in kept}

    def _with_outer(self) -> list[Self]:
        """This context, and all the outer ones that it has used.

        An outer context is shared, so it also reports what other call paths have read. At worst,
        more callers are searched than this path needs.
        """
        found = [self]
        for each in found:
            found += (outer for outer in each._outer_contexts.values() if outer not in found)
        return found


class SharedContexts:
    """The outer contexts of a program, and the cached results of `CallContext._owners`."""

    def __init__(self) -> None:
        self.contexts: dict[Hashable, CallContext] = {}
        self.owners: dict[Site, set[Hashable]] = {}
