"""What `--fix` must leave alone, since it cannot be sure of keeping the meaning."""

import json

import pytest

from support.fixing import check_declined, fixed_text
from support.markers import analyse

STRING, NUMBER = {"type": "string"}, {"type": "number"}


def definition(**properties):
    schema = {"type": "object", "properties": properties, "required": [*properties]}
    return json.dumps(
        {"name": "a", "strict": True, "schema": schema | {"additionalProperties": False}}
    )


@pytest.mark.parametrize(
    "field",
    [
        *(
            {"type": name}
            for name in ("string[]", "string|null", "number?", "strings", "stringArr")
        ),
        {"oneOf": [{**STRING, "nullable": True}, {**NUMBER, "nullable": True}]},
    ],
    ids=json.dumps,
)
def test_doubtful_fix_is_not_made(field):
    text = definition(a=field)
    assert analyse(text, "a.json").findings
    assert fixed_text(text, "a.json", unsafe=False) == text


@pytest.mark.parametrize(("name", "advice"), [("string[]", "`items`"), ("string|null", "a list")])
def test_type_in_the_notation_of_typescript_is_explained(name, advice):
    [finding] = analyse(definition(a={"type": name}), "a.json").findings
    assert advice in finding.message


def test_key_that_a_reference_leads_through_stays():
    text = definition(a={"oneOf": [STRING, NUMBER]}, b={"$ref": "#/properties/a/oneOf/0"})
    check_declined(text, "unsupported-keyword", "a.json", provider="anthropic")


def test_keyword_that_decides_what_is_valid_is_removed_only_on_request():
    schema = {"$schema": "http://json-schema.org/draft-04/schema#", "type": "object"}
    text = json.dumps({"contents": [], "generationConfig": {"responseSchema": schema}})
    assert fixed_text(text, "a.json", unsafe=False) == text
    assert "$schema" not in fixed_text(text, "a.json")


def test_constant_that_may_have_other_uses_is_rewritten_only_on_request():
    text = """\
const title = "City list"
const schema = { type: "object", properties: { kind: { type: "string", const: title } } }
script({ responseFormat: { name: title, schema } })
"""
    assert fixed_text(text, unsafe=False) == text
    assert 'title = "City_list"' in fixed_text(text)
