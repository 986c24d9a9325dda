from textwrap import dedent

import pytest

from promptls.model.values import IrregularObject, Unknown
from promptls.render.typescript import render_type, render_types

STRING, NUMBER, NULL = {"type": "string"}, {"type": "number"}, {"type": "null"}
UNKNOWN = Unknown("it is computed")


def renders(schema, expected, name="T", at=()):
    assert render_type(name, schema, at) == dedent(expected).strip()


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def test_a_described_list_of_objects():
    hive = {
        "type": "object",
        "description": "One hive.",
        "properties": {
            "queen": {"type": "string", "description": "The queen's colour mark."},
            "frames": {"type": "integer", "minimum": 1},
            "last-visit": {"type": "string", "format": "date"},
        },
        "required": ["queen", "frames"],
    }
    renders(
        {"type": "array", "description": "The hives of an apiary.", "items": hive},
        """
        // The hives of an apiary.
        type HIVES = Array<{
            // The queen's colour mark.
            queen: string
            // integer, minimum: 1
            frames: number
            // format: date
            "last-visit"?: string
        }>
        """,
        name="HIVES",
    )


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (True, "unknown"),
        (False, "never"),
        ({}, "unknown"),
        ({"not": {}}, "never"),
        ({"type": ["string", "null"]}, "string | null"),
        ({"type": "STRING", "nullable": True}, "string | null"),
        ({"enum": ["a", -1.5, True, None]}, '"a" | -1.5 | true | null'),
        ({"type": ["string", "null"], "enum": ["a", 1]}, '"a"'),
        ({"const": {"a b": [1, {}]}}, '{ "a b": [1, Record<string, never>] }'),
        ({"const": "\u2028\n"}, r'"\u2028\n"'),
        ({"const": float("nan")}, "number"),
        ({"type": "string", "oneOf": [{"const": "a"}, {"const": "b"}]}, '"a" | "b"'),
        ({"anyOf": [{"anyOf": [STRING, NULL]}, NUMBER, NULL]}, "string | null | number"),
        ({"allOf": [{"type": ["string", "null"]}, STRING]}, "(string | null) & string"),
        ({"type": "array"}, "Array<unknown>"),
        ({"prefixItems": [STRING, NUMBER], "minItems": 2, "maxItems": 2}, "[string, number]"),
        ({"items": [STRING, NUMBER], "additionalItems": False}, "[string?, number?]"),
        (
            {"prefixItems": [STRING], "minItems": 1, "items": {"type": ["number", "null"]}},
            "[string, ...(number | null)[]]",
        ),
        ({"type": "object"}, "Record<string, unknown>"),
        ({"type": "object", "additionalProperties": False}, "Record<string, never>"),
        ({"additionalProperties": NUMBER, "propertyNames": STRING}, "Record<string, number>"),
        (UNKNOWN, "unknown"),
        ({"type": "string", "enum": ["a", UNKNOWN]}, "string"),
        ({"type": ["string", UNKNOWN]}, "unknown"),
        ({"anyOf": [STRING, UNKNOWN]}, "unknown"),
        ({"type": "strng"}, "unknown"),
    ],
)
def test_one_line_types(schema, expected):
    renders(schema, f"type T = {expected}")


def test_described_options_get_a_line_each():
    card = {"description": "By card.", "properties": {"number": STRING}, "required": ["number"]}
    renders(
        {"items": {"anyOf": [card, {"const": "cash", "description": "In cash."}]}},
        """
        type T = Array<
            // By card.
            | {
                number: string
            }
            // In cash.
            | "cash"
        >
        """,
    )


def test_constraints_of_inner_types_are_kept():
    tags = {"items": {"type": "string", "pattern": r"^\w+$"}, "maxItems": 3}
    either = {"anyOf": [STRING | {"format": "date"}, STRING | {"format": "time"}]}
    renders(
        {"properties": {"tags": {"anyOf": [tags, NULL]}, "when": either}},
        r"""
        type T = {
            // maxItems: 3
            // Each item: pattern: ^\w+$
            tags?: Array<string> | null
            // Either format: date
            // or format: time
            when?: string
        }
        """,
    )


def test_a_map_beside_named_properties():
    renders(
        {"properties": {"unit": STRING}, "required": ["unit"], "additionalProperties": NUMBER},
        """
        type T = {
            unit: string
            // Other keys hold only: number
            [key: string]: number | string
        }
        """,
    )


def test_a_map_with_known_keys():
    keys = {"enum": ["x", "y"]}
    renders(
        {"propertyNames": keys, "additionalProperties": NUMBER, "required": ["x", "y"]},
        """
        type T = {
            [key in "x" | "y"]: number
        }
        """,
    )


def test_partly_known_properties_leave_the_object_open():
    renders(
        {"properties": IrregularObject({"id": STRING | {"default": UNKNOWN}}, rest=UNKNOWN)},
        """
        type T = {
            // default: …
            id?: string
            // It may have more properties than are known here.
            [key: string]: unknown
        }
        """,
    )


def test_a_part_refers_to_definitions_and_to_the_root():
    schema = {
        "properties": {"pair": {"anyOf": [ref("leaf"), {"$ref": "#"}]}},
        "$defs": {"leaf": STRING, "unused": NUMBER},
    }
    renders(
        schema,
        """
        type pair = leaf | Root

        type leaf = string

        type Root = {
            pair?: leaf | Root
        }
        """,
        name="pair",
        at=("properties", "pair"),
    )


def test_a_reference_to_an_anchor():
    schema = {"items": {"$ref": "#word"}, "$defs": {"Word": STRING | {"$anchor": "word"}}}
    renders(schema, "type T = Array<Word>\n\ntype Word = string")


def test_a_bare_reference_to_a_namesake_is_that_type():
    schema = ref("Tree") | {"$defs": {"Tree": {"items": ref("Tree")}}}
    renders(schema, "type Tree = Array<Tree>", name="Tree")


def test_names_become_distinct_identifiers():
    names = ["a b", "a-b", "Array", "class", "2nd", "T", "été"]
    schema = {"anyOf": [ref(name) for name in names], "$defs": dict.fromkeys(names, STRING)}
    first_line = render_type("T", schema).splitlines()[0]
    assert first_line == "type T = a_b | a_b2 | Array_ | class_ | _2nd | T2 | été"


def test_text_stays_in_its_comment():
    renders(
        STRING | {"description": "one\u2028two\r\n@ts-ignore\n/ <reference path='x' />\x1b[2J"},
        r"""
        // one
        // two
        // \@ts-ignore
        // / <reference path='x' />\x1b[2J
        type T = string
        """,
    )


def test_a_long_chain_of_references():
    definitions = {f"n{i}": ref(f"n{(i + 1) % 5000}") for i in range(5000)}
    text = render_type("T", ref("n0") | {"$defs": definitions})
    assert text.endswith("// Its definition leads back to itself.\ntype n4999 = unknown")


def test_nested_maps_do_not_repeat_their_properties():
    schema = STRING
    for _ in range(60):
        schema = {"properties": {"inner": schema}, "additionalProperties": NUMBER}
    assert render_type("T", schema).count("inner") == 60


def test_several_schemas_share_what_is_the_same_and_rename_what_is_not():
    def schema(inner):
        definitions = {"Id": STRING, "Box": {"items": ref("Inner")}, "Inner": inner}
        return {"anyOf": [ref("Id"), ref("Box")], "$defs": definitions}

    text = render_types([("A", schema(NULL)), ("A", schema(NUMBER)), ("A", schema(NUMBER))])
    assert [line.removeprefix("type ") for line in text.split("\n\n")] == [
        *["A = Id | Box", "Id = string", "Box = Array<Inner>", "Inner = null"],
        *["A2 = Id | Box2", "Box2 = Array<Inner2>", "Inner2 = number"],
    ]


def test_schemas_of_one_name_are_numbered_in_order():
    text = render_types(("A", {"const": number}) for number in range(4))
    assert text.split("\n\n") == ["type A = 0", "type A2 = 1", "type A3 = 2", "type A4 = 3"]
