"""Which calls send a schema, how, and to whom."""
# ruff: noqa: E501

import json

import pytest

from promptls.model.request import Reading
from promptls.model.values import is_known
from support.markers import analyse, check

PRELUDE = """
import OpenAI, { AzureOpenAI } from "openai"
import Anthropic from "@anthropic-ai/sdk"
import { GoogleGenAI, Type } from "@google/genai"
import ModelClient from "@azure-rest/ai-inference"
import * as zodHelpers from "openai/helpers/zod"
import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod"
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"
import { generateObject as generate, streamText, Output, tool, jsonSchema, ToolLoopAgent } from "ai"
import { openai, createOpenAI } from "@ai-sdk/openai"
import { anthropic } from "@ai-sdk/anthropic"
import { z } from "zod"
const Note = z.object({ text: z.string() })
const schema = { type: "object", properties: {}, required: [], additionalProperties: false }
const definition = { name: "note", strict: true, schema }
const response_format = { type: "json_schema", json_schema: definition }
"""


def sent(code, name="app.ts"):
    """Each request, as its role, delivery, provider and name."""
    requests = analyse(PRELUDE + code, name).reading.requests
    assert all(is_known(each.schema.value) for each in requests)
    words = ((e.role.name, e.delivery.name, str(e.provider), e.label) for e in requests)
    return [" ".join(each).strip() for each in words]


def sent_besides_prelude(code):
    """With no call to send it, the prelude's `response_format` counts on its own, and first."""
    requests = sent(code)
    requests.remove(next(each for each in requests if each.endswith(" note")))
    return requests


@pytest.mark.parametrize(
    ("client", "provider"),
    [
        ("const client = new OpenAI({ apiKey: process.env.KEY })", "openai"),
        ("const client = new AzureOpenAI(options)", "azure"),
        ('const client = new OpenAI({ baseURL: "https://a.openai.azure.com/openai/v1" })', "azure"),
        ('const client = new OpenAI({ baseURL: "http://localhost:11434/v1" })', "llama.cpp"),
        ('const client = new OpenAI({ baseURL: "https://gateway.example/v1" })', "other"),
        ("const client = new OpenAI({ baseURL: process.env.URL })", "None"),
        ("const client = useAzure ? new AzureOpenAI() : new OpenAI()", "None"),
        ('import Groq from "groq-sdk"; const client = new Groq()', "groq"),
        ('import { wrap } from "tracing"; const client = wrap(new AzureOpenAI())', "azure"),
        ('const client = new (require("openai"))()', "openai"),
        ("let client; function connect() { client ??= new AzureOpenAI() }", "azure"),
        ("const make = () => new AzureOpenAI(); const client = make()", "azure"),
        ('import { client } from "./client.js"', "azure"),
        ('import { client } from "@/not/found"', "None"),
    ],
)
def test_the_client_tells_the_provider(client, provider):
    assert sent(f"""{client}
await client.chat.completions.create({{ model: "m", response_format }})
//- client.ts
import {{ AzureOpenAI }} from "openai"
export const client = new AzureOpenAI()
""") == [f"RESPONSE STRICT {provider} note"]


@pytest.mark.parametrize(
    "code",
    [
        "function ask(client: AzureOpenAI) { client.@ }",
        "class A { #client = new AzureOpenAI(); ask() { this.#client.@ } }",
        "class A { constructor(private client: AzureOpenAI) {} ask = () => this.client.@ }",
        "class A { client: OpenAI; constructor() { this.client = new AzureOpenAI() } ask() { this.client!.@ } }",
    ],
)
def test_clients_in_parameters_and_fields(code):
    code = code.replace("@", "chat.completions.create({ response_format })")
    assert sent(f"const other = new OpenAI()\n{code}") == ["RESPONSE STRICT azure note"]


def test_a_fine_tuned_model():
    code = 'new OpenAI().chat.completions.create({ model: "ft:gpt-5:a", response_format })'
    assert sent(code) == ["RESPONSE STRICT openai-fine-tuned note"]


def test_azure_ai_inference():
    code = 'ModelClient(url, key).path("/chat/completions").post({ body: { response_format } })'
    assert sent(code) == ["RESPONSE STRICT azure note"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            'new OpenAI().responses.create({ text: { format: { type: "json_schema", name: "a", schema } },'
            '  tools: [{ type: "web_search" }, { type: "function", name: "b", parameters: schema, strict: true }] })',
            ["RESPONSE LOOSE openai a", "TOOL STRICT openai b"],
        ),
        (
            'new OpenAI().responses.parse({ text: { format: zodHelpers.zodTextFormat(Note, "a") },'
            '  tools: [zodHelpers.zodResponsesFunction({ name: "b", parameters: Note })] })',
            ["RESPONSE STRICT openai a", "TOOL STRICT openai b"],
        ),
        (
            "new OpenAI().chat.completions.runTools({ tools: ["
            '  { type: "function", function: { function: list, parse: JSON.parse, parameters: schema } }] });'
            "function list() {}",
            ["TOOL GUIDANCE openai"],
        ),
        (
            "new Anthropic().messages.parse({ output_config: { effort, format: zodOutputFormat(Note) },"
            '  tools: [{ name: "a", input_schema: z.toJSONSchema(Note), strict: true }] })',
            ["RESPONSE STRICT anthropic", "TOOL STRICT anthropic a"],
        ),
        (
            'new Anthropic().beta.messages.toolRunner({ tools: [betaZodTool({ name: "a", inputSchema: Note, run })] })',
            ["TOOL GUIDANCE anthropic a"],
        ),
        (
            "new GoogleGenAI({}).models.generateContent({ config: {"
            "  responseSchema: { type: Type.ARRAY, items: { type: Type.STRING } },"
            '  tools: [{ googleSearch: {} }, { functionDeclarations: [{ name: "a", parametersJsonSchema: schema }] }] } })',
            ["RESPONSE STRICT gemini", "TOOL GUIDANCE gemini a"],
        ),
        (
            'generate({ model: openai("gpt-5"), schema: Note, schemaName: "a" })',
            ["RESPONSE STRICT openai a"],
        ),
        (
            'generate({ model: "openai/gpt-5", schema: jsonSchema(schema),'
            "  providerOptions: { openai: { strictJsonSchema: false } } })",
            ["RESPONSE LOOSE openai response"],
        ),
        (
            'streamText({ model: anthropic("claude-opus-5"), output: Output.array({ element: Note }),'
            "  tools: { a: tool({ inputSchema: Note }), b: { inputSchema: Note, strict: true }, c: openai.tools.webSearch() } })",
            ["RESPONSE STRICT anthropic response", "TOOL GUIDANCE anthropic a", "TOOL STRICT anthropic b"],
        ),
        (
            'new ToolLoopAgent({ model: createOpenAI({ baseURL: "https://gateway.example" }).chat("m"),'
            "  output: Output.object({ schema: Note }) })",
            ["RESPONSE STRICT other response"],
        ),
        (
            "new OpenAI().chat.completions.create({ tools: some ? [{ function: { name: 'a' } }] : undefined,"
            "  ...(typed && { response_format: zodHelpers.zodResponseFormat(Note, 'b') }) })",
            ["RESPONSE STRICT openai b", "TOOL GUIDANCE openai a"],
        ),
        ('export const format = zodHelpers.zodResponseFormat(Note, "a")', ["RESPONSE STRICT None a"]),
        ("export const save = tool({ inputSchema: Note })", ["TOOL GUIDANCE None"]),
        (
            'const a: ChatCompletionsResponseFormatJsonSchemaDefinition = { name: "a", schema }',
            ["RESPONSE LOOSE azure a"],
        ),
    ],
    ids=range(14),
)  # fmt: skip
def test_call_shapes(code, expected):
    assert sent_besides_prelude(code) == expected


def test_a_body_for_fetch():
    assert sent("""
fetch("https://api.openai.com/v1/chat/completions", {
  body: JSON.stringify({ model: "gpt-5", messages, response_format }) })
""") == ["RESPONSE STRICT openai note"]


def test_a_schema_that_is_a_parameter_is_read_for_each_caller():
    check(
        """
        import OpenAI from "openai"
        const client = new OpenAI()
        async function ask(name: string, schema: object) {
          return client.responses.create({ text: { format: { type: "json_schema", name, schema, strict: false } } })
        }
        ask("fine", { type: "object" })
        ask("not fine", { type: "object" })
        //  ^^^^^^^^^^ invalid-name
        """,
        name="app.ts",
    )


def test_older_versions_of_the_vercel_sdk_are_not_strict():
    code = 'generate({ model: openai("gpt-5"), schema: Note })\n//- package.json\n'
    manifest = '{ "dependencies": { "ai": "^5.0.1" } }'
    assert sent_besides_prelude(code + manifest) == ["RESPONSE LOOSE openai response"]


def rules_with(needs, code):
    manifest = json.dumps({"dependencies": needs})
    report = analyse(f"{PRELUDE}{code}\n//- package.json\n{manifest}", "app.ts")
    return sorted(each.rule for each in report.findings)


@pytest.mark.parametrize(
    ("openai", "zod", "field", "rules"),
    [
        ("^4.61.0", "^3", "z.string().optional()", ["meaning-lost"]),
        ("^5.1.0", "^3", "z.string().optional()", ["helper-throws"]),
        ("^4.61.0", "^3", "z.string().optional().nullable()", ["unsupported-keyword"]),
        ("^5.1.0", "^3", "z.string().optional().nullable()", []),
        ("^6.1.0", "^3", "z.string().trim().refine(isFine)", []),
        ("7.5.0", "^3", "z.string().refine(isFine)", []),
        ("^7.5.0", "^3", "z.string().refine(isFine)", ["helper-throws"]),
        ("7.4.0", "^3", "z.literal(null)", ["meaning-lost", "open-object"]),
        ("7.5.0", "^3", "z.literal(null)", []),
        ("7.16.0", "^3", "z.object({ b: NOTE, c: NOTE })", ["unsupported-keyword"]),
        ("7.17.0", "^3", "z.object({ b: NOTE, c: NOTE })", []),
        ("6.48.0", "^4", "z.string().nullish()", ["helper-throws"]),
        ("6.49.0", "^4", "z.string().nullish()", []),
        ("^5.1.0", "^4", "z.string()", ["invalid-root"]),
        ("~6.6.0", "^4", "z.string()", ["invalid-root"]),
        ("^6.6.0", "^4", "z.string()", []),
        ("6.44.0", "^4", "z.discriminatedUnion('a', [A, B])", ["unsupported-keyword"]),
        ("6.45.0", "^4", "z.discriminatedUnion('a', [A, B])", []),
    ],
)
def test_the_helpers_of_each_release_of_openai(openai, zod, field, rules):
    code = f"""const [A, B] = [z.object({{ a: z.literal("a") }}), z.object({{ a: z.literal("b") }})]
const NOTE = z.string().nullish()
const format = zodHelpers.zodTextFormat(z.object({{ a: {field} }}), "a")
new OpenAI().responses.create({{ text: {{ format }} }})"""
    assert rules_with({"openai": openai, "zod": zod}, code) == rules


@pytest.mark.parametrize(
    ("ai", "model", "rules"),
    [
        ("^7.0.0", "openai('gpt-5')", ["meaning-lost"]),
        ("^6.0.0", "openai('gpt-5')", ["unsupported-pattern"]),
        ("^6.0.0", "'google/gemini-3-pro'", []),
        ("^5.0.0", "anthropic('claude-sonnet-4-5')", []),
    ],
)
def test_the_providers_of_each_release_of_the_vercel_sdk(ai, model, rules):
    code = f"generate({{ model: {model}, schema: z.object({{ a: z.string().regex(/^(?!x)/) }}) }})"
    assert rules_with({"ai": ai}, code) == rules


def test_an_sdk_that_is_mapped_to_its_sources_is_still_the_sdk():
    assert sent("""new OpenAI().chat.completions.create({ response_format })
//- tsconfig.json
{ "compilerOptions": { "paths": { "openai": ["./sdk.ts"] } } }
//- sdk.ts
export default class OpenAI {}
""") == ["RESPONSE STRICT openai note"]


def test_a_format_in_the_shape_of_the_other_api():
    check(
        """
        import OpenAI from "openai"
        const name = "a", schema = { type: "object" }, { chat, responses } = new OpenAI()
        chat.completions.create({ response_format: { type: "json_schema", name, schema } })
        //                                                                      ^^^^^^ missing-schema
        responses.create({ text: { format: { type: "json_schema", json_schema: { name, schema, strict: false } } } })
        //                                                        ^^^^^^^^^^^ missing-schema
        """,
        name="app.ts",
    )


@pytest.mark.parametrize(
    "code",
    [
        "const schema = z.toJSONSchema(Loose); schema.required = ['a']; const format = wrap(schema)",
        "const fix = (node) => { node.required = ['a']; return node }; const format = wrap(fix(z.toJSONSchema(Loose)))",
        "const format = wrap(z.toJSONSchema(Loose)); format.schema.required = ['a']",
        "const format = zodTextFormat(z.object({ a: z.any() }), 'a'); format.strict = false",
    ],
)
def test_what_a_converter_returns_may_be_changed_before_it_is_sent(code):
    report = analyse(
        f"""
        import OpenAI from "openai"
        import {{ zodTextFormat }} from "openai/helpers/zod"
        import {{ z }} from "zod"
        const Loose = z.object({{ a: z.string().optional() }})
        const wrap = (schema) => ({{ type: "json_schema", name: "a", strict: true, schema }})
        {code}
        new OpenAI().responses.create({{ text: {{ format }} }})
        """,
        "app.ts",
    )
    assert {each.rule for each in report.findings} <= {"unresolved-schema"}
    assert report.reading.requests


def test_parse_throws_on_a_tool_that_is_not_strict():
    check(
        """
        import OpenAI from "openai"
        const tools = [{ type: "function", function: { name: "list" } }]
        //                                                   ^^^^^^ helper-throws
        new OpenAI().chat.completions.parse({ tools })
        """,
        name="app.jsx",
    )


@pytest.mark.parametrize(
    "code",
    [
        'import { z } from "zod"; import OpenAI from "openai"; z.object({ a: z.any() }).parse(b)',
        'import twilio from "twilio"; twilio().messages.create({ tools: unknown })',
        'db.responses.create({ data: { text: "hello" } }); db.responses.create({ text })',
        'new (require("openai"))().chat.completions.create({ response_format: { type: "json_object" } })',
        'const convert = (schema) => ({ type: "json_schema", json_schema: { name: "a", schema } })',
        'import { tool } from "other"; import "ai"; tool({ inputSchema: { type: "objekt" } })',
    ],
)
def test_ordinary_code_gives_nothing(code):
    assert analyse(code, "app.ts").reading == Reading()
