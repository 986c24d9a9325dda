"""No helper's model breaks on a schema that is malformed or partly unknown."""

import random

from promptls.model.schema import APPLICATORS
from support.markers import analyse

KEYWORDS = [
    *sorted(APPLICATORS),
    *("type", "properties", "anyOf", "allOf", "items", "additionalProperties") * 4,
    *("$ref", "$id", "id", "required", "enum", "const", "format", "pattern", "description"),
    *("default", "minItems", "nullable", "$schema"),
]
SCALARS = [
    *("'object'", "'object'", "'null'", "'string'", "'array'", "'#'", "'#/$defs/items'", "'(?=a'"),
    *("null", "true", "false", "0", "2", "load()"),
]
PROGRAM = """
import { GoogleGenAI } from "@google/genai"
import { jsonSchemaOutputFormat } from "@anthropic-ai/sdk/helpers/json-schema"
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod"
import { jsonSchema, Output, tool } from "ai"
import { zodTextFormat } from "openai/helpers/zod"
import { z } from "zod"

const odd = %s
new GoogleGenAI({}).models.generateContent({ config: { responseSchema: odd } })
jsonSchemaOutputFormat(odd)
Output.object({ schema: jsonSchema(odd) })
Output.array({ element: jsonSchema(odd) })
const Noted = z.object({ a: z.string().optional() }).meta(%s)
const S = z.object({ a: Noted.optional(), b: z.record(Noted, Noted), c: Noted.and(Noted) })
zodTextFormat(S, "s"); zodTextFormat(Noted, "s"); zodOutputFormat(S); tool({ inputSchema: S })
"""


def odd_object(chance, depth, keywords=KEYWORDS):
    keys = chance.sample(keywords, chance.randint(1, 4))
    members = [f"'{key}': {odd(chance, depth)}" for key in keys]
    spread = ", ...load()" if chance.random() < 0.1 else ""
    return f"{{ {', '.join(members)}{spread} }}"


def odd(chance, depth):
    draw = chance.random() if depth else 0
    if draw < 0.45:
        return chance.choice(SCALARS)
    if draw < 0.65:
        return f"[{', '.join(odd(chance, depth - 1) for _ in range(chance.randrange(3)))}]"
    return odd_object(chance, depth - 1)


def test_every_use_is_still_read():
    chance = random.Random(0)
    for _ in range(200):
        text = PROGRAM % (odd_object(chance, 3), odd_object(chance, 1, KEYWORDS[-14:]))
        report = analyse(text, "app.ts", also_providers=["anthropic", "gemini"])
        assert len(report.reading.requests) == 8, text
