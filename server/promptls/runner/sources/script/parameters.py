"""Builds `env.vars` from a script's defaults and the user's values, in the declared types."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from promptls.frameworks.genaiscript.shorthand import expand
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject
from promptls.readers.prompt_inputs import MAY_READ_ANY_VARIABLE, SCRIPT_VARIABLE
from promptls.readers.prompt_kinds import variable_key
from promptls.runner.coercion import coerced
from promptls.runner.remedies import Remedy, missing_input
from promptls.runner.sandbox.fields import Fields
from promptls.runner.script_errors import ScriptError
from promptls.runner.source import Invocation, Run
from promptls.text.wording import closest, code

_VARIABLE_PREFIX = "GENAISCRIPT_VAR_"
# Loading the validator takes longer than the rest of a dry run.
_NEED_NO_VALIDATOR = frozenset({"type", "default", "description", "title"})


def given_vars(invocation: Invocation) -> JsonObject:
    """From the environment, then from `--vars`."""
    inherited = {
        name.removeprefix(_VARIABLE_PREFIX).lower(): text
        for name, text in invocation.variables.items()
        if name.startswith(_VARIABLE_PREFIX)
    }
    return _merged(inherited, invocation.vars)


async def declared_vars(run: Run, parameters: Traced, presets: JsonObject) -> JsonObject:
    """`presets` are the script's own `vars`."""
    schema = expand(parameters)
    declared = Fields(schema.value, "parameters").inner("properties")
    values = _merged(dict.fromkeys(declared.value), presets, given_vars(run.invocation))
    problems = unknown_variable_problems(run, [*declared.value, *presets])
    missing = []
    for name in declared.value:
        field = declared.get(name) if isinstance(declared.get(name), dict) else {}
        if values.get(name) is not None:
            try:
                values[name] = await _checked(run, name, values[name], schema["properties"][name])
            except ScriptError as error:
                problems.append(str(error))
        elif "default" in field:
            values[name] = field["default"]
        elif name in Fields(schema.value).items("required"):
            missing.append(missing_input(name))
            problems.append(f"The parameter {code(name)} is required{missing[-1].advice}")
        else:
            values.pop(name, None)
    if problems:
        raise ScriptError("\n".join(problems), missing or [Remedy("set_input")])
    return values


def unknown_variable_problems(run: Run, declared: Sequence[str]) -> list[str]:
    """Errors for `--vars` that the script never mentions, and that look like misspellings."""
    text = run.invocation.source.text
    known = [*declared, *re.findall(SCRIPT_VARIABLE, text)]
    mentioned = set(map(variable_key, [*known, *re.findall(r"[\w-]+", text)]))
    is_unread = not re.search(MAY_READ_ANY_VARIABLE, text)
    problems = []
    for name in run.invocation.named_inputs:
        if variable_key(name) in mentioned:
            continue
        if meant := closest(name, known, similarity=0.6 if is_unread else 0.8):
            problems.append(f"The variable {code(name)} is not known. Did you mean {code(meant)}?")
        elif is_unread:
            message = f"The script never reads the variable {code(name)}"
            run.once(message, partial(run.log, message))
    return problems


async def _checked(run: Run, name: str, value: Json, schema: Traced) -> Json:
    if isinstance(value, str):
        try:
            value = coerced(value, schema.value)
        except ValueError as types:
            message = f"The parameter {code(name)} must be {types}, not {code(value)}"
            raise ScriptError(message) from None
    if isinstance(schema.value, dict) and schema.value.keys() - _NEED_NO_VALIDATOR:
        for failure in await run.validate(schema.as_root(), value):
            raise ScriptError(f"The parameter {code(name)} is not valid: {failure.message}")
    return value


def _merged(*layers: Mapping[str, Json]) -> JsonObject:
    """The last value of each name, under its first spelling."""
    spellings: dict[str, str] = {}
    return {
        spellings.setdefault(variable_key(name), name): value
        for layer in layers
        for name, value in layer.items()
    }
