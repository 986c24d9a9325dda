"""More scenarios, for the rarer ways to send a schema. Some exist in only one language."""

from support.scenarios import Scenario

_OPENAI = (
    """
        //- app.py
        from models import Reply, Ticket
        from openai import AzureOpenAI
        sdk = AzureOpenAI()
        tools = [{"type": "function", "name": "a", "parameters": {"type": "text"}}]
""",
    """
        //- app.ts
        import { AzureOpenAI } from "openai"
        import { zodTextFormat } from "openai/helpers/zod"
        import { Reply, Ticket } from "./models"
        const sdk = new AzureOpenAI()
        const tools = [{ type: "function", name: "a", parameters: { type: "text" } }];
""",
)
_LOSING = (
    _OPENAI[0]
    + """\
        import registry
        def ask(shape=None, tools=None, is_sent=True):
            if is_sent:
                sdk.responses.parse(text_format=registry.transform(shape))
""",
    _OPENAI[1]
    + """\
        import registry from "registry"
        function ask(shape, isSent = true) {
          if (isSent) sdk.responses.parse({ text: { format: registry.transform(shape) } })
        }
""",
)
_NOTHING = ("\n        //- app.py\n", "\n        //- app.ts\n")
_BAD_TYPE = {"found": ("app error invalid-type",), "tokens": ('"text"', '"text"')}


def _scenario(start, python, typescript, **results):
    def program(head, lines):
        return lines and head + "".join(f"        {line}\n" for line in lines.splitlines())

    return Scenario(*map(program, start, (python, typescript)), **results)


def _noted(python, typescript, listed="app unchecked"):
    found = ("app info unresolved-schema",)
    return {"listed": (listed,), "found": found, "tokens": (python, typescript)}


_LOST = _noted("ask", "ask", "app unchecked azure")

RARE_SCENARIOS = {
    "address in another class": _scenario(
        _NOTHING,
        "class Claude:\n"
        '    url = "https://api.anthropic.com/v1/messages"\n'
        "class Other:\n"
        '    tool = {"name": "a", "parameters": {"type": "text"}}\n'
        '    tools = [{"type": "function", "function": tool}]\n'
        '    body = {"model": "m", "messages": [], "tools": tools}',
        "",
        listed=("app checked azure openai",),
        **_BAD_TYPE,
    ),
    "empty fallback for a tool that is not known": _scenario(
        _OPENAI,
        "def ask(tool=load()):\n"
        '    shape = tool.shape if hasattr(tool, "shape") else {}\n'
        '    listed = {"type": "function", "name": "a", "parameters": shape}\n'
        "    sdk.responses.create(tools=[listed])",
        "",
        **_noted("shape", "", "app unchecked azure"),
    ),
    "flag that is tested twice": _scenario(
        _OPENAI,
        "def ask():\n"
        "    is_old, options = load(), {}\n"
        '    if is_old: options["tools"] = [{"type": "function", "function": {"name": "b"}}]\n'
        '    else: options["tools"] = tools\n'
        "    if is_old: return\n"
        "    sdk.responses.create(**options)",
        "function ask() {\n"
        "  const isOld = load(), options = {}\n"
        '  if (isOld) options.tools = [{ type: "function", function: { name: "b" } }]\n'
        "  else options.tools = tools\n"
        "  if (!isOld) sdk.responses.create(options)\n"
        "}",
        **_BAD_TYPE,
    ),
    "text or a schema, told apart by type": _scenario(
        _OPENAI,
        "def ask(shape):\n"
        "    if isinstance(shape, dict):\n"
        '        tool = {"type": "function", "name": "a", "parameters": shape}\n'
        "        sdk.responses.create(tools=[tool])\n"
        'ask("json")\n'
        'ask({"type": "text"})',
        "",
        **_BAD_TYPE,
    ),
    "one of two models, and a branch for text": _scenario(
        _OPENAI,
        "def ask(shape=None):\n"
        "    options = {}\n"
        '    if shape is not None: options["text_format"] = shape\n'
        '    if "text_format" in options: sdk.responses.parse(**options)\n'
        '    else: sdk.chat.completions.create(response_format=options.get("text_format"))\n'
        "ask(Ticket if urgent() else Reply)",
        "",
        listed=("app checked azure",) * 2,
    ),
    "branch that would throw, beside one that works": _scenario(
        _OPENAI,
        "def ask(shape):\n"
        "    if is_model(shape): sdk.chat.completions.parse(response_format=shape)\n"
        "    else: sdk.chat.completions.create(response_format=shape)\n"
        "ask(Reply)",
        "",
        found=("app warning helper-throws",),
        tokens=("shape", ""),
    ),
    "schema that is taken out of a helper's format": _scenario(
        _OPENAI,
        "",
        'const rest = { type: "json_schema", strict: true }\n'
        'const schema = zodTextFormat(Ticket, "a").schema\n'
        'sdk.responses.create({ text: { format: { ...rest, name: "a", schema } } })',
    ),
    "partial function that is called": _scenario(
        _OPENAI,
        "from functools import partial\n"
        "def ask(words, shape): sdk.responses.parse(input=words, text_format=shape)\n"
        "triage = partial(ask, shape=Ticket)\n"
        'triage("a")',
        "",
    ),
    "partial function that is only handed on": _scenario(
        _OPENAI,
        "from functools import partial\n"
        "def ask(words, shape): sdk.responses.parse(input=words, text_format=shape)\n"
        'ask("a", Ticket)\n'
        "triage = partial(ask, shape=Ticket)",
        "",
        listed=("app checked azure",) * 2,
    ),
    "Gemini's body with only tools": _scenario(
        _NOTHING,
        'tool = {"name": "a", "parameters": {"type": "object", "anyOf": [{"type": "text"}]}}\n'
        'post(json={"contents": [], "tools": [{"functionDeclarations": [tool]}]})\n'
        'page = {"contents": [], "tools": [{"name": "a saw", "parameters": 1}]}',
        'const tool = { name: "a", parameters: { type: "object", anyOf: [{ type: "text" }] } }\n'
        "post(JSON.stringify({ contents: [], tools: [{ functionDeclarations: [tool] }] }))\n"
        'const page = { contents: [], tools: [{ name: "a saw", parameters: 1 }] }',
        listed=("app checked gemini",),
        **_BAD_TYPE,
    ),
    "`sent-to` that reaches no schema": _scenario(
        _NOTHING,
        "client = connect()  # promptls: sent-to[openai]",
        "const client = connect() // promptls: sent-to[openai]",
        listed=(),
        found=("app warning invalid-option",),
        tokens=("promptls: sent-to[openai]",) * 2,
    ),
    "JSON Schema that a wrapper loses": _scenario(
        _LOSING,
        'ask({"type": "object", "properties": {}})\nask()',
        'ask({ type: "object", properties: {} })\nask()',
        **_LOST,
    ),
    "converted schema that a wrapper loses": _scenario(
        _LOSING, "ask(Ticket.model_json_schema())", "ask(registry.convert(Ticket))", **_LOST
    ),
    "list of a model that a wrapper loses": _scenario(_LOSING, "ask(list[Ticket])", "", **_LOST),
    "caller that does not come to the loss": _scenario(
        _LOSING,
        "ask(Ticket)\nask(Reply, is_sent=False)",
        "ask(Ticket)\nask(Reply, false)",
        **_LOST,
    ),
    "data that is handed to a wrapper which loses schemas": _scenario(
        _LOSING,
        'ask(Ticket)\nask(Reply(answer="a"))\nask(None, tools)',
        "ask(Ticket)\nask({ answer: 1 })",
        **_LOST,
    ),
    "unknown value where another caller hands in a schema": _scenario(
        _LOSING,
        "ask(Ticket)\nask(registry.load())",
        "ask(Ticket)\nask(registry.load())",
        listed=("app unchecked azure",) * 2,
        found=("app info unresolved-schema",) * 2,
        tokens=("ask", "ask"),
    ),
    "lost schema in an object of the project's class": _scenario(
        _LOSING,
        "from dataclasses import dataclass\n"
        "@dataclass\n"
        "class Job:\n"
        "    shape: type\n"
        "def run(job): ask(job.shape)\n"
        "run(Job(Ticket))",
        "",
        **_noted("run", "", "app unchecked azure"),
    ),
    "tools that a wrapper loses": _scenario(
        _OPENAI,
        "import registry\n"
        "def ask(given): sdk.responses.create(tools=registry.transform(given))\n"
        'ask([{"name": "a", "parameters": registry.load()}])\n'
        "ask([])",
        'import registry from "registry"\n'
        "const ask = (given) => sdk.responses.create({ tools: registry.transform(given) });\n"
        'ask([{ name: "a", parameters: registry.load() }])\n'
        "ask([])",
        **_LOST,
    ),
    "parameter that is declared as a schema": _scenario(
        _OPENAI,
        "",
        'import { ZodType } from "zod"\n'
        "const ask = (shape: ZodType) =>\n"
        '  sdk.responses.parse({ text: { format: zodTextFormat(shape, "a") } })\n'
        "ask(Ticket)",
    ),
    "injected object that is called": _scenario(
        _OPENAI,
        "class Base:\n"
        "    def __call__(self, shape): ...\n"
        "class Service(Base):\n"
        "    def __call__(self, shape): sdk.responses.parse(text_format=shape)\n"
        "class Step:\n"
        "    def __init__(self, service: Base | None): self.llm = service\n"
        "    def run(self): self.llm(Ticket)",
        "",
    ),
    "cache with a method of the wrapper's name": _scenario(
        _OPENAI,
        "class Model:\n"
        "    def get(self, words, shape): sdk.responses.parse(text_format=shape)\n"
        'def load(cache): cache.get("key", Ticket)',
        "class Model {\n"
        "  get(words, shape) {\n"
        '    sdk.responses.parse({ text: { format: zodTextFormat(shape, "a") } }) }\n'
        "}\n"
        'export const load = (cache) => cache.get("key", Ticket)',
        **_noted("cache.get", "get"),
    ),
    "Gemini's options assigned to a body": _scenario(
        _NOTHING,
        'body = {"contents": []}\n'
        'body["generationConfig"] = {"responseSchema": {"type": "text"}}\n'
        "post(json=body)",
        "const body = { contents: [] }\n"
        'body.generationConfig = { responseSchema: { type: "text" } }\n'
        "post(JSON.stringify(body))",
        listed=("app checked gemini",),
        **_BAD_TYPE,
    ),
    "field that a method sets from itself": _scenario(
        _OPENAI,
        "class Agent:\n"
        "    def __init__(self): self.shape = Ticket\n"
        "    def restore(self, when):\n"
        "        saved = self.shape\n"
        "        self.shape = saved\n"
        "    def run(self): sdk.responses.parse(text_format=self.shape)\n"
        "Agent().restore(1)\nAgent().restore(2)\n",
        "",
    ),
    "options through a function that redacts any data": _scenario(
        _OPENAI,
        "",
        "function redact(value) {\n"
        '  if (typeof value !== "object" || !isPlain(value)) return value\n'
        "  const copy = {}\n"
        "  for (const [key, item] of Object.entries(value)) copy[mask(key)] = redact(item)\n"
        "  return copy\n"
        "}\n"
        'sdk.responses.parse(redact({ text: { format: zodTextFormat(Ticket, "a") } }))',
    ),
    "unknown schema by name, on an object of unknown class": _scenario(
        _OPENAI,
        "class Model:\n"
        "    def extract(self, shape=None): sdk.responses.parse(text_format=shape)\n"
        "Model().extract()\n"
        "def run(model): model.extract(shape=load())",
        "class Model {\n"
        "  extract({ shape }) {\n"
        '    if (shape) sdk.responses.parse({ text: { format: zodTextFormat(shape, "a") } })\n'
        "  }\n"
        "}\n"
        "new Model().extract({})\n"
        "export const run = (model) => model.extract({ shape: load() })",
        **_noted("model.extract", "extract", "app unchecked azure"),
    ),
    "method named in quotes": _scenario(
        _OPENAI,
        'getattr(sdk.beta.chat.completions, "parse")(model="m", response_format=Ticket)',
        'sdk.responses["parse"]({ text: { format: zodTextFormat(Ticket, "a") } })',
    ),
    "part named in quotes": _scenario(
        _OPENAI,
        'getattr(sdk, "responses", None).parse(text_format=Ticket)',
        'sdk["responses"].parse({ text: { format: zodTextFormat(Ticket, "a") } })',
    ),
    "attribute with a default that does not apply": _scenario(
        _OPENAI,
        "name = getattr(Reply, '__name__', 'reply')\n"
        "sdk.responses.create(tools=[{'type': 'function', 'name': name}])",
        "",
        found=(),
    ),
    "method chosen at run time": _scenario(
        _OPENAI,
        "getattr(sdk.responses, input())(tools=tools)",
        "sdk.responses[prompt()]({ tools })",
        **_noted("getattr(sdk.responses, input())", "sdk.responses[prompt()]"),
    ),
    "options through an unknown function": _scenario(
        _OPENAI,
        "from elsewhere import clean\n"
        "sdk.responses.create(**clean({'tools': tools}))\n"
        "sdk.responses.create(**clean({'input': 'Hello'}))",
        'import { omitBy, isNil } from "lodash"\n'
        "sdk.responses.create({ ...omitBy({ tools }, isNil), stream: true })\n"
        'sdk.responses.create(omitBy({ input: "Hello" }, isNil))',
        **_noted("sdk.responses.create", "create"),
    ),
    "options copied key by key": _scenario(
        _OPENAI,
        "",
        "function clean(o) { const r = {}; for (const k in o) r[k] = o[k]; return r }\n"
        "sdk.responses.create(clean({ tools }))",
        **_noted("", "create"),
    ),
    "parse that nothing calls": _scenario(
        _OPENAI,
        "def ask(**rest): sdk.responses.parse(**rest)",
        "export const ask = (rest) => sdk.responses.parse(rest)",
        **_noted("sdk.responses.parse", "parse"),
    ),
    "wrapper mapped over a list": _scenario(
        _OPENAI,
        "def ask(shape): sdk.responses.parse(text_format=shape)\nlist(map(ask, [Reply, Ticket]))",
        'const ask = (s) => sdk.responses.parse({ text: { format: zodTextFormat(s, "a") } });\n'
        "[Reply, Ticket].map(ask)",
        listed=("app checked azure",) * 2,
    ),
    "realtime session": _scenario(
        _OPENAI,
        "with sdk.realtime.connect() as line: line.session.update(session={'tools': tools})",
        "sdk.realtime.clientSecrets.create({ session: { tools } })",
        **_BAD_TYPE,
    ),
    "realtime event": _scenario(
        _OPENAI,
        "socket.send({'type': 'session.update', 'session': {'tools': tools}})",
        'socket.send(JSON.stringify({ type: "session.update", session: { tools } }))',
        listed=("app checked azure openai",),
        **_BAD_TYPE,
    ),
    "realtime session over HTTP": _scenario(
        _OPENAI,
        "post(json={'model': 'gpt-realtime', 'tools': tools})",
        'post({ session: { type: "realtime", model, tools } })',
        listed=("app checked azure openai",),
        **_BAD_TYPE,
    ),
    "thread made with its run": _scenario(
        _OPENAI,
        "sdk.beta.threads.create_and_run(tools=tools)",
        "sdk.beta.threads.createAndRun({ tools })",
        **_BAD_TYPE,
    ),
    "Ollama over HTTP": _scenario(
        _NOTHING,
        'shape = {"type": "object", "properties": {"a": {"type": "text"}}}\n'
        'post(json={"model": "m", "prompt": "Hello", "format": shape})\n'
        'post(json={"model": "m", "prompt": "A cat", "format": load()})',
        'const format = { type: "object", properties: { a: { type: "text" } } }\n'
        'post({ model: "m", messages, format })\n'
        'post({ model: "m", messages, format: "json" })',
        listed=("app checked llama.cpp",),
        **_BAD_TYPE,
    ),
    "tool that no call is seen to send": _scenario(
        _NOTHING,
        'shelve({"type": "function", "name": "a", "parameters": {\n'
        '    "type": "object", "properties": {"a": {"type": "text"}}}})\n'
        'def convert(a): return {"type": "function", "name": a.name, "parameters": a.schema}',
        'shelve({ type: "function", function: { name: "a", parameters: {\n'
        '  type: "object", properties: { a: { type: "text" } } } } })',
        listed=("app checked openai",),
        **_BAD_TYPE,
    ),
    "written-out tool that a framework sends": _scenario(
        _NOTHING,
        "from langchain_openai import AzureChatOpenAI\n"
        "find = {'name': 'a', 'parameters': {'type': 'object', 'properties': {}}}\n"
        "AzureChatOpenAI().bind_tools([{'type': 'function', 'function': find}])",
        'import { AzureChatOpenAI } from "@langchain/openai"\n'
        'const find = { name: "a", parameters: { type: "object", properties: {} } }\n'
        'new AzureChatOpenAI().bindTools([{ type: "function", function: find }])',
        found=(),
    ),
    "declaration that no call is seen to send": _scenario(
        _NOTHING,
        "",
        'import { FunctionDeclaration, Type } from "@google/genai"\n'
        'const found: FunctionDeclaration = { name: "a", parameters: {\n'
        "  type: Type.OBJECT, properties: { a: { type: Type.STRING } } } }",
        listed=("app checked gemini",),
        found=(),
    ),
    "keyword that one caller leaves out": _scenario(
        _OPENAI,
        "def ask(**rest):\n    body = {}\n"
        "    if 'shape' in rest: body['text_format'] = rest['shape']\n"
        "    sdk.responses.parse(**body)\nask(shape=Ticket)\nask()",
        "",
    ),
    "tool whose signature is built at run time": _scenario(
        _NOTHING,
        "from fastmcp import FastMCP\ndef find(**rest): ...\n"
        "made = find\nmade.__signature__ = load()\nFastMCP().add_tool(made)",
        "",
        **_noted("made", ""),
    ),
    "output type assigned to an agent": _scenario(
        _NOTHING,
        "from agents import Agent\nfrom models import Reply\n"
        'helper = Agent(name="a")\nhelper.output_type = Reply\nother.output_type = Reply',
        'import { Agent } from "@openai/agents"\nimport { Reply } from "./models"\n'
        'const helper = new Agent({ name: "a" })\nhelper.outputType = Reply',
        listed=("app checked openai",),
        found=(),
    ),
    "format assigned to another library's object": _scenario(
        _NOTHING,
        "from crewai import Task\nfrom models import Reply\n"
        "job = Task()\njob.output_pydantic = Reply",
        'import { LlmAgent } from "@google/adk"\n'
        "const job = new LlmAgent()\njob.outputSchema = load()",
        **_noted("job.output_pydantic", "job.outputSchema"),
    ),
    "class given to a library that was never heard of": _scenario(
        _NOTHING,
        "import gateway\nfrom models import Reply\n"
        "gateway.ask(response_format=Reply)\ndict(response_format=Reply)",
        "",
        **_noted("gateway.ask", ""),
    ),
    "sent-to on a schema that an unread library gets": _scenario(
        _NOTHING,
        'import dspy\n# promptls: sent-to[openai]\nshape = {"type": "text"}\n'
        "dspy.LM('m', response_format=shape)",
        'import { chat } from "@tanstack/ai"\n// promptls: sent-to[openai]\n'
        'const shape = { type: "text" }\nchat({ outputSchema: shape })',
        listed=("app checked openai",),
        **_BAD_TYPE,
    ),
    "runnable as a tool": _scenario(
        _NOTHING,
        "from langchain_openai import AzureChatOpenAI\nfrom models import Reply\n"
        "AzureChatOpenAI().bind_tools([(prompt | parser).as_tool(Reply, name='a')])",
        'import { AzureChatOpenAI } from "@langchain/openai"\nimport { Reply } from "./models"\n'
        'new AzureChatOpenAI().bind({ tools: [chain.asTool({ name: "a", schema: Reply })] })',
        found=(),
    ),
    "toolsets made at run time": _scenario(
        _NOTHING,
        "",
        'import { Agent } from "@mastra/core/agent"\n'
        'new Agent({ model: "openai/gpt-4o" }).generate("Hello", { toolsets: load() })',
        **_noted("", "load()", "app unchecked openai"),
    ),
    "choice among texts": _scenario(
        _NOTHING,
        "",
        'import { azure } from "@ai-sdk/azure"\n'
        'import { generateObject, generateText, Output } from "ai"\n'
        'generateObject({ model: azure("m"), output: "enum", enum: ["a", "b"] })\n'
        'generateText({ model: azure("m"), output: Output.choice({ options: [] }) })',
        listed=("app checked azure",) * 2,
        found=("app warning empty-enum",),
        tokens=("", "[]"),
    ),
    "MCP server under any name": _scenario(
        _NOTHING,
        "import mcp\ndef add(hub):\n    @hub.tool()\n    def find(city: str): ...",
        'import "@modelcontextprotocol/sdk/server/mcp.js"\nimport { Reply } from "./models"\n'
        'export const add = (hub) => hub.tool("find", Reply.shape, async () => ({}))',
        listed=("app checked anthropic gemini openai",),
        found=(),
    ),
    "tests that pass a schema, and that only choose a client": Scenario(
        """
        //- app.py
        from models import Draft
        from openai import OpenAI
        def ask(sdk, shape): sdk.responses.parse(model="m", input="", text_format=shape)
        def draft(sdk): ask(sdk, Draft)
        draft(OpenAI())
        //- checks.py
        from app import ask, draft
        from models import Ticket
        from openai import AzureOpenAI
        def test_draft(): assert draft(AzureOpenAI())
        def test_ticket(): assert ask(AzureOpenAI(), Ticket)
        """,
        """
        //- app.ts
        import OpenAI from "openai"
        import { zodTextFormat } from "openai/helpers/zod"
        import { Draft } from "./models"
        export const ask = (sdk, shape) =>
          sdk.responses.parse({ model: "m", text: { format: zodTextFormat(shape, "a") } })
        export const draft = (sdk) => ask(sdk, Draft)
        draft(new OpenAI())
        //- checks.ts
        import { AzureOpenAI } from "openai"
        import { ask, draft } from "./app"
        import { Ticket } from "./models"
        it("drafts", () => draft(new AzureOpenAI()))
        it("asks", () => ask(new AzureOpenAI(), Ticket))
        """,
        listed=("app checked openai", "checks checked azure"),
    ),
    "constructor that sends, and is inherited": Scenario(
        """
        //- app.py
        from models import Ticket
        from openai import AzureOpenAI
        class Base:
            def __init__(self, shape):
                AzureOpenAI().responses.parse(model="m", input="", text_format=shape)
        class Triage(Base): pass
        Triage(Ticket)
        """,
        """
        //- app.ts
        import { azure } from "@ai-sdk/azure"
        import { generateObject } from "ai"
        import { Ticket } from "./models"
        class Base { constructor(schema) { generateObject({ model: azure("m"), schema }) } }
        class Triage extends Base {}
        new Triage(Ticket)
        """,
    ),
    "keyword that is added only for another provider": Scenario(
        """
        //- app.py
        import os
        from openai import AzureOpenAI
        title = {"type": "string"}
        if os.environ["PROVIDER"] == "anthropic":
            title["maxLength"] = 80
        schema = {"type": "object", "properties": {"title": title}, "required": ["title"],
            "additionalProperties": False}
        shape = {"type": "json_schema", "name": "a", "strict": True, "schema": schema}
        AzureOpenAI().responses.create(model="m", input="", text={"format": shape})
        """,
        """
        //- app.ts
        import { AzureOpenAI } from "openai"
        const title = { type: "string" }
        if (process.env.PROVIDER === "anthropic") title.maxLength = 80
        const schema = { type: "object", properties: { title }, required: ["title"],
          additionalProperties: false }
        const format = { type: "json_schema", name: "a", strict: true, schema }
        new AzureOpenAI().responses.create({ model: "m", input: "", text: { format } })
        """,
        listed=("app partly azure",),
        found=("app info unresolved-schema",),
        tokens=('{"type": "string"}', '{ type: "string" }'),
    ),
    "call that does not parse": _scenario(
        _OPENAI,
        "",
        'sdk.responses.create({text:{format:{type:"json_schema",name:"a",schema:{,,;}}}})',
        **_noted(
            "",
            'sdk.responses.create({text:{format:{type:"json_schema",name:"a",schema:{,,;}}}})',
            "app unchecked azure",
        ),
    ),
    "page that does not parse, and only speaks of tools": Scenario(
        "",
        """
        //- app.tsx
        import { tool } from "ai"
        export const Page = () => <p title="llm_format">One tool & many tools, & a schema <= 1</p>
        """,
        listed=(),
        found=(),
    ),
}
