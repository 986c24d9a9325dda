"""A branch is left out only if the code certainly does not take it, and no schema is dropped."""

import pytest

from support.scenarios import Scenario, cases_of, check_folder, outline, write

_HEADS = (
    """
//- app.py
import json, requests
from models import Reply, Ticket
from openai import AzureOpenAI
from pydantic_settings import BaseSettings
sdk = AzureOpenAI()
bad = {"type": "text"}
good = {"type": "object", "properties": {}}
""",
    """
//- app.ts
import { AzureOpenAI } from "openai"
import { zodTextFormat } from "openai/helpers/zod"
import { z } from "zod"
import { Reply, Ticket } from "./models"
const sdk = new AzureOpenAI()
""",
)
_ASK = (
    "def ask(shape): sdk.responses.parse(text_format=shape)\n",
    'const ask = (shape) => sdk.responses.parse({ text: { format: zodTextFormat(shape, "a") } })\n',
)
_OFFER = (
    "def offer(shape):\n"
    '    sdk.responses.create(tools=[{"type": "function", "name": "a", "parameters": shape}])\n'
)
_BAD_TYPE = {"found": ("app error invalid-type",)}
_TWO = ("app checked azure",) * 2


def _scenario(python, typescript="", **results):
    return Scenario(python and _HEADS[0] + python, typescript and _HEADS[1] + typescript, **results)


SCENARIOS = {
    "test of the schema's type": _scenario(
        _OFFER + "def plain(shape): return bad if isinstance(shape, (list, str)) else shape\n"
        "offer(plain(good))",
        _ASK[1] + "const plain = (s) => (s instanceof z.ZodObject ? s : z.object({ result: s }))\n"
        "ask(plain(z.array(z.string())))",
        found=(),
    ),
    "tests of a class": _scenario(
        _ASK[0] + "from typing import get_origin\n"
        "def plain(shape):\n"
        "    if shape is str or get_origin(shape) is list or issubclass(shape, Ticket):\n"
        "        return Ticket\n"
        "    return shape\n"
        "ask(plain(Reply))",
        found=(),
    ),
    "cast to a type of three parts": _scenario(
        "",
        'const tool = { type: "function", name: "a", parameters: { type: "text" } }\n'
        "const tools = [tool as Other | OpenAI.Responses.FunctionTool] satisfies A.B.C\n"
        "sdk.responses.create({ tools })",
        **_BAD_TYPE,
    ),
    "key that is added to the last tool": _scenario(
        "",
        'const parameters = { type: "object", properties: {} }\n'
        'const tools = [{ type: "function", name: "a", parameters }]\n'
        "tools[tools.length - 1].cache_control = {}\n"
        "sdk.responses.create({ tools })",
        found=(),
    ),
    "class that a string names": _scenario(
        "import importlib\n"
        "class Backend:\n"
        "    def ask(self, shape): sdk.responses.parse(text_format=shape)\n"
        "getattr(importlib.import_module(home()), name())().ask(Ticket)",
    ),
    "setter that gathers its arguments": _scenario(
        _OFFER + "SHAPES = []\n"
        "def add(*shapes): SHAPES.extend(shapes)\n"
        "add(bad)\n"
        "def run():\n"
        "    for shape in SHAPES: offer(shape)",
        **_BAD_TYPE,
    ),
    "argument of several values, which a condition has ruled on": _scenario(
        "def build(tools): return {'tools': tools} if tools else {}\n"
        "def ask(tools):\n"
        "    options = build(tools)\n"
        "    if tools: return\n"
        "    sdk.responses.parse(text_format=Reply, **options)\n"
        'ask([{"type": "function", "name": "a", "parameters": bad}] if is_ready() else None)',
        found=(),
    ),
    "object of another class that fits the same protocol": _scenario(
        "from typing import Protocol\n"
        "class Backend(Protocol):\n"
        "    def ask(self, shape): ...\n"
        "class Azure:\n"
        "    def ask(self, shape): sdk.responses.parse(text_format=shape)\n"
        "class Local:\n"
        "    def ask(self, shape): ...\n"
        "def run(backend: Backend, shape): backend.ask(shape)\n"
        "run(Local(), Ticket)\n"
        "run(Azure(), Reply)",
        found=(),
    ),
    "recursive converter of something unknown": _scenario(
        "def convert(node):\n"
        '    return list[convert(node["items"])] if node["type"] == "array" else str\n'
        "sdk.responses.parse(text_format=convert(load()))",
        listed=("app unchecked azure",),
        found=("app info unresolved-schema",),
    ),
    "typed client to which a caller gives another address": _scenario(
        "from openai import OpenAI\n"
        "def ask(client: OpenAI): client.responses.parse(text_format=Reply)\n"
        'ask(OpenAI(base_url="http://localhost:11434/v1"))',
        'import OpenAI from "openai"\n'
        "const ask = (client: OpenAI) =>\n"
        '  client.responses.parse({ text: { format: zodTextFormat(Reply, "a") } })\n'
        'ask(new OpenAI({ baseURL: "http://localhost:11434/v1" }))',
        listed=("app checked llama.cpp",),
        found=(),
    ),
    "setter whose only named parameter is positional": _scenario(
        _OFFER + "class Box:\n"
        "    def __init__(self): self.shapes = []\n"
        "    def add(self, /, *shapes): self.shapes.extend(shapes)\n"
        "box = Box()\n"
        "box.add(bad)\n"
        "for shape in box.shapes: offer(shape)",
        **_BAD_TYPE,
    ),
    "flag that is off until it is configured": _scenario(
        _ASK[0] + "class Step:\n"
        "    is_on = False\n"
        "    def run(self):\n"
        "        if self.is_on: ask(Ticket)\n"
        "ask(Reply)",
        _ASK[1] + "export class Step { isOn = false; run() { if (this.isOn) ask(Ticket) } }\n"
        "ask(Reply)",
        listed=_TWO,
    ),
    "flag that the environment may set": _scenario(
        _ASK[0] + "class Settings(BaseSettings):\n"
        "    is_on: bool = False\n"
        "ask(Ticket if Settings().is_on else Reply)",
        listed=_TWO,
    ),
    "retry with another schema": _scenario(
        "def ask(shape, tries):\n"
        "    sdk.responses.parse(text_format=shape)\n"
        "    ask(shape if tries else Ticket, tries - 1)\n"
        "ask(Reply, 2)",
        "function ask(shape, tries) {\n"
        '  sdk.responses.parse({ text: { format: zodTextFormat(shape, "a") } })\n'
        "  ask(tries ? shape : Ticket, tries - 1)\n"
        "}\n"
        "ask(Reply, 2)",
        listed=_TWO,
    ),
    "tool that only a test registers": _scenario(
        _OFFER + "SHAPES = [good]\n"
        "def register(shape): SHAPES.append(shape)\n"
        "register(good)\n"
        "def test_register(): assert register(bad)\n"
        "def test_refusal(self):\n"
        "    with self.assertRaises(ValueError): register(bad)\n"
        "def run():\n"
        "    for shape in SHAPES: offer(shape)",
        found=(),
    ),
    "tools in the shape of whichever API is used": _scenario(
        'tool = {"name": "a", "parameters": good}\n'
        "def listed():\n"
        '    if is_new(): return [{"type": "function", **tool}]\n'
        '    return [{"type": "function", "function": tool}]\n'
        "if is_new(): sdk.responses.create(tools=listed())",
        found=(),
    ),
    "tool in Chat's shape, if there is any": _scenario(
        'tool = {"type": "function", "function": {"name": "a", "parameters": good}}\n'
        "sdk.responses.create(tools=[tool] if is_wanted() else [])",
        found=("app error missing-name",),
    ),
    "attribute that a class is given later": _scenario(
        _OFFER + "class Tool: shape = good\nTool.shape = bad\noffer(Tool.shape)",
        listed=_TWO,
        **_BAD_TYPE,
    ),
    "property that a decorator adds": _scenario(
        _OFFER + "def shaped(value):\n"
        "    def decorate(cls):\n"
        "        @property\n"
        "        def shape(self): return value\n"
        "        cls.shape = shape\n"
        "        return cls\n"
        "    return decorate\n"
        "class Base: shape = good\n"
        "@shaped(bad)\n"
        "class Tool(Base): ...\n"
        "offer(Tool().shape)",
        **_BAD_TYPE,
    ),
    "body that is strict, beside a call that is not": _scenario(
        'shape = {"type": "object", "properties": {}, "required": []}\n'
        'loose = {"type": "json_schema", "name": "a", "schema": shape, "strict": False}\n'
        'sdk.responses.create(text={"format": loose})\n'
        'strict = {"type": "json_schema", "name": "a", "schema": shape, "strict": True}\n'
        'body = {"model": "m", "input": "", "text": {"format": strict}}',
        listed=("app checked azure", "app checked azure openai"),
        found=("app error open-object",),
    ),
    "posted body, beside a call whose schema is unknown": _scenario(
        "sdk.responses.parse(text_format=load())\n"
        'tool = {"type": "function", "name": "a", "parameters": bad}\n'
        'body = {"model": "m", "input": "", "tools": [tool]}\n'
        "json.dumps(body)",
        "sdk.responses.parse({ text: { format: load() } })\n"
        'const tool = { type: "function", name: "a", parameters: { type: "text" } }\n'
        'const body = { model: "m", input: "", tools: [tool] }\n'
        "JSON.stringify(body)",
        listed=("app checked azure openai", "app unchecked azure"),
        found=("app error invalid-type", "app info unresolved-schema"),
    ),
    "posted body whose tools are unknown": _scenario(
        'requests.post(url(), json={"model": "m", "messages": [], "tools": load()})',
        listed=("app unchecked",),
        found=("app info unresolved-schema",),
    ),
    "unknown schema on an object of unknown class": _scenario(
        "class Service:\n"
        "    def ask_for(self, shape): sdk.responses.parse(text_format=shape)\n"
        "Service().ask_for(Reply)\n"
        "find().ask_for(load())",
        listed=("app checked azure", "app unchecked azure"),
        found=("app info unresolved-schema",),
    ),
    "method that nothing calls, and two classes inherit": _scenario(
        "",
        "export class Base {\n"
        "  sdk = sdk\n"
        '  ask(s) { this.sdk.responses.parse({ text: { format: zodTextFormat(s, "a") } }) }\n'
        "}\n"
        "export class A extends Base {}\n"
        "export class B extends Base {}",
        listed=("app unchecked azure",),
        found=("app info unresolved-schema",),
    ),
    "an unknown flag, and a condition that is false": _scenario(
        "def send(config, shape=None):\n"
        "    is_plain = config.is_old or shape is None\n"
        '    asked = {"type": "json_schema", "name": "a", "schema": shape, "strict": False}\n'
        '    sdk.responses.create(text={"format": asked if config.is_new and shape else None})\n'
        '    sdk.responses.create(text={"format": None if is_plain else asked})\n'
        "send(load())\n"
        "send(load(), good)",
        "function send(config, shape) {\n"
        "  const isPlain = config.isOld || shape == null\n"
        '  const asked = { type: "json_schema", name: "a", schema: shape, strict: false }\n'
        "  sdk.responses.create({ text: { format: config.isNew && shape ? asked : null } })\n"
        "  sdk.responses.create({ text: { format: isPlain ? null : asked } })\n"
        "}\n"
        "send(load())\n"
        'send(load(), { type: "object", properties: {} })',
        listed=("app checked azure",),
        found=(),
    ),
    "a caller with no schema, whose branch is chosen from a table": _scenario(
        "def extract(shape):\n"
        '    asked = {"type": "json_schema", "name": "a", "schema": shape, "strict": False}\n'
        '    sdk.responses.create(text={"format": asked})\n'
        "def send(mode, shape=None):\n"
        '    {"extract": lambda: extract(shape), "chat": chat}[mode]()\n'
        'send("chat")\n'
        'send("extract", good)',
        "function extract(schema) {\n"
        '  const format = { type: "json_schema", name: "a", schema, strict: false }\n'
        "  sdk.responses.create({ text: { format } })\n"
        "}\n"
        "const send = (mode, schema) => ({ extract: () => extract(schema), chat })[mode]()\n"
        'send("chat")\n'
        'send("extract", { type: "object", properties: {} })',
        listed=("app checked azure",),
        found=(),
    ),
    "a condition that calls itself": _scenario(
        "def is_open(node): return node.is_open and is_open(node.next)\n"
        + _ASK[0]
        + "ask(Reply if is_open(load()) else None)",
        "const isOpen = (node) => node.isOpen && isOpen(node.next)\n"
        + _ASK[1]
        + "ask(isOpen(load()) ? Reply : Reply)",
        listed=("app checked azure",),
        found=(),
    ),
    "address in a comment": _scenario(
        "# It was localhost:11434.\n"
        'requests.post(url(), json={"model": "m", "prompt": "", "format": bad})',
        listed=(),
        found=(),
    ),
}


@pytest.mark.parametrize(("scenario", "language"), cases_of(SCENARIOS))
def test_scenario(scenario, language, tmp_path):
    write(tmp_path, scenario.files(language))
    listed, found = outline(check_folder(tmp_path))
    assert (listed, [rule for rule, _ in found]) == (list(scenario.listed), list(scenario.found))
