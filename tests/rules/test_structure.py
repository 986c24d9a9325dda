"""Objects, roots, unions, enums and references in strict mode."""

import pytest

from support.schemas import (
    INTEGER,
    NULL,
    STRING,
    array,
    brief,
    closed,
    findings,
    on_property,
    on_schema,
    ref,
)

PROVIDERS = ("openai", "azure", "anthropic", "gemini", "llama.cpp")
SEVERITIES = {"E": "error", "w": "warning"}
OPEN = {"type": "object", "properties": {"b": STRING}, "required": ["b"]}
DEFINITIONS = {"$defs": {"A": closed(b=STRING)}}


def table(*rows):
    """Each row: a letter for each provider, the rule and pointer, and the schema."""
    cases = [
        pytest.param(
            provider,
            schema,
            [f"{SEVERITIES[letter]} {place}"] if letter != "." else [],
            id=f"{provider}-{place}-{index}",
        )
        for index, (letters, place, schema) in enumerate(rows)
        for provider, letter in zip(PROVIDERS, letters, strict=True)
    ]
    return pytest.mark.parametrize(("provider", "schema", "expected"), cases)


@table(
    ("EEE..", "open-object", OPEN),
    ("EEE..", "open-object", OPEN | {"type": ["object", "null"]}),
    ("EEE..", "open-object", {"type": "object"}),
    ("EEE..", "open-object /additionalProperties", OPEN | {"additionalProperties": True}),
    ("EEE..", "open-object /additionalProperties", OPEN | {"additionalProperties": {}}),
    ("EEE..", "open-object /anyOf/0", {"anyOf": [OPEN, NULL]}),
    ("EEE..", "open-object /items", array(OPEN)),
    (
        "EEE..",
        "unsupported-map /additionalProperties",
        {"type": "object", "additionalProperties": OPEN},
    ),
    (
        "EEE..",
        "unsupported-map /additionalProperties",
        {"type": "object", "additionalProperties": True},
    ),
    ("www..", "empty-object", {"type": "object", "additionalProperties": False}),
    (".....", "", closed()),
    ("EE...", "optional-property /properties/b", closed({"required": []}, b=STRING)),
    ("EEwww", "undeclared-required /required/1", closed({"required": ["b", "zzz"]}, b=STRING)),
    ("EEwww", "undeclared-required /required/0", closed({"required": ["color"]}, colour=STRING)),
    ("EE...", "missing-type", {}),
    ("EE...", "missing-type", {"enum": ["a"]}),
    ("EEE..", "missing-type", True),
    ("EE...", "missing-type /items", array({})),
    ("EEE..", "missing-type /items", array(True)),
    ("EE...", "missing-items", {"type": "array"}),
    ("EE...", "unsupported-keyword /items", array([STRING, STRING])),
    ("..E..", "unsupported-union /anyOf", STRING | {"anyOf": [STRING | {"enum": ["a"]}]}),
    (".....", "", {"anyOf": [STRING, NULL], "description": "A", "default": None}),
    ("..E..", "unsupported-enum /enum", {"type": ["string", "null"], "enum": ["a"]}),
    ("EE...", "unsupported-enum /enum/1", STRING | {"enum": ["a", 'b"']}),
    ("EE...", "unsupported-enum /enum/0", STRING | {"enum": ["a\nb"]}),
    ("..Ew.", "unsupported-enum /enum/0", array(enum=[["a"], ["b"]])),
    ("...w.", "unsupported-enum /enum/0", {"type": "boolean", "enum": [True]}),
    ("..w..", "unsupported-enum /enum/1", STRING | {"enum": ["Sun", "sun"]}),
    (".....", "", {"type": "number", "enum": [1, 1.5]}),
    ("EE...", "ref-siblings /title", ref("A") | {"title": "A", "description": "B"}),
    ("EE...", "invalid-id /$id", STRING | {"$id": "a b"}),
    (".....", "", STRING | {"$id": "https://example.com/a%20b.json"}),
    ("EE...", "unsupported-reference /$ref", {"$ref": "#/$defs/A/properties/b"}),
    ("..w..", "reasoning-property", STRING | {"description": "Think step by step."}),
)
def test_a_property(provider, schema, expected):
    assert on_property(schema, provider, DEFINITIONS) == expected


@table(
    ("EE...", "invalid-root /type", array()),
    ("EE...", "invalid-root /type", closed({"type": ["object", "null"]})),
    ("EE...", "invalid-root /anyOf", {"anyOf": [closed(), closed(a=STRING)]}),
    ("EE...", "invalid-root", ref("A") | DEFINITIONS | {"title": "A"}),
    ("EE...", "invalid-root", {"properties": {}, "additionalProperties": False}),
    ("EEE..", "open-object /$defs/A", closed({"$defs": {"A": OPEN}}, a=ref("A"))),
    (
        "EE...",
        "optional-property",
        {"type": "object", "properties": {"a": STRING, "b": STRING}, "additionalProperties": False},
    ),
    ("..E..", "unsupported-reference /definitions", closed(DEFINITIONS | {"definitions": {}})),
    (".....", "", closed({"$schema": "http://json-schema.org/draft-07/schema#"})),
)
def test_a_root(provider, schema, expected):
    assert on_schema(schema, provider) == expected


def test_a_one_of_at_the_root_is_one_mistake():
    assert on_schema({"oneOf": [closed(), closed()]}, "openai") == ["error invalid-root /oneOf"]


def test_a_misspelt_keyword_that_strict_mode_needs_is_one_error():
    schema = OPEN | {"additionalproperties": False}
    assert on_property(schema, "openai") == ["error misspelt-keyword /additionalproperties"]
    assert on_property(schema, "gemini") == ["warning misspelt-keyword /additionalproperties"]
    assert on_property({"tpye": "string"}, "openai") == ["error misspelt-keyword /tpye"]
    assert on_property({"type": "array", "item": STRING}, "openai") == [
        "error misspelt-keyword /item"
    ]


def test_a_misspelt_type_is_one_error():
    assert on_property({"type": "strng"}, "openai") == ["error invalid-type /type"]
    assert on_schema(closed({"type": "Object"}), "openai") == ["error invalid-type /type"]


def test_a_mixed_enum_is_doubtful_on_openai():
    schema = {"type": ["string", "integer"], "enum": ["a", 1]}
    assert on_property(schema, "openai") == ["warning unsupported-enum /enum"]


@pytest.mark.parametrize(
    ("provider", "severity"), [("openai", "error"), ("gemini", "warning"), ("llama.cpp", "warning")]
)
def test_a_constraint_beside_a_reference(provider, severity):
    found = on_property(ref("A") | {"required": ["b"]}, provider, DEFINITIONS)
    assert found == [f"{severity} ref-siblings /required"]


@pytest.mark.parametrize(
    ("branches", "is_refused"),
    [
        ([STRING, INTEGER], True),
        ([{"enum": ["a"]}, {"const": "b"}], True),
        ([ref("A"), {"description": "A"}], True),
        ([{"anyOf": [STRING]}, STRING], True),
        ([ref("A")], False),
        ([INTEGER, {"type": "number"}], False),
    ],
)
def test_anthropic_takes_only_a_plain_all_of(branches, is_refused):
    found = on_property({"allOf": branches}, "anthropic", DEFINITIONS)
    assert found == (["error unsupported-union /allOf"] if is_refused else [])


def test_llama_cpp_drops_the_constraints_of_an_all_of():
    schema = {"allOf": [STRING, {"maxLength": 3}]}
    assert on_property(schema, "llama.cpp") == ["warning unsupported-union /allOf"]


def recursive(link, required=True):
    node = closed({} if required else {"required": []}, next=link)
    return closed({"$defs": {"A": node}}, a=ref("A"))


LINK = "unsupported-recursion /$defs/A/properties/next"


@table(
    ("..EE.", f"{LINK}/$ref", recursive(ref("A"))),
    ("..Ew.", f"{LINK}/anyOf/0/$ref", recursive({"anyOf": [ref("A"), NULL]})),
    ("..Ew.", f"{LINK}/items/$ref", recursive(array(ref("A")))),
    ("..ww.", "unsupported-recursion /properties/a/items/$ref", closed(a=array({"$ref": "#"}))),
    (".....", "", closed(DEFINITIONS, a=ref("A"), b=ref("A"))),
)
def test_recursion(provider, schema, expected):
    assert on_schema(schema, provider) == expected


def test_gemini_takes_recursion_through_an_optional_property():
    assert on_schema(recursive(ref("A"), required=False), "gemini") == []


def test_a_cycle_of_many_definitions_is_reported_once():
    count = 3000
    definitions = {f"D{i}": closed(next=ref(f"D{(i + 1) % count}")) for i in range(count)}
    assert on_schema(closed({"$defs": definitions}, a=ref("D0")), "anthropic") == [
        f"error unsupported-recursion /$defs/D{count - 1}/properties/next/$ref"
    ]


@pytest.mark.parametrize("provider", ["gemini", "llama.cpp"])
def test_some_providers_enforce_a_response_format_whatever_its_flag(provider):
    schema = ref("A") | {"required": ["b"]}
    found = on_property(schema, provider, DEFINITIONS, strict=False)
    assert found == ["warning ref-siblings /required"]


def test_an_anthropic_tool_needs_a_plain_object_strict_or_not():
    def on_tool(schema):
        body = {"model": "claude-sonnet-5", "tools": [{"name": "t", "input_schema": OPEN}]}
        body["tools"].append({"name": "u", "input_schema": schema})
        return brief(findings(body), "/tools/1/input_schema")

    assert on_tool(OPEN | {"maxProperties": 1}) == []
    assert on_tool(array()) == ["error invalid-root /type"]
    assert on_tool(OPEN | {"oneOf": [{"required": ["b"]}]}) == ["error invalid-root /oneOf"]


def on_gemini(field, schema):
    body = {"contents": [], "generationConfig": {field: schema}}
    return brief(findings(body), f"/generationConfig/{field}")


def test_geminis_openapi_field_has_its_own_spelling():
    schema = {"type": "ARRAY", "max_items": "3", "items": {"type": "STRING", "nullable": True}}
    assert on_gemini("responseSchema", schema) == []
    assert "error invalid-type /type" in on_gemini("responseJsonSchema", schema)


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (closed(), "unsupported-keyword /additionalProperties"),
        (STRING | {"const": "a"}, "unsupported-keyword /const"),
        (STRING | {"x-widget": 1}, "unsupported-keyword /x-widget"),
        ({"type": ["string", "null"]}, "unsupported-union /type"),
        (INTEGER | {"enum": [1, 2]}, "unsupported-enum /enum/0"),
    ],
)
def test_geminis_openapi_field_refuses_json_schema(schema, expected):
    assert on_gemini("responseSchema", schema) == [f"error {expected}"]
