"""Limits how many call paths are read, so that even a huge project is read in bounded time."""

from promptls.languages.program import Program
from promptls.text.limits import MAX_CALL_PATHS, MAX_CALL_PATHS_AFTERWARDS, MAX_PROJECT_STEPS


class PathLimit:
    """Shared by a project's senders. Once it is reached, each gets only a few paths."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._last_step = program.steps_spent + MAX_PROJECT_STEPS
        self.was_reached = False

    def allows(self, paths: int) -> bool:
        self.was_reached |= paths > MAX_CALL_PATHS or self._program.steps_spent > self._last_step
        return not self.was_reached or paths <= MAX_CALL_PATHS_AFTERWARDS
