"""A Python child process for work that cannot be interrupted from within.

The two sides exchange JSON, one message a line.
"""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from subprocess import PIPE
from tempfile import TemporaryFile

from promptls.model.values import JsonObject

_LONGEST_LINE = 1 << 28


class WorkerDied(Exception):
    """Its message is the end of what the worker wrote to its standard error."""


class Worker:
    """Does one job at a time. It starts when it is first needed, and again after it has died."""

    def __init__(self, module: str, variables: Mapping[str, str] = {}) -> None:
        self._module = module
        self._variables = variables
        self._process: asyncio.subprocess.Process | None = None
        self._lock = asyncio.Lock()

    async def start(self) -> None:
        async with self._lock:
            await self._running()

    async def ask(
        self, job: JsonObject, on_message: Callable[[JsonObject], None] = lambda _: None
    ) -> JsonObject:
        """The job's result. `on_message` gets each message that the worker sends before that."""
        async with self._lock:
            process = await self._running()
            assert process.stdin
            assert process.stdout
            try:
                with suppress(ConnectionError):
                    process.stdin.write(json.dumps(job).encode() + b"\n")
                    await process.stdin.drain()
                while (line := await process.stdout.readline()).endswith(b"\n"):
                    message: JsonObject = json.loads(line)
                    if "done" in message:
                        return message
                    on_message(message)
                raise WorkerDied(self._last_error_line())
            except BaseException:
                # Otherwise the next job would read the rest of this one's answer.
                await self.stop()
                raise

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
            self._errors.close()

    async def _running(self) -> asyncio.subprocess.Process:
        if self._process is None:
            self._errors = TemporaryFile()  # noqa: SIM115
            # Without -P, a module in the working folder would be imported in place of ours.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", self._module),
                stdin=PIPE,
                stdout=PIPE,
                stderr=self._errors,
                env={**os.environ, **self._variables},
                limit=_LONGEST_LINE,
            )
        return self._process

    def _last_error_line(self) -> str:
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "it was killed, perhaps for lack of memory"
