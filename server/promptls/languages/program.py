"""A project's modules in one language: each is evaluated once, and knows its importers.

A query is one question to the evaluator, with its own budget of steps. `languages.contexts` defines
the other terms.
"""

from __future__ import annotations

import gc
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from re import Match
from typing import Any, NamedTuple, TypeVar, cast

from promptls.languages.contexts import CallContext, Caller, CallerKind, SharedContexts, Site
from promptls.languages.expression import Expression, Language
from promptls.languages.words import WordIndex
from promptls.text.files import Loader
from promptls.text.lazy import cached_property
from promptls.text.source import Source, Span

T = TypeVar("T")

# How many functions may pass an item on before one puts it into a registry.
_REGISTRY_DEPTH = 3
_OBJECTS_PER_COLLECTION = 100_000


class Name(NamedTuple):
    """A word by which code may refer to something."""

    word: str
    # The only file in which the word has that meaning. None if others may use it too.
    home: Path | None = None


# A name, and the value that it is given. That is None where an import only renames.
Alias = tuple[Name, Site | None]


class References(NamedTuple):
    """What one file does with a name."""

    callers: Sequence[Caller] = ()
    # The names that the file gives to the same thing, or to what holds or returns it.
    names: Sequence[Name] = ()


class Program(ABC):
    language: Language

    def __init__(self, loader: Loader, index: WordIndex | None = None) -> None:
        self.loader = loader
        # The files in which callers are looked for.
        self.index = index or WordIndex()
        self._importers: defaultdict[Path, set[Path]] = defaultdict(set)
        # For each word, the files whose values depend on who else uses the word.
        self._searchers: defaultdict[str, set[Path]] = defaultdict(set)
        self._results: dict[Hashable, tuple[Collection[Path], Any]] = {}
        self._keys_by_path: defaultdict[Path, set[Hashable]] = defaultdict(set)
        # False if no file is being edited, so that a result will seldom be asked for again.
        self.expects_edits = True
        self.steps_spent = 0
        self._is_in_query = False
        self._being_searched: set[Site] = set()
        self._calls_by_path: defaultdict[Path, dict[Site, list[CallContext]]] = defaultdict(dict)
        self._shared_contexts = SharedContexts()

    @abstractmethod
    def context(self, callers: Mapping[Site, Caller]) -> CallContext: ...

    @abstractmethod
    def calls_through(self, source: Source, word: str) -> tuple[list[Site], list[Alias]]:
        """The calls whose callee is spelled with `word`, and the other names given to it."""

    @abstractmethod
    def holders_of_keys(self, source: Source, keys: Collection[str]) -> list[Site]:
        """The object literals, and Python's calls, that spell out one of the keys."""

    @abstractmethod
    def assignments_to(self, source: Source, name: str) -> list[tuple[Site, Site]]:
        """The object and the value of each `object.name = value`."""

    @abstractmethod
    def keys_of(self, holder: Site) -> set[str]:
        """The keys that an object literal or a call spells out."""

    @abstractmethod
    def call_around(self, site: Site) -> Site | None:
        """The site itself if it is a call, or else the call whose argument holds it."""

    @abstractmethod
    def calls_given_variable(self, value: Site) -> list[Site]:
        """The calls whose argument is the variable that gets this value."""

    @abstractmethod
    def declared_type(self, function: Site, parameter: str) -> str:
        """As it is written, for the name of a `Parameter`. Empty if there is none."""

    @abstractmethod
    def is_in_test(self, site: Site) -> bool:
        """Whether it stands in a function that a test framework runs."""

    @abstractmethod
    def declaration_on(self, source: Source, line: int) -> tuple[Span, Site | None] | None:
        """The statement or member that starts on a line, and the value that it declares."""

    @abstractmethod
    def imports(self, source: Source) -> dict[str, list[str]]:
        """What the file imports, as `Chain.package` spells it, and the names that each gets."""

    @abstractmethod
    def comments(self, source: Source) -> list[Span]: ...

    @abstractmethod
    def broken_statements(self, source: Source) -> list[Span]:
        """The statements that do not parse."""

    @abstractmethod
    def referent(self, source: Source, offset: int) -> tuple[Span, Span] | None:
        """The name at `offset`, and the text that defines its value."""

    @abstractmethod
    def _names_of(self, target: Site) -> References:
        """The names of a function or class, and any call of it that uses no name."""

    @abstractmethod
    def _references(self, target: Site, source: Source, name: Name) -> References: ...

    @abstractmethod
    def _arguments_in(self, context: CallContext, function: Site) -> list[Expression]:
        """All that the function is given."""

    @abstractmethod
    def _start_budget(self) -> None: ...

    @property
    @abstractmethod
    def has_hit_limit(self) -> bool:
        """Whether the current query has run out of steps or of depth."""

    @property
    @abstractmethod
    def is_out_of_steps(self) -> bool: ...

    @property
    @abstractmethod
    def _steps_of_query(self) -> int: ...

    def _drop_modules(self, paths: Collection[Path] | None) -> None:
        """Forgets the values of these modules, or of all."""
        self._shared_contexts = SharedContexts()

    @cached_property
    def for_name_lookup(self) -> Program:
        """The program to ask when only the meaning of a name matters, and not its contents.

        For Python it is a quicker one that ignores changes in place. For JavaScript it is this one.
        """
        return self

    @property
    def shared_contexts(self) -> SharedContexts | None:
        """None while `calls_of` runs: a context made then sees other registries as empty."""
        return (
            None if self._being_searched or self.index.shortcuts_are_off else self._shared_contexts
        )

    def is_call(self, site: Site) -> bool:
        return self.call_around(site) == site

    def outside_comments(self, source: Source, matches: list[Match[bytes]]) -> list[Match[bytes]]:
        comments = self.comments(source) if matches else []
        return [e for e in matches if not any(c.start <= e.start() < c.end for c in comments)]

    def note_import(self, importer: Path, imported: Path) -> None:
        self._importers[imported].add(importer)

    def is_imported(self, path: Path) -> bool:
        return path in self._importers

    def importers_of(self, paths: Iterable[Path]) -> set[Path]:
        """The paths, and every file whose values were computed from them, directly or not."""
        return reachable(paths, self._importers)

    def query(self, compute: Callable[[], T]) -> T:
        """Runs `compute` with a budget of its own."""
        if self._is_in_query:
            return compute()
        self._is_in_query = True
        self._start_budget()
        try:
            return compute()
        finally:
            self._is_in_query = False
            self.steps_spent += self._steps_of_query
            self._drop_what_was_cut_short()
            self._start_budget()  # For the parts of its result that are evaluated on demand.
            # Most of a query's values are now garbage with cycles, and the collector may be off.
            if gc.get_count()[0] > _OBJECTS_PER_COLLECTION:
                gc.collect(0)

    def with_fresh_budget(self, compute: Callable[[], T]) -> T:
        """Within a query that asks many small things, gives the next one a budget of its own."""
        self._drop_what_was_cut_short()
        self._start_budget()
        return compute()

    def _drop_what_was_cut_short(self) -> None:
        """Drops values that hit a limit, so that the next query does not reuse them."""
        if self.has_hit_limit:
            self._drop_modules(None)
            self._calls_by_path.clear()

    def cached_query(self, key: Hashable, paths: Collection[Path], compute: Callable[[], T]) -> T:
        """A query whose result is kept until one of `paths`, or a file that they use, changes."""
        if key not in self._results:
            if self._is_in_query:  # It may see a value that the outer query has not finished.
                return compute()
            self._results[key] = paths, self.query(compute)
            for path in paths:
                self._keys_by_path[path].add(key)
        return cast(T, self._results[key][1])

    def replace_text(self, path: Path, data: bytes | None) -> None:
        """Forgets all that rests on a file. `data` is its new text, if it is to be searched."""
        words = {word for word in self._searchers if self.index.has(path, word)}
        self.index.remove(path)
        if data is not None:
            self.index.add(path, data)
        words |= {word for word in self._searchers if self.index.has(path, word)}
        stale = self.importers_of({path}.union(*map(self._searchers.pop, words)))
        self._drop_modules(stale)
        for each in stale:
            self._calls_by_path.pop(each, None)
        for importers in self._importers.values():
            importers -= stale  # Evaluating them again notes the imports that they still have.
        for key in set[Hashable]().union(*(self._keys_by_path.pop(p, ()) for p in stale)):
            for other in self._results.pop(key)[0]:
                self._keys_by_path[other].discard(key)

    def callers_by_file(
        self, target: Site, on_behalf_of: Path | None = None
    ) -> Iterator[list[Caller]]:
        """The calls of a function, or the constructions and subclasses of a class.

        It follows the names that are given to the target, and looks only at files that hold one.
        The values of the file `on_behalf_of` are dropped when an edit may change the answer.
        """
        home = target.span.source.path
        found = self.cached_query(("names", target), [home], lambda: self._names_of(target))
        yield list(found.callers)
        names, seen = list(dict.fromkeys(found.names)), set(found.callers)
        for name in names:
            word, only_in = name
            if on_behalf_of and only_in is None:
                self._searchers[word].add(on_behalf_of)
            for path in [only_in] if only_in else sorted({home, *self.index.files_with(word)}):
                if on_behalf_of:
                    self.note_import(on_behalf_of, path)
                found = self._references_in(target, path, name)
                names += (each for each in found.names if each not in names)
                yield [each for each in found.callers if each not in seen]
                seen.update(found.callers)

    def _references_in(self, target: Site, path: Path, name: Name) -> References:
        def search() -> References:
            source = self.loader.find(path)
            return self._references(target, source, name) if source else References()

        paths = {path, target.span.source.path}
        return self.cached_query(("references", target, path, name), paths, search)

    @property
    def has_read_registry(self) -> bool:
        """Whether `calls_of` has searched the project, so that a value may rest on any file."""
        return bool(self._searchers)

    def calls_of(self, function: Site) -> list[CallContext]:
        """A context for each call of a function that stores its argument, such as `register`."""
        if self._being_searched:  # One search would lead to the next, through the whole project.
            return []
        known = self._calls_by_path[function.span.source.path]
        if function not in known:
            self._being_searched.add(function)
            try:
                known[function] = list(self._contexts_of_calls(function, function, {}))
            finally:
                self._being_searched.remove(function)
        return known[function]

    def _contexts_of_calls(
        self, function: Site, callee: Site, callers: Mapping[Site, Caller]
    ) -> Iterator[CallContext]:
        """A context for each call of `callee`, which is `function` or passes an item on to it."""
        for found in self.callers_by_file(callee, on_behalf_of=function.span.source.path):
            for caller in found:
                # What a test registers is never among what the application sends.
                if caller.kind is not CallerKind.CALL or self.is_in_test(caller.site):
                    continue
                extended = {**callers, callee: caller}
                read = partial(self._forwarding_functions, function)
                turns = list(self.context(extended).for_each_loop_turn(read))
                contexts = [context for context, _ in turns]
                forwarders = [each for _, outer in turns for each in outer if each not in extended]
                can_go_on = forwarders and len(extended) < _REGISTRY_DEPTH
                further = (
                    list(self._contexts_of_calls(function, forwarders[0], extended))
                    if can_go_on
                    else []
                )
                yield from further or contexts

    def _forwarding_functions(self, function: Site, context: CallContext) -> list[Site]:
        """The functions and classes that only pass their own arguments on to this one."""
        passed = [each for each in self._arguments_in(context, function) if each.comes_from_caller]
        owners = {parameter.owner for each in passed for parameter in each.parameters()}
        return [each for each in context.needing_callers if each.node in owners]


def reachable(start: Iterable[Path], edges: Mapping[Path, set[Path]]) -> set[Path]:
    """The files in `start`, and all that the edges lead to from them."""
    found = set(start)
    pending = list(found)
    while pending:
        further = edges.get(pending.pop(), set()) - found
        found |= further
        pending += further
    return found
