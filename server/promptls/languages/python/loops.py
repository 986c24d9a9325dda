"""Loops over items that are known: what their variables hold, and each turn of their body."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, TypeAlias

from promptls.languages.contexts import Site
from promptls.languages.python.containers import iterate
from promptls.languages.python.scopes import end_of, start_of
from promptls.languages.python.values import Gap, Place, Value, either
from promptls.text.limits import MAX_LOOP_TURNS

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame

Loop: TypeAlias = ast.For | ast.AsyncFor | ast.comprehension

# Each `continue` is judged by all those before it, which doubles the work.
_MOST_SKIPS = 6


def current_item(target: Place, loop: Loop) -> Value:
    """The item of this turn or, if no turn was chosen, any of them."""
    frame = target.frame
    if loop in frame.turns:
        return frame.turns[loop].value
    return item_of(target, loop.iter)


def item_of(target: Place, iterable: ast.expr) -> Value:
    """The item that the frame's context has chosen, or else any of them."""
    frame = target.frame
    items = iterate(frame.slot(iterable)).items
    site = Site(Place(frame, iterable).span, iterable)
    if frame.context and (chosen := frame.context.item_of(site, items)):
        return chosen.value
    return either(target, (item.value for item in items))


def turns_around(frame: Frame, node: ast.AST, outside: list[ast.AST]) -> list[Frame]:
    """A frame for each time that `node` runs in the loops which hold none of `outside`."""
    scopes, frames = frame.scopes, [frame]
    for loop in reversed(scopes.loops_around(node)):
        if isinstance(loop, ast.While) or any(scopes.contains(loop, each) for each in outside):
            continue
        turns = [turn for each in frames for turn in _turns(each, loop)]
        if len(turns) > MAX_LOOP_TURNS or not frame.program.spend(len(turns)):
            return [frame]
        frames = turns
    return frames


def _turns(frame: Frame, loop: Loop) -> list[Frame]:
    """An unknown item gets no frame of its own, in which the body would be evaluated again."""
    items = iterate(frame.slot(loop.iter)).items
    if len(items) == 1 and type(items[0]) is Gap:
        return [frame]
    return [frame.for_turn(loop, item) for item in items]


def is_reached_in_turn(frame: Frame, loop: ast.AST, statement: ast.AST) -> bool | None:
    """Whether the frame stands for a turn that certainly gets as far as one of its statements."""
    item, scopes = frame.turns.get(loop), frame.scopes
    if item is None:
        return None
    exits = scopes.exits_in(loop)
    skips = [e for e in exits if isinstance(e, ast.Continue) and scopes.loops_around(e)[0] is loop]
    earlier = [each for each in skips if end_of(each) <= start_of(statement)]
    if len(earlier) > _MOST_SKIPS:
        return None
    verdicts = {frame.reaches(each) for each in earlier}
    if True in verdicts:
        return False
    can_end_early = any(not isinstance(each, ast.Continue) for each in exits)
    return None if None in verdicts or can_end_early or isinstance(item, Gap) else True
