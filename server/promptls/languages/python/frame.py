"""Evaluating expressions within one run of a module, a function or a comprehension."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from promptls.languages.python.evaluators import EVALUATORS
from promptls.languages.python.guards import truth_of_test
from promptls.languages.python.loops import is_reached_in_turn
from promptls.languages.python.scopes import Scopes, end_of, once_per_file, start_of
from promptls.languages.python.values import Opaque, Place, Slot, Value
from promptls.text.limits import MAX_EVALUATION_DEPTH

if TYPE_CHECKING:
    from promptls.languages.python.classes import Class
    from promptls.languages.python.context import PythonContext
    from promptls.languages.python.module import Module

_TOO_MUCH = "working it out takes too many steps"


class Frame:
    def __init__(
        self,
        module: Module,
        scope: ast.AST,
        parent: Frame | None,
        arguments: dict[str, Slot] | None = None,
    ) -> None:
        self.module = module
        self.program = module.program
        self.source = module.source
        self.scopes = module.scopes
        self.scope = scope
        self._parent = parent
        self.arguments = arguments or {}
        self._values: dict[ast.AST, Value | None] = {}
        # It is notified when code reads a parameter or loop variable that has no value here.
        self.context: PythonContext | None = None
        # Set if this is a constructor with unknown arguments. Then the callers to look for are
        # those that construct the class.
        self.constructed_class: Class | None = None
        # Where the missing arguments come from: `*args`, `**kwargs`, or the method's own object.
        self.unknown_arguments: Sequence[Value] = ()
        # The outcome of each test that guards the call being read. See `guards.assume_reached`.
        self.assumed: dict[str, bool] = {}
        # For some loops, the item that their variable holds.
        self.turns: dict[ast.AST, Slot] = {}
        # Set by `for_loop`: the loop, and the frame that evaluates all outside it.
        self._loop_and_outer: tuple[ast.AST, Frame] | None = None

    def evaluate(self, node: ast.AST) -> Value:
        """The same node always gives the same object, so values can be told apart by identity."""
        values = self._values
        if node in values:
            # None marks a node that is still being evaluated, so its value depends on itself.
            value = values[node] = values[node] or Opaque(Place(self, node))
            return value
        if self._loop_and_outer and not _holds(self._loop_and_outer[0], node):
            return self._loop_and_outer[1].evaluate(node)
        place, program = Place(self, node), self.program
        if program.depth >= MAX_EVALUATION_DEPTH:
            program.is_too_deep = True
            return Opaque(place, _TOO_MUCH)
        if not program.spend():
            return Opaque(place, _TOO_MUCH)
        values[node] = None
        program.depth += 1
        try:
            evaluator = EVALUATORS.get(type(node))
            value = values[node] = (evaluator and evaluator(place, node)) or Opaque(place)
        finally:
            program.depth -= 1
        return value

    def known_value(self, node: ast.AST) -> Value | None:
        """None unless it has been evaluated."""
        return self._values.get(node) or (
            self._loop_and_outer and self._loop_and_outer[1].known_value(node)
        )

    def slot(self, node: ast.AST) -> Slot:
        return Slot(Place(self, node))

    def nested(self, scope: ast.AST, arguments: dict[str, Slot]) -> Frame:
        return Frame(self.module, scope, self, arguments)

    def another_run(self, arguments: dict[str, Slot]) -> Frame:
        """Another run of the same function."""
        return Frame(self.module, self.scope, self._parent, arguments)

    def for_loop(self, loop: ast.AST) -> Frame:
        """The same run, in which what stands inside `loop` is evaluated afresh."""
        frame = Frame(self.module, self.scope, self._parent, self.arguments)
        frame.context, frame.constructed_class = self.context, self.constructed_class
        frame.unknown_arguments, frame.assumed = self.unknown_arguments, self.assumed
        frame.turns, frame._loop_and_outer = self.turns, (loop, self)
        return frame

    def for_turn(self, loop: ast.AST, item: Slot) -> Frame:
        frame = self.for_loop(loop)
        frame.turns = self.turns | {loop: item}
        return frame

    def run_of(self, scope: ast.AST) -> Frame:
        """The frame of `scope`, as code in this frame sees it. A class uses the one around it."""
        while isinstance(scope, ast.ClassDef):
            scope = self.scopes.scope_of(scope)
        frame: Frame | None = self
        while frame and frame.scope is not scope:
            frame = frame._parent
        return frame or self.module.frame(scope)

    def reaches(self, node: ast.AST) -> bool | None:
        """True if `node` runs exactly once, False if never, and None if that is not known.

        Only the blocks around it count. `guards.is_reached` also looks at earlier `return`
        statements.
        """
        verdict: bool | None = True
        for parent, child in _blocks_around(self.scopes, node, self.scope):
            if isinstance(parent, ast.If):
                condition = truth_of_test(self, parent.test)
                if condition is None:
                    verdict = None
                elif condition != (child in parent.body):
                    return False
            elif isinstance(parent, ast.For):
                in_turn = is_reached_in_turn(self, parent, child)
                if in_turn is False:
                    return False
                verdict = verdict and in_turn
            else:
                verdict = None
        return verdict


@once_per_file
def _blocks_around(scopes: Scopes, node: ast.AST, scope: ast.AST) -> list[tuple[ast.AST, ast.AST]]:
    """Those inside `scope` that may not run exactly once, each with its child that leads there."""
    around = takewhile(
        lambda each: each[0] is not scope, scopes.ancestors(scopes.statement_of(node))
    )
    return [e for e in around if not isinstance(e[0], ast.With | ast.AsyncWith | ast.ClassDef)]


def _holds(outer: ast.AST, inner: ast.AST) -> bool:
    return start_of(outer) <= start_of(inner) and end_of(inner) <= end_of(outer)
