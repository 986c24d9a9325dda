"""The ways in which people most often get a 400, each on the token that causes it."""

import textwrap

from support.markers import check

OPENAI = """
import OpenAI from "openai"
import { zodResponseFormat } from "openai/helpers/zod"
import { z } from "zod"
new OpenAI().chat.completions.parse({ response_format: zodResponseFormat(Reply, "reply") })
"""
RAW = """
import OpenAI from "openai"
const format = { type: "json_schema", name: "reply", strict: true, schema }
new OpenAI().responses.create({ text: { format } })
"""
VERCEL = """
import { generateText, Output } from "ai"
import { z } from "zod"
generateText({ model: "openai/gpt-5", output: Output.object({ schema: Reply }) })
"""
ANTHROPIC = """
import Anthropic from "@anthropic-ai/sdk"
new Anthropic().messages.create({ output_config: { format: { type: "json_schema", schema } } })
"""


def check_with(call, schema):
    check(textwrap.dedent(schema) + call, name="app.ts")


def test_optional_fields():
    check_with(
        OPENAI,
        """
        const Reply = z.object({ a: z.string().optional(), b: z.string().nullish() })
        //                                    ^^^^^^^^^^^ helper-throws
    """,
    )
    check_with(
        VERCEL,
        """
        const Reply = z.object({ a: z.string().optional() })
        //                                    ^^^^^^^^^^^ optional-property
    """,
    )


def test_an_object_left_open_in_a_union():
    check_with(
        RAW,
        """
        const pet = { anyOf: [{ type: "null" },
          { type: "object", properties: { a: { type: "string" } }, required: ["a"] }] }
        //^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ open-object
        const schema = {
          type: "object", properties: { pet }, required: ["pet"], additionalProperties: false }
    """,
    )


def test_maps():
    check_with(
        VERCEL,
        """
        const Reply = z.object({ a: z.record(z.string(), z.number()) })
        //                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unsupported-map
    """,
    )
    check_with(
        ANTHROPIC.replace('{ type: "json_schema", schema }', "zodOutputFormat(Reply)"),
        """
        import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod"
        import { z } from "zod"
        const Reply = z.object({ a: z.record(z.string(), z.number()) })
        //                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ meaning-lost
    """,
    )


def test_discriminated_unions():
    schema = """
        const kinds = [z.object({ k: z.literal("a") }), z.object({ k: z.literal("b") })]
        const Reply = z.object({ a: z.discriminatedUnion("k", kinds) })
    """
    check_with(OPENAI, schema)
    check_with(
        VERCEL,
        f"""{schema.rstrip()}
        //                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unsupported-keyword
    """,
    )


def test_bounds_on_anthropic():
    check_with(
        ANTHROPIC,
        """
        const age = { type: "integer", minimum: 0 }
        //                             ^^^^^^^ unsupported-keyword
        const schema = { type: "object", properties: { age }, additionalProperties: false }
    """,
    )


def test_string_helpers():
    check_with(
        VERCEL,
        """
        const Reply = z.object({ a: z.string().url() })
        //                                    ^^^^^^ unsupported-format
    """,
    )


def test_untyped_values_and_tuples():
    check_with(
        OPENAI,
        """
        const Reply = z.object({ a: z.any() })
        //                          ^^^^^^^ missing-type
    """,
    )
    check_with(
        OPENAI,
        """
        const Reply = z.object({ a: z.tuple([z.string()]) })
        //                          ^^^^^^^^^^^^^^^^^^^^^ helper-throws
    """,
    )


def test_keywords_beside_a_reference():
    check_with(
        RAW,
        """
        const home = { $ref: "#/$defs/place", description: "Where" }
        //                                    ^^^^^^^^^^^ ref-siblings
        const schema = { type: "object", properties: { home }, required: ["home"],
          additionalProperties: false, $defs: { place: { type: "string" } } }
    """,
    )


def test_a_wrong_root_or_name():
    check_with(
        VERCEL,
        """
        const Reply = z.array(z.string())
        //            ^^^^^^^^^^^^^^^^^^^ invalid-root
    """,
    )
    check_with(
        OPENAI.replace('"reply"', "name"),
        """
        const Reply = z.object({ a: z.string() }), name = "Page<int>"
        //                                                ^^^^^^^^^^^ invalid-name
    """,
    )


def test_too_many_optional_properties_on_anthropic():
    names = ", ".join(f'"p{index}"' for index in range(25))
    check_with(
        ANTHROPIC,
        f"""
        const properties = Object.fromEntries([{names}].map((key) => [key, {{ type: "string" }}]))
        const schema = {{ type: "object", properties, additionalProperties: false }}
        //             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ limit-exceeded
    """,
    )
