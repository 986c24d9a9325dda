"""Half-typed and mangled code never crashes a reader, and findings stay inside their files."""
# ruff: noqa: E501

import random

import pytest

from promptls.languages.javascript.closing import closers
from promptls.text.source import Source
from support.markers import project

SCRIPT = """
import { z } from "zod"
import base, { close, Kind as Sort } from "./shared.js"
enum Size { Small = 1, Large = "large" }
const { a = 1, ...others } = base, [first, ...more] = ["é😀", `b${a}`, /[/]/.source]
function field(type: string, { note = "x" } = {}) { if (!type) return null; return { type, note } }
const keys = Object.keys(others).map((key) => key + 1).filter(Boolean)
const city = { type: "object", properties: { ...others, [first]: field("string") }, required: keys }
close(base); more.push(Size.Large)
script({ model: "openai:gpt-5", responseSchema: z.object({ sort: z.nativeEnum(Sort).optional() }) })
const name = defSchema("CITY", city as any, { format: "yaml" })
await runPrompt((_) => { _.defTool("t", "T", { a: "" }, () => 1) }, { responseSchema: city })
$`Use ${name} with schema=CITY`
"""
APPLICATION = """
import OpenAI from "openai"
import { zodResponseFormat, zodFunction } from "openai/helpers/zod"
import { generateText, Output, tool } from "ai"
import { GoogleGenAI, Type } from "@google/genai"
import { z } from "zod"
const { Kind } = require("./shared")
const Note = z.object({ kind: z.enum(Kind), get next() { return Note.nullable() } })
export class Service {
  #client = new OpenAI({ baseURL: "https://api.openai.com/v1" })
  ask(schema, tools = [zodFunction({ name: "a", parameters: Note })]) {
    return this.#client.chat.completions.parse({ tools, response_format: zodResponseFormat(schema, "n") })
  }
  view = () => <p onClick={() => this.ask(Note)}>it's</p>
}
generateText({ model: "openai/gpt-5", output: Output.object({ schema: Note }), tools: { a: tool({ inputSchema: Note }) } })
new GoogleGenAI({}).models.generateContent({ config: { responseSchema: { type: Type.STRING },
  tools: [{ functionDeclarations: [{ name: "a", parameters: { type: Type.OBJECT } }] }] } })
const format = ok ? { type: "json_schema", name: "a", strict: true, schema: { type: "object" } } : null
"""
MARKDOWN = f"---\nresponseSchema: {{ a: '' }}\n---\nUse ${{name}}\n```ts genai{SCRIPT}```\nschema=A"
SHARED = """
//- shared.ts
export default { b: { type: "string" } }
export enum Kind { A = "a" }
export const close = (node) => { node.closed = true }
"""
PIECES = [*"{}[]()`'\",.:;=<>/\\\n ", "${", "...", "=>", "?.", "/*", "this", "new ", "return ", "0"]


def variants(text, generator, count):
    for _ in range(count):
        cut = text[: generator.randrange(len(text))]
        yield cut
        yield cut + closers(cut.encode()).decode()
        edited = text
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(edited))
            end = start + generator.choice([0, 1, 1, 5, 20])
            edited = edited[:start] + generator.choice(["", "", *PIECES]) + edited[end:]
        yield edited


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.genai.mts", SCRIPT), ("a.tsx", APPLICATION), ("a.genai.md", MARKDOWN)],
    ids=["script", "application", "markdown"],
)
def test_mangled_code(name, text):
    analysis, path = project(text + SHARED, name)
    assert len(analysis.check(path).reading.requests) >= 4
    generator = random.Random(1)
    for variant in variants(text, generator, count=150):
        source = analysis.files.buffers[path] = Source.from_text(path, variant)
        report = analysis.check(path)
        for finding in report.findings:
            assert 0 <= finding.span.start <= finding.span.end <= len(finding.span.source.data)
        if report.reading.referent:
            report.reading.referent(generator.randrange(len(source.data) + 1))
