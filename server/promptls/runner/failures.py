"""Failures in words, for people and for the model alike."""

from promptls.model.values import Pointer
from promptls.runner.conversation import Failure
from promptls.runner.json_text import brief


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
