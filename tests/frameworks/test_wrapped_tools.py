"""Libraries see a tool's signature through `functools.wraps`, as `inspect.signature` does."""

import pytest
from promptls.analysis.coverage import schema_uses
from support.scenarios import check_folder, outline

FUNCTIONS = '''
import functools
def logged(function):
    @functools.wraps(function)
    def inner(*args, **kwargs):
        return function(*args, **kwargs)
    return inner
def updated(function):
    def inner(*args, **kwargs):
        return function(*args, **kwargs)
    functools.update_wrapper(inner, function)
    return inner
def locate(point: tuple[int, int]):
    """Names a place."""
'''
USES = [
    "from google.adk.agents import Agent\nAgent(name='a', model='gemini-2.5-pro', tools=[TOOL])",
    "from google.adk.tools import FunctionTool\nFunctionTool(TOOL)",
    "from langchain.agents import create_agent\ncreate_agent('openai:gpt-4o', tools=[TOOL])",
    "from langchain_core.tools import StructuredTool\nStructuredTool.from_function(TOOL)",
    "from langchain_core.tools import tool\ntool(TOOL)",
    "from llama_index.core.tools import FunctionTool\nFunctionTool.from_defaults(TOOL)",
    "from pydantic_ai import Agent\nAgent('openai:gpt-4o', tools=[TOOL])",
    "from agents import function_tool\nfunction_tool(TOOL)",
    "from mcp.server.fastmcp import FastMCP\nFastMCP('a').tool()(TOOL)",
    "from mcp.server.fastmcp import FastMCP\nFastMCP('a').add_tool(TOOL)",
    "from anthropic import Anthropic, beta_tool\n"
    "Anthropic().beta.messages.tool_runner(model='claude-opus-4-5', tools=[beta_tool(TOOL)])",
    "import ollama\nollama.chat(model='llama3.1', tools=[TOOL])",
    "from google import genai\n"
    "genai.Client().models.generate_content(model='gemini-2.5-pro', config={'tools': [TOOL]})",
]


def reports_for(folder, code):
    (folder / "app.py").write_text(FUNCTIONS + code)
    return check_folder(folder)


@pytest.mark.parametrize("use", USES)
def test_a_wrapped_function_is_checked_as_the_function_itself(tmp_path, use):
    plain = outline(reports_for(tmp_path, use.replace("TOOL", "locate")))
    assert [each.split()[1] for each in plain[0]] == ["checked"]
    assert outline(reports_for(tmp_path, use.replace("TOOL", "logged(updated(locate))"))) == plain


@pytest.mark.parametrize("use", USES)
def test_the_function_that_a_caller_passes_is_found_through_its_wrapper(tmp_path, use):
    imports, call = use.replace("TOOL", "logged(function)").split("\n")
    code = f"{imports}\ndef register(function):\n    return {call}\nregister(locate)"
    assert [(e.name, e.status) for e in schema_uses(reports_for(tmp_path, code))] == [
        ("locate", "checked")
    ]


@pytest.mark.parametrize("use", USES)
def test_a_wrapper_whose_signature_cannot_be_seen_is_unchecked(tmp_path, use):
    listed, found = outline(reports_for(tmp_path, use.replace("TOOL", "logged(load())")))
    assert [each.split()[1] for each in listed] == ["unchecked"]
    assert {finding for finding, _ in found} == {"app info unresolved-schema"}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("inner.__name__ = 'find it'", ["error invalid-name", "error missing-items"]),
        ("inner.__name__ = function.__name__ + '_logged'", ["error missing-items"]),
        ("if name: inner.__name__ = name", ["error missing-items"]),
        ("inner.__annotations__['point'] = str", ["info unresolved-schema"]),
        ("del inner.__wrapped__", []),
    ],
)
def test_what_the_code_changes_by_hand_counts(tmp_path, change, expected):
    code = f"""from langchain.agents import create_agent
def changed(function, name=None):
    @functools.wraps(function)
    def inner(city: str): ...
    {change}
    return inner
create_agent("openai:gpt-4o", tools=[changed(locate)])"""
    _, found = outline(reports_for(tmp_path, code))
    assert [finding.removeprefix("app ") for finding, _ in found] == expected


def test_a_name_that_is_assigned_after_a_decorator_made_the_tool_is_not_sent(tmp_path):
    code = """from mcp.server.fastmcp import FastMCP
@FastMCP("a").tool()
def find(city: str): ...
find.__name__ = "find it"
"""
    assert outline(reports_for(tmp_path, code))[1] == []
