import gc
import weakref

from promptls.analysis import Analysis
from promptls.analysis.workspace import Workspace
from promptls.text.source import Source
from support.markers import project
from support.scenarios import SCENARIOS, write

SCRIPT = """\
import { z } from "zod"
const Boat = z.object({ name: z.string().max(9) })
script({ model: "openai:gpt-4.1", responseSchema: Boat })
"""


def test_schema_that_was_clean_is_checked_again_for_another_provider():
    analysis, path = project(SCRIPT)
    workspace = Workspace(analysis)
    for provider in ["openai", "openai", "azure", "openai", "anthropic"]:
        workspace.replace(Source.from_text(path, SCRIPT.replace("openai", provider)))
        assert bool(workspace.findings_in(path)) == (provider != "openai")


def test_no_old_version_of_a_file_is_kept():
    analysis, path = project(SCRIPT)
    workspace, versions = Workspace(analysis), []
    for number in range(5):
        workspace.replace(Source.from_text(path, f"{SCRIPT}// {number}"))
        workspace.findings_in(path)
        versions.append(weakref.ref(workspace.open_files[path]))
    gc.collect()
    assert [version() is not None for version in versions] == [False] * 4 + [True]


def test_a_project_is_read_to_the_end_however_short_each_turn_is(tmp_path):
    files = SCENARIOS["wrappers across files"].files("python")
    write(tmp_path, files | {f"other/{number}.py": "" for number in range(100)})
    workspace, path = Workspace(Analysis(folders=[tmp_path])), tmp_path / "models.py"
    workspace.open_files[path] = Source.from_text(path, files["models.py"])
    for _ in range(2):
        assert any(workspace.read_for(0) for _ in range(1_000))
        assert [each.rule for each in workspace.findings_in(path)] == ["unsupported-keyword"]
        workspace.analysis.refresh()
