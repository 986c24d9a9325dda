import json

import pytest

from promptls.analysis.sent import sent_text
from support.markers import DEFAULT_NAME, analyse

CLOSED = {"type": "object", "properties": {}, "additionalProperties": False}


def shown(text, name=DEFAULT_NAME):
    report = analyse(text, name)
    title, body = sent_text(report, report.reading.requests[0])
    return title, json.loads(body)


@pytest.mark.parametrize(
    "definition",
    [
        {"name": "a", "schema": CLOSED},
        {"name": "a", "description": "A.", "strict": False, "schema": CLOSED},
        {"strict": True, "schema": CLOSED},
        {"name": "a", "input_schema": CLOSED},
    ],
)
def test_definition_that_nothing_rewrites_gains_and_loses_nothing(definition):
    assert shown(json.dumps(definition), "a.json")[1] == definition


def test_title_says_when_the_json_is_not_what_the_model_reads():
    title, body = shown(f'defSchema("BOAT", {json.dumps(CLOSED)})')
    assert (title, body) == ("BOAT as JSON Schema, before it is written into the prompt", CLOSED)
