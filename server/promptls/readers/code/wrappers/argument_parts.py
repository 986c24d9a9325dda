"""Finds the schemas among a call's arguments by their shape, without converting them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from promptls.languages.expression import Arguments, Expression, Language
from promptls.model.request import Role
from promptls.readers.code.candidates import TOOL_OPTION_KEYS

# How many objects, lists and calls may lie around a schema.
_MOST_LAYERS = 6
# How many values of one argument are looked at.
_MOST_VALUES = 100
KEYS_OF_A_TOOL = ("function", "parameters", "input_schema", "inputSchema")
_KEYS_OF_A_SCHEMA = ("properties", "anyOf", "oneOf", "$ref")


class ArgumentPart(NamedTuple):
    """An argument, or something in one, that is a schema or is not known."""

    value: Expression
    # The argument's name or position, and the keys that lead from there to the value.
    keys: tuple[str, ...]
    # None unless it is a schema or a tool.
    role: Role | None


def by_position(arguments: Arguments) -> dict[str, Expression]:
    """The arguments by position. Python's keywords are one dictionary, under the name ""."""
    given = {str(position): each for position, each in enumerate(arguments.positional)}
    return given | ({"": arguments.keywords} if arguments.keywords else {})


def are_tools(keys: tuple[str, ...]) -> bool:
    # A JavaScript parameter is named with its member, as in `0.tools`.
    return any(each.rpartition(".")[2] in TOOL_OPTION_KEYS for each in keys)


def parts_of(given: Expression, name: str) -> Iterator[ArgumentPart]:
    """The schemas and unknown values in an argument.

    The search is breadth-first, so a large argument loses only its deepest parts to the limit.
    """
    pending: list[tuple[Expression, tuple[str, ...], int]] = [(given, (name,), _MOST_LAYERS)]
    values = (
        (e, keys, layers_left) for outer, keys, layers_left in pending for e in outer.alternatives()
    )
    for value, keys, layers_left in islice(values, _MOST_VALUES):
        if value.is_object and value.member("name") and any(map(value.member, KEYS_OF_A_TOOL)):
            yield ArgumentPart(value, keys, Role.TOOL)
        elif _is_schema(value) or (value.is_function and are_tools(keys[-1:])):
            yield ArgumentPart(value, keys, Role.TOOL if are_tools(keys) else Role.RESPONSE)
        else:
            if value.has_unknown_members and not (
                value.is_list or _made_with(value) or value.text()
            ):
                yield ArgumentPart(value, keys, None)
            for key, inner in _contents(value) if layers_left else ():
                pending.append((inner, (*keys, key) if key else keys, layers_left - 1))


def _contents(value: Expression) -> Iterator[tuple[str, Expression]]:
    """What a list or an object holds, or what a call such as `convert(Ticket)` was given."""
    if value.is_list or value.is_object:
        yield from value.members().items() if value.is_object else ()
        yield from (("", each) for each in value.items())
        return
    made_with = _made_with(value)
    for arguments in [made_with] if made_with else (each.arguments for each in value.chains()):
        yield from (("", each) for each in by_position(arguments or Arguments()).values())


def _made_with(value: Expression) -> Arguments | None:
    if value.language is not Language.PYTHON:
        return None
    from promptls.languages.python.expression import made_with

    return made_with(value)


def _is_schema(value: Expression) -> bool:
    if value.is_object:
        kind = value.member("type")
        is_array = kind is not None and kind.text() == "array" and value.member("items")
        return bool(is_array or any(map(value.member, _KEYS_OF_A_SCHEMA)))
    if value.comes_from_caller:
        return False
    if value.language is Language.JAVASCRIPT:
        from promptls.schemas.zod.wrapping import zod_schema

        return zod_schema(value) is not None
    from promptls.schemas.pydantic.expressions import model_kind

    return model_kind(value) is not None
