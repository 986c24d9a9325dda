"""All the SDK calls of one file."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from itertools import islice

from promptls.hosts.report import throwing_host
from promptls.model.finding import Finding
from promptls.model.origin import Notation, Origin
from promptls.model.request import Delivery, Reading, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown, is_known, unknowns
from promptls.readers import wire
from promptls.readers.python_sdk.arguments import variants
from promptls.readers.python_sdk.bodies import Body
from promptls.readers.python_sdk.clients import METHODS, Api, endpoint_of
from promptls.readers.python_sdk.helpers import Helpers
from promptls.readers.python_sdk.referents import referent
from promptls.syntax.pydantic.shapes import Inexpressible
from promptls.syntax.python.calls import runs_of
from promptls.syntax.python.functions import unfollowed
from promptls.syntax.python.program import Module, Program
from promptls.syntax.python.tree import parse
from promptls.syntax.python.values import Opaque, Place
from promptls.text.files import Loader
from promptls.text.source import Source, Span

_Found = list[Request | Finding]
# A function that wraps an SDK call gets its schema from its callers, or from theirs.
_CALLER_LEVELS = (1, 2)
_MOST_CALLERS = 200
_PROVIDER_OF_API = {
    Api.MESSAGES: "anthropic",
    Api.GENERATE_CONTENT: "gemini",
    Api.INTERACTIONS: "gemini",
    Api.AZURE_INFERENCE: "azure",
}


def read_file(source: Source, loader: Loader, may_send_schema: Callable[[bytes], bool]) -> Reading:
    helpers = Helpers()
    module = Program(loader, helpers.reveal).module(source)
    found: _Found = []
    for call, callee in _candidates(module):
        try:
            found += _read_with_callers(module.place(call), callee, helpers)
        except RecursionError:
            found.append(_unresolved(module.place(callee).span, "its code is nested too deeply"))
    garbled = parse(source).garbled
    found += (
        _unresolved(span, "the code here does not parse")
        for span in garbled
        if may_send_schema(source.data[span.start : span.end])
    )
    if not found:
        return Reading()
    return wire.collect(found)._replace(referent=partial(referent, source, loader), garbled=garbled)


def _candidates(module: Module) -> list[tuple[ast.Call, ast.expr]]:
    """Calls of a method by an SDK's name, directly or through `partial`, `to_thread` and such."""
    scopes = module.scopes
    found: list[tuple[ast.Call, ast.expr]] = []
    for name in METHODS:
        for callee in (*scopes.attributes.get(name, ()), *scopes.mentions(name)):
            call = scopes.parents[callee]
            is_called = isinstance(call, ast.Call) and callee in (call.func, *call.args[:1])
            if isinstance(call, ast.Call) and isinstance(callee, ast.expr) and is_called:
                found.append((call, callee))
    return sorted(found, key=lambda each: (each[0].lineno, each[0].col_offset))


def _read_with_callers(place: Place, callee: ast.expr, helpers: Helpers) -> _Found:
    best = _read_call(place, callee, helpers, place.span)
    if best is None:
        return []
    for levels in _CALLER_LEVELS:
        if best and _unresolved_in(best) == 0:
            break
        runs = islice(runs_of(place.frame, levels), _MOST_CALLERS)
        calls = (_read_call(Place(run, place.node), callee, helpers, at.span) for at, run in runs)
        found = [each for call in calls for each in call or ()]
        if _resolved_in(found) > _resolved_in(best):
            best = found
    return best


def _read_call(place: Place, callee: ast.expr, helpers: Helpers, site: Span) -> _Found | None:
    """None if it is not a call to an SDK."""
    endpoint = endpoint_of(place.beside(callee))
    if endpoint is None or not isinstance(place.node, ast.Call):
        return None
    provider = endpoint.client.provider or _PROVIDER_OF_API.get(endpoint.api)
    call = wire.Call(site, provider, is_responses_api=endpoint.api is Api.RESPONSES)
    found: _Found = []
    for arguments in variants(endpoint.api, unfollowed(place, place.node, Opaque(place))):
        # Alternatives never travel together, so they share no names and no budget.
        batch = next(reversed(arguments.values())).value.place.span if found else site
        for each in Body(endpoint, place, helpers, call).read(arguments):
            found.append(each if isinstance(each, Finding) else _finished(each, batch))
    return found


def _finished(request: Request, batch: Span) -> Request:
    """Where Pydantic throws, no helper gets a turn."""
    request = request._replace(batch=batch)
    for pointer, unknown in unknowns(request.schema.value):
        if isinstance(unknown, Inexpressible):
            how = f"here: {unknown.reason}"
            return request._replace(host=throwing_host("pydantic", request.schema.at(pointer), how))
    return request


def _unresolved(span: Span, reason: str) -> Request:
    schema = Traced(Unknown(reason), Origin(span, Notation.DERIVED))
    return Request(Role.RESPONSE, Delivery.GUIDANCE, schema, span)


def _unresolved_in(found: _Found) -> int:
    return sum(isinstance(each, Request) and not is_known(each.schema.value) for each in found)


def _resolved_in(found: _Found) -> int:
    return sum(isinstance(each, Request) and isinstance(each.schema.value, dict) for each in found)
