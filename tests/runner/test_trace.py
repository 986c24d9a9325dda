"""The folder that a run leaves, and replaying it."""

import json
import subprocess

from support.model_server import Reply
from support.scripts import CITY, HELLO, LYON, city_script


def no_key(_):
    return {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}


def test_a_run_leaves_a_readable_folder_that_git_ignores(project):
    subprocess.run(["git", "init", "--quiet"], check=True)
    project.run(f'{CITY}$`Use ${{defSchema("CITY", city)}}.`', '{"size": 1}', LYON)
    folder = project.last_run
    names = {"trace.md", "run.json", "result.json", "CITY.schema.json", "CITY.schema.ts"}
    assert {path.name for path in folder.iterdir()} == names
    assert json.loads((folder / "result.json").read_text()) == json.loads(LYON)
    trace = (folder / "trace.md").read_text()
    for part in '"required": [', "type CITY =", '{"size": 1}', "Repair 1", "22 tokens in, 14 out":
        assert part in trace
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b"?? a.genai.mjs\n"


def test_a_models_text_stays_text_in_the_trace(project):
    project.run(HELLO, Reply(refusal="```\n![](https://example.com/a.png) <img>"))
    trace = (project.last_run / "trace.md").read_text()
    assert "````text\n```\n![](" in trace
    assert r"!\[\](https://example.com/a.png) \<img\>" in trace


def test_a_run_is_replayed_with_no_key(project):
    script = city_script() + '\ndefTool("size", "Measures.", {}, () => "5")'
    answers = Reply(tool_calls=[("size", {})]), "{}", '{"name": "Lyon", "size": 5, "motto": null}'
    project.run(script, *answers, flags=["--out", "recorded"])
    again = project.run(script, flags=["--replay", "recorded"], variables=no_key)
    assert (again.data, again.requests) == (json.loads(LYON), [])
    stricter = script.replace('"integer"', '"boolean"')
    assert project.run(stricter, flags=["--replay", "recorded"], variables=no_key).exit == 1


def test_each_conversation_is_replayed_with_its_own_replies(project):
    script = "for (const word of %s) console.log(word + '=' + (await runPrompt(word)).text)"
    project.run(script % '["a", "b"]', "1", "2", flags=["--out", "recorded"])
    again = project.run(script % '["b", "a", "c"]', flags=["--replay", "recorded"])
    assert [line for line in again.stderr.splitlines() if "=" in line] == ["b=2", "a=1"]
    assert again.exit == 2
    assert "Record it again" in again.stderr


def test_one_file_can_be_the_reply(project):
    project.write("good.txt", f"\ufeffHere:\r\n```json\r\n{LYON}\r\n```")
    project.write("bad.json", "{}")
    good, bad = (
        project.run(city_script(), flags=["--replay", name], variables=no_key)
        for name in ("good.txt", "bad.json")
    )
    assert good.data == json.loads(LYON)
    assert (bad.exit, bad.stdout) == (1, "")


def test_a_record_that_cannot_be_replayed_is_explained(project):
    for manifest, said in [
        ("{", "not the record of a run"),
        ('{"promptls": "9.0", "format": 99}', "promptls 9.0, whose format differs"),
        ('{"promptls": "0.1", "format": 1, "conversations": [3]}', "damaged"),
    ]:
        project.write("recorded/run.json", manifest)
        ran = project.run(HELLO, flags=["--replay", "recorded"])
        assert ran.exit == 2
        assert said in ran.stderr


def test_an_out_folder_loses_an_earlier_result_and_nothing_else(project):
    mine = project.write("out/result.schema.json", "mine")
    project.run(city_script(), LYON, flags=["--out", "out"])
    assert (project.folder / "out/result.json").exists()
    project.run(city_script(), "{}", flags=["--out", "out", "--max-repairs", "0"])
    assert not (project.folder / "out/result.json").exists()
    assert mine.read_text() == "mine"


def test_a_project_that_cannot_take_a_run_folder_costs_no_request(project):
    project.write(".promptls", "")
    ran = project.run(HELLO, "Hello")
    assert (ran.exit, ran.requests, "Pass `--out FOLDER`" in ran.stderr) == (2, [], True)
    assert project.run(HELLO, "Hello", flags=["--out", "../elsewhere"]).exit == 0


def test_the_run_folder_cannot_be_led_out_of_the_project(project):
    outside = project.folder.parent / "outside"
    outside.mkdir()
    (project.folder / ".promptls").symlink_to(outside)
    ran = project.run(HELLO, "Hello")
    assert (ran.exit, ran.requests, list(outside.iterdir())) == (2, [], [])
