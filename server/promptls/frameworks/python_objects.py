"""Requests for the types and functions that Python's agent libraries take."""

from collections.abc import Callable

from promptls.frameworks.bodies import each_tool, in_batch, unresolved_request
from promptls.frameworks.call import has_unknown_origin
from promptls.languages.expression import Chain, Expression
from promptls.model.request import Delivery, Request, Rewrite, Role, WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.api_call import ApiCall, Found, request_for


def rewritten_request(
    role: Role,
    delivery: Delivery,
    schema: Traced,
    rewrite: Rewrite | None,
    api: ApiCall,
    name: Traced | str | None = None,
) -> Request:
    """A request whose schema goes through `rewrite`.

    Pass `name` as a string if the library generates it: no rule checks such a name.
    """
    request = request_for(role, delivery, schema.derived(WrappedSchema(schema, rewrite)), api)
    if isinstance(name, Traced):
        return request._replace(name=name)
    return request._replace(default_name=name or "")


def read_tool_list(
    tools: Expression | None,
    api: ApiCall,
    read: Callable[[Expression], Found | None],
    *packages: str,
) -> Found:
    """Reads each tool. `read` returns None for one that it does not recognise.

    Such a tool is reported as unchecked, unless it is a ready-made one from `packages`.
    """
    for tool, batch in each_tool(tools) if tools else ():
        if (found := read(tool)) is not None:
            yield from in_batch(batch, found)
        elif not is_ready_made(tool.chains(), packages):
            yield unresolved_request(Role.TOOL, tool, api)


def made_by(given: Expression, package: str, *names: str) -> Chain | None:
    """The call that makes the value, if it is one of these from `package`."""
    chains = (each for each in given.chains() if each.is_from(package) and each.arguments)
    return next((each for each in chains if each.name in names), None)


def argument(chain: Chain | None, position: int | None, *keywords: str) -> Expression | None:
    """An argument of the chain's last call, by position or by the first keyword that is given."""
    arguments = chain.arguments if chain else None
    found = (arguments.get(position, keyword) for keyword in keywords) if arguments else ()
    return next(filter(None, found), None)


def is_ready_made(chains: list[Chain], packages: tuple[str, ...]) -> bool:
    """True for a tool that the library itself defines, such as a web search."""
    return bool(chains) and all(
        each.is_from(*packages) and not each.is_subclassed and not has_unknown_origin(each)
        for each in chains
    )
