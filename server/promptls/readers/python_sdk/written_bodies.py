"""Requests that are written out, though no visible SDK call sends them.

They go into a batch file, to `requests.post`, to `extra_body` or to a wrapper in another module.
"""

import ast
from collections.abc import Iterator

from promptls.model.request import OTHER_PROVIDER, Request, Role
from promptls.readers import wire
from promptls.readers.python_sdk.building import shaped
from promptls.readers.python_sdk.clients import route_to
from promptls.syntax.python.functions import keywords_of
from promptls.syntax.python.program import Module
from promptls.syntax.python.scopes import start_of
from promptls.syntax.python.tracing import to_traced
from promptls.syntax.python.values import Dictionary, Place, Slot, Value, text_of

_SCHEMA_KEYS = ("response_format", "output_config", "tools")
_OPENAI_PREFIXES = ("openai/", "azure/")


def written_requests(module: Module, sdk_calls: set[ast.Call]) -> Iterator[Request]:
    holders = (node for node in module.scopes.parents if _has_schema_key(node))
    for node in sorted(holders, key=start_of):
        place = module.place(node)
        body = None if node in sdk_calls or _is_expectation(place) else _body(place)
        if body:
            call = wire.Call(place.span.first_line(), _provider(place, body))
            for found in wire.read_body(to_traced(Slot.of(body)), call):
                if isinstance(found, Request) and _is_own(found):
                    yield found


def _is_own(request: Request) -> bool:
    """Much code only passes on what it is given, and that need not be a schema at all."""
    is_definition = request.role is Role.RESPONSE and request.envelope is not None
    return is_definition or isinstance(request.schema.value, dict)


def _has_schema_key(node: ast.AST) -> bool:
    if type(node) is ast.Dict:
        return any(isinstance(key, ast.Constant) and key.value in _SCHEMA_KEYS for key in node.keys)
    return type(node) is ast.Call and any(each.arg in _SCHEMA_KEYS for each in node.keywords)


def _is_expectation(place: Place) -> bool:
    return isinstance(place.frame.scopes.statement_of(place.node), ast.Assert)


def _body(place: Place) -> Dictionary | None:
    """Tools have other shapes in other libraries, so they count only in a whole request."""
    frame, node = place
    is_call = isinstance(node, ast.Call)
    value = (
        keywords_of(place, node.keywords) if isinstance(node, ast.Call) else _as_last_used(place)
    )
    if not isinstance(value, Dictionary):
        return None
    keys = value.members.keys()
    is_whole = "model" in keys and not keys.isdisjoint(("messages", "input"))
    members = {
        key: slot
        for key, slot in value.members.items()
        if key in ("model", *(_SCHEMA_KEYS if is_whole else ["response_format"]))
        and not (is_call and frame.module.mutations.is_changed_by_callee(slot.place.node))
    }
    return shaped(place, members)


def _as_last_used(place: Place) -> Value:
    """A variable, unlike the display that it starts as, knows of later changes."""
    frame, node = place
    scopes = frame.scopes
    match scopes.parents[node]:
        case ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name):
            variable = scopes.variable(name.id, name)
            if variable and variable.reads:
                return frame.module.value_of(variable.reads[-1])
    return frame.evaluate(node)


def _provider(place: Place, body: Dictionary) -> str | None:
    """That of the call around the body. A gateway takes model names such as `groq/llama`."""
    frame, node = place
    around = [node, *(parent for parent, _ in frame.scopes.ancestors(node))]
    call = next((each for each in around if isinstance(each, ast.Call)), None)
    if call and (provider := route_to(frame.module.value_of(call.func)).client.provider):
        return provider
    model = text_of(body.members["model"].value) if "model" in body.members else None
    is_foreign = model and "/" in model and not model.startswith(_OPENAI_PREFIXES)
    return OTHER_PROVIDER if is_foreign else None
