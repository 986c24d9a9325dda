"""The output schema and the tools of an agent of Google's ADK."""

from functools import cache

from promptls.frameworks.bodies import in_batch, unresolved_request
from promptls.frameworks.call import LibraryCall, has_unknown_origin, merge_apis, with_provider
from promptls.frameworks.gemini import pydantic as gemini
from promptls.frameworks.litellm import calls as litellm
from promptls.frameworks.litellm import rewrite as litellm_rewrite
from promptls.frameworks.python_objects import (
    argument,
    is_ready_made,
    made_by,
    read_tool_list,
    rewritten_request,
)
from promptls.frameworks.routing import api_of_id, unknown_api
from promptls.languages.expression import Chain, Expression
from promptls.model.request import (
    OTHER_PROVIDER,
    Delivery,
    Request,
    Rewrite,
    Role,
    Sent,
    WrappedSchema,
)
from promptls.model.traced import Traced
from promptls.providers.table import maker_of
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.api_call import ApiCall, Found, request_for
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import type_inspection
from promptls.schemas.pydantic.signatures import Signature, ToolParameter, schema_of_field
from promptls.schemas.rewrite_findings import RewriteFindings

_PACKAGE = "google.adk"
_FUNCTION_TOOLS = ("FunctionTool", "LongRunningFunctionTool")
_FOREIGN_TOOLS = ("langchain_community", "langchain_tavily", "crewai_tools")
_OWN_PREFIXES = ("projects", "models", "apigee")


def read_agent(call: LibraryCall) -> Found:
    call.record_if_incomplete(call.arguments.options())
    model, tools = call.arguments.option("model"), call.arguments.option("tools")
    api, is_gemini_sdk = _api_of(call, model), not (model and _is_litellm(model))
    given = call.arguments.option("output_schema")
    for index, each in enumerate(given.alternatives() if given else ()):
        if not is_gemini_sdk:
            request = _litellm_output(each, api)
        elif tools and tools.items():
            request = _output_tool(each, api)
        elif api.provider == "anthropic" or maker_of(api.model or "") == "openai":
            unknown = each.unknown("what ADK sends to this model is not modelled")
            request = request_for(Role.RESPONSE, Delivery.GUIDANCE, unknown, api)
        else:
            wrapped = gemini.response_schema(None, each)
            if api.provider is None and wrapped.rewrite:
                wrapped = WrappedSchema(wrapped.schema, _only_for_gemini(wrapped.rewrite))
            schema = each.implied(wrapped)
            openapi = api._replace(is_openapi=True)
            request = request_for(Role.RESPONSE, Delivery.STRICT, schema, openapi)
            request = request._replace(may_be_vertex=True)
        yield from in_batch(("output", index), [request])
    found = read_tool_list(tools, api, lambda tool: _read_tool(tool, api), _PACKAGE)
    yield from found if is_gemini_sdk else litellm.with_conversion(found)


def read_tool_definition(call: LibraryCall) -> Found:
    return _read_tool(call.result, _probably_gemini(call)) or iter(())


@cache
def _only_for_gemini(rewrite: Rewrite) -> Rewrite:
    """Another model's request does not pass through Gen AI's SDK, which therefore cannot throw."""

    def apply(schema: Traced, provider: str) -> Sent:
        return rewrite.apply(schema, provider) if provider == "gemini" else Sent(schema)

    return rewrite._replace(apply=apply)


def _output_tool(given: Expression, api: ApiCall) -> Request:
    """Outside Vertex AI, an agent that has tools returns its output through an extra tool."""
    is_object = pydantic.model_kind(given) is not None or not pydantic.is_type(given)
    schema = pydantic.type_or_data(given) if is_object else schema_of_field("items", given)
    return _tool(schema, "set_model_response", api)


def _litellm_output(given: Expression, api: ApiCall) -> Request:
    rewrite = litellm_rewrite.chain_rewrites(
        steps.make_rewrite("LiteLlm", _made_strict), litellm_rewrite.for_format(api.model, False)
    )
    schema = pydantic.type_or_data(given)
    return rewritten_request(
        Role.RESPONSE, Delivery.STRICT, schema, rewrite, api, pydantic.title(given)
    )


def _made_strict(schema: Traced, report: RewriteFindings, provider: str) -> Traced:
    def make_strict(node: Traced) -> Traced:
        if "$ref" in node.value:
            return steps.only(node, "$ref")
        has_fields = "properties" in node.value
        return steps.all_required(steps.closed(node, report)) if has_fields else node

    if provider == "gemini":
        return schema
    return steps.each_node(steps.with_root_inlined(schema), make_strict)


def _read_tool(tool: Expression, api: ApiCall) -> Found | None:
    if agent := argument(made_by(tool, _PACKAGE, "AgentTool"), 0, "agent"):
        made = made_by(agent, _PACKAGE, "Agent", "LlmAgent")
        model, name = argument(made, None, "input_schema"), argument(made, None, "name")
        if model is None:  # ADK then sends its own schema, of one string.
            return iter(())
        schema = pydantic.schema_of_type(model)
        return iter(
            [
                rewritten_request(
                    Role.TOOL, Delivery.GUIDANCE, schema, None, api, name and name.data()
                )
            ]
        )
    if foreign := argument(made_by(tool, _PACKAGE, "LangchainTool", "CrewaiTool"), 0, "tool"):
        unknown = foreign.unknown("ADK's conversion of another framework's tool is not modelled")
        note = request_for(Role.TOOL, Delivery.GUIDANCE, unknown, api)
        return iter([] if is_ready_made(foreign.chains(), _FOREIGN_TOOLS) else [note])
    function = argument(made_by(tool, _PACKAGE, *_FUNCTION_TOOLS), 0, "func")
    if signature := Signature.of(function or tool):
        signature = signature.without(_is_context)
        if not signature.parameters:  # It is declared with no schema.
            return iter(())
        request = _tool(signature.schema({}), signature.name, api)
        return iter([request._replace(name=signature.tool_name)])
    return iter([unresolved_request(Role.TOOL, function, api)]) if function else None


def _tool(schema: Traced, name: str, api: ApiCall) -> Request:
    rewrite = steps.make_rewrite(_PACKAGE, _as_parameters, name)
    return rewritten_request(Role.TOOL, Delivery.GUIDANCE, schema, rewrite, api, name)


def _as_parameters(schema: Traced, report: RewriteFindings, provider: str, name: str) -> Traced:
    return steps.without(schema, "description").changed({"title": f"{name}Params"})


def _is_context(parameter: ToolParameter) -> bool:
    is_named = parameter.name in ("tool_context", "input_stream")
    return is_named or type_inspection.is_annotated_as(parameter, "ToolContext", "Context")


def _is_litellm(model: Expression) -> bool:
    return bool(made_by(model, _PACKAGE, "LiteLlm")) or _is_litellm_id(model)


def _is_litellm_id(model: Expression) -> bool:
    """ADK hands an id such as `openai/gpt-4o` to LiteLLM."""
    prefix, _, name = (model.text() or "").partition("/")
    return bool(name) and prefix not in _OWN_PREFIXES


def _api_of(call: LibraryCall, model: Expression | None) -> ApiCall:
    """With no model, an agent takes its parent's, or else Gemini."""
    apis = []
    call.ask_callers_about(model)
    for each in model.alternatives() if model else ():
        objects = [chain for chain in each.chains() if chain.is_from(_PACKAGE)]
        apis += [_api_of_object(call, e) for e in objects] or [_api_of_id(call, each)]
    return merge_apis(_probably_gemini(call), apis)


def _probably_gemini(call: LibraryCall) -> ApiCall:
    return call.api._replace(likely_providers=("gemini", OTHER_PROVIDER))


def _api_of_id(call: LibraryCall, model: Expression) -> ApiCall:
    if _is_litellm_id(model):
        return api_of_id(call, model, "/")
    name = model.text()
    return with_provider(call.api, "gemini").with_model(name) if name else _probably_gemini(call)


def _api_of_object(call: LibraryCall, chain: Chain) -> ApiCall:
    if has_unknown_origin(chain) or chain.arguments is None:
        return unknown_api(call)
    if chain.name == "LiteLlm":
        return litellm.api_of(call, chain.arguments)
    provider = (
        "gemini" if chain.name == "Gemini" else "anthropic" if "Claude" in chain.name else None
    )
    api = with_provider(unknown_api(call), provider)
    return call.with_model(api, argument(chain, None, "model"))
