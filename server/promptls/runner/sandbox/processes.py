"""Starts a program so that nothing it starts outlives the run, even if promptls is killed."""

import asyncio
import os
import signal
import subprocess
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

from promptls.text.limits import MAX_SCRIPT_MESSAGE_BYTES

# Options for starting a process, and a function to call with its id once it has started.
ProcessGuard = tuple[dict[str, Any], Callable[[int], None]]

if sys.platform == "win32":
    from promptls.runner.sandbox.windows_job import kill_on_exit
else:

    @contextmanager
    def kill_on_exit(memory_limit: int | None) -> Iterator[ProcessGuard]:
        """A process group whose leader kills it when our end of a pipe closes, for any reason."""

        def limit(pid: int) -> None:
            if memory_limit and sys.platform == "linux":
                import resource

                with suppress(OSError, ValueError):  # The user's own limit may be lower.
                    resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
                    resource.prlimit(pid, resource.RLIMIT_DATA, (memory_limit, memory_limit))

        command = ["/bin/sh", "-c", "read _; kill -KILL 0"]
        with subprocess.Popen(
            command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env={}, process_group=0
        ) as leader:
            try:
                yield {"process_group": leader.pid}, limit
            finally:
                with suppress(OSError):
                    os.killpg(leader.pid, signal.SIGKILL)


@asynccontextmanager
async def start_process(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    *,
    stderr: int = PIPE,
    memory_limit: int | None = None,
) -> AsyncIterator[Process]:
    """The running program, with pipes. It and its descendants are killed on the way out."""
    loop = asyncio.get_running_loop()
    with kill_on_exit(memory_limit) as (options, attach):
        transport, protocol = await loop.subprocess_exec(
            lambda: asyncio.subprocess.SubprocessStreamProtocol(MAX_SCRIPT_MESSAGE_BYTES, loop),
            *command,
            cwd=folder,
            env=variables,
            stderr=stderr,
            **options,
        )
        process = Process(transport, protocol, loop)
        try:
            attach(process.pid)
            yield process
        finally:
            # Closing the pipes too spares the wait for whoever else holds them, or has filled them.
            transport.close()
            await process.wait()
