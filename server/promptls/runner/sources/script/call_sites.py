"""Finds the line of the user's code that a JavaScript stack points to."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from promptls.runner.sandbox.deno import PRELUDE
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.source import RunError
from promptls.text.files import Files, Loader, absolute
from promptls.text.source import Source, Span

_LONGEST_TEXT = 16_384
_FRAME = re.compile(r"(file://[^\n]{1,4096}?):(\d{1,9}):\d+")
# For a module that does not parse or load, Deno wraps the error and puts its place in the message.
_LOADER_NOISE = re.compile(r"^TypeError: (?:Error: |(?=SyntaxError))|\sat file://[^\n]+?:\d+:\d+")


def path_of(url: str) -> Path:
    if os.name == "nt":
        from urllib.request import url2pathname  # Slow to import.

        return Path(url2pathname(url.removeprefix("file:")))
    return Path(unquote(url.removeprefix("file://"), errors="surrogateescape"))


class CallSites(Loader):
    """Finds where a script's calls are. As a loader, it loads only what the script may read."""

    def __init__(self, script: Source, aliases: Sequence[Path], permissions: Permissions) -> None:
        """`aliases` are the other paths by which Deno knows the script."""
        super().__init__(Files())
        self.script = script
        self._permissions = permissions
        self._addresses = (script.path, *aliases)
        self._files.buffers = dict.fromkeys(self._addresses, script)

    def add_aliases(self, source: Source, aliases: Sequence[Path]) -> None:
        """For another file whose text does not come from the disk."""
        self._files.buffers |= dict.fromkeys(aliases, source)

    def find(self, path: Path) -> Source | None:
        path = absolute(path)
        is_readable = path in self._addresses or self._permissions.may_read(path)
        return super().find(path) if is_readable else None

    def of(self, call: Fields) -> Span:
        """The innermost line of the call's stack in the user's code, else the script's first."""
        return self._innermost(call.text("stack", "")) or self.script.line(0)

    def is_made_by_user(self, call: Fields) -> bool:
        """Whether the direct caller is the user's code, and not a package or Deno."""
        frames = call.text("stack", "")[:_LONGEST_TEXT].splitlines()[1:]
        caller = next((frame for frame in frames if not self._is_in_prelude(frame)), "")
        return self._innermost(caller) is not None

    def error(self, message: str, call: Fields) -> RunError:
        """An error at the line of `call`, or of the exception that it describes."""
        message = message[:_LONGEST_TEXT]
        site = self._innermost(message) or self._innermost(call.text("stack", ""))
        message = _LOADER_NOISE.sub("", message).strip()
        return RunError.at(site, message) if site else RunError(message)

    def _innermost(self, stack: str) -> Span | None:
        return next(self._lines(stack), None)

    def _lines(self, stack: str) -> Iterator[Span]:
        for frame in _FRAME.finditer(stack, 0, _LONGEST_TEXT):
            with suppress(ValueError, OSError):
                sources = map(self._users_file, self._paths_of(frame))
                if source := next(filter(None, sources), None):
                    yield _without_indentation(source.line(max(int(frame[2]) - 1, 0)))

    def _users_file(self, path: Path) -> Source | None:
        is_foreign = path.parent == PRELUDE or "node_modules" in path.parts
        return self.find(path) if path in self._addresses or not is_foreign else None

    def _is_in_prelude(self, frame: str) -> bool:
        match = _FRAME.search(frame)
        return match is not None and any(path.parent == PRELUDE for path in self._paths_of(match))

    def _paths_of(self, frame: re.Match[str]) -> list[Path]:
        """What an address may stand for, since `%20` may be a space or be part of a name.

        In a message, Deno encodes all of it. In a stack it encodes only its working folder, which
        is the project.
        """
        parts = frame[1].split("/")
        depth = len(self._permissions.project.as_uri().split("/"))
        spellings = (
            [*parts[:encoded], *(part.replace("%", "%25") for part in parts[encoded:])]
            for encoded in (depth, 0, len(parts))
        )
        return [path_of("/".join(each)) for each in spellings]


def _without_indentation(line: Span) -> Span:
    text = line.source.data[line.start : line.end]
    return line._replace(start=line.end - len(text.lstrip()))
