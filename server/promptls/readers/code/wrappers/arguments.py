"""What a caller passes for the needed parameters. It is quicker to find than what is sent."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from promptls.languages.contexts import CallContext, Caller, CallerKind
from promptls.languages.expression import Expression
from promptls.languages.program import Program
from promptls.model.values import Unknown
from promptls.readers.code.senders import sent_to
from promptls.readers.code.wrappers.argument_parts import ArgumentPart, by_position, parts_of
from promptls.readers.code.wrappers.parameters import NeededParameters

_PLAIN_TYPES = {"str", "int", "float", "bool", "bytes", "string", "number", "boolean"}
_TYPE_CONTAINERS = {"Optional", "Union", "None", "null", "undefined", "list", "List", "Array"}


class PassedArguments(NamedTuple):
    # The caller passes none of the needed parameters, and has no `sent-to` comment.
    passes_none: bool = False
    # The caller passes one of them by keyword or key.
    uses_keyword: bool = False
    # Equal for callers that give the same constants. None if it gives anything else.
    constants: Hashable = None


def passed_arguments(program: Program, caller: Caller, need: NeededParameters) -> PassedArguments:
    if need.is_for_any_parameter or caller.kind is CallerKind.SUBCLASS:
        return PassedArguments()
    read = partial(_read, program, caller, need)
    return program.cached_query(("given", caller, need), _paths(caller, need), read)


def may_pass_schema(program: Program, caller: Caller, need: NeededParameters) -> bool:
    """False if the arguments are seen to hold only constants, however deep."""

    def read() -> bool:
        return any(parts_given(program, program.context({need.owner: caller}), caller, need))

    return program.cached_query(("parts", caller, need), _paths(caller, need), read)


def parts_given(
    program: Program, context: CallContext, caller: Caller, need: NeededParameters
) -> Iterator[ArgumentPart]:
    """The schemas and unknown values in the arguments, in a context that has this caller."""
    if need.is_for_any_parameter:
        given = by_position(context.call(caller.site).arguments)
    else:
        names = (
            each for each in need.names if not _is_plain(program.declared_type(need.owner, each))
        )
        given = _arguments(context, need._replace(names=frozenset(names)))
    return (part for name, each in given.items() for part in parts_of(each, name))


def _is_plain(declared_type: str) -> bool:
    """True for a type such as `str | None`. It holds no schema, and a prompt is slow to read."""
    words = set(re.findall(r"\w+", declared_type))
    return words - _TYPE_CONTAINERS <= _PLAIN_TYPES and not words.isdisjoint(_PLAIN_TYPES)


def _paths(caller: Caller, need: NeededParameters) -> set[Path]:
    return {need.owner.span.source.path, caller.site.span.source.path}


def _read(program: Program, caller: Caller, need: NeededParameters) -> PassedArguments:
    given = _arguments(program.context({need.owner: caller}), need)
    # `for_name_lookup` finds a constant too, without replaying each change to a list of messages.
    lookup = program.for_name_lookup
    constants = lookup.with_fresh_budget(
        lambda: {
            name: each.constant()
            for name, each in _arguments(lookup.context({need.owner: caller}), need).items()
        }
    )
    is_constant = not any(isinstance(each, Unknown) for each in constants.values())
    is_constant &= constants.keys() == given.keys()
    providers = sent_to.providers_named(program, caller.site.span)
    return PassedArguments(
        passes_none=not given and not providers,
        uses_keyword=any(each.key for each in given.values()),
        constants=(repr(constants), providers) if is_constant else None,
    )


def _arguments(context: CallContext, need: NeededParameters) -> dict[str, Expression]:
    arguments = {name: context.argument(need.owner, name) for name in sorted(need.names)}
    return {name: each for name, each in arguments.items() if each}
