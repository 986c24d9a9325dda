"""The pre-commit hook, and the workflow that docs/ci.md gives."""

import json
import re
import shlex
import subprocess

import pytest
import yaml

from editors.samples import FAULTY, SOUND
from promptls.readers import FORMATS
from support.programs import ROOT

(HOOK,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
WORKFLOW = yaml.safe_load(
    re.search(r"```yaml\n(name:.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.S)[1]
)
STEPS = {step.get("name"): step for step in WORKFLOW["jobs"]["check"]["steps"]}


@pytest.fixture
def run(folder, environment, tmp_path):
    environment |= {"RUNNER_TEMP": str(tmp_path)}
    return lambda command: subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )


def test_the_hook_is_given_exactly_the_files_that_promptls_reads():
    read = {suffix for each in FORMATS for suffix in each.suffixes}
    others = {".md", ".toml", ".jsonc", ".pyi", ".prompt.md"} - read
    assert {each for each in read | others if re.search(HOOK["files"], f"a/b{each}")} == read


def test_the_hook_fails_for_a_schema_and_for_nothing_else(run, folder):
    files = {
        "promptls.toml": 'exclude = ["drafts"]',
        "city.genai.mjs": SOUND,
        "drafts/city.genai.mjs": FAULTY,
        "tsconfig.json": '{ /* comments */ "$schema": "./tsconfig.schema.json", }',
        "chart.yaml": "items:\n{{- range .Values.items }}\n  - {{ . }}\n{{- end }}\n",
        "old.py": "print 'Python 2'\n",
    }
    (folder / "drafts").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    command = shlex.split(HOOK["entry"]) + [
        each for each in files if re.search(HOOK["files"], each)
    ]
    done = run(command)
    assert done.returncode == 0, done.stdout + done.stderr

    (folder / "city.genai.mjs").write_text(FAULTY)
    assert run(command).returncode == 1


def test_the_workflow_annotates_fails_and_still_writes_sarif(run, folder, tmp_path):
    def step(name):
        return run(["bash", "-e", "-c", STEPS[name]["run"]])

    (folder / "city.genai.mjs").write_text(FAULTY)
    annotated = step("Annotate the findings")
    assert annotated.returncode == 1
    assert annotated.stdout.startswith("::error file=city.genai.mjs,line=9,")

    assert step("Write SARIF").returncode == 0
    (result,) = json.loads((tmp_path / "promptls.sarif").read_text("utf-8"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 9

    (folder / "promptls.toml").write_text("provder = 'openai'")
    assert step("Write SARIF").returncode != 0
