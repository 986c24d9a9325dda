"""The arguments that a caller passes for a `Need`, far quicker to find than what it sends."""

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
from promptls.readers.code.wrappers.argument_parts import Part, named, parts_of
from promptls.readers.code.wrappers.parameters import Need

_PLAIN_TYPES = {"str", "int", "float", "bool", "bytes", "string", "number", "boolean"}
_TYPE_CONTAINERS = {"Optional", "Union", "None", "null", "undefined", "list", "List", "Array"}


class Given(NamedTuple):
    # The caller passes none of the needed arguments.
    is_nothing: bool = False
    # The caller passes one of them by keyword or key.
    is_named: bool = False
    # Equal for callers that give the same constants. None if it gives anything else.
    constants: Hashable = None


def given_by(program: Program, caller: Caller, need: Need) -> Given:
    if need.is_for_any_parameter or caller.kind is CallerKind.SUBCLASS:
        return Given()
    read = partial(_read, program, caller, need)
    return program.remembered(("given", caller, need), _paths(caller, need), read)


def may_hand_over_schema(program: Program, caller: Caller, need: Need) -> bool:
    """False if the arguments are seen to hold only constants, however deep."""

    def read() -> bool:
        return any(parts_given(program, program.context({need.site: caller}), caller, need))

    return program.remembered(("parts", caller, need), _paths(caller, need), read)


def parts_given(
    program: Program, context: CallContext, caller: Caller, need: Need
) -> Iterator[Part]:
    """The schemas and unknown values in the arguments, in a context that has this caller."""
    if need.is_for_any_parameter:
        given = named(context.call(caller.site).arguments)
    else:
        names = (
            each for each in need.names if not _is_plain(program.declared_type(need.site, each))
        )
        given = _arguments(context, need._replace(names=frozenset(names)))
    return (part for name, each in given.items() for part in parts_of(each, name))


def _is_plain(declared_type: str) -> bool:
    """A prompt is seldom quick to work out, and is no schema."""
    words = set(re.findall(r"\w+", declared_type))
    return words - _TYPE_CONTAINERS <= _PLAIN_TYPES and not words.isdisjoint(_PLAIN_TYPES)


def _paths(caller: Caller, need: Need) -> set[Path]:
    return {need.site.span.source.path, caller.site.span.source.path}


def _read(program: Program, caller: Caller, need: Need) -> Given:
    given = _arguments(program.context({need.site: caller}), need)
    # A constant takes few steps, where a list of messages may take very many.
    lookup = program.for_name_lookup
    constants = lookup.with_fresh_budget(
        lambda: {
            name: each.constant()
            for name, each in _arguments(lookup.context({need.site: caller}), need).items()
        }
    )
    is_constant = not any(isinstance(each, Unknown) for each in constants.values())
    is_constant &= constants.keys() == given.keys()
    providers = sent_to.providers_named(program, caller.site.span)
    return Given(
        is_nothing=not given and not providers,
        is_named=any(each.key for each in given.values()),
        constants=(repr(constants), providers) if is_constant else None,
    )


def _arguments(context: CallContext, need: Need) -> dict[str, Expression]:
    arguments = {name: context.argument(need.site, name) for name in sorted(need.names)}
    return {name: each for name, each in arguments.items() if each}
