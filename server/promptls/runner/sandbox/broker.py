"""Answers Deno each time that the script needs a permission.

Deno's flags cannot say "this folder, but not where its links lead, nor any `.env`". Its
permission broker protocol leaves every decision to us. Without a broker, Deno refuses everything.
"""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from promptls.runner.sandbox.permissions import Permissions, real_path
from promptls.runner.script_errors import PermissionDenied, RemedyLookup
from promptls.text.wording import code

_NEVER_ALLOWED = {
    "write": "The script may not write {} itself. Use `workspace.writeText`",
    "import": "The script may not import from {}. Install the package in the project",
    "env": "The script may read variables only as `process.env.NAME`, once `env=NAME` is allowed",
}


class Broker:
    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions
        self.refusals = RemedyLookup()
        # The paths that Deno was allowed to read, which include the modules that a script imports.
        self.read_paths: set[Path] = set()
        # Deno passes a relative path as the script wrote it, and asks for `chdir` as for any read.
        # So we cannot know the working folder: it may be any folder that the script was allowed to
        # read.
        self._working_folders = {real_path(permissions.project)}
        # Kept because libraries such as `node:child_process` replace it with their own error.
        self.last_refusal = ""

    @asynccontextmanager
    async def listening(self, folder: Path) -> AsyncIterator[str]:
        """Gives the address for `DENO_PERMISSION_BROKER_PATH`."""

        def connect() -> asyncio.StreamReaderProtocol:
            return asyncio.StreamReaderProtocol(asyncio.StreamReader(), self._serve)

        loop = asyncio.get_running_loop()
        if sys.platform == "win32":
            address = rf"\\.\pipe\{folder.name}"
            assert isinstance(loop, asyncio.ProactorEventLoop), "the default, which has pipes"
            [server] = await loop.start_serving_pipe(connect, address)
        else:
            address = str(folder / "broker")
            server = await loop.create_unix_server(connect, address)
        with closing(server):
            yield address

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Deno exits when the connection ends, so a question that cannot be read is refused too.
        with closing(writer), suppress(OSError, ValueError, asyncio.CancelledError):
            async for line in reader:
                question = json.loads(line)
                answer = {"id": question["id"], "result": "allow"}
                try:
                    self._check(question["permission"], question["value"] or "")
                except PermissionDenied as refusal:
                    answer |= {"result": "deny", "reason": self.refusals.message_of(refusal)}
                    if question["permission"] in ("net", "run"):
                        self.last_refusal = str(refusal)
                writer.write(json.dumps(answer).encode() + b"\n")

    def _check(self, kind: str, value: str) -> None:
        match kind:
            case "read":
                self._check_read(Path(value))
            case "net":
                self._permissions.check_net(value)
            case "run":
                # The script could pass its own PATH, so a name would prove nothing here.
                self._permissions.check_all("run", "start a program")
            case "sys":
                self._permissions.check_all("sys", f"ask the system for {code(value)}")
            case _:
                message = _NEVER_ALLOWED.get(kind, "The script may not load native code")
                raise PermissionDenied(message.format(code(value)))

    def _check_read(self, path: Path) -> None:
        candidates = [self._permissions.project / path]
        if not path.is_absolute() and path.parts:
            first = os.path.normpath(path).split(os.sep)[0]
            candidates += [
                folder / path
                for folder in self._working_folders
                if any(
                    os.path.lexists(f"{folder}{os.sep}{name}") for name in {first, path.parts[0]}
                )
            ]
        for candidate in candidates:
            self._permissions.check_read(candidate)
        self.read_paths.update(candidates)
        self._working_folders.update(real_path(each) for each in candidates if os.path.isdir(each))
