"""Taking the steps of long work on a second thread.

One step of reading code can take seconds, such as a call that uses up its budget. The server must
go on answering meanwhile.
"""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

T = TypeVar("T")

# The thread takes steps for this long, a *turn*, and then waits to be asked for more.
_TURN_SECONDS = 0.01
_WAIT_SECONDS = 0.002


class Background:
    """Nothing that the work uses may be changed, or evaluated, until `wait_for_turn` has ended."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._turn: Future[Any] | None = None

    @property
    def is_busy(self) -> bool:
        return self._turn is not None and not self._turn.done()

    def run(self, steps: Generator[None, None, T]) -> Generator[None, None, T]:
        """Like `yield from steps`, but it yields every few milliseconds, however long a step is."""
        while True:
            self._turn = turn = self._thread.submit(_take_turn, steps)
            yield from self.wait_for_turn()
            if end := turn.result():
                return cast(T, end.value)
            yield

    def wait_for_turn(self) -> Iterator[None]:
        while self._turn and wait([self._turn], _WAIT_SECONDS).not_done:
            yield


def _take_turn(steps: Iterator[None]) -> StopIteration | None:
    deadline = time.perf_counter() + _TURN_SECONDS
    try:
        while time.perf_counter() < deadline:
            next(steps)
    except StopIteration as end:
        return end
    return None
