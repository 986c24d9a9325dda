"""Mistakes in a schema that no provider sees."""

import json

import pytest

from support.markers import analyse, check
from support.schemas import INTEGER, STRING, array, bare, on_bare

OBJECT = {"type": "object", "properties": {"b": STRING}}
DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
DRAFT_2020 = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": "text"}, "error invalid-type /type"),
        ({"type": ["string", None]}, "error invalid-type /type/1"),
        ({"type": {"type": "string"}}, "error invalid-type /type"),
        ({"type": []}, "error invalid-keyword-value /type"),
        ({"type": ["null", "null"]}, "error invalid-keyword-value /type/1"),
        (STRING | {"maxLength": "3"}, "error invalid-keyword-value /maxLength"),
        (STRING | {"maxLength": -1}, "error invalid-keyword-value /maxLength"),
        (STRING | {"required": True}, "error invalid-keyword-value /required"),
        (INTEGER | {"minimum": True}, "error invalid-keyword-value /minimum"),
        (INTEGER | {"exclusiveMinimum": True}, "error invalid-keyword-value /exclusiveMinimum"),
        (OBJECT | {"required": ["b", "b"]}, "error invalid-keyword-value /required/1"),
        (array("string"), "error invalid-keyword-value /items"),
        ({"anyOf": []}, "error invalid-keyword-value /anyOf"),
        ({"anyOf": [STRING, None]}, "error not-a-schema /anyOf/1"),
        (STRING | {"pattern": "[a-"}, "error invalid-pattern /pattern"),
        (STRING | {"pattern": "(?P<a>b)"}, "warning invalid-pattern /pattern"),
        ({"patternProperties": {"(": {}}}, "error invalid-pattern /patternProperties/("),
        (STRING | {"maxLenght": 3}, "warning misspelt-keyword /maxLenght"),
        ({"ref": "#"}, "warning misspelt-keyword /ref"),
        ({"type": "object", "b": STRING}, "warning misplaced-key /b"),
        (INTEGER | {"maxLength": 3}, "warning inapplicable-keyword /maxLength"),
        (OBJECT | array() | {"required": ["b"]}, "warning inapplicable-keyword /properties"),
        (OBJECT | {"required": ["c"]}, "warning undeclared-required /required/0"),
        (
            {"anyOf": [OBJECT | {"required": ["c"]}]},
            "warning undeclared-required /anyOf/0/required/0",
        ),
        (array(minItems=2, maxItems=1), "warning contradictory-bounds /minItems"),
        (INTEGER | {"minimum": 1, "exclusiveMaximum": 1}, "warning contradictory-bounds /minimum"),
        (STRING | {"enum": []}, "warning empty-enum /enum"),
        (STRING | {"enum": ["a", "a"]}, "warning duplicate-enum-value /enum/1"),
        (STRING | {"enum": ["a", None]}, "warning mismatched-value /enum/1"),
        (STRING | {"enum": [1, 2]}, "warning mismatched-value /enum"),
        (INTEGER | {"const": True}, "warning mismatched-value /const"),
        (INTEGER | {"default": 1.5}, "warning mismatched-value /default"),
        (INTEGER | {"default": 0, "minimum": 1}, "warning mismatched-value /default"),
        ({"enum": ["a"], "default": "b"}, "warning mismatched-value /default"),
    ],
)
def test_a_mistake_gets_one_finding(schema, expected):
    assert on_bare(schema) == [expected]


@pytest.mark.parametrize(
    "schema",
    [
        True,
        False,
        STRING | {"default": None},
        STRING | {"nullable": True, "enum": ["a", None], "example": "a"},
        STRING | {"x-descriptio": "a", "markdownDescription": "a", "errorMessage": "a"},
        STRING | {"pattern": r"^\p{L}(?<n>[^])[\w-.]\-$"},
        STRING | {"minLength": 2.0, "maxLength": 2},
        STRING | {"name": "a", "label": "a", "unit": "cm", "order": 1, "time": 1, "text": "a"},
        INTEGER | {"minimum": 0, "exclusiveMinimum": True, "format": "int32"},
        {"type": "number", "default": 1, "enum": [1, 1.5]},
        {"enum": [1, True, [1], [True], {"a": 0}, {"a": False}]},
        {"type": ["string", "integer"], "minLength": 1, "minimum": 1},
        array([STRING, INTEGER], additionalItems=False),
        OBJECT | {"anyOf": [{"required": ["b"]}, {"properties": {"c": {}}, "required": ["b"]}]},
        OBJECT | {"required": ["c"], "allOf": [{"properties": {"c": {}}}]},
        OBJECT | {"required": ["c"], "additionalProperties": STRING},
        OBJECT | {"required": ["c"], "patternProperties": {"^c": {}}},
        {"allOf": [OBJECT, {"properties": {"c": {}}, "required": ["b"]}]},
        {"type": "object", "required": ["c"]},
        {"dependencies": {"a": ["b"], "c": OBJECT}},
    ],
)
def test_an_idiom_is_no_mistake(schema):
    assert on_bare(schema) == []


def test_the_declared_draft_decides():
    bounded = INTEGER | {"minimum": 0, "exclusiveMinimum": True}
    assert on_bare(bounded, DRAFT_4) == []
    assert on_bare(bounded, DRAFT_7) == ["error invalid-keyword-value /exclusiveMinimum"]
    assert on_bare(array([STRING]), DRAFT_7) == []
    assert on_bare(array([STRING]), DRAFT_2020) == ["error invalid-keyword-value /items"]
    assert on_bare({"deprecated": "yes"}, DRAFT_7) == ["warning invalid-keyword-value /deprecated"]
    draft_3 = {"$schema": "http://json-schema.org/draft-03/schema#"}
    assert on_bare({"type": "any", "required": True}, draft_3) == []


@pytest.mark.parametrize(
    ("schema", "intent", "is_safe"),
    [
        ({"type": "strng"}, ("string",), True),
        ({"type": "Boolean"}, ("boolean",), True),
        ({"type": "int"}, ("integer",), True),
        ({"descripton": "a"}, ("description",), True),
        ({"max_length": 3}, ("maxLength",), False),
        (STRING | {"max": 3}, ("maxLength",), False),
        (array(maxLength=3), ("maxItems",), False),
        ({"maxLength": "3"}, (3,), True),
        ({"additionalProperties": "false"}, (False,), True),
        (OBJECT | {"required": "b"}, (["b"],), True),
    ],
)
def test_a_fix_writes_what_was_meant(schema, intent, is_safe):
    [finding] = bare(schema)
    assert (tuple(finding.fix.intent), finding.fix.is_safe) == (intent, is_safe)


def test_yaml_needs_quotes_around_null_and_references():
    report = check(
        """
        type: object
        properties:
          a: { type: null }
          #          ^^^^ invalid-type
          b: { type: string }
          b: { type: number }
        # ^ duplicate-key
        """,
        "schema.yaml",
    )
    assert report.findings[0].fix.intent.value == "null"


def test_a_pattern_of_any_depth_does_not_crash():
    [finding] = bare(STRING | {"pattern": "(" * 100_000})
    assert finding.rule == "invalid-pattern"


def test_pattern_that_would_overflow_the_stack_is_left_unchecked():
    text = json.dumps({"type": "array", "items": {"type": "string", "pattern": "a|" * 100_000}})
    assert [each.rule for each in analyse(text, "a.json").findings] == ["unresolved-schema"]
