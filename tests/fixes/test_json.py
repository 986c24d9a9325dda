import json

from support.fixing import check_declined, check_fix, fixed_text

FILE = {"name": "shape.schema.json", "strict": True}


def test_an_object_is_closed_and_its_optional_properties_become_nullable():
    check_fix(
        """
        {
            "type": "object",
            "properties": {
                "id": { "type": "string" },
                "note": { "type": "string", "maxLength": 40 },
                "size": { "type": ["integer", "string"] },
                "mood": { "type": "string", "enum": ["up", "down"] },
                "gone": { "type": ["string", "null"] },
                "next": { "$ref": "#", "description": "The one after." }
            },
            "required": ["id"]
        }
        """,
        """
        {
            "type": "object",
            "properties": {
                "id": { "type": "string" },
                "note": { "type": ["string", "null"], "description": "At most 40 characters." },
                "size": { "type": ["integer", "string", "null"] },
                "mood": { "anyOf": [{ "type": "string", "enum": ["up", "down"] }, { "type": "null" }] },
                "gone": { "type": ["string", "null"] },
                "next": { "anyOf": [{ "$ref": "#" }, { "type": "null" }], "description": "The one after." }
            },
            "required": ["id", "note", "size", "mood", "gone", "next"],
            "additionalProperties": false
        }
        """,  # noqa: E501
        **FILE,
    )


def test_a_tall_schema_is_wrapped_and_indented():
    check_fix(
        """
        {
          "type": "object",
          "additionalProperties": true,
          "properties": {
            "mood": {
              "type": "string",
              "const": "up"
            }
          }
        }
        """,
        """
        {
          "type": "object",
          "additionalProperties": false,
          "properties": {
            "mood": {
              "anyOf": [
                {
                  "type": "string",
                  "const": "up"
                },
                {"type": "null"}
              ]
            }
          },
          "required": ["mood"]
        }
        """,
        **FILE,
    )


def test_minified_text_stays_minified():
    check_fix(
        '{"type":"object","properties":{"a":{"type":"strng"}},"required":[]}',
        '{"type":"object","properties":{"a":{"type":["string","null"]}},"required":["a"],'
        '"additionalProperties":false}',
        **FILE,
    )


def test_several_constraints_join_one_description():
    check_fix(
        """
        {"type": "object", "additionalProperties": false, "required": ["tags"], "properties": {
          "tags": {
            "uniqueItems": true,
            "type": "array",
            "description": "Short \\"labels\\"",
            "items": {"minLength": 1, "type": "string", "maxLength": 9}
          }
        }}
        """,
        """
        {"type": "object", "additionalProperties": false, "required": ["tags"], "properties": {
          "tags": {
            "type": "array",
            "description": "Short \\"labels\\". No item repeats.",
            "items": {"description": "At least 1 character. At most 9 characters.", "type": "string"}
          }
        }}
        """,  # noqa: E501
        **FILE,
    )


def test_only_safe_fixes_are_made_unless_asked():
    before = """{"name": "a b", "strict": true, "schema": {"type": "objct", "properties": {}}}"""
    after = before.replace("a b", "a_b").replace("objct", "object")
    assert fixed_text(before, "format.json", unsafe=False) == after


def test_a_key_is_not_renamed_onto_one_that_a_fix_has_just_made():
    text = '{"type": "object", "properties": {}, "descripton": "a", "desciption": "b"}'
    assert fixed_text(text, "a.schema.json").count('"description"') == 1


def test_an_object_is_told_from_its_property_of_the_same_name():
    inner = {"type": "object", "properties": {"a": {"type": "string"}}}
    text = json.dumps({"type": "object", "properties": {"a": inner}, "required": ["a"]})
    after = json.loads(fixed_text(text, **FILE))
    assert after["required"] == after["properties"]["a"]["required"] == ["a"]
    assert after["properties"]["a"]["type"] == "object"


def test_installed_packages_are_left_alone():
    text = '{"type": "object", "properties": {"a": {"type": "strng"}}}'
    check_declined(text, "invalid-type", "node_modules/shapes/a.schema.json")
