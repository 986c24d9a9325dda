"""Typed access to an object that came from the script, and so may hold anything."""

from __future__ import annotations

from math import isfinite
from typing import TypeVar

from promptls.model.values import Json, JsonObject
from promptls.runner.script_errors import ScriptError
from promptls.text.wording import code, did_you_mean, listed

T = TypeVar("T")


class Fields:
    """A member that is null counts as absent. One of the wrong type is a `ScriptError`."""

    def __init__(self, value: Json, name: str = "options") -> None:
        if not isinstance(value, dict | None):
            raise _mistyped(name, "an object")
        self.value: JsonObject = value or {}

    def get(self, key: str) -> Json:
        return self.value.get(key)

    def text(self, key: str, default: str | None = None) -> str:
        """The string under `key`. It is required unless there is a `default`."""
        text = self._typed(key, str, "a string")
        if text is not None:
            return text
        if default is None:
            raise _mistyped(key, "a string")
        return default

    def choice(self, key: str, choices: tuple[str, ...], default: str) -> str:
        chosen = self.text(key, default)
        if chosen != default and chosen not in choices:
            expected = listed([code(choice) for choice in choices], "or")
            raise _mistyped(key, f"{expected}, not {code(chosen)}{did_you_mean(chosen, choices)}")
        return chosen

    def flag(self, key: str, default: bool = False) -> bool:
        flag = self._typed(key, bool, "`true` or `false`")
        return default if flag is None else flag

    def number(self, key: str) -> float | None:
        number = self.get(key)
        if number is None or type(number) is int or (type(number) is float and isfinite(number)):
            return number
        raise _mistyped(key, "a number")

    def count(self, key: str) -> int | None:
        number = self.number(key)
        if number is not None and number < 0:
            raise _mistyped(key, "zero or more")
        return None if number is None else int(number)

    def items(self, key: str) -> list[Json]:
        """A single value counts as a list of one."""
        value = self.get(key)
        return value if isinstance(value, list) else [] if value is None else [value]

    def texts(self, key: str) -> list[str]:
        items = self.items(key)
        if not all(isinstance(item, str) for item in items):
            raise _mistyped(key, "a string or a list of strings")
        return items

    def text_map(self, key: str) -> dict[str, str]:
        inner = self.inner(key)
        return {name: inner.text(name) for name, text in inner.value.items() if text is not None}

    def inner(self, key: str) -> Fields:
        return Fields(self.get(key), key)

    def inner_list(self, key: str) -> list[Fields]:
        return [Fields(item, key) for item in self.items(key)]

    def with_defaults(self, defaults: JsonObject) -> Fields:
        return Fields(defaults | {k: v for k, v in self.value.items() if v is not None})

    def _typed(self, key: str, kind: type[T], expected: str) -> T | None:
        value = self.get(key)
        if value is None or isinstance(value, kind):
            return value
        raise _mistyped(key, expected)


def _mistyped(key: str, expected: str) -> ScriptError:
    return ScriptError(f"{code(key)} must be {expected}")
