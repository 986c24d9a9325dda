"""Genkit's generations, prompts and tools. A flow's schemas never reach a model."""

from promptls.frameworks.bodies import each_tool, in_batch, read_schema, unresolved_request
from promptls.frameworks.call import LibraryCall, has_unknown_origin, map_alternatives
from promptls.frameworks.genkit.models import GenkitModel, model_of
from promptls.frameworks.genkit.rewrite import as_output, as_tool
from promptls.languages.expression import Expression
from promptls.model.request import Delivery, Role
from promptls.schemas.api_call import ApiCall, Found

_TOOL_HELPERS = ("defineTool", "dynamicTool", "defineInterrupt", "tool", "interrupt")
# With the other formats, such as `jsonl`, the schema is at most described in the prompt.
_ENFORCED_FORMATS = ("json", "array")


def read_generation(call: LibraryCall) -> Found:
    options = call.arguments.get(0)
    if options is None:
        return
    # `generate` is a common name, so on an unknown object only Genkit's own options count.
    is_certain = call.name == "definePrompt" or not all(map(has_unknown_origin, call.chains))
    output, tools = options.member("output"), options.member("tools")
    if is_certain:
        call.record_if_incomplete(options)
    elif not options.at("output.schema"):
        return
    if not output and not tools:
        return
    model = model_of(call, options.member("model"))
    for index, each in enumerate(output.alternatives() if output else ()):
        yield from in_batch(index, _read_output(each, model, has_tools=tools is not None))
    for tool, batch in each_tool(tools) if tools else ():
        yield from in_batch(batch, _read_listed_tool(tool, model.api))


def read_tool_helper(call: LibraryCall) -> Found:
    tool = call.arguments.get(0)
    if tool and (tool.member("inputSchema") or not all(map(has_unknown_origin, call.chains))):
        yield from _read_tool(tool, model_of(call, None).api)


def _read_output(output: Expression, model: GenkitModel, has_tools: bool) -> Found:
    schema = output.member("jsonSchema") or output.member("schema")
    if schema is None:
        if output.has_unknown_members:
            yield unresolved_request(Role.RESPONSE, output, model.api)
        return
    kind, flag = output.member("format"), output.member("constrained")
    is_in_request = (
        (kind is None or kind.text() in _ENFORCED_FORMATS)
        and (flag is None or flag.flag())
        # The older plugins cannot combine a schema with tools.
        and not (has_tools and model.has_openapi_output)
    )
    is_gemini = model.api.provider == "gemini"
    delivery = (
        (Delivery.STRICT if is_gemini else Delivery.LOOSE) if is_in_request else Delivery.PROMPT
    )
    wrapped = map_alternatives(schema, lambda each: as_output(each, model.has_openapi_output))
    api = model.api._replace(is_openapi=model.has_openapi_output)
    yield from read_schema(Role.RESPONSE, delivery, wrapped, api, default_name="output")


def _read_listed_tool(tool: Expression, api: ApiCall) -> Found:
    """Skips a tool that is listed by name, and a prompt. Both are read where they are defined."""
    chain = next(iter(tool.chains()), None)
    given = chain and chain.arguments and chain.arguments.get(0)
    if chain and given and chain.name in _TOOL_HELPERS:
        yield from _read_tool(given, api)
    elif tool.has_unknown_members and not (chain and chain.name == "definePrompt"):
        yield unresolved_request(Role.TOOL, tool, api)


def _read_tool(tool: Expression, api: ApiCall) -> Found:
    schema = tool.member("inputJsonSchema") or tool.member("inputSchema")
    if schema:
        name, description = tool.member("name"), tool.member("description")
        sent_name = name and name.data()
        if sent_name and isinstance(sent_name.value, str) and "/" in sent_name.value:
            # Only the part after a namespace is sent.
            sent_name = sent_name.derived(sent_name.value.rpartition("/")[2])
        yield from read_schema(
            Role.TOOL,
            Delivery.GUIDANCE,
            map_alternatives(schema, as_tool),
            api._replace(is_openapi=True),
            name=sent_name,
            description=description and description.data(),
        )
    elif tool.has_unknown_members:
        yield unresolved_request(Role.TOOL, tool, api)
