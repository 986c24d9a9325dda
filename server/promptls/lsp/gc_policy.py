"""When the server collects garbage.

Evaluated code is full of cycles, which hold whole syntax trees. Left to Python's own schedule they
are collected in bursts, and one keystroke in ten waits for a burst. Collected at each edit, just
after the last version was dropped and while all of it is young, they cost little and always the
same.

What outlives an edit takes a full collection. Once a large project has been read, that takes a
second or more, so it is put off until the user has stopped typing.
"""

import asyncio
import gc
import itertools
import sys

# Python then collects by itself only if much is allocated between two edits, and never in full.
_THRESHOLDS = (30_000, 0, 2**30)
_EDITS_PER_FULL_COLLECTION = 50
# A full collection of this many objects takes about 30 ms.
_SMALL_HEAP_BLOCKS = 800_000
_IDLE_SECONDS = 5
# Within this time after an edit, the server has begun to check the file.
_ANSWER_SECONDS = 0.05
# The growth of the heap for which a full collection is worth its time.
_GROWTH = 1.25


class GarbageCollection:
    def __init__(self) -> None:
        self._edits = itertools.count(1)
        self._blocks_in_use = 0
        self._timer: asyncio.TimerHandle | None = None

    def after_edit(self, is_reading_project: bool) -> None:
        self.postpone()
        if is_reading_project:
            # The reading has made many young objects, and a look at them takes up to 30 ms.
            gc.disable()
            asyncio.get_running_loop().call_later(_ANSWER_SECONDS, gc.enable)
            return
        is_due = not next(self._edits) % _EDITS_PER_FULL_COLLECTION
        gc.collect(2 if is_due and sys.getallocatedblocks() < _SMALL_HEAP_BLOCKS else 1)

    def postpone(self) -> None:
        """Puts off the full collection, since the server is not idle."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._when_idle)

    def _when_idle(self) -> None:
        if sys.getallocatedblocks() > _GROWTH * self._blocks_in_use:
            gc.collect()
            self._blocks_in_use = sys.getallocatedblocks()


def start() -> None:
    gc.freeze()  # No collection need look at all that pygls has imported.
    gc.set_threshold(*_THRESHOLDS)
    gc.enable()
