"""The messages that a script builds."""

import base64

import pytest

from support.script_project import contents

PNG = b"\x89PNG\r\n\x1a\n" + bytes(8)
PNG_URL = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"


def test_a_template_takes_any_value(project):
    text = r"$`[${null}|${false}|${0}|${10n}|${new Date(0)}|${async () => 'late'}] C:\users`"
    assert project.prompt(text) == r"[|false|0|10|1970-01-01T00:00:00.000Z|late] C:\users"


def test_a_value_of_several_lines_keeps_the_indentation_of_its_line(project):
    assert project.prompt("$`\n  List:\n    ${'a\\nb'}\n\n  End`") == "List:\n  a\n  b\n\nEnd"


def test_half_of_an_emoji_does_not_break_the_request(project):
    assert project.prompt("$`${'🙂'.slice(0, 1)} 🙂`") == "? 🙂"


def test_data_is_closed_with_a_closing_tag(project):
    text = project.prompt("defData('A', { id: '1e3', on: 'no', note: 'x\\ny' })")
    assert text == "<A lang=\"yaml\">\nid: '1e3'\n'on': 'no'\nnote: |-\n  x\n  y\n</A>\n"


def test_rows_can_be_picked_and_sorted(project):
    text = project.prompt("""
        const rows = [{ k: "a|b", n: 2, x: 0 }, { k: "c", n: 10, x: 0 }, { k: "c", n: 3, x: 0 }]
        defData("R", Promise.resolve(rows), { distinct: "k", headers: ["k", "n"], sort: "-n" })
    """)
    assert text == "R:\n|k|n|\n|-|-|\n|c|10|\n|a\\|b|2|\n"


def test_def_takes_ranges_limits_and_globs_and_drops_duplicates(project):
    project.write("src/a.py", "one\ntwo\nthree\n")
    project.write("src/b.md", "```js\n" + "x" * 99)
    text = project.prompt(
        """
        def("A", env.files, { glob: "*.py", lineStart: 2, lineNumbers: true })
        def("A", env.files, { glob: "*.py", lineStart: 2, lineNumbers: true })
        def("B", { filename: "src/b.md" }, { maxTokens: 2, fenceFormat: "markdown" })
        """,
        "src",
    )
    assert text == (
        '\n<A lang="py" file="src/a.py">\n[2] two\n[3] three\n</A>\n\n'
        '\nB:\n````md file="src/b.md"\n```js\nxx…\n````\n'
    )


def test_a_file_from_windows_gives_the_same_prompt(project):
    script = "def('F', env.files)\n$`One\n  two`"
    project.write("a.csv", "n,é\n1,2\n")
    clean = project.prompt(script, "a.csv")
    project.write("a.csv", "\ufeffn,é\r\n1,2\r\n".encode())
    assert project.prompt(("\ufeff" + script.replace("\n", "\r\n")).encode(), "a.csv") == clean


def test_the_fence_format_of_a_script_or_a_prompt_is_the_default(project):
    assert project.prompt("script({ fenceFormat: 'none' }); $`${def('A', 'x')}`").endswith("\nA")
    inner = "await runPrompt((_) => _.$`${_.def('A', 'x')}`, { fenceFormat: 'markdown' })"
    assert project.prompt(inner) == "\nA:\n```\nx\n```\n\nA"


def test_system_text_comes_first_and_replaces_the_default(project):
    body = project.request("$`Q`; $`One`.role('system'); writeText('Two', { role: 'system' })")
    assert [(m["role"], m["content"]) for m in body["messages"]] == [
        ("system", "One\nTwo"),
        ("user", "Q"),
    ]


def test_the_default_system_text_can_be_dropped(project):
    assert "Markdown" in contents(project.request("$`Q`"), "system")[0]
    assert contents(project.request("script({ system: [] }); $`Q`"), "system") == []


def test_model_options_are_sent(project):
    body = project.request("""
        script({ temperature: 0, topP: 0.5, seed: 7, toolChoice: { name: "ping" } })
        script({ reasoningEffort: "low" })
        defTool("ping", "Pings.", {}, () => "pong")
        $`Q`
    """)
    assert (body["temperature"], body["top_p"], body["seed"]) == (0, 0.5, 7)
    assert body["reasoning_effort"] == "low"
    assert body["tool_choice"]["function"]["name"] == "ping"


def test_images_come_from_files_and_from_bytes(project):
    project.write("a.png", PNG)
    text = f"""
        defImages(env.files, {{ detail: "low" }})
        defImages(new Uint8Array({list(PNG)}))
        $`What is this?`
    """
    parts = project.prompt(text, "a.png")
    assert [part["image_url"] for part in parts if part["type"] == "image_url"] == [
        {"url": PNG_URL, "detail": "low"},
        {"url": PNG_URL},
    ]


def test_a_default_export_is_called_with_the_context(project):
    text = "export default async function ({ $, env }: any) { $`In ${env.meta.id}` }"
    assert project.prompt(text, name="typed.genai.ts") == "In typed"


@pytest.mark.parametrize(
    ("name", "rest"), [("a.genai.js", "return\n$`Two`"), ("a.genai.js", ""), ("a.genai.ts", "")]
)
def test_a_script_may_await_and_return_in_a_commonjs_project(project, name, rest):
    project.write("package.json", '{"type": "commonjs"}')
    assert project.prompt("$`${await 'One'}`\n" + rest, name=name) == "One"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("def('F', env.files)", "`ignoreEmpty: true`"),
        ("def('F', { filename: 'absent.txt' })", "There is no file `absent.txt`"),
        ("defImages('main.genai.mjs')", "is not a PNG"),
        ("$`Q`.role('robot')", "`role` must be"),
        ("script({ temperature: 'hot' })", "`temperature` must be a number"),
        ("defTool('a', 'b', {})", "needs a function"),
        ("await runPrompt(() => {})", "The prompt is empty"),
        ("await host.exec('ls')", "--allow run=ls"),
        ("cancel('nothing to do')", "nothing to do"),
        ("null.x", "TypeError: Cannot read"),
        ("const = 1", "SyntaxError"),
        ("setTimeout(() => { throw new Error('late') }); await new Promise(() => {})", "late"),
    ],
)
def test_a_mistake_is_reported_at_its_line(project, call, words):
    ran = project.failure(f"$`Go.`\n{call}", "--dry-run")
    assert words in ran.message
    assert ran.place == ("main.genai.mjs", 2)


def test_an_error_in_typescript_or_in_an_import_has_its_own_line(project):
    project.write(
        "lib/help.ts", "type A = {\n}\nexport function help(): A {\n  throw Error('x')\n}"
    )
    head = "interface B {\n}\nimport { help } from './lib/help'\n"
    assert project.failure(head + "help()", name="a.genai.mts").place == ("help.ts", 4)
    assert project.failure(head + "null.x", name="a.genai.mts").place == ("a.genai.mts", 4)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("try { await git.diff() } catch {}", "`git.diff`"),
        ("defAgent('a', 'b', 'c')", "`defAgent`"),
        ("await host.browse('x')", "`host.browse`"),
        ("await parsers.PDF('x')", "`parsers.PDF`"),
        ("script({ tools: ['fs'] })", "option `tools`"),
        ("import { classify } from '@genaiscript/runtime'; classify('x')", "`classify`"),
    ],
)
def test_other_apis_stop_the_run_with_their_name_and_line(project, call, name):
    ran = project.failure(f"$`Go.`\n{call}")
    assert ran.message == f"promptls does not support GenAIScript's {name}"
    assert ran.place == ("main.genai.mjs", 2)


def test_an_unsaved_buffer_runs_as_if_it_were_at_its_path(project):
    project.write("sub/word.mjs", "export default 'sibling'")
    project.write("sub/a.genai.mts", "$`Saved`")
    buffer = "import word from './word.mjs'\n$`${word as string} ${import.meta.filename}`"
    for name in ("sub/a.genai.mts", "sub/never-saved.genai.mts"):
        text = project.prompt(None, "--stdin-filename", name=name, input=buffer)
        assert text == f"sibling {project.root / name}"


@pytest.mark.parametrize("call", ["$`Use ${loop}`", "defData('A', loop)", "$`${{ a: 1n }}`"])
def test_a_value_that_has_no_text_stops_the_run_at_its_line(project, call):
    ran = project.failure(f"const loop = {{}}; loop.self = loop\n{call}\n$`Go.`")
    assert ran.message.startswith("This value cannot be put in a prompt")
    assert ran.place == ("main.genai.mjs", 2)
