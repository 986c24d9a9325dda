"""The parameters that keep a value unknown, and that callers are therefore searched for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from promptls.languages.contexts import Site
from promptls.model.reasons import Parameter


class NeededParameters(NamedTuple):
    """Parameters of one function, or members of one class, whose values a sender depends on."""

    owner: Site
    # The parameters that matter, or the members. An empty name stands for any.
    names: frozenset[str]

    @property
    def is_for_any_parameter(self) -> bool:
        return "" in self.names


def needed_from(owners: Iterable[Site], parameters: set[Parameter]) -> list[NeededParameters]:
    """One for each of the `owners` that has some of the parameters."""
    names = ((s, frozenset(e.name for e in parameters if e.owner == s.node)) for s in owners)
    return [NeededParameters(site, own) for site, own in names if own]


def merged_by_owner(needs: Iterable[NeededParameters]) -> list[NeededParameters]:
    """One for each function or class, with all the names that are asked of it."""
    names: dict[Site, frozenset[str]] = {}
    for site, own in needs:
        names[site] = names.get(site, frozenset()) | own
    return [NeededParameters(*each) for each in names.items()]
