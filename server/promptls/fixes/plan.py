"""The basic changes that every fix is made of."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from promptls.model.origin import Origin
from promptls.model.values import Json
from promptls.text.edits import Edit
from promptls.text.source import Span


class Declined(Exception):
    """The fix cannot be written safely here."""


class ExistingText(NamedTuple):
    """A part of a new value that is copied from the source, so that its comments survive."""

    span: Span


class Spread(NamedTuple):
    """A part of a new list, or a key of a new object, that spreads an existing expression."""

    span: Span


class Addition(NamedTuple):
    # None for an item of a list.
    key: str | None
    value: Json


class Container(Protocol):
    """An object or a list as it is written. Its entries are named by their origins."""

    @property
    def span(self) -> Span: ...

    def holds(self, entry: Origin) -> bool:
        """Whether the entry is written right here, and not brought in by a spread or a merge."""

    def allows(self, key: str, *, is_override: bool) -> bool:
        """Whether `key` can be added. `is_override` means that a spread or a merge supplies it."""

    def replaced(self, entry: Origin, value: Json, key: str | None = None) -> list[Edit]:
        """Gives the entry another value, and maybe another key. May decline."""

    def renamed(self, entry: Origin, key: str) -> Edit: ...

    def append_to_string(self, entry: Origin, text: str, suffix: str) -> list[Edit]:
        """Adds `suffix` to the string `text` that the entry holds. May decline."""

    def add_and_remove(self, removed: Sequence[Origin], added: Sequence[Addition]) -> list[Edit]:
        """Takes entries out, and adds others at the end."""


class FixPlan:
    """The changes of one fix.

    Additions and removals become edits only later, so that several fixes can change one list and
    still get its commas right.
    """

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.additions: list[tuple[Container, Addition]] = []
        self.removals: list[tuple[Container, Origin]] = []
        # The keys and items that the fix adds. No other fix in the same round may add them too.
        self.new_entries: set[tuple[Span, str]] = set()

    def add(self, container: Container, key: str, value: Json, is_override: bool = False) -> None:
        self._claim_key(container, key, is_override)
        self.additions.append((container, Addition(key, value)))

    def append(self, container: Container, item: Json) -> None:
        self.new_entries.add((container.span, repr(item)))
        self.additions.append((container, Addition(None, item)))

    def remove(self, container: Container, entry: Origin) -> None:
        self.removals.append((container, entry))

    def replace(
        self, container: Container, entry: Origin, value: Json, key: str | None = None
    ) -> None:
        if key is not None:
            self._claim_key(container, key)
        self.edits += container.replaced(entry, value, key)

    def rename(self, container: Container, entry: Origin, key: str) -> None:
        self._claim_key(container, key)
        self.edits.append(container.renamed(entry, key))

    def _claim_key(self, container: Container, key: str, is_override: bool = False) -> None:
        if not container.allows(key, is_override=is_override):
            raise Declined
        self.new_entries.add((container.span, key))

    def replaced_spans(self) -> list[Span]:
        """The text that it replaces or removes."""
        removed = [
            Span(entry.use.source, start_of(entry), entry.use.end) for _, entry in self.removals
        ]
        return [edit.span for edit in self.edits] + removed

    def containers(self) -> list[Span]:
        """The containers that gain or lose entries."""
        return list({container.span for container, _ in (*self.additions, *self.removals)})

    def spans(self) -> list[Span]:
        return self.replaced_spans() + self.containers()


def is_installed(path: Path) -> bool:
    return not {"node_modules", "site-packages", "dist-packages"}.isdisjoint(path.parts)


def start_of(entry: Origin) -> int:
    return (entry.key or entry.use).start


def is_in_place(origin: Origin) -> bool:
    """Whether the value is spelled out where it is used, and not reached through a name."""
    return origin.use.holds(origin.span)


def insertion(beside: Span, offset: int, text: str) -> Edit:
    return Edit(Span(beside.source, offset, offset), text)


def deletions(beside: Span, ranges: list[tuple[int, int]]) -> list[Edit]:
    """Edits that delete the ranges, which may overlap."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return [Edit(Span(beside.source, start, end), "") for start, end in merged]
