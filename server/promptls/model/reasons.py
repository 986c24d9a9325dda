"""Why a value is unknown, and which parameters would make it known."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple


class Parameter(NamedTuple):
    # The syntax node of a function. That of a class stands for all its constructor's arguments.
    owner: Hashable
    # In JavaScript its position, with any member of it, as in `0.schema`. Empty if it is not known.
    name: str = ""


class Reason(str):
    """Completes "This cannot be checked because …" for a value that is computed from parameters.

    It is a string, so that all code which hands a reason on hands the parameters on too.
    """

    find_parameters: Callable[[], Iterable[Parameter]]


def depending_on(text: str, find_parameters: Callable[[], Iterable[Parameter]]) -> Reason:
    """The parameters are found only on demand, since most unknown values are never sent."""
    reason = Reason(text)
    reason.find_parameters = find_parameters
    return reason


def caused_by(text: str, *causes: str) -> Reason:
    """A reason that reads as `text`, and has the parameters of other reasons."""
    return depending_on(text, lambda: parameters_of(*causes))


def parameters_of(*reasons: str) -> set[Parameter]:
    found = (each.find_parameters() for each in reasons if isinstance(each, Reason))
    return set[Parameter]().union(*found)
