"""The errors that a script may catch. A `RunError` always ends the run."""

from collections.abc import Sequence

from promptls.runner.remedies import Remedy, distinct


class ScriptError(Exception):
    """Thrown in the script, by the call that is at fault."""

    def __init__(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = remedies


class PermissionDenied(ScriptError):
    """The script lacks a permission."""


class RemedyLookup:
    """Remembers the remedies of each error that is sent to a script.

    The script gets only the message. If it throws or prints that, the remedies are found again.
    """

    def __init__(self) -> None:
        self._remedies: dict[str, Sequence[Remedy]] = {}

    def message_of(self, error: Exception) -> str:
        if isinstance(error, ScriptError) and error.remedies:
            self._remedies[str(error)] = error.remedies
        return str(error)

    def remedies_for(self, message: str) -> list[Remedy]:
        """The remedies of each sent error that `message` quotes. A script cannot invent any."""
        return distinct(found for sent, found in self._remedies.items() if sent in message)


def unsupported(name: str) -> str:
    return f"promptls does not support GenAIScript's {name}"
