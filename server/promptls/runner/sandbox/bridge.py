"""Python's end of the bridge to the script (see prelude/bridge.js).

The script writes a marked line of JSON and waits for one line back. Its other lines are its own
output. A slow method answers with the number of a job at once, and the script polls for events:
a job's end, or a call to one of its functions.
"""

import asyncio
import json
import signal
from asyncio.subprocess import Process
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import TypeAlias

from promptls.model.values import Json, JsonObject, is_too_deep
from promptls.runner.remedies import Remedy
from promptls.runner.sandbox.fields import Fields
from promptls.runner.script_errors import RemedyLookup, ScriptError
from promptls.runner.source import RunError
from promptls.text.limits import (
    MAX_NESTING,
    MAX_SCRIPT_HEAP_BYTES,
    MAX_SCRIPT_MEMORY_BYTES,
    MAX_SCRIPT_MESSAGE_BYTES,
    MAX_SCRIPT_OUTPUT_BYTES,
)
from promptls.text.wording import code

# Gives a value, or an awaitable of one. None reaches the script as `undefined`.
Method: TypeAlias = Callable[[Fields], Json]

_MARK = b"\x1e"
_OUT_OF_MEMORY = (
    b"<--- Last few GCs --->",
    b"# Fatal JavaScript out of",
    b"# Fatal process out of",
)
_NO_START = "Deno, which runs scripts, could not start"
_TICK_SECONDS = 0.25


class Bridge:
    def __init__(self, process: Process, log: Callable[[str], None]) -> None:
        assert process.stdin and process.stdout, "the process has pipes"  # noqa: PT018
        self._process = process
        self._input, self._output = process.stdin, process.stdout
        self._log = log
        self.errors = RemedyLookup()
        self._numbers = count()
        self._events: list[JsonObject] = []
        self._jobs: set[asyncio.Task[None]] = set()
        self._pending_calls: dict[int | None, asyncio.Future[Fields]] = {}
        self._end: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # What Deno prints before the first message. It matters only if none comes.
        self._preamble: list[str] | None = []
        self._printed_bytes = 0
        self._is_answering = False
        self._idle_seconds = 0.0

    async def serve(self, methods: Mapping[str, Method], idle_limit: float | None) -> None:
        """Answer until `close` or a fault. `idle_limit` limits the script's time between jobs."""
        methods = {**methods, "poll": self._poll, "answer": self._take_answer}
        tasks = [self._spawn(self._listen(methods))]
        if idle_limit:
            tasks.append(self._spawn(self._stop_when_idle(idle_limit)))
        try:
            await self._end
        finally:
            tasks += self._jobs
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def close(self) -> None:
        if not self._end.done():
            self._end.set_result(None)

    def job(self, method: Callable[[Fields], Awaitable[Json]]) -> Method:
        """`method`, as one that runs while the script goes on."""

        async def work(number: int, fields: Fields) -> None:
            outcome = await self._outcome(lambda: method(fields))
            self._events.append({"job": number, **outcome})
            self._idle_seconds = 0

        def start(fields: Fields) -> int:
            number = next(self._numbers)
            task = self._spawn(work(number, fields))
            self._jobs.add(task)
            task.add_done_callback(self._jobs.discard)
            return number

        return start

    async def call(self, callback: int | None, *values: Json) -> Fields:
        """Call a function of the script. The answer holds its `value` or its `error`."""
        ticket = next(self._numbers)
        self._pending_calls[ticket] = asyncio.get_running_loop().create_future()
        self._events.append({"ticket": ticket, "callback": callback, "values": values})
        try:
            return await self._pending_calls[ticket]
        finally:
            del self._pending_calls[ticket]

    def _spawn(self, work: Awaitable[None]) -> asyncio.Task[None]:
        """Starts a task whose exception ends the run."""

        def report(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (fault := task.exception()) and not self._end.done():
                self._end.set_exception(fault)

        task = asyncio.ensure_future(work)
        task.add_done_callback(report)
        return task

    async def _listen(self, methods: Mapping[str, Method]) -> None:
        while line := await self._read_line():
            printed, is_marked, message = line.partition(_MARK)
            is_message = is_marked and message.startswith(b'{"method":')
            if printed or not is_message:
                self._print(printed if is_message else line)
            if is_message:
                self._preamble = None
                await self._reply(await self._answer(methods, message))
            # A script that floods the pipe must not keep timers and signals waiting.
            await asyncio.sleep(0)
        status = await self._process.wait()
        if self._preamble is not None:
            raise RunError(f"{_NO_START}: {' '.join(self._preamble)}")
        if status == -signal.SIGABRT:
            limit = f"the limit of {MAX_SCRIPT_MEMORY_BYTES >> 20:,} MiB"
            raise RunError(f"The script was aborted. It probably needed more memory than {limit}")
        if status:
            how = f"was ended by signal {-status}" if status < 0 else f"exited with code {status}"
            raise RunError(f"The script {how}")
        self.close()

    async def _read_line(self) -> bytes:
        try:
            return await self._output.readline()
        except ValueError:
            limit = f"the limit of {MAX_SCRIPT_MESSAGE_BYTES >> 20} MiB"
            raise RunError(f"The script sent more at once than {limit}") from None

    def _print(self, line: bytes) -> None:
        self._printed_bytes += len(line)
        if line.startswith(_OUT_OF_MEMORY):
            if self._preamble is not None:
                raise RunError(f"{_NO_START}: it reserves more addresses than `ulimit -v` allows")
            limit = f"the limit of {MAX_SCRIPT_HEAP_BYTES >> 20} MiB"
            raise RunError(f"The script needed more memory than {limit}")
        if self._printed_bytes > MAX_SCRIPT_OUTPUT_BYTES:
            limit = f"the limit of {MAX_SCRIPT_OUTPUT_BYTES >> 20} MiB"
            raise RunError(f"The script printed more than {limit}")
        text = line.decode(errors="replace").rstrip("\r\n")
        if self._preamble is None:
            self._log(text)
        else:
            self._preamble.append(text)

    async def _answer(self, methods: Mapping[str, Method], message: bytes) -> JsonObject:
        self._is_answering = True
        try:
            return await self._outcome(lambda: _dispatch(methods, _decode(message)))
        finally:
            self._is_answering = False

    async def _reply(self, reply: JsonObject) -> None:
        try:
            text = json.dumps(reply, allow_nan=False, default=str)
        except ValueError:  # As in JSON.stringify, NaN and the infinities become null.
            finite = json.loads(json.dumps(reply, default=str), parse_constant=lambda _: None)
            text = json.dumps(finite)
        with suppress(ConnectionError):  # The listener meets the end of the output next.
            self._input.write(text.encode() + b"\n")
            await self._input.drain()

    def _poll(self, _: Fields) -> list[JsonObject]:
        events, self._events = self._events, []
        return events

    def _take_answer(self, fields: Fields) -> None:
        answer = self._pending_calls.get(fields.count("ticket"))
        if answer and not answer.done():
            answer.set_result(fields)

    async def _stop_when_idle(self, idle_limit: float) -> None:
        while self._idle_seconds < idle_limit:
            await asyncio.sleep(_TICK_SECONDS)
            if not self._is_answering and len(self._jobs) <= len(self._pending_calls):
                self._idle_seconds += _TICK_SECONDS
        remedy = Remedy("timeout", advice=". To give it longer, pass `--timeout SECONDS`")
        problem = f"The script ran for {idle_limit:g} seconds without asking a model"
        raise RunError(f"{problem}, and may be stuck{remedy.advice}", remedies=[remedy])

    async def _outcome(self, work: Callable[[], Json]) -> JsonObject:
        try:
            value = work()
            if asyncio.iscoroutine(value):
                value = await value
        except (ScriptError, OSError) as error:
            return {"error": self.errors.message_of(error)}
        return {} if value is None else {"value": value}


def _dispatch(methods: Mapping[str, Method], call: Fields) -> Json:
    name = call.text("method")
    if name not in methods:
        raise ScriptError(f"promptls has no method {code(name)}")
    return methods[name](call)


def _decode(message: bytes) -> Fields:
    too_deep = ScriptError(f"The value is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        value = json.loads(message)
        if b"\\ud" in message.lower():  # Half of a surrogate pair cannot be written as UTF-8.
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise ScriptError("The message is not JSON") from None
    if is_too_deep(value):
        raise too_deep
    return Fields(value)
