import gc
import weakref

from promptls.analysis.workspace import Workspace
from promptls.text.source import Source
from support.markers import project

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
