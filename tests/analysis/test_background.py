import random
import threading

import pytest

from promptls.analysis import Analysis, fixing
from promptls.analysis.background import Background
from promptls.analysis.workspace import Workspace, findings_in
from promptls.text.source import Source
from support.scenarios import SCENARIOS, write


def test_a_step_that_takes_long_does_not_hold_up_the_caller():
    may_end, results = threading.Event(), []

    def steps():
        yield
        return may_end.wait(60)

    def caller():
        results.append((yield from Background().run(steps())))

    running = caller()
    for _ in range(5):
        next(running)
    may_end.set()
    list(running)
    assert results == [True]


@pytest.mark.parametrize(
    ("language", "name"), [("python", "models.py"), ("typescript", "models.ts")]
)
def test_edits_during_a_reading_end_with_the_findings_of_a_fresh_check(tmp_path, language, name):
    files, path = SCENARIOS["wrappers across files"].files(language), tmp_path / name
    caller = next(text for each, text in files.items() if each.startswith("app."))
    write(tmp_path, files | {f"app{number}{path.suffix}": caller for number in range(310)})
    workspace, chance = Workspace(Analysis(folders=[tmp_path])), random.Random(1)
    workspace.open_files[path] = Source.from_text(path, "")
    for text in [files[name], "", files[name].replace("Ticket", "Other"), files[name]] * 2:
        workspace.replace(Source.from_text(path, text))
        for _ in range(chance.randrange(40)):
            workspace.read_for(0)
        workspace.findings_in(path)
    assert workspace.read_for(60)
    fresh = findings_in(path, Analysis(folders=[tmp_path]).reports_on(path))
    seen = [
        [(e.rule, len(e.related)) for e in each] for each in (fresh, workspace.findings_in(path))
    ]
    assert seen[0] == seen[1] != []


SHAPE = """\
SHAPE = {"type": "object", "properties": {"a": {"enum": [1, 1]}}, "required": ["a", "a"]}
"""
SENDER = """\
from openai import OpenAI
from shapes import SHAPE
form = {"type": "json_schema", "name": "a", "schema": SHAPE}
OpenAI().responses.create(model="gpt-4.1", input="Hi", text={"format": form})
"""


def test_fix_all_in_a_large_project_gives_what_the_command_line_does(tmp_path):
    filler = {f"other{number}.py": "" for number in range(310)}
    write(tmp_path, filler | {"shapes.py": SHAPE, "sender.py": SENDER})
    workspace, path = Workspace(Analysis(folders=[tmp_path])), tmp_path / "shapes.py"
    assert workspace.read_for(60, [path])
    fixed = workspace.fix_all(path, lambda _: True).changes[path].after.text
    assert fixed == SHAPE.replace("1, 1", "1").replace('"a", "a"', '"a"')
    assert fixed == fixing.fix(Analysis(folders=[tmp_path]), [path]).changes[path].after.text


def test_one_round_fixes_the_findings_of_a_file_that_the_analysis_does_not_read(tmp_path):
    write(tmp_path, {"shapes.py": SHAPE, "sender.py": SENDER})
    whole, path = Analysis(folders=[tmp_path]), tmp_path / "shapes.py"
    fixed = fixing.fix_once(whole.fork(only=[path]), [path], whole.reports_on(path), lambda _: True)
    assert fixed.changes[path].after.text == SHAPE.replace("1, 1", "1").replace('"a", "a"', '"a"')


@pytest.mark.parametrize(("fields", "is_read_on_thread"), [(1, False), (700, True)])
def test_a_project_of_few_files_moves_to_the_thread_if_it_is_slow_to_read(
    tmp_path, fields, is_read_on_thread
):
    properties = {f"field{number}": {"type": "string"} for number in range(fields)}
    shape = f"SHAPE = {{'type': 'object', 'required': ['a', 'a'], 'properties': {properties}}}"
    sender = SENDER.replace("from shapes import SHAPE", shape)
    write(tmp_path, {f"app{number}.py": sender for number in range(40)})
    workspace, paths = Workspace(Analysis(folders=[tmp_path])), sorted(tmp_path.glob("*.py"))
    assert workspace.read_for(60, paths)
    assert workspace.analysis.project_in(tmp_path).is_large is is_read_on_thread
    fresh = findings_in(paths[-1], Analysis(folders=[tmp_path]).reports_on(paths[-1]))
    assert [e.rule for e in workspace.findings_in(paths[-1])] == [e.rule for e in fresh] != []
