"""LiteLLM, instructor, Pydantic AI, LlamaIndex, CrewAI and Google ADK, as applications use them."""

import pytest
from promptls.model.finding import Severity
from promptls.model.request import Delivery
from promptls.model.values import is_known
from support.markers import analyse

BILL = """//- app.py
from pydantic import BaseModel
class Bill(BaseModel):
    counts: dict[str, int]
"""
# Each sends `schema` strictly to the model `model`.
STRICT_CALLS = {
    "litellm": """
import litellm
def ask(schema, model):
    litellm.completion(model=model, response_format=schema)
""",
    "instructor": """
import instructor
def ask(schema, model):
    client = instructor.from_provider(model, mode=instructor.Mode.RESPONSES_TOOLS)
    client.responses.create(response_model=schema)
""",
    "crewai": """
from crewai import LLM, Agent, Task
def ask(schema, model):
    Task(agent=Agent(llm=LLM(model)), response_model=schema)
""",
    "llamaindex": """
from llama_index.llms.litellm import LiteLLM
from llama_index.llms.openai import OpenAI
def ask(schema, model):
    llm = OpenAI("gpt-4.1") if model == "openai/gpt-4.1" else LiteLLM(model)
    llm.as_structured_llm(schema)
""",
    "google-adk": """
from google.adk.agents import LlmAgent
from google.adk.models.lite_llm import LiteLlm
def ask(schema, model):
    LlmAgent(name="clerk", model=LiteLlm(model=model), output_schema=schema)
""",
}


def requests(code):
    return analyse(BILL + code).reading.requests


def faults(code):
    findings = analyse(BILL + code).findings
    return [(e.span.text, e.severity) for e in findings if e.severity is not Severity.INFO]


@pytest.mark.parametrize("library", STRICT_CALLS)
def test_a_map_is_an_error_on_its_type_through_a_wrapper(library):
    code = STRICT_CALLS[library] + 'ask(Bill, "openai/gpt-4.1")'
    assert faults(code) == [("dict[str, int]", Severity.ERROR)]


@pytest.mark.parametrize("library", STRICT_CALLS)
def test_it_is_a_warning_if_the_model_is_not_known(library):
    code = STRICT_CALLS[library] + 'import os\nask(Bill, os.environ["MODEL"])'
    assert faults(code) == [("dict[str, int]", Severity.WARNING)]


@pytest.mark.parametrize("library", STRICT_CALLS)
def test_a_schema_that_cannot_be_seen_is_unchecked(library):
    [request] = requests(
        STRICT_CALLS[library] + 'import other\nask(other.load(), "openai/gpt-4.1")'
    )
    assert not is_known(request.schema.value)


@pytest.mark.parametrize(
    ("arguments", "provider"),
    [
        ('model="anthropic/claude-sonnet-4-6"', "anthropic"),
        ('model="gemini/gemini-2.5-flash"', "gemini"),
        ('model="gpt-4.1"', "openai"),
        ('model="my-deployment", custom_llm_provider="azure"', "azure"),
        ('model="openai/mine", api_base="http://localhost:8000"', "other"),
        ('model="openrouter/anthropic/claude-sonnet-4-6"', None),
    ],
)
def test_litellm_takes_the_provider_from_the_prefix(arguments, provider):
    [request] = requests(f"import litellm\nlitellm.completion({arguments}, response_format=Bill)")
    assert request.provider == provider


def test_instructor_sends_a_plain_tool_even_if_the_client_is_a_parameter():
    code = """
def ask(client):
    return client.chat.completions.create(model="gpt-4.1", response_model=list[Bill])
"""
    [request] = requests(code)
    assert (request.label, request.delivery) == ("IterableBill", Delivery.GUIDANCE)
    assert faults(code) == []


def test_pydantic_ai_is_strict_on_a_map_only_if_asked():
    code = """
from pydantic_ai import Agent, NativeOutput
from pydantic_ai.models.openai import OpenAIChatModel
Agent(OpenAIChatModel("gpt-4.1")).run_sync("Hi", output_type={})
"""
    assert faults(code.format("NativeOutput(Bill)")) == []
    assert faults(code.format("NativeOutput(Bill, strict=True)")) == [
        ("dict[str, int]", Severity.WARNING)
    ]


def test_pydantic_ai_lists_a_decorated_tool_without_its_context():
    [request] = requests("""
from pydantic_ai import Agent, RunContext
agent = Agent("anthropic:claude-sonnet-4-6")
@agent.tool
def find(ctx: RunContext[int], query: str): ...
""")
    assert (request.label, request.provider) == ("find", "anthropic")
    assert list(request.schema.value["properties"]) == ["query"]


def test_crewai_empties_a_map_in_a_class_based_tool():
    assert faults("""
from crewai import Agent
from crewai.tools import BaseTool
from crewai_tools import SerperDevTool
class Pay(BaseTool):
    name: str = "Pay a bill"
    args_schema: type[BaseModel] = Bill
Agent(llm="openai/gpt-4.1", tools=[SerperDevTool(), Pay()])
""") == [("dict[str, int]", Severity.WARNING)]


def test_instructor_is_read_on_a_client_that_it_patched_in_place():
    [request] = requests("""
import instructor, openai
client = openai.OpenAI()
instructor.patch(client)
client.chat.completions.create(model="gpt-4.1", response_model=Bill)
""")
    assert (request.library, request.provider) == ("instructor", "openai")


def test_a_call_that_is_not_modelled_is_unchecked():
    [request] = requests("""
from llama_index.program.guidance import GuidancePydanticProgram
GuidancePydanticProgram(output_cls=Bill)
""")
    assert request.schema.value.reason == "promptls does not read this call of LlamaIndex"


def test_crewai_before_version_1_only_describes_an_output_in_the_prompt():
    code = STRICT_CALLS["crewai"] + 'ask(Bill, "openai/gpt-4.1")\n//- requirements.txt\n'
    assert faults(code + "crewai[tools]>=0.95,<1.0.0") == []
    assert faults(code + "crewai>=0.95") == [("dict[str, int]", Severity.ERROR)]


def test_pydantic_ai_before_version_0_1_does_not_turn_strict_mode_on():
    code = """//- app.py
from pydantic_ai import Agent
def enter(entry): ...
Agent("openai:gpt-4.1", tools=[enter])
//- requirements.txt
"""
    assert faults(code + "pydantic-ai==0.0.17") == []
    assert faults(code + "pydantic-ai==0.1.0") == [("entry", Severity.ERROR)]


def test_crewai_renames_a_tool_of_langchain():
    [request] = requests('''
from crewai import Agent
from langchain.tools import tool
@tool("Search the web")
def search(query: str):
    """Search."""
Agent(tools=[search])
''')
    assert (request.library, request.label) == ("CrewAI", "search_the_web")


def test_crewai_takes_the_options_of_the_decorator_of_langchain():
    code = """
from crewai import Agent
from langchain.tools import tool
@tool({})
def pay(counts): ...
Agent(tools=[pay])
"""
    assert faults(code.format('description="Pay."').replace("(counts)", "(sum: int)")) == []
    [request] = requests(code.format("args_schema=Bill"))
    assert request.schema.value["properties"]["counts"]["type"] == "object"


def test_adk_does_not_hold_other_models_to_the_rules_of_the_gemini_sdk():
    code = 'from google.adk import Agent\nAgent(model="{}", output_schema=Bill)'
    assert faults(code.format("openai/gpt-4.1")) == [("dict[str, int]", Severity.ERROR)]
    for model in ("gpt-4.1", "claude-sonnet-4-5"):
        [request] = requests(code.format(model))
        assert not is_known(request.schema.value)


def test_the_response_schema_of_litellm_is_listed_as_unchecked():
    [request] = requests("""
import litellm
given = {"type": "json_object", "response_schema": Bill.model_json_schema()}
litellm.completion(model="gemini/gemini-2.5-pro", response_format=given)
""")
    assert not is_known(request.schema.value)


@pytest.mark.parametrize(("tool", "expected"), [("load()", [Severity.INFO]), ("Search()", [])])
def test_adk_names_a_tool_of_another_framework_as_unchecked_unless_it_is_ready_made(tool, expected):
    report = analyse(f"""//- app.py
from google.adk import Agent
from google.adk.tools.langchain_tool import LangchainTool
from langchain_community.tools import TavilySearchResults as Search
Agent(model="gemini-2.5-pro", tools=[LangchainTool({tool})])
""")
    assert [each.severity for each in report.findings] == expected


@pytest.mark.parametrize(
    ("registration", "library"),
    [
        ("@helper.tool\n    def find(context: RunContext, city: str): ...", "Pydantic AI"),
        ("@helper.tool_plain\n    def find(city: str): ...", "Pydantic AI"),
        ("def find(city: str): ...\n    agent.tool(retries=2)(find)", "Pydantic AI"),
        ("@server.tool\n    def find(city: str): ...", "MCP"),
    ],
)
def test_a_tool_is_found_on_an_object_of_unknown_origin(registration, library):
    [request] = analyse(f"""//- app.py
import mcp
from pydantic_ai import RunContext
def register(helper, agent, server):
    {registration}
""").reading.requests
    assert (request.library, list(request.schema.value["properties"])) == (library, ["city"])


def test_the_agent_that_a_caller_passes_decides_the_provider_of_its_tools():
    [request] = analyse("""//- app.py
from pydantic_ai import Agent
def register(helper):
    @helper.tool_plain
    def find(city: str): ...
register(Agent("anthropic:claude-opus-4-5"))
""").reading.requests
    assert request.provider == "anthropic"


def test_a_subclass_of_crewais_rag_tool_is_checked():
    code = f"{BILL}from crewai_tools import RagTool\nclass Find(RagTool):\n    args_schema = Bill"
    assert [each.rule for each in analyse(code).findings] == ["meaning-lost"]


@pytest.mark.parametrize(
    ("imported", "decorator", "library"),
    [
        ("mcp", "weather_agent.tool()", "MCP"),
        ("pydantic_ai", "observer.tool_plain", "Pydantic AI"),
        ("pydantic_ai", "observer.tool", "Pydantic AI"),
    ],
)
def test_an_objects_name_decides_only_between_libraries_in_use(imported, decorator, library):
    [request] = analyse(f"""//- app.py
import {imported}
def register(weather_agent, observer):
    @{decorator}
    def find(city: str): ...
""").reading.requests
    assert request.library == library
