"""How each of LlamaIndex's LLM classes sends an output class or a tool."""

import re
from typing import NamedTuple

from promptls.frameworks.anthropic import rewrite as anthropic
from promptls.frameworks.bodies import one_of_requests
from promptls.frameworks.gemini import python_rewrite as gemini
from promptls.frameworks.openai import python_rewrite as openai
from promptls.frameworks.python_objects import rewritten_request
from promptls.model.request import Delivery, Request, Role, Sent
from promptls.model.traced import Traced
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.api_call import ApiCall
from promptls.schemas.rewrite_findings import RewriteFindings

_HELPER = "llama_index"
# The models that get a response format. For the others, an output class becomes a tool.
_NATIVE_MODELS = {
    "openai": r"o1(?!-mini)|o3|o4-mini|gpt-(4o|4\.1|5|6)",
    "anthropic": r"claude-(opus-4-[156]|sonnet-4-[56]|haiku-[45]-5|(opus|sonnet)-5(-5)?$)",
}
_TOOL_KEYWORDS = ("type", "properties", "required", "definitions", "$defs")


class Llm(NamedTuple):
    api: ApiCall
    # Its option `strict`, which applies to tools.
    is_strict: bool = False
    # It has no response format of its own, so an output class becomes a tool.
    has_only_tools: bool = False


def output_request(schema: Traced, llm: Llm, name: str | None) -> Request:
    api, as_tool = llm.api, tool_request(schema, llm, name)
    family = "openai" if steps.runs_openai_api(api.provider or "") else api.provider or ""
    native_models = None if api.is_responses_api else _NATIVE_MODELS.get(family)
    is_old_model = native_models and api.model and not re.match(native_models, api.model)
    if is_old_model or llm.has_only_tools:
        return as_tool
    api = api._replace(is_openapi=api.provider == "gemini")
    rewrite = steps.make_rewrite(_HELPER, _output)
    request = rewritten_request(Role.RESPONSE, Delivery.STRICT, schema, rewrite, api, name)
    if native_models and not api.model:
        advice = "Only newer models get a strict format: give the LLM a constant `model`"
        return one_of_requests([request, as_tool], advice)
    return request


def tool_request(schema: Traced, llm: Llm, name: Traced | str | None) -> Request:
    is_strict = llm.is_strict and steps.runs_openai_api(llm.api.provider or "")
    rewrite = steps.make_rewrite(_HELPER, _tool, llm.api.is_responses_api and not is_strict)
    delivery = Delivery.STRICT if is_strict else Delivery.GUIDANCE
    return rewritten_request(Role.TOOL, delivery, schema, rewrite, llm.api, name)


def _output(schema: Traced, report: RewriteFindings, provider: str) -> Traced | Sent:
    if steps.runs_openai_api(provider):
        return openai.rewrite(_HELPER).apply(schema, provider)
    if provider == "anthropic":
        return anthropic.python_rewrite(_HELPER).apply(schema, provider)
    if provider == "gemini":
        return gemini.response_rewrite(None).apply(schema, provider)
    return steps.not_modelled(schema, report, provider)


def _tool(schema: Traced, report: RewriteFindings, provider: str, stays_open: bool) -> Traced:
    if provider in ("gemini", "bedrock"):
        return steps.not_modelled(schema, report, provider)
    parameters = steps.only(schema, *_TOOL_KEYWORDS)
    if stays_open or not steps.runs_openai_api(provider):
        return parameters
    return parameters.changed({"additionalProperties": False})
