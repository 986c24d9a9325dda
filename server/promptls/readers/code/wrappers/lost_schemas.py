"""Putting a note on each call whose schema is lost inside a wrapper.

    def ask(shape):
        client.responses.parse(text_format=unknown_package.adapt(shape))  # It is lost here.
    ask(Ticket)                                                           # The note goes here.

Otherwise a check of the caller's file, or of `Ticket`'s, would pass in silence. This only looks at
what each caller passes, and never reads the sender again.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeGuard

from promptls.languages.contexts import CallContext, Caller, CallerKind, Site
from promptls.languages.program import Program
from promptls.model.reasons import parameters_of
from promptls.model.request import Request, Role
from promptls.model.values import Json, Unknown
from promptls.readers.code.found_item import FoundItem
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.sender import Rank, unchecked
from promptls.readers.code.wrappers.argument_parts import (
    ArgumentPart,
    are_tools,
    by_position,
    parts_of,
)
from promptls.readers.code.wrappers.arguments import parts_given
from promptls.readers.code.wrappers.parameters import NeededParameters, merged_by_owner, needed_from
from promptls.readers.code.wrappers.path_limit import PathLimit
from promptls.readers.code.wrappers.search import COMMON_METHODS
from promptls.text.source import Span

# What a library is given under these keys is sent as text, even if it is a schema.
_TEXT_KEYS = frozenset(("messages", "prompt", "contents", "system", "instructions"))
# How many wrappers are searched. Further out, what is passed on is mostly a logger or a user.
_MAX_DEPTH = 5


class _Schema(NamedTuple):
    keys: tuple[str, ...]
    role: Role
    file: Path
    # True if a `sent-to` comment on the schema already gets it checked.
    is_checked: bool


class _Passed(NamedTuple):
    """What one call passes."""

    schemas: tuple[_Schema, ...] = ()
    # The keys of the values that only running the code would tell.
    unknown: frozenset[tuple[str, ...]] = frozenset()
    # The parameters that it passes on, each with the keys under which it does.
    passed_on: tuple[tuple[tuple[str, ...], NeededParameters], ...] = ()


class _CallWithSchema(NamedTuple):
    """A call that hands a schema to a wrapper which loses it."""

    site: Span
    schemas: list[_Schema]
    # The files of the wrappers between it and the loss.
    through: frozenset[Path]


def with_notes_on_callers(
    program: Program, found: list[FoundItem], calls: Mapping[Span, Site], limit: PathLimit
) -> Generator[None, None, list[FoundItem]]:
    """`calls` maps the `site` of each item of `found` to its call or literal."""
    checked = {(e.sender, e.site, e.request.role) for e in found if e.request and e.has_schema}
    max_depth = 1 if limit.was_reached else _MAX_DEPTH
    kept: list[FoundItem] = []
    notes: dict[Span, FoundItem] = {}
    # A call's note names the first loss, so the most certain come first.
    for each in sorted(found, key=lambda each: each.rank):
        loss, site = each.request, calls.get(each.site)
        # A lone format or tool is not seen to be sent, so it stands in no wrapper.
        if each.rank > Rank.BODY or not (
            loss and site and site.node is not None and _is_lost(each.schema)
        ):
            kept.append(each)
            continue
        # With no library, the reader gave up before it knew what kind of schema is sent.
        roles = {loss.role} if loss.library else {Role.RESPONSE, Role.TOOL}
        own = _passed_at_loss(program, site)
        needs = _needs_of_loss(program, own, each.schema)
        suppliers = yield from _calls_with_schemas(program, site, needs, roles, max_depth)
        suppliers = [e for e in suppliers if (each.sender, e.site, loss.role) not in checked]
        own_files = frozenset(e.file for e in own.schemas if e.role in roles)
        if own_files or not suppliers:
            kept.append(each._replace(item=loss._replace(unread_in=own_files)))
        for supplier in suppliers:
            if not supplier.schemas or not all(e.is_checked for e in supplier.schemas):
                note = _note(supplier, loss, notes.get(supplier.site))
                notes[supplier.site] = each._replace(item=note, site=supplier.site)
    noted = {each.site for each in kept if isinstance(each.schema, Unknown)}
    return kept + [note for site, note in notes.items() if site not in noted]


def _is_lost(schema: Json) -> TypeGuard[Unknown]:
    """True for an unknown schema, unless it is just a parameter that no caller supplies."""
    return isinstance(schema, Unknown) and not schema.is_parameter


def _note(supplier: _CallWithSchema, loss: Request, earlier: FoundItem | None) -> Request:
    """A call has one note, in however many places its schemas get lost."""
    note = earlier.request if earlier else None
    if note is None:
        assert isinstance(loss.schema.value, Unknown)
        place = f"{loss.site.source.path.name}:{loss.site.line + 1}"
        reason = f"it gets lost at {place}, where {loss.schema.value.reason}"
        role = supplier.schemas[0].role if supplier.schemas else loss.role
        note = unchecked(supplier.site, reason, loss.library, role)._replace(provider=loss.provider)
    return note._replace(
        provider=loss.provider if loss.provider == note.provider else None,
        through=note.through | loss.through | supplier.through,
        unread_in=note.unread_in | {each.file for each in supplier.schemas},
    )


def _calls_with_schemas(
    program: Program,
    loss: Site,
    needs: Iterable[NeededParameters],
    roles: set[Role],
    max_depth: int,
) -> Generator[None, None, list[_CallWithSchema]]:
    """Walks out from the call at which a schema is lost, through all that only pass it on."""
    suppliers: list[_CallWithSchema] = []
    pending = [(need, loss, frozenset([loss.span.source.path]), 1) for need in needs]
    seen = {(need, loss) for need in needs}
    for need, inner, through, depth in pending:
        by_call: dict[Site, _Passed] = {}
        for callers in program.callers_by_file(need.owner):
            yield
            for caller in callers:
                if _may_call(program, caller, need):
                    by_call[caller.site] = _passed_by(program, caller, need, inner)
                    yield
        # An unknown value is taken for a schema if another caller passes one in its place.
        schema_keys = {
            e.keys for passed in by_call.values() for e in passed.schemas if e.role in roles
        }
        for call, passed in by_call.items():
            files = through | {call.span.source.path}
            schemas = [each for each in passed.schemas if each.role in roles]
            if schemas or not schema_keys.isdisjoint(passed.unknown):
                suppliers.append(_CallWithSchema(call.span, schemas, files))
            # What calls pass beside a schema, such as a prompt, is not worth following.
            further = merged_by_owner(
                each
                for keys, each in passed.passed_on
                if not schema_keys or keys in schema_keys or are_tools(keys)
            )
            unseen = [e for e in further if (e, call) not in seen and depth < max_depth]
            pending += [(each, call, files, depth + 1) for each in unseen]
            seen.update((each, call) for each in further)
    return suppliers


def _may_call(program: Program, caller: Caller, need: NeededParameters) -> bool:
    if caller.kind is CallerKind.NAME_MATCH:
        return need.owner.span.text not in COMMON_METHODS and not program.is_in_test(caller.site)
    return caller.kind is CallerKind.CALL


def _passed_at_loss(program: Program, site: Site) -> _Passed:
    """What the call or literal in which a schema is lost is itself given."""

    def parts(context: CallContext) -> Iterable[ArgumentPart]:
        is_call = program.is_call(site)
        given = by_position(context.call(site).arguments) if is_call else {"": context.value(site)}
        found = (part for name, each in given.items() for part in parts_of(each, name))
        return (each for each in found if _TEXT_KEYS.isdisjoint(each.keys[:2]))

    read = partial(_read, program, {}, parts)
    return program.cached_query(("handed", site), [site.span.source.path], read)


def _needs_of_loss(program: Program, passed: _Passed, lost: Unknown) -> list[NeededParameters]:
    """The parameters from which the lost value is computed, or else all that its call is given."""
    given = merged_by_owner(need for _, need in passed.passed_on)
    causes = program.query(partial(parameters_of, lost.reason))
    return needed_from([each.owner for each in given], causes) or given


def _passed_by(program: Program, caller: Caller, need: NeededParameters, inner: Site) -> _Passed:
    """What the caller passes. Empty if its arguments keep the function from reaching `inner`."""

    def parts(context: CallContext) -> Iterable[ArgumentPart]:
        found = list(parts_given(program, context, caller, need))
        is_ruled_out = found and (
            context.is_impossible or context.is_reached_by_these_callers(inner) is False
        )
        return () if is_ruled_out else found

    paths = {each.span.source.path for each in (caller.site, need.owner, inner)}
    read = partial(_read, program, {need.owner: caller}, parts)
    return program.cached_query(("handed", caller, need, inner), paths, read)


def _read(
    program: Program,
    callers: Mapping[Site, Caller],
    find_parts: Callable[[CallContext], Iterable[ArgumentPart]],
) -> _Passed:
    context = program.context(callers)
    schemas: list[_Schema] = []
    unknown: set[tuple[str, ...]] = set()
    passed_on: list[tuple[tuple[str, ...], NeededParameters]] = []
    try:
        for value, keys, role in find_parts(context):
            if role:
                is_checked = sent_to.is_checked(program, value, value.definition)
                schemas.append(_Schema(keys, role, value.definition.source.path, is_checked))
            elif parameters := value.parameters():
                passed_on += (
                    (keys, each) for each in needed_from(context.needing_callers, parameters)
                )
            else:
                unknown.add(keys)
    except RecursionError:
        pass  # What was seen until then still holds.
    return _Passed(tuple(schemas), frozenset(unknown), tuple(passed_on))
