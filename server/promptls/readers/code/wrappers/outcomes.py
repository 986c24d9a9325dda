"""All that one place sends for one choice of callers, and what other callers could add."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from promptls.languages.contexts import CallContext, CallerKind, Site
from promptls.languages.expression import Language
from promptls.languages.program import Program
from promptls.model.finding import Finding
from promptls.model.origin import Notation, Origin
from promptls.model.reasons import Parameter, parameters_of
from promptls.model.request import Delivery, Guess, Request
from promptls.model.schema import unchecked_parts
from promptls.model.traced import Traced
from promptls.model.values import Unknown, may_gain, replaceable_keys
from promptls.providers.profiles import DEFAULTS
from promptls.readers.code.found_item import FoundItem, distinct, is_argument
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.library_calls import (
    Callers,
    Rank,
    Sender,
    SiteReading,
    unchecked,
)
from promptls.readers.code.wrappers.parameters import Need, merged, needs_for
from promptls.text.limits import MAX_EVALUATION_STEPS
from promptls.text.source import Source

# Code that handles a response format spells at least one of these.
_SCHEMA_WORDS = (
    rb"json_schema|input_schema|response_?(?:json_?)?schema|(?:text|output)_format|to_?json_?schema"
    rb"|\b(?:structured)?output:\s*\{[^{}]{0,200}?\bschema\b"
)


class Outcome(NamedTuple):
    found: Sequence[FoundItem] = ()
    # The functions and classes whose parameters decide something that is still unknown.
    needs: Sequence[Need] = ()
    # The classes whose subclasses may send something else.
    classes: Sequence[Need] = ()
    # True if a whole schema, or options that may hold one, must come from an argument.
    awaits_argument: bool = False
    # The note to show about unseen options if no caller supplies them.
    doubt: FoundItem | None = None
    # What is left out because these callers take another branch.
    unreached: Sequence[FoundItem] = ()
    # Evaluation hit a limit, and `found` holds only a note that says so.
    is_given_up: bool = False
    # The requests of `found` that no caller could add to, though one could take another branch.
    complete: Sequence[FoundItem] = ()


def outcome_of(program: Program, sender: Sender, callers: Callers) -> Outcome:
    sites = [sender.site, *(each.site for each in callers.values())]
    key = sender, tuple(callers.items())
    paths = {each.span.source.path for each in (*sites, *callers)}
    return program.remembered(key, paths, lambda: _Reader(program, sender, callers, sites).read())


class _Reader:
    def __init__(
        self, program: Program, sender: Sender, callers: Callers, sites: list[Site]
    ) -> None:
        self._program = program
        self._sender = sender
        self._callers = callers
        self._sites = sites
        self._site = sites[-1].span

    def read(self) -> Outcome:
        try:
            outcome = self._read()
        except RecursionError:
            return self._given_up("its code is nested too deeply")
        if self._program.is_out_of_steps:
            return self._given_up(f"working it out takes more than {MAX_EVALUATION_STEPS:,} steps")
        return outcome

    def _given_up(self, reason: str) -> Outcome:
        note = FoundItem(unchecked(self._site, reason), self._sender.site, self._site, Rank.CALL)
        return Outcome([note], is_given_up=True)

    def _read(self) -> Outcome:
        program, (site, read) = self._program, self._sender
        found: list[FoundItem] = []
        needs: list[Need] = []
        classes: list[Need] = []
        unreached: list[FoundItem] = []
        awaits_argument, doubt = False, None
        turns = program.context(self._callers).for_each_turn(lambda each: read(program, each, site))
        for turn, (context, readings) in enumerate(turns):
            # Conditions read parameters and members too, but those could add no schema.
            read_from = context.needs
            members = {cls: frozenset(names) for cls, names in context.open_classes.items()}
            is_reached = self._is_reached(context) if readings and self._callers else True
            calls_itself = any(each in self._callers and each not in members for each in read_from)
            if context.is_impossible:
                continue
            if calls_itself:  # What it passes on has been read already, but it may add a schema.
                retried = (e for reading in readings for e in self._found(reading, turn, True))
                found += (e for e in retried if _is_complete(e) and is_reached is not False)
                continue
            if is_reached is False:
                unreached += (e for reading in readings for e in self._unreached(reading, turn))
                continue
            for reading in readings:
                new = list(self._found(reading, turn, is_reached is None))
                found += new
                requests = [each.item for each in new if isinstance(each.item, Request)]
                has_argument = any(is_argument(each.schema) for each in new)
                is_awaited = has_argument or self._is_open(reading)
                awaits_argument |= is_awaited
                is_unknown = any(type(each.schema) is Unknown for each in new)
                if not self._callers:
                    suspects = read_from if is_awaited or is_unknown else []
                else:  # Options that merely stay open would lead on through the whole project.
                    suspects = [each for each in read_from if has_argument and each not in members]
                needs += _needs(read_from, reading, requests, suspects)
                classes += map(Need._make, members.items())
                doubt = doubt or self._doubt(reading)
        found = distinct(found)
        return Outcome(
            found,
            self._without_caller(needs),
            self._without_caller(classes),
            awaits_argument,
            doubt,
            unreached,
            complete=[e for e in found if e.request and not _parameters_missing(e.request)],
        )

    def _without_caller(self, needs: list[Need]) -> list[Need]:
        return [each for each in merged(needs) if each.site not in self._callers]

    def _is_reached(self, context: CallContext) -> bool | None:
        calls = [e.site for e in self._callers.values() if e.kind is not CallerKind.SUBCLASS]
        # The outermost call may stand under any condition: it is the schema's own.
        verdicts = [
            context.is_reached_by_these_callers(each) for each in (self._sender.site, *calls)
        ]
        return False if False in verdicts else None if None in verdicts[:-1] else True

    def _unreached(self, reading: SiteReading, turn: int) -> Iterator[FoundItem]:
        """On a branch that is not taken, a value may be unknown only for that very reason."""
        found = self._found(reading, turn, is_conditional=True)
        yield from (each for each in found if each.has_schema or is_argument(each.schema))
        if self._is_open(reading):
            note = unchecked(self._site, "its options are an argument")
            yield FoundItem(note, self._sender.site, self._site, reading.rank)

    def _is_open(self, reading: SiteReading) -> bool:
        options = reading.open_options
        return options is not None and (not self._callers or options.comes_from_caller)

    def _doubt(self, reading: SiteReading) -> FoundItem | None:
        """Much code passes options on that never hold a schema, so a sign of one is needed."""
        options = reading.open_options
        if options is None or reading.rank is not Rank.CALL:
            return None
        calls = [each.span for each in self._sites]
        if not options.comes_from_caller:  # The note goes only where the options get lost.
            lost_in = next(iter(options.spreads()), options).definition.source
            files = [each.source for each in calls]
            calls = calls[: files.index(lost_in) + 1] if lost_in in files else calls
        if not any(_mentions_schemas(self._program, each.source) for each in calls):
            return None
        request = unchecked(calls[-1], options.why_unknown(), reading.library)
        return FoundItem(request, self._sender.site, calls[-1], Rank.CALL)

    def _found(self, reading: SiteReading, turn: int, is_conditional: bool) -> Iterator[FoundItem]:
        sender = self._sender.site
        for item in reading.items:
            if isinstance(item, Finding):
                # An unknown `strict` becomes a guess below.
                if item.rule != "unresolved-schema":
                    yield FoundItem(item, sender, self._site, reading.rank)
                continue
            request = self._placed(item, (self._sender, tuple(self._callers.values()), turn))
            spans = [each.span for each in reversed(self._sites)]
            for each, is_named in sent_to.apply(self._program, request, spans, is_conditional):
                yield FoundItem(
                    each, sender, self._site, reading.rank, is_conditional and not is_named
                )

    def _placed(self, request: Request, path: Hashable) -> Request:
        """A copy of the request for this call path, with the outermost call as its site."""
        if self._program.language is Language.PYTHON:
            from promptls.schemas.pydantic.expressions import with_pydantic_errors

            request = with_pydantic_errors(request)
        schema = request.schema
        if self._callers and isinstance(schema.value, Unknown):
            schema = Traced(schema.value, Origin(self._site, Notation.DERIVED))
        request = request._replace(
            schema=schema,
            site=self._site,
            batch=(path, request.batch),
            likely_providers=() if request.provider else request.likely_providers or DEFAULTS,
            through=frozenset(
                each.source.path for each in (schema.origin.span, *(s.span for s in self._sites))
            ),
        )
        if request.guess:
            ways = tuple(self._placed(each, path) for each in request.guess.alternatives)
            return request._replace(guess=request.guess._replace(alternatives=ways))
        if not _has_unknown_strictness(request):
            return request
        guess = Guess((request,), "If it is sent strictly, give `strict` a constant value")
        return request._replace(delivery=Delivery.STRICT, guess=guess)


def _needs(
    read_from: list[Site], reading: SiteReading, requests: list[Request], suspects: list[Site]
) -> list[Need]:
    """Of the functions and classes whose parameters were read, those that could tell more.

    The `suspects` are asked if it is not known which parameter is missing.
    """
    missing = set[Parameter]().union(*map(_parameters_missing, requests))
    if reading.open_options:
        missing |= reading.open_options.parameters()
    if suspects and not any(each.owner == site.node for each in missing for site in read_from):
        # A schema must not be lost because the way back to its parameter was.
        return [Need(each, frozenset([""])) for each in suspects]
    route = set[Parameter]().union(*(each.parameters() for each in reading.open_route if requests))
    if not any(isinstance(each.schema.value, dict) for each in requests):
        # With no schema yet, no caller is asked for the provider alone.
        route = {each for each in route if any(each.owner == other.owner for other in missing)}
    return needs_for(read_from, missing | route)


def _is_complete(found: FoundItem) -> bool:
    request = found.request
    return request is not None and found.has_schema and not _parameters_missing(request)


def _parameters_missing(request: Request) -> set[Parameter]:
    """The parameters behind the request's unknown values, where those matter to a rule."""
    strict = request.envelope.get("strict") if request.envelope and request.guess else None
    around = (e.value for e in (request.name, strict) if e and isinstance(e.value, Unknown))
    return parameters_of(*(e.reason for e in (*unchecked_parts(request.schema.value), *around)))


def _has_unknown_strictness(request: Request) -> bool:
    envelope = request.envelope
    if envelope is None or request.delivery is not Delivery.GUIDANCE:
        return False
    strict = envelope.get("strict")
    if strict is None:
        return may_gain(envelope.value, "strict") and isinstance(request.schema.value, dict)
    return isinstance(strict.value, Unknown) or "strict" in replaceable_keys(envelope.value)


def _mentions_schemas(program: Program, source: Source) -> bool:
    return bool(program.outside_comments(source, source.derive(_schema_words)))


def _schema_words(source: Source) -> list[re.Match[bytes]]:
    return list(re.finditer(_SCHEMA_WORDS, source.data.lower()))
