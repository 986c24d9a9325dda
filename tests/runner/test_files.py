"""Files enter the project only when they are valid and were asked for."""

import json
import os
import subprocess
import threading

import pytest

from support.model_server import ModelServer, Reply
from support.programs import PROMPTLS
from support.scripts import CITY, HELLO, LYON

OUTPUT = f"""{CITY}
    defFileOutput("out/*.json", "The city", {{ schema: defSchema("CITY", city) }})
    $`Save a city.`
"""


def file(name, content=LYON):
    return f"File {name}:\n```\n{content}\n```\n"


def test_a_proposed_file_is_held_back_until_edits_are_applied(project):
    ran = project.run(HELLO, file("./new/city.json"))
    assert "Held back new/city.json: pass `--apply-edits`" in ran.stderr
    assert (project.last_run / "files/new/city.json").read_text() == LYON + "\n"
    assert not (project.folder / "new").exists()
    assert (
        "Wrote new/city.json"
        in project.run(HELLO, file("new/city.json"), flags=["--apply-edits"]).stderr
    )
    assert (project.folder / "new/city.json").read_text() == LYON + "\n"


def test_a_file_output_is_repaired_and_then_written_with_no_flag(project):
    ran = project.run(OUTPUT, file("out/a.json", "{}"), file("out/a.json") + file("out/b.json/c"))
    assert "in `out/a.json`" in ran.requests[1].texts("user")[-1]
    assert json.loads((project.folder / "out/a.json").read_text()) == ran.data
    assert not (project.folder / "out/b.json").exists()


def test_a_file_that_stays_invalid_fails_the_run_and_replaces_nothing(project):
    before = project.write("out/a.json", "before")
    ran = project.run(OUTPUT, file("out/a.json", "{}") + file("b.txt"), flags=["--apply-edits"])
    assert (ran.exit, before.read_text()) == (1, "before")
    assert not (project.folder / "b.txt").exists()


def test_data_with_no_label_goes_to_the_one_file_that_is_meant_for_it(project):
    assert "proposes no file" in project.run(OUTPUT, LYON).stderr
    ran = project.run(OUTPUT.replace("out/*.json", "city.json"), LYON)
    assert json.loads((project.folder / "city.json").read_text()) == ran.data


def test_a_json_output_needs_no_schema_but_must_be_json(project):
    script = f'defFileOutput("a.json", "Anything");{HELLO}'
    ran = project.run(script, file("a.json", "{oops"), file("a.json") + file("deep/a.json"))
    assert len(ran.requests) == 2
    assert (project.folder / "a.json").read_text() == LYON + "\n"
    assert not (project.folder / "deep").exists()


def test_some_places_are_never_written(project):
    outside = project.folder.parent / "outside"
    outside.mkdir()
    (project.folder / ".git").mkdir()
    (project.folder / "away").symlink_to(outside)
    (project.folder / "innocent").symlink_to(project.folder / ".git")
    names = [
        "../outside/a",
        outside / "a",
        "away/a",
        "innocent/config",
        ".git/config",
        r"b\..\.env",
    ]
    names += ["b/.hidden", "promptls.toml", "b/PyProject.toml", "GIT~1/config", "promptls.toml."]
    script = f'defFileOutput("**", "Anything");{HELLO}'
    flags = ["--apply-edits", "--output-format", "events"]
    outcome = project.run(script, "".join(map(file, names)), flags=flags).events[-1]
    assert (outcome["written"], len(outcome["held_back"])) == ([], len(names) - 1)
    assert list(outside.iterdir()) == list((project.folder / ".git").iterdir()) == []
    assert not list(project.last_run.rglob(".*"))


@pytest.mark.parametrize(
    ("flags", "ending", "is_written"),
    [([], "", False), (["--apply-edits"], "", True), (["--apply-edits"], "throw Error()", False)],
)
def test_a_scripts_own_file_needs_the_flag_and_a_good_end(project, flags, ending, is_written):
    script = f"""
        defFileOutput("*.txt", "Only the model's files")
        await workspace.writeText("note.txt", "mine")
        console.log("read back", (await workspace.readText("note.txt")).content)
        {ending}
    """
    assert "read back mine" in project.run(script, flags=flags).stderr
    assert (project.folder / "note.txt").exists() == is_written
    assert (project.last_run / "files/note.txt").read_text() == "mine"


def test_a_merge_cannot_break_the_schema_of_a_file_output(project):
    ran = project.run(f'{OUTPUT}defFileMerge(() => "[]")', file("out/a.json"))
    assert ran.exit == 2
    assert not (project.folder / "out").exists()


def test_merges_and_processors_shape_what_is_written(project):
    project.write("log.txt", "old\n")
    script = f"""
        defFileMerge((name, label, before, generated) => before + generated)
        defOutputProcessor(({{ text }}) => ({{ text: "done", files: {{ "raw.txt": text }} }}))
        {HELLO}
    """
    reply = file("log.txt", "new")
    assert project.run(script, reply, flags=["--apply-edits"]).stdout == "done\n"
    assert (project.folder / "log.txt").read_text() == "old\nnew\n"
    assert (project.folder / "raw.txt").read_text() == reply


def test_a_file_output_lets_in_only_what_its_globs_select(project):
    script = f'defFileOutput(["**/*.{{md,txt}}", "!NOTES.md", "[id].ts"], "Pages");{HELLO}'
    names = ["a.md", "b/c.txt", "[id].ts", "d.md/run.sh", "NOTES.md", "b/NOTES.md"]
    project.run(script, "".join(map(file, names)))
    assert [name for name in names if (project.folder / name).exists()] == names[:3]


@pytest.mark.parametrize("root", ["/", "./"])
def test_a_glob_leaves_out_a_file_by_its_path_from_the_root(project, root):
    script = f'defFileOutput(["{root}**/*.md", "!{root}NOTES.md"], "Pages");{HELLO}'
    names = ["a.md", "b/NOTES.md", "NOTES.md"]
    project.run(script, "".join(map(file, names)))
    assert [name for name in names if (project.folder / name).exists()] == names[:2]


def test_a_glob_with_too_many_alternatives_stops_the_run(project):
    ran = project.run(f'defFileOutput("{"{a,b}" * 11}.md", "Pages");{HELLO}', file("a.md"))
    assert ran.exit == 2
    assert "more than 1,024 alternatives" in ran.stderr


def test_a_file_that_cannot_be_written_fails_the_run_but_loses_no_data(project):
    project.write("out", "A file stands where the folder should be")
    ran = project.run(OUTPUT, file("out/a.json"))
    assert (ran.exit, json.loads(ran.stdout)) == (2, json.loads(LYON))
    assert "1 file could not be written" in ran.stderr
    assert (project.last_run / "files/out/a.json").exists()


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("reading", ["", 'await workspace.readText("out/a.json");'])
def test_a_file_that_the_user_saves_during_the_run_is_kept(project, exists, reading):
    def save_then_reply(_):
        project.write("out/a.json", "mine")
        return file("out/a.json")

    if exists:
        project.write("out/a.json", "old")
    ran = project.run(reading + OUTPUT, save_then_reply)
    assert (ran.exit, (project.folder / "out/a.json").read_text()) == (2, "mine")
    assert "Held back out/a.json: it has changed meanwhile" in ran.stderr
    assert (project.last_run / "files/out/a.json").read_text() == LYON + "\n"


def test_runs_that_append_at_once_each_keep_their_line(project):
    log = project.write("log.txt", "")
    project.write("a.genai.mjs", f'await workspace.appendText("log.txt", env.vars.n);{HELLO}')
    together = threading.Barrier(4, timeout=120)
    with ModelServer(lambda _: str(together.wait())) as server:
        command = [*PROMPTLS, "run", "a.genai.mjs", "--apply-edits", "--vars"]
        runs = {n: subprocess.Popen([*command, f"n={n}"], env=server.environment()) for n in "1234"}
        succeeded = [n for n, run in runs.items() if run.wait() == 0]
    assert sorted(log.read_text()) == succeeded == list("1234")


def test_a_read_after_the_users_save_does_not_excuse_replacing_it(project):
    def save_then_list(_):
        project.write("b.md", "mine")
        return Reply(tool_calls=[("list", {})])

    tool = 'defTool("list", "Lists.", {}, async () => `${(await workspace.findFiles("*")).length}`)'
    ran = project.run(f'defFileOutput("*.md");{tool};{HELLO}', save_then_list, file("b.md"))
    assert (ran.exit, (project.folder / "b.md").read_text()) == (2, "mine")


@pytest.mark.parametrize("name", ["prod.env", "prod.env.bak"])
def test_a_file_of_keys_is_neither_merged_nor_replaced(project, name):
    before = project.write(name, "A=private")
    script = f'defFileOutput("*"); defFileMerge((_, __, text) => console.log(text));{HELLO}'
    ran = project.run(script, file(name))
    assert ("private" in ran.stderr, before.read_text()) == (False, "A=private")
    assert "it may hold keys" in ran.stderr


def test_a_read_only_file_is_held_back(project):
    before = project.write("out/a.json", "before")
    before.chmod(0o444)
    ran = project.run(OUTPUT, file("out/a.json"))
    assert (ran.exit, before.read_text()) == (2, "before")
    assert "it is read-only" in ran.stderr


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_and_a_link_to_it_are_one_file(project, link):
    first = project.write("out/a.json", "before")
    link(first, project.folder / "out/b.json")
    assert project.run(OUTPUT, file("out/a.json") + file("out/b.json")).exit == 0
    assert (project.folder / "out/b.json").read_text() == LYON + "\n"
    ran = project.run(OUTPUT, file("out/a.json") + file("out/b.json", LYON.replace("5", "6")))
    assert (ran.exit, first.read_text()) == (2, LYON + "\n")
    assert "it is the same file as `a.json`" in ran.stderr


@pytest.mark.parametrize(
    ("script", "flags"), [('defFileOutput("*.md"); $`Hi`', []), ("$`Hi`", ["--apply-edits"])]
)
def test_a_file_that_is_renamed_during_the_run_does_not_come_back(project, script, flags):
    old = project.write("notes.md", "Mine")

    def answer(_):
        old.rename(old.with_name("renamed.md"))
        return "File ./notes.md:\n```\nNew\n```\nFile ./other.md:\n```\nNew\n```"

    ran = project.run(script, answer, flags=flags)
    assert (ran.exit, old.exists(), old.with_name("other.md").exists()) == (2, False, True)
    assert "Held back notes.md" in ran.stderr
