"""Working on several items at once, such as the rows of a batch."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """Takes the next item only when a worker is free. An exception cancels all other work."""
    pending = iter(items)

    async def work_through_items() -> None:
        for item in pending:
            await work(item)
            # A run catches its own cancellation, so that it can save the replies that it has.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
            await asyncio.sleep(0)  # Work that never waits must not hold up Ctrl-C.

    tasks = [asyncio.create_task(work_through_items()) for _ in range(at_once)]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
    finally:
        for task in tasks:
            task.cancel()
        ends = await asyncio.gather(*tasks, return_exceptions=True)
    for end in ends:
        if isinstance(end, Exception):
            raise end
