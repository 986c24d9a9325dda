import json
from pathlib import Path

import json5
from lsprotocol import types
from pygls.uris import to_fs_path

from support.session import ACTIONS, PULL, PUSH, applied, extent, session, until

SCRIPT = """\
script({
    responseSchema: {
        type: "object",
        properties: { name: { type: "strnig", description: "``` [x](command:y)" } },
    },
})
$`Name a boat.`
"""
DEFINITION = """\
name: boat
strict: true
schema:
  type: object
  properties:
    hull: {$ref: "#/$defs/Hull"}
  $defs:
    Hull: {type: string, maxLength: 9}
"""


async def test_hover_keeps_a_description_inside_its_code_block(tmp_path):
    async with session(tmp_path) as editor:
        editor.open("a.genai.mjs", SCRIPT.replace("strnig", "string"))
        shown = (await editor.hover("a.genai.mjs", 1, 8)).contents.value
        code, note = shown.removeprefix("````typescript\n").split("\n````\n\n")
        assert code == "type result = {\n    // ``` [x](command:y)\n    name?: string\n}"
        assert note.startswith("Sent as a strict response format.")


async def test_completion_definition_and_symbols(tmp_path):
    async with session(tmp_path) as editor:
        editor.open("a.yaml", DEFINITION)
        client, document = editor.client, editor.document("a.yaml")
        at_type = types.CompletionParams(document, types.Position(7, 19))
        items = {item.label: item for item in await client.text_document_completion_async(at_type)}
        assert "{type: integer, max" in applied(DEFINITION, [items["integer"].text_edit])
        assert items["integer"].filter_text == "integer"

        at_reference = types.DefinitionParams(document, types.Position(5, 22))
        target = await client.text_document_definition_async(at_reference)
        assert target.range == extent((7, 4), (7, 8))

        params = types.DocumentSymbolParams(document)
        [symbol] = await client.text_document_document_symbol_async(params)
        assert (symbol.name, symbol.detail) == ("boat", "response format")


async def test_quick_fix_is_versioned_and_ignoring_works(tmp_path):
    async with session(tmp_path) as editor:
        editor.open("a.genai.mjs", SCRIPT)
        await editor.pushed("a.genai.mjs", "invalid-type")
        actions = await editor.actions("a.genai.mjs", (3, 38), only=["quickfix"])
        [change] = next(iter(actions.values())).edit.document_changes
        assert change.text_document.version == 1
        assert applied(SCRIPT, change.edits) == SCRIPT.replace("strnig", "string")

        [change] = actions["Ignore invalid-type on this line"].edit.document_changes
        editor.edit("a.genai.mjs", applied(SCRIPT, change.edits))
        await editor.pushed("a.genai.mjs")


async def test_one_action_makes_a_schema_strict(tmp_path):
    lazy = {"resolveSupport": {"properties": ["edit"]}, "dataSupport": True}
    resolving = {"diagnostic": {}, "codeAction": ACTIONS | lazy}
    async with session(tmp_path, {"textDocument": resolving}) as editor:
        editor.open("a.yaml", DEFINITION)
        assert len(await editor.pull("a.yaml")) == 3
        action = (await editor.actions("a.yaml", (3, 4)))["Make this schema strict"]
        action = await editor.client.code_action_resolve_async(action)
        editor.edit("a.yaml", applied(DEFINITION, action.edit.changes[editor.uri("a.yaml")]))
        assert await editor.pull("a.yaml") == []


async def test_fix_all_applies_only_what_is_safe(tmp_path):
    text = DEFINITION.replace('Hull"}', 'Hull", description: Wood}')
    async with session(tmp_path, PULL) as editor:
        editor.open("a.yaml", text)
        before = {each.code for each in await editor.pull("a.yaml")}
        [action] = (await editor.actions("a.yaml", (0, 0), only=["source.fixAll"])).values()
        editor.edit("a.yaml", applied(text, action.edit.changes[editor.uri("a.yaml")]))
        after = {each.code for each in await editor.pull("a.yaml")}
        assert "open-object" in after < before


async def test_show_request_gives_the_rewritten_schema(tmp_path):
    async with session(tmp_path, PUSH) as editor:
        editor.open("a.genai.mjs", SCRIPT.replace("strnig", "string"))
        run, show = await editor.lenses("a.genai.mjs")
        assert (run.command, show.title) == ("promptls.run", "Show request")
        sent = json.loads((await editor.execute(show.command, *show.arguments))["text"])
        assert (sent["name"], sent["strict"]) == ("result", True)
        assert sent["schema"]["properties"]["name"]["type"] == ["string", "null"]
        [opened] = await until(lambda: editor.client.shown_documents)
        assert json5.loads(Path(to_fs_path(opened.uri)).read_text()) == sent


async def test_ordinary_files_get_nothing(tmp_path):
    files = {
        "a.ts": 'import { z } from "zod"\nconst schema = z.object({ tools: z.any().optional() })',
        "a.py": "from pydantic import BaseModel\nclass Schema(BaseModel):\n    tools: dict = {}",
    }
    async with session(tmp_path, PULL) as editor:
        for name, text in files.items():
            editor.open(name, text)
            assert await editor.pull(name) == await editor.lenses(name) == []
            assert await editor.hover(name, 1, 8) is None
            assert await editor.actions(name, (1, 8)) == {}


async def test_a_client_with_few_capabilities_gets_the_older_forms(tmp_path):
    async with session(tmp_path, {"workspace": {"applyEdit": True}}) as editor:
        editor.open("a.genai.mjs", SCRIPT)
        params = types.DocumentSymbolParams(editor.document("a.genai.mjs"))
        [symbol] = await editor.client.text_document_document_symbol_async(params)
        assert (type(symbol), symbol.kind) == (types.SymbolInformation, types.SymbolKind.Class)

        offers = await editor.actions("a.genai.mjs", (3, 38))
        assert {type(each) for each in offers.values()} == {types.Command}
        fix = next(iter(offers.values()))
        await editor.execute(fix.command, *fix.arguments)
        [edits] = editor.client.edits[0].changes.values()
        assert applied(SCRIPT, edits) == SCRIPT.replace("strnig", "string")
