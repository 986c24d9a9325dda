"""The requests of LiteLLM's functions, and of the same methods of its `Router`."""

from promptls.frameworks.bodies import in_batch, read_body, read_member, read_schema
from promptls.frameworks.call import LibraryCall
from promptls.frameworks.litellm import rewrite
from promptls.frameworks.python_objects import rewritten_request
from promptls.frameworks.routing import api_of_id, at_provider, unknown_api
from promptls.languages.expression import Arguments, Expression
from promptls.model.request import Delivery, Request, Role
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic


def read_completion(call: LibraryCall) -> Found:
    options, api = call.options(), _api_of_call(call, position=0)
    given = options and options.member("response_format")
    yield from read_format(given, api)
    yield from with_conversion(read_body(options, api, ("tools", "functions")))


def read_responses(call: LibraryCall) -> Found:
    options, api = call.options(), _api_of_call(call, position=1)
    api = api._replace(is_responses_api=True)
    yield from read_format(options and options.member("text_format"), api)
    yield from with_conversion(read_body(options, api, ("text", "tools")))


def read_format(given: Expression | None, api: ApiCall) -> Found:
    """A Pydantic model, or a dictionary in OpenAI's shape."""
    for index, each in enumerate(given.alternatives() if given else ()):
        if pydantic.is_type(each):
            schema, name = (
                pydantic.schema_of_type(each),
                each.implied(pydantic.title(each) or "Model"),
            )
            convert = rewrite.for_format(api.model, is_class=True)
            request = rewritten_request(Role.RESPONSE, Delivery.STRICT, schema, convert, api, name)
            yield from in_batch(index, [request])
        elif schema_given := each.is_object and each.members().get("response_schema"):
            unknown = schema_given.unknown("LiteLLM's `response_schema` is not modelled")
            yield from in_batch(index, read_schema(Role.RESPONSE, Delivery.GUIDANCE, unknown, api))
        else:
            yield from in_batch(
                index, with_conversion(read_member("response_format", each.data(), api))
            )


def with_conversion(found: Found) -> Found:
    """Adds LiteLLM's conversion to requests that are written in OpenAI's shape."""
    for each in found:
        if isinstance(each, Request):
            is_tool = each.role is Role.TOOL
            step = rewrite.for_tool() if is_tool else rewrite.for_format(each.model, is_class=False)
            each = each._replace(rewrite=rewrite.chain_rewrites(each.rewrite, step), guess=None)
        yield each


def api_of(call: LibraryCall, arguments: Arguments, position: int = 0) -> ApiCall:
    """The API that the arguments of `completion` choose. CrewAI, for one, takes the same ones."""
    model, address = arguments.get(position, "model"), arguments.option("api_base", "base_url")
    if named := arguments.option("custom_llm_provider"):
        if (name := named.text()) is None:
            return unknown_api(call, named)
        return call.with_model(at_provider(call, provider_named(name), address), model)
    if model is None:
        return unknown_api(call, arguments.options())
    return api_of_id(call, model, "/", address)


def _api_of_call(call: LibraryCall, position: int) -> ApiCall:
    # A router's `model` is an alias, which may stand for any deployment.
    is_router = any(not each.package or each.first_call for each in call.chains)
    return unknown_api(call) if is_router else api_of(call, call.arguments, position)
