"""A large project is read on a second thread, and open files are answered meanwhile."""

import asyncio
from functools import partial

import pytest
from lsprotocol import types

from support.scenarios import SCENARIOS, write
from support.session import PULL, PUSH, applied, session, until

FILES = SCENARIOS["wrappers across files"].files("python")
FILLER = {f"other/{number}.py": "import models" for number in range(1_500)}
OWN_CALL = """\
from openai import OpenAI
empty = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
form = {"type": "json_schema", "name": "a b", "schema": empty}
OpenAI().responses.create(model="gpt-4.1", input="Hi", text={"format": form})
"""
REPEATS_A_VALUE = OWN_CALL.replace("a b", "a").replace("{}", '{"a": {"enum": [1, 1]}}')
FORMAT = """{"type": "json_schema", "json_schema": {"name": "a b", "schema": {"type": "object"}}}"""
# An edit of `models.py` has all of these read again.
CALLERS = {f"app{number}.py": FILES["app.py"] for number in range(400)}
TICKET = """\
from openai import OpenAI
from pydantic import BaseModel
class Ticket(BaseModel):
    labels: dict[str, str]
"""
OLLAMA = 'OpenAI(base_url="http://localhost:11434/v1")'
PARSE = 'chat.completions.parse(model="m", messages=[], response_format=Ticket)'
# Code that has a finding on its own, and the other file's code that takes the finding away.
CHANGED_BY_CALLERS = {
    "client": (f"def ask(client):\n    client.{PARSE}", f"ask({OLLAMA})"),
    "default": (f"def ask(client=None):\n    (client or OpenAI()).{PARSE}", f"ask({OLLAMA})"),
    "self": (
        "class Asker:\n    def __init__(self, client):\n        self.client = client\n"
        f"    def ask(self):\n        self.client.{PARSE}",
        f"Asker({OLLAMA}).ask()",
    ),
    "schema": (
        f"def ask(shape):\n    {OLLAMA}.{PARSE.replace('Ticket', 'shape')}",
        "ask(Ticket)",
    ),
    "ignore comment": (
        "class Tags(BaseModel):\n    tags: dict[str, str]  # promptls: ignore[unsupported-map]",
        f"OpenAI().{PARSE.replace('Ticket', 'Tags')}",
    ),
}
WATCHING = {"didChangeWatchedFiles": {"dynamicRegistration": True}}


async def codes(editor, name):
    return [each.code for each in await editor.pull(name)]


async def test_an_early_answer_is_corrected_once_the_project_is_read(tmp_path):
    write(tmp_path, FILES | FILLER)
    async with session(tmp_path, PULL | {"workspace": PULL["workspace"] | WATCHING}) as editor:
        editor.open("models.py", FILES["models.py"] + OWN_CALL)
        assert await codes(editor, "models.py") == ["invalid-name"]
        await until(lambda: editor.client.diagnostic_refresh_count)
        whole = ["unsupported-keyword", "invalid-name"]
        assert await codes(editor, "models.py") == whole
        # What other files cause here does not go and come back with each edit.
        editor.edit("models.py", "\n", (0, 0))
        assert await codes(editor, "models.py") == whole


async def test_a_file_that_needs_no_other_is_answered_after_each_edit(tmp_path):
    write(tmp_path, FILES | FILLER)
    async with session(tmp_path, PULL) as editor:
        editor.open("own.py", OWN_CALL)
        for text, expected in [
            (OWN_CALL.replace("a b", "a"), []),
            (OWN_CALL, ["invalid-name"]),
        ] * 3:
            editor.edit("own.py", text)
            assert await codes(editor, "own.py") == expected


async def test_a_client_that_cannot_be_asked_to_pull_again_gets_no_early_answer(tmp_path):
    write(tmp_path, FILES | FILLER)
    async with session(tmp_path, {"textDocument": {"diagnostic": {}}}) as editor:
        editor.open("models.py")
        assert await codes(editor, "models.py") == ["unsupported-keyword"]


@pytest.mark.parametrize("capabilities", [PUSH, PULL], ids=["push", "pull"])
@pytest.mark.parametrize("case", CHANGED_BY_CALLERS)
async def test_an_early_answer_holds_back_what_another_file_may_change(
    tmp_path, case, capabilities
):
    text, caller = CHANGED_BY_CALLERS[case]
    write(tmp_path, FILLER | {"lib.py": TICKET + text, "main.py": f"from lib import *\n{caller}"})
    async with session(tmp_path, capabilities) as editor:
        editor.open("lib.py", OWN_CALL + TICKET + text)
        if capabilities is PULL:
            early = await codes(editor, "lib.py")
        else:
            published = editor.client.diagnostics
            await until(lambda: editor.uri("lib.py") in published)
            early = [each.code for each in published[editor.uri("lib.py")]]
        assert early == ["invalid-name"]
        titles = await editor.actions("lib.py", (OWN_CALL.count("\n") + 3, 6))
        assert not [each for each in titles if each.startswith("Ignore")]


@pytest.mark.parametrize("capabilities", [PUSH, PULL], ids=["push", "pull"])
async def test_a_finding_that_was_held_back_comes_once_the_project_is_read(tmp_path, capabilities):
    text = TICKET + CHANGED_BY_CALLERS["client"][0]
    write(tmp_path, FILLER | {"lib.py": text, "main.py": "from lib import *\nask(OpenAI())"})
    async with session(tmp_path, capabilities) as editor:
        editor.open("lib.py")
        if capabilities is PUSH:
            await editor.pushed("lib.py", "unsupported-map")
        else:
            assert await codes(editor, "lib.py") == []
            await until(lambda: editor.client.diagnostic_refresh_count)
            assert await codes(editor, "lib.py") == ["unsupported-map"]


async def test_hover_actions_and_show_request_outlast_a_second_reading(tmp_path):
    write(tmp_path, FILES | CALLERS)
    async with session(tmp_path, PUSH | {"workspace": WATCHING}) as editor:
        editor.open("models.py")
        show = partial(editor.execute, "promptls.showRequest", {"uri": editor.uri("models.py")})
        assert "Ticket" in (await show())["title"]
        [error] = await editor.pushed("models.py", "unsupported-keyword")
        at = error.range.start.line, error.range.start.character
        hover, actions = (
            partial(editor.hover, "models.py", *at),
            partial(editor.actions, "models.py", at),
        )
        for number, ask in enumerate([hover, actions, show]):
            before = await ask()
            editor.edit("models.py", f"{FILES['models.py']}# {number}")
            after = await ask()
            assert before
            assert list(after) == list(before) if ask is actions else after == before


async def test_a_second_reading_holds_up_only_the_files_that_need_it(tmp_path):
    write(tmp_path, FILES | CALLERS | {"format.json": FORMAT, "own.py": OWN_CALL})
    async with session(tmp_path, PUSH | {"workspace": WATCHING}) as editor:
        for name in ("models.py", "format.json", "own.py"):
            editor.open(name)
        await editor.pushed("models.py", "unsupported-keyword")
        await editor.pushed("format.json", "invalid-name")
        await editor.pushed("own.py", "invalid-name")
        published = editor.client.diagnostics
        before = published[editor.uri("models.py")]
        editor.edit("models.py", "\n", (0, 0))
        editor.edit("format.json", FORMAT.replace("a b", "a"))
        editor.edit("own.py", OWN_CALL.replace("a b", "a"))
        await editor.pushed("format.json")
        await editor.pushed("own.py")
        assert published[editor.uri("models.py")] is before
        await until(lambda: published[editor.uri("models.py")] is not before)
        assert [each.code for each in published[editor.uri("models.py")]] == ["unsupported-keyword"]


async def test_fix_all_waits_for_the_first_reading_and_holds_up_nothing_else(tmp_path):
    write(tmp_path, FILES | CALLERS | FILLER | {"format.json": FORMAT})
    async with session(tmp_path, PULL | {"workspace": PULL["workspace"] | WATCHING}) as editor:
        editor.open("format.json")
        editor.open("models.py", text := FILES["models.py"] + REPEATS_A_VALUE)
        fixing = asyncio.create_task(editor.actions("models.py", (0, 0), only=["source.fixAll"]))
        await asyncio.sleep(0)  # This sends its request first.
        assert await codes(editor, "format.json") == ["invalid-name"]
        assert not fixing.done()
        [action] = (await fixing).values()
        fixed = applied(text, action.edit.changes[editor.uri("models.py")])
        assert fixed == text.replace("[1, 1]", "[1]")


async def test_pushed_diagnostics_end_with_those_of_the_whole_project(tmp_path):
    write(tmp_path, FILES | FILLER)
    async with session(tmp_path, PUSH) as editor:
        editor.open("models.py", FILES["models.py"] + OWN_CALL)
        await editor.pushed("models.py", "unsupported-keyword", "invalid-name")
        editor.edit("models.py", FILES["models.py"])
        await editor.pushed("models.py", "unsupported-keyword")


async def test_early_lenses_are_asked_for_again(tmp_path):
    write(tmp_path, FILES | FILLER)
    capabilities, refreshes = {"workspace": {"codeLens": {"refreshSupport": True}}}, []
    async with session(tmp_path, capabilities) as editor:
        editor.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda _: refreshes.append(True))
        editor.open("models.py")
        assert await editor.lenses("models.py") == []
        await until(lambda: refreshes)
        assert [each.title for each in await editor.lenses("models.py")] == ["▶ Try"]
