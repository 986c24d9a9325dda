"""How many of the ways to each call of a library are read, so that no project takes for ever."""

from promptls.languages.program import Program
from promptls.text.limits import MAX_CALL_PATHS, MAX_CALL_PATHS_AFTERWARDS, MAX_PROJECT_STEPS


class PathLimit:
    """For one reading of a project."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._last_step = program.steps_spent + MAX_PROJECT_STEPS
        self.was_reached = False

    def allows(self, ways: int) -> bool:
        self.was_reached |= ways > MAX_CALL_PATHS or self._program.steps_spent > self._last_step
        return not self.was_reached or ways <= MAX_CALL_PATHS_AFTERWARDS
