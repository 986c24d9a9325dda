"""What the callers of a function or class are asked for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from promptls.languages.contexts import Site
from promptls.model.reasons import Parameter


class Need(NamedTuple):
    """A function or class whose callers could tell more."""

    site: Site
    # The parameters that matter, or the members. An empty name stands for any.
    names: frozenset[str]

    @property
    def is_for_any_parameter(self) -> bool:
        return "" in self.names


def needs_for(owners: Iterable[Site], parameters: set[Parameter]) -> list[Need]:
    """One for each of the `owners` that has some of the parameters."""
    names = ((s, frozenset(e.name for e in parameters if e.owner == s.node)) for s in owners)
    return [Need(site, own) for site, own in names if own]


def merged(needs: Iterable[Need]) -> list[Need]:
    """One for each function or class, with all the names that are asked of it."""
    names: dict[Site, frozenset[str]] = {}
    for site, own in needs:
        names[site] = names.get(site, frozenset()) | own
    return [Need(*each) for each in names.items()]
