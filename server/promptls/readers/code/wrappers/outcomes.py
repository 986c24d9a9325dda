"""What a sender sends on one call path, and which parameters are still needed."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from promptls.languages.contexts import CallContext, Caller, CallerKind, Site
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
from promptls.readers.code.found_item import FoundItem, distinct, is_parameter
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.sender import Rank, Sender, SiteReading, unchecked
from promptls.readers.code.wrappers.parameters import NeededParameters, merged_by_owner, needed_from
from promptls.text.limits import MAX_EVALUATION_STEPS
from promptls.text.source import Source

# Code that handles a response format spells at least one of these.
_SCHEMA_WORDS = (
    rb"json_schema|input_schema|response_?(?:json_?)?schema|(?:text|output)_format|to_?json_?schema"
    rb"|\b(?:structured)?output:\s*\{[^{}]{0,200}?\bschema\b"
)


# For each wrapper, from the innermost outwards, the caller that supplies its parameters.
CallPath = Mapping[Site, Caller]


class Outcome(NamedTuple):
    found: Sequence[FoundItem] = ()
    # The functions and classes whose parameters decide something that is still unknown.
    needs: Sequence[NeededParameters] = ()
    # The classes whose subclasses may send something else.
    classes: Sequence[NeededParameters] = ()
    # True if a whole schema, or options that may hold one, must come from an argument.
    awaits_schema: bool = False
    # The note to show about incomplete options, such as `**kwargs`, if no caller supplies them.
    options_note: FoundItem | None = None
    # What would be sent, if the arguments on this path did not lead to another branch.
    unreached: Sequence[FoundItem] = ()
    # Evaluation hit a limit, and `found` holds only a note that says so.
    has_hit_limit: bool = False
    # The requests of `found` that need no parameter. A caller could still steer away from them.
    complete: Sequence[FoundItem] = ()


def calls_on(sender: Sender, path: CallPath) -> list[Site]:
    """The sender's own site, then each caller's, outwards."""
    return [sender.site, *(each.site for each in path.values())]


def outcome_of(program: Program, sender: Sender, callers: CallPath) -> Outcome:
    sites = calls_on(sender, callers)
    reader = _Reader(program, sender, callers, sites)
    if not program.expects_edits:  # An outcome keeps all that was evaluated for it in memory.
        return program.query(reader.read)
    paths = {each.span.source.path for each in (*sites, *callers)}
    return program.cached_query((sender, tuple(callers.items())), paths, reader.read)


class _Reader:
    def __init__(
        self, program: Program, sender: Sender, callers: CallPath, sites: list[Site]
    ) -> None:
        self._program = program
        self._sender = sender
        self._path = callers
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
        return Outcome([note], has_hit_limit=True)

    def _read(self) -> Outcome:
        program, (site, read) = self._program, self._sender
        found: list[FoundItem] = []
        needs: list[NeededParameters] = []
        classes: list[NeededParameters] = []
        unreached: list[FoundItem] = []
        awaits_schema, options_note = False, None
        turns = program.context(self._path).for_each_loop_turn(
            lambda each: read(program, each, site)
        )
        for turn, (context, readings) in enumerate(turns):
            # Taken before `_is_reached`, since what only a condition reads could add no schema.
            owners_read = context.needing_callers
            members = {cls: frozenset(names) for cls, names in context.members_read.items()}
            is_reached = self._is_reached(context) if readings and self._path else True
            calls_itself = any(each in self._path and each not in members for each in owners_read)
            if context.is_impossible:
                continue
            if calls_itself:
                # A retry's own parameters were followed already. Keep only a schema that it adds.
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
                has_argument = any(is_parameter(each.schema) for each in new)
                is_awaited = has_argument or self._awaits_options(reading)
                awaits_schema |= is_awaited
                is_unknown = any(type(each.schema) is Unknown for each in new)
                if not self._path:
                    fallback_owners = owners_read if is_awaited or is_unknown else []
                else:  # Following every `**kwargs` further would lead through the whole project.
                    fallback_owners = [
                        each for each in owners_read if has_argument and each not in members
                    ]
                needs += _needed_parameters(owners_read, reading, requests, fallback_owners)
                classes += map(NeededParameters._make, members.items())
                options_note = options_note or self._options_note(reading)
        found = distinct(found)
        return Outcome(
            found,
            self._not_on_path(needs),
            self._not_on_path(classes),
            awaits_schema,
            options_note,
            unreached,
            complete=[e for e in found if e.request and not _parameters_missing(e.request)],
        )

    def _not_on_path(self, needs: list[NeededParameters]) -> list[NeededParameters]:
        return [each for each in merged_by_owner(needs) if each.owner not in self._path]

    def _is_reached(self, context: CallContext) -> bool | None:
        """Whether the path's arguments lead to the sender. None if an unknown condition decides."""
        calls = [e.site for e in self._path.values() if e.kind is not CallerKind.SUBCLASS]
        # An unknown condition around the outermost call casts no doubt on what that call sends.
        verdicts = [
            context.is_reached_by_these_callers(each) for each in (self._sender.site, *calls)
        ]
        return False if False in verdicts else None if None in verdicts[:-1] else True

    def _unreached(self, reading: SiteReading, turn: int) -> Iterator[FoundItem]:
        """What a branch that is not taken would send, less what may be unknown for that reason."""
        found = self._found(reading, turn, is_conditional=True)
        yield from (each for each in found if each.has_schema or is_parameter(each.schema))
        if self._awaits_options(reading):
            note = unchecked(self._site, "its options are an argument")
            yield FoundItem(note, self._sender.site, self._site, reading.rank)

    def _awaits_options(self, reading: SiteReading) -> bool:
        """Whether a further caller may supply options that cannot be seen yet."""
        options = reading.incomplete_options
        return options is not None and (not self._path or options.comes_from_caller)

    def _options_note(self, reading: SiteReading) -> FoundItem | None:
        """A note on incomplete options, if a file on the path mentions schemas.

        Without that sign there is none, since most `**kwargs` never hold a schema.
        """
        options = reading.incomplete_options
        if options is None or reading.rank is not Rank.CALL:
            return None
        calls = [each.span for each in self._sites]
        if not options.comes_from_caller:  # Ignore callers beyond the file that makes them.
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
            if self._path and _is_given_no_schema(item):
                continue
            if isinstance(item, Finding):
                # That rule reports an unknown `strict`, of which `_on_this_path` makes a guess.
                if item.rule != "unresolved-schema":
                    yield FoundItem(item, sender, self._site, reading.rank)
                continue
            request = self._on_this_path(item, (self._sender, tuple(self._path.values()), turn))
            spans = [each.span for each in reversed(self._sites)]
            for each, is_named in sent_to.apply(self._program, request, spans, is_conditional):
                yield FoundItem(
                    each, sender, self._site, reading.rank, is_conditional and not is_named
                )

    def _on_this_path(self, request: Request, path: Hashable) -> Request:
        """A copy of the request for this call path, with the outermost call as its site."""
        if self._program.language is Language.PYTHON:
            from promptls.schemas.pydantic.expressions import with_pydantic_errors

            request = with_pydantic_errors(request)
        schema = request.schema
        if self._path and isinstance(schema.value, Unknown):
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
            alternatives = tuple(
                self._on_this_path(each, path) for each in request.guess.alternatives
            )
            return request._replace(guess=request.guess._replace(alternatives=alternatives))
        if not _has_unknown_strictness(request):
            return request
        guess = Guess((request,), "If it is sent strictly, give `strict` a constant value")
        return request._replace(delivery=Delivery.STRICT, guess=guess)


def _needed_parameters(
    owners_read: list[Site],
    reading: SiteReading,
    requests: list[Request],
    fallback_owners: list[Site],
) -> list[NeededParameters]:
    """The parameters that decide an unknown schema or provider.

    If the missing parameter cannot be named, all those of the `fallback_owners` are needed.
    """
    missing = set[Parameter]().union(*map(_parameters_missing, requests))
    if reading.incomplete_options:
        missing |= reading.incomplete_options.parameters()
    if fallback_owners and not any(
        each.owner == site.node for each in missing for site in owners_read
    ):
        # The unknown value does not name its parameter. Ask for all, or a schema could be missed.
        return [NeededParameters(each, frozenset([""])) for each in fallback_owners]
    for_provider = set[Parameter]().union(
        *(each.parameters() for each in reading.provider_unknowns if requests)
    )
    if not any(isinstance(each.schema.value, dict) for each in requests):
        # With no schema yet, ask for the provider only where something else is needed anyway.
        for_provider = {
            each for each in for_provider if any(each.owner == other.owner for other in missing)
        }
    return needed_from(owners_read, missing | for_provider)


def _is_given_no_schema(item: Request | Finding) -> bool:
    """Whether a format's `schema` is written, but is None or `undefined` on this path.

    Code nearly always takes another branch then, by a test that promptls could not decide.
    """
    if isinstance(item, Request):
        return item.schema.value is None
    holder = item.subject if item.rule == "missing-schema" else None
    return bool(holder and holder.origin.member("schema") and not holder.get("schema"))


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
