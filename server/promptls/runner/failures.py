"""Failures in words, for people and for the model alike."""

import json

from promptls.model.values import Json, Pointer
from promptls.runner.conversation import Failure

_LONGEST_VALUE = 80


def describe(failure: Failure) -> str:
    """One line, such as `$.cities[0].size: must be a number (found "big")`."""
    where = "" if failure.path is None else f"{path_text(failure.path)}: "
    found = "" if failure.value is None else f" (found {failure.value})"
    return f"{where}{failure.message}{found}"


def path_text(path: Pointer) -> str:
    """The path as JSONPath spells it."""
    steps = (
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{brief(step)}]"
        for step in path
    )
    return "$" + "".join(steps)


def brief(value: Json) -> str:
    """JSON text that fits within a line."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
