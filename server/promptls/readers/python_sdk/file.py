"""All the SDK calls of one file."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from itertools import islice

from promptls.hosts.report import throwing_host
from promptls.model.finding import Finding
from promptls.model.origin import Notation, Origin
from promptls.model.request import Delivery, Reading, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown, is_known, unknowns
from promptls.readers import wire
from promptls.readers.python_sdk.arguments import hidden_arguments, variants
from promptls.readers.python_sdk.bodies import Body
from promptls.readers.python_sdk.clients import METHODS, Api, endpoint_of
from promptls.readers.python_sdk.helpers import Helpers
from promptls.readers.python_sdk.markers import may_send_schema, mentions_schema
from promptls.readers.python_sdk.referents import referent
from promptls.syntax.pydantic.shapes import Inexpressible
from promptls.syntax.python.calls import runs_of
from promptls.syntax.python.functions import unfollowed
from promptls.syntax.python.program import Program
from promptls.syntax.python.tree import parse
from promptls.syntax.python.values import Opaque, Place
from promptls.text.files import Loader
from promptls.text.source import Source, Span

_Found = list[Request | Finding]
# A function that wraps an SDK call gets its schema from its callers, or from theirs.
_CALLER_LEVELS = (1, 2)
_MOST_CALLERS = 200


class File:
    def __init__(self, source: Source, loader: Loader) -> None:
        self._source = source
        self._loader = loader
        self._helpers = Helpers()
        self._module = Program(loader, self._helpers.reveal).module(source)
        # Calls with arguments that cannot be seen, which may or may not hold a schema.
        self._doubtful: list[Request] = []

    def read(self) -> Reading:
        source = self._source
        found = list(self._read_calls())
        if not found and mentions_schema(source.data):
            found += self._doubtful[:1]
        garbled = parse(source).garbled
        found += (
            _unresolved(span, "the code here does not parse")
            for span in garbled
            if may_send_schema(source.data[span.start : span.end])
        )
        if not found:
            return Reading()
        reading = wire.collect(found)
        return reading._replace(referent=partial(referent, source, self._loader), garbled=garbled)

    def _read_calls(self) -> Iterator[Request | Finding]:
        for call, callee in self._candidates():
            place = self._module.place(call)
            try:
                found = self._read_with_callers(place, callee)
            except RecursionError:
                found = [_unresolved(place.beside(callee).span, "its code is nested too deeply")]
            if self._module.program.is_exhausted:
                reason = "it takes too many steps to work out. Later calls are not checked either"
                yield _unresolved(place.beside(callee).span, reason)
                return
            yield from found

    def _candidates(self) -> list[tuple[ast.Call, ast.expr]]:
        """Calls of a method with an SDK's name, directly or through `partial` and its like."""
        scopes = self._module.scopes
        found: list[tuple[ast.Call, ast.expr]] = []
        for name in METHODS:
            for callee in (*scopes.attributes.get(name, ()), *scopes.mentions(name)):
                call = scopes.parents[callee]
                if isinstance(call, ast.Call):
                    found += (
                        (call, each) for each in (call.func, *call.args[:1]) if each is callee
                    )
        return sorted(found, key=lambda each: (each[0].lineno, each[0].col_offset))

    def _read_with_callers(self, place: Place, callee: ast.expr) -> _Found:
        best = self._read_call(place, callee, place.span)
        if best is None:
            return []
        for levels in _CALLER_LEVELS:
            if best and all(is_known(request.schema.value) for request in _requests(best)):
                break
            found: _Found = []
            for caller, run in islice(runs_of(place.frame, levels), _MOST_CALLERS):
                found += self._read_call(Place(run, place.node), callee, caller.span) or []
            if _schemas_in(found) > _schemas_in(best):
                best = found
        return best

    def _read_call(self, place: Place, callee: ast.expr, site: Span) -> _Found | None:
        """None if it is not a call to an SDK."""
        endpoint = endpoint_of(place.beside(callee))
        if endpoint is None or not isinstance(place.node, ast.Call):
            return None
        api, _, client = endpoint
        call = unfollowed(place, place.node, Opaque(place))
        if hidden := hidden_arguments(api, call):
            self._doubtful.append(_unresolved(place.beside(callee).span, hidden.reason))
        found: _Found = []
        wire_call = wire.Call(site, client.provider, is_responses_api=api is Api.RESPONSES)
        for arguments in variants(api, call):
            # Alternatives never travel together, so they share no names and no budget.
            batch = next(reversed(arguments.values())).value.place.span if found else site
            found += (
                each
                if isinstance(each, Finding)
                else _as_pydantic_has_it(each)._replace(batch=batch)
                for each in Body(endpoint, place, self._helpers, wire_call).read(arguments)
            )
        return found


def _as_pydantic_has_it(request: Request) -> Request:
    """Where Pydantic throws, no helper gets a turn."""
    for pointer, unknown in unknowns(request.schema.value):
        if isinstance(unknown, Inexpressible):
            host = throwing_host("pydantic", request.schema.at(pointer), unknown.reason)
            return request._replace(host=host, schema=_without_inexpressible(request.schema))
    return request


def _without_inexpressible(schema: Traced) -> Traced:
    """What is known to throw is not also unresolved."""
    if isinstance(schema.value, Inexpressible):
        return schema.derived({})
    if isinstance(schema.value, list):
        return schema.rebuilt(list(map(_without_inexpressible, schema.items())))
    parts = {key: _without_inexpressible(part) for key, part in schema.members().items()}
    return schema.changed(parts) if parts else schema


def _unresolved(span: Span, reason: str) -> Request:
    schema = Traced(Unknown(reason), Origin(span, Notation.DERIVED))
    return Request(Role.RESPONSE, Delivery.GUIDANCE, schema, span)


def _requests(found: _Found) -> list[Request]:
    return [each for each in found if isinstance(each, Request)]


def _schemas_in(found: _Found) -> tuple[int, int]:
    """How many are wholly known, and how many at least in part."""
    values = [request.schema.value for request in _requests(found)]
    return sum(map(is_known, values)), sum(isinstance(value, dict) for value in values)
