"""A schema that is given to a library which promptls does not read gets a note."""

import pytest
from support.markers import analyse

PYTHON = """//- app.py
import marvin
from autogen_agentchat.agents import AssistantAgent
from claude_agent_sdk import ClaudeAgentOptions, query
from pydantic import BaseModel
from strands import Agent
class Place(BaseModel):
    city: str
agent = Agent()
"""
TYPESCRIPT = """//- app.ts
import { query } from "@anthropic-ai/claude-agent-sdk"
"""


@pytest.mark.parametrize(
    "code",
    [
        PYTHON + "marvin.cast('Lyon', target=Place)",
        PYTHON + "AssistantAgent('a', output_content_type=load())",
        PYTHON + "agent('Hi', structured_output_model=Place)",
        PYTHON + "agent.structured_output(Place, 'Hi')",
        PYTHON + "query(options=ClaudeAgentOptions(output_format={'schema': load()}))",
        TYPESCRIPT + "query({ options: { outputFormat: { schema: { properties: {} } } } })",
        TYPESCRIPT + "const options = {}; options.outputFormat = load(); query({ options })",
    ],
)
def test_a_schema_under_any_option_gets_one_note(code):
    assert [each.rule for each in analyse(code).findings] == ["unresolved-schema"]


@pytest.mark.parametrize(
    "code",
    [
        PYTHON + "agent('Hi', state=Place(city='Lyon'))",
        PYTHON + "marvin.speak('Hi', output_format='mp3')",
        TYPESCRIPT + "query({ prompt: load(), options: { model: load() } })",
    ],
)
def test_other_arguments_get_none(code):
    assert not analyse(code).findings
