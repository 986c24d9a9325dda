"""Inputs that are missing or unknown. They are gathered, so that one run names them all."""

from collections.abc import Collection, Iterable

from promptls.runner.remedies import Remedy, missing_input
from promptls.runner.source import RunError
from promptls.text.source import Span
from promptls.text.wording import code, did_you_mean


class InputProblems:
    def __init__(self) -> None:
        self._errors: dict[tuple[str, Span | None], RunError] = {}
        # Inputs whose sample value was left out, as this is a batch.
        self.unused_samples: Collection[str] = ()

    def add_missing(self, name: str, span: Span | None, row: Span | None = None) -> None:
        where = " in this row" if row else ""
        why = ", and a batch does not use its sample" if name in self.unused_samples else ""
        remedy = missing_input(name)
        message = f"The input {code(name)} has no value{where}{why}{remedy.advice}"
        self._errors.setdefault((name, row), RunError.at(row or span, message, [remedy]))

    def add_mistyped(self, name: str, types: str, text: str) -> None:
        message = f"The input {code(name)} must be {types}, not {code(text)}"
        self._errors[name, None] = RunError(message, remedies=[Remedy("set_input")])

    def add_unknown(self, given: Iterable[str], known: Collection[str]) -> None:
        """Catches a misspelt name, with which the prompt would silently use its own value."""
        for name in given:
            if name not in known:
                message = f"The prompt has no input {code(name)}{did_you_mean(name, known)}"
                self._errors[name, None] = RunError(message, remedies=[Remedy("set_input")])

    def raise_if_any(self) -> None:
        if errors := [*self._errors.values()]:
            raise RunError.of_all(errors, "The request was not sent: its inputs have")
