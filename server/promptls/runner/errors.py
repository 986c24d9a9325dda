"""The faults that a script may catch. A `RunError` is one that it may not."""


class ScriptError(Exception):
    """Thrown in the script, by the call that is at fault."""


class Refusal(ScriptError):
    """The script lacks a permission."""


def unsupported(name: str) -> str:
    return f"promptls does not support GenAIScript's {name}"
