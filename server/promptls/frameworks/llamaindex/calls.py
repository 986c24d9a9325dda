"""Where LlamaIndex takes output classes and tools, and which LLM gets them."""

import re
from collections.abc import Sequence

from promptls.frameworks.bodies import in_batch, unresolved_request
from promptls.frameworks.call import LibraryCall, constructor_of
from promptls.frameworks.litellm import calls as litellm
from promptls.frameworks.llamaindex import rewrite
from promptls.frameworks.llamaindex.rewrite import Llm
from promptls.frameworks.python_objects import argument, made_by, read_tool_list, rewritten_request
from promptls.frameworks.routing import at_provider, merge_or_unknown, unknown_api
from promptls.languages.expression import Chain, Expression
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import type_inspection
from promptls.schemas.pydantic.signatures import Signature

_PACKAGE = "llama_index"
_LLMS = "llama_index.llms."
# A parameter's line in Sphinx's, Google's or Javadoc's style, as LlamaIndex finds them.
_PARAMETER_PATTERNS = (
    r":param (\w+): (.+)",
    r"(?m)^[ \t]*(\w+)\s*\(.*?\):\s*(.+)$",
    r"@param (\w+)\s+(.+)",
)


def read_structured(call: LibraryCall) -> Found:
    return _read_output(call.arguments.get(0, "output_cls"), _llm_of(call, call.chains))


def read_engine(call: LibraryCall) -> Found:
    return _read_output(call.arguments.option("output_cls"), _given_llm(call))


def read_program(call: LibraryCall) -> Found:
    is_text = call.chains[0].links[-2].name.endswith("CompletionProgram")
    given, llm = call.arguments.get(1 if is_text else 0, "output_cls"), _given_llm(call)
    for each in given.alternatives() if given else ():
        schema, name = pydantic.schema_of_type(each), pydantic.title(each)
        yield _in_prompt(schema, llm, name) if is_text else rewrite.tool_request(schema, llm, name)


def read_parser(call: LibraryCall) -> Found:
    given, llm = call.arguments.get(0, "output_cls"), Llm(unknown_api(call))
    for each in given.alternatives() if given else ():
        yield _in_prompt(pydantic.schema_of_type(each), llm, pydantic.title(each))


def read_tool_call(call: LibraryCall) -> Found:
    return _read_tools(call.arguments.get(0, "tools"), _llm_of(call, call.chains))


def read_agent(call: LibraryCall) -> Found:
    call.record_if_incomplete(call.arguments.options())
    llm, is_factory = _given_llm(call), call.name.startswith("from_")
    yield from _read_output(call.arguments.option("output_cls"), llm)
    tools = call.arguments.get(0 if is_factory else None, "tools")
    is_react = any(link.name == "ReActAgent" for link in call.chains[0].links)
    for found in _read_tools(tools or call.arguments.option("tools_or_functions"), llm):
        if is_react and isinstance(found, Request):  # It describes its tools in the prompt.
            found = found._replace(delivery=Delivery.PROMPT, rewrite=None)
        yield found


def read_tool_definition(call: LibraryCall) -> Found:
    return _read_tool(call.result, Llm(unknown_api(call))) or iter(())


def _read_output(given: Expression | None, llm: Llm) -> Found:
    for index, each in enumerate(given.alternatives() if given else ()):
        request = rewrite.output_request(pydantic.schema_of_type(each), llm, pydantic.title(each))
        yield from in_batch(("output", index), [request])


def _in_prompt(schema: Traced, llm: Llm, name: str | None) -> Request:
    return rewritten_request(Role.RESPONSE, Delivery.PROMPT, schema, None, llm.api, name)


def _read_tools(tools: Expression | None, llm: Llm) -> Found:
    return read_tool_list(tools, llm.api, lambda tool: _read_tool(tool, llm), _PACKAGE)


def _read_tool(tool: Expression, llm: Llm) -> Found | None:
    made = made_by(tool, _PACKAGE, "from_defaults")
    made = made if made and made.links[-2].name == "FunctionTool" else None
    function = argument(made, 0, "fn", "async_fn") or tool
    signature, given_name = Signature.of(function), argument(made, 1, "name")
    if model := argument(made, None, "fn_schema"):
        schema = pydantic.schema_of_type(model)
    elif signature and not argument(made, None, "tool_metadata", "partial_params"):
        schema = _schema_of_function(signature)
    else:
        return iter([unresolved_request(Role.TOOL, function, llm.api)]) if made else None
    name = given_name.data() if given_name else signature and signature.tool_name
    return iter([rewrite.tool_request(schema, llm, name)])


def _schema_of_function(signature: Signature) -> Traced:
    found = (
        each
        for pattern in _PARAMETER_PATTERNS
        for each in re.findall(pattern, signature.docstring or "")
    )
    descriptions = {name: text.strip() for name, text in reversed(list(found))}
    return signature.without(lambda each: type_inspection.is_annotated_as(each, "Context")).schema(
        descriptions
    )


def _given_llm(call: LibraryCall) -> Llm:
    """Without one, the library takes `Settings.llm`, which any file may have set."""
    given = call.arguments.option("llm")
    call.ask_callers_about(given)
    return _llm_of(call, given.chains() if given else [])


def _llm_of(call: LibraryCall, chains: Sequence[Chain]) -> Llm:
    api = merge_or_unknown(call, (_api_of(call, each) for each in chains))
    made = [each.first_call for each in chains]
    flags = [each and each.arguments and each.arguments.option("strict") for each in made]
    is_strict = bool(flags) and all(each and each.flag() for each in flags)
    has_only_tools = any(each.is_from(f"{_LLMS}gemini", f"{_LLMS}vertex") for each in chains)
    return Llm(api, is_strict, has_only_tools)


def _api_of(call: LibraryCall, chain: Chain) -> ApiCall:
    made = constructor_of(chain)
    if not made or not chain.package.startswith(_LLMS):
        return unknown_api(call)
    vendor = chain.package.removeprefix(_LLMS).partition(".")[0]
    if vendor == "litellm":
        return litellm.api_of(call, made.arguments)
    api = at_provider(call, provider_named(vendor), made.arguments.option("api_base"))
    api = api._replace(is_responses_api="Responses" in made.name)
    model = made.arguments.get(0, "model")
    call.ask_callers_about(model)
    return call.with_model(api, model)
