"""Running a command's asynchronous work until it ends or a signal cancels it."""

import asyncio
import gc
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def run_until_signalled(work: Coroutine[Any, Any, T]) -> tuple[T | None, int | None]:
    """The result, and an exit status if a signal came. A signal cancels the work."""
    # Imports leave nothing to collect, so collections are rare, but not so rare that the finished
    # rows of a batch pile up.
    gc.set_threshold(10_000)
    gc.enable()
    signals: list[int] = []
    result = asyncio.run(_cancel_on_signal(work, signals))
    return result, 128 + signals[0] if signals else None


async def _cancel_on_signal(work: Coroutine[Any, Any, T], signals: list[int]) -> T | None:
    task = asyncio.ensure_future(work)

    def stop(number: int) -> None:
        if not signals:  # A second signal must not cut the cleaning up short.
            task.cancel()
        signals.append(number)

    # Windows has no such handlers. There, asyncio itself cancels the task at Ctrl-C.
    with suppress(NotImplementedError):
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name)
            # `nohup` ignores SIGHUP, and that must stay so.
            if name != "SIGHUP" or signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
    try:
        return await task
    except asyncio.CancelledError:
        return None
