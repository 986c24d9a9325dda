"""Passing on what happens in a run as it happens, with keys hidden."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from promptls.model.finding import Finding
from promptls.runner.environment import Environment


class Listener(Protocol):
    def progress(self, message: str) -> None: ...

    def text(self, piece: str) -> None:
        """The next piece of a reply."""

    def log(self, text: str) -> None:
        """Something that the user should know about the run."""

    def output(self, line: str) -> None:
        """What the script has printed."""

    def warn(self, finding: Finding) -> None: ...


class ProgressStream:
    """When conversations overlap, only the oldest streams its text, so that texts do not mix."""

    def __init__(self, listener: Listener, environment: Environment) -> None:
        self.listener = listener
        self.environment = environment
        self.conversations: list[ConversationProgress] = []

    def log(self, text: str) -> None:
        self.listener.log(self.environment.redact(text))

    @contextmanager
    def follow(self, label: str) -> Iterator["ConversationProgress"]:
        progress = ConversationProgress(self, label)
        self.conversations.append(progress)
        try:
            yield progress
            progress.flush()
        finally:
            self.conversations.remove(progress)


class ConversationProgress:
    """What one conversation reports."""

    def __init__(self, stream: ProgressStream, label: str) -> None:
        self._stream = stream
        self._prefix = f"{label}: " if label else ""
        self._held = ""
        self._pieces: list[str] = []

    def take_received(self) -> str:
        """The reply's text so far, without an ending that may be the start of an API key."""
        text, self._pieces = "".join(self._pieces), []
        return self._stream.environment.redact_start(text)[0]

    def progress(self, message: str) -> None:
        self.flush()
        self._pieces.clear()  # A request that is tried again starts its reply again.
        self._stream.listener.progress(self._stream.environment.redact(self._prefix + message))

    def note(self, message: str) -> None:
        self._stream.log(message)

    def text(self, piece: str) -> None:
        self._pieces.append(piece)
        if self._stream.conversations[0] is self:
            shown, self._held = self._stream.environment.redact_start(self._held + piece)
            if shown:
                self._stream.listener.text(shown)

    def flush(self) -> None:
        if self._held:
            self._stream.listener.text(self._held)
            self._held = ""
