"""Hover and completion in Python."""

import pytest

from promptls.analysis.completion import complete
from promptls.analysis.cursor import Cursor
from promptls.analysis.preview import hover
from support.markers import cursor, project

CODE = """
import openai
from pydantic import BaseModel
class Step(BaseModel):
    why: str
class Reply(BaseModel):
    steps: list[Step]
PLACE = {"type": "object", "properties": {"city": {"type": "string"}}}
OTHER = {"type": "object"}
openai.responses.parse(text_format=Reply, tools=[{"name": "f", "parameters": PLACE}])
print(Step, Reply, PLACE, OTHER)
"""


def at_cursor(text):
    analysis, _ = project(text, "app.py")
    path, offset = cursor(text, "app.py")
    return analysis, Cursor(analysis.files.read(path), offset)


def hovered(before):
    analysis, at = at_cursor(CODE.replace(before, before + "$0"))
    return hover([analysis.check(at.source.path)], at)


@pytest.mark.parametrize(
    ("before", "shown"),
    [
        ("class Rep", "steps: Array<Step>"),
        ("text_format=Rep", "steps: Array<Step>"),
        ("print(St", "why: string"),
        ("print(Step, Re", "steps: Array<Step>"),
        ("\nPLA", "city?: string"),
        ("Reply, PL", "city?: string"),
    ],
)
def test_hover_on_a_name_shows_its_type(before, shown):
    assert shown in hovered(before).code


@pytest.mark.parametrize("before", ["\nOTH", "\npri", "import op"])
def test_no_hover_on_what_is_not_sent(before):
    assert hovered(before) is None


@pytest.mark.parametrize(
    ("typed", "label"),
    [('{"type": "object", "addi$0', "additionalProperties"), ('{"type": "$0', "object")],
)
def test_completion_in_a_call_that_is_still_open(typed, label):
    text = f'import openai\nopenai.responses.create(tools=[{{"name": "f", "parameters": {typed}\n'
    assert label in [each.label for each in complete(*at_cursor(text))]
