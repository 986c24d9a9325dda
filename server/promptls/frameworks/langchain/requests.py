"""One request for a schema, however many models it may go to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from promptls.frameworks.bodies import each_tool, in_batch, one_of_requests
from promptls.frameworks.call import LibraryCall, merge_apis
from promptls.frameworks.langchain.given_schema import HELPER, GivenSchema
from promptls.frameworks.langchain.models import ChatModel, guessed_model
from promptls.frameworks.langchain.send_plans import DEFAULT_NAME, SendPlan, as_tool
from promptls.languages.expression import Expression
from promptls.model.request import Delivery, Request, Rewrite, Role, Sent, WrappedSchema
from promptls.model.traced import Traced
from promptls.providers import profiles
from promptls.schemas.api_call import Found, request_for

# Decides how one schema is sent to a given model.
Planner = Callable[[ChatModel], SendPlan]
_ADVICE = "Give `method` and `strict` constant values"


def outputs_in(call: LibraryCall, value: Expression) -> Iterator[GivenSchema]:
    if call.is_python:
        from promptls.frameworks.langchain.pydantic import output_of
    else:
        from promptls.frameworks.langchain.zod import output_of
    return filter(None, map(output_of, value.alternatives()))


def tool_in(call: LibraryCall, value: Expression) -> GivenSchema | None:
    if call.is_python:
        from promptls.frameworks.langchain.python_tools import tool_of
    else:
        from promptls.frameworks.langchain.zod import tool_of
    return tool_of(value)


def strict_values(option: Expression | None) -> list[bool | None]:
    """Each value that `strict` may have. None means that it is not set."""
    flag = option and option.flag()
    return [True, None] if option and flag is None else [flag]


def read_tools(
    call: LibraryCall,
    tools: Expression | None,
    models: Sequence[ChatModel],
    flags: Sequence[Callable[[ChatModel], bool | None]] = (lambda _: None,),
) -> Found:
    """Each of `flags` gives one possible value of `strict` for a model."""

    def plan(given: GivenSchema, flag: Callable[[ChatModel], bool | None]) -> Planner:
        return lambda model: as_tool(given, model, flag(model))

    for value, batch in each_tool(tools) if tools else ():
        if given := tool_in(call, value):
            plans = [plan(given, flag) for flag in flags]
            yield from in_batch(batch, read_given(call, given, models, plans))


def read_given(
    call: LibraryCall, given: GivenSchema, models: Sequence[ChatModel], plans: Sequence[Planner]
) -> Found:
    """The request for one schema. There are several `plans` if `method` or `strict` is unknown."""
    yield one_of_requests((_request(call, given, models, plan) for plan in plans), _ADVICE)


def _request(
    call: LibraryCall, given: GivenSchema, models: Sequence[ChatModel], plan: Planner
) -> Request:
    planned = [(model, plan(model)) for model in models]
    by_provider = {name: each for model, each in reversed(planned) for name in model.providers}
    usual = max((each for _, each in planned), key=lambda each: each.delivery is Delivery.STRICT)
    if any(model.is_guess for model in models):
        # A setting may name a provider that is not among the likely ones.
        by_provider |= {
            e: plan(guessed_model(call, e)) for e in profiles.NAMES if e not in by_provider
        }

    def send(schema: Traced, provider: str) -> Sent:
        send_plan = by_provider.get(provider, usual)
        rewrite = send_plan.schema.rewrite
        sent = rewrite.apply(schema, provider) if rewrite else Sent(schema)
        is_usual = sent.delivery or send_plan.delivery is usual.delivery
        return sent if is_usual else sent._replace(delivery=send_plan.delivery)

    schema = usual.schema
    if len(models) > 1:
        schema = WrappedSchema(schema.schema, Rewrite(HELPER, send))
    api = merge_apis(call.api, (model.api for model in models))
    api = api._replace(is_openapi=by_provider.get("gemini", usual).is_openapi)
    title = given.schema.schema.get("title")
    return request_for(
        usual.role,
        usual.delivery,
        given.expression.implied(schema),
        api,
        name=given.name or (title if call.is_python and usual.role is Role.TOOL else None),
        description=given.description,
        default_name="" if call.is_python else DEFAULT_NAME,
    )
