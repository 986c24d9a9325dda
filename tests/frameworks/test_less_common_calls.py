"""Calls that no recorded program makes. Each must be found, with its schema."""

import pytest
from promptls.model.request import Delivery, Role
from support.markers import analyse

PYTHON = """from pydantic import BaseModel
from llama_index.core.output_parsers import PydanticOutputParser
from llama_index.core.program import FunctionCallingProgram, LLMTextCompletionProgram
from llama_index.llms.openai import OpenAI
from openai.lib._pydantic import to_strict_json_schema
from pydantic_ai import Agent, FunctionToolset, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.azure import AzureProvider
class Place(BaseModel):
    city: str
def look_up(city: str): ...
llm = OpenAI(model="gpt-4o")
"""
TYPESCRIPT = """import { z } from "zod"
import { Agent } from "@mastra/core/agent"
import { createStep } from "@mastra/core/workflows"
import { registerAppTool } from "@modelcontextprotocol/ext-apps/server"
import { zodFunction } from "openai/helpers/zod"
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"
const Place = z.object({ city: z.string() })
"""
STRICT_RESPONSE, IN_PROMPT = (Role.RESPONSE, Delivery.STRICT), (Role.RESPONSE, Delivery.PROMPT)
STRICT_TOOL, TOOL = (Role.TOOL, Delivery.STRICT), (Role.TOOL, Delivery.GUIDANCE)


def request_of(code, name="app.py"):
    report = analyse((PYTHON if name == "app.py" else TYPESCRIPT) + code, name)
    [request] = report.reading.requests
    assert list(request.schema.value["properties"]) == ["city"]
    assert not report.findings
    return request


def how_sent(request):
    return request.role, request.delivery


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("index.as_query_engine(output_cls=Place, llm=llm)", STRICT_RESPONSE),
        ("FunctionCallingProgram.from_defaults(output_cls=Place, llm=llm)", TOOL),
        ("LLMTextCompletionProgram.from_defaults(output_cls=Place, llm=llm)", IN_PROMPT),
        ("PydanticOutputParser(Place)", IN_PROMPT),
        ("FunctionToolset([look_up])", TOOL),
    ],
)
def test_python_call(code, expected):
    assert how_sent(request_of(code)) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            'const agent = new Agent({ model: "openai/gpt-4o" })\n'
            "createStep(agent, { structuredOutput: { schema: Place } })",
            STRICT_RESPONSE,
        ),
        ('registerAppTool(server, "look_up", { inputSchema: Place }, () => {})', TOOL),
    ],
)
def test_typescript_call(code, expected):
    assert how_sent(request_of(code, "app.ts")) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("OpenAI(model=load()).as_structured_llm(Place)", [STRICT_RESPONSE, TOOL]),
        ("Tool(look_up, strict=load())", [STRICT_TOOL, TOOL]),
    ],
)
def test_an_unknown_option_makes_a_guess(code, expected):
    request = request_of(code)
    assert list(map(how_sent, (request, *request.guess.alternatives))) == expected


def test_a_provider_object_of_pydantic_ai_names_the_provider():
    code = 'Agent(OpenAIChatModel("gpt-4o", provider=AzureProvider()), output_type=Place)'
    assert request_of(code).provider == "azure"


def test_openai_s_own_conversion_is_applied_in_a_written_format():
    request = request_of(
        'definition = {"name": "a", "strict": True, "schema": to_strict_json_schema(Place)}\n'
        "client.chat.completions.create("
        'response_format={"type": "json_schema", "json_schema": definition})'
    )
    sent = request.rewrite.apply(request.schema, "openai")
    assert sent.schema.value["additionalProperties"] is False


@pytest.mark.parametrize(
    "code",
    [
        "zodFunction({ ...load(), parameters: Place })",
        "betaZodTool({ ...load(), inputSchema: Place })",
    ],
)
def test_a_name_that_may_be_in_a_spread_is_unchecked_and_not_missing(code):
    [finding] = analyse(TYPESCRIPT + code, "app.ts").findings
    assert finding.rule == "unresolved-schema"
    assert finding.message.startswith("The name cannot be checked")
