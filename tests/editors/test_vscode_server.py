"""How the extension comes by its server, and what it refuses to take from a workspace."""

import json
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from editors.samples import FAULTY, SOUND
from support.programs import PROMPTLS, unavailable

INSTALLATION_MS = 480_000


def write_program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def write_recording_server(path):
    """A promptls that leaves its process id in the file returned."""
    write_program(path, f'echo $$ > "$0.pid"; exec {shlex.join(PROMPTLS)} "$@"')
    return path.with_suffix(".pid")


def only_on_path(environment, folder, **programs):
    folder.mkdir(exist_ok=True)
    for name, program in programs.items():
        (folder / name).symlink_to(program)
    environment["PATH"] = str(folder)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_carried_wheel_is_offered_and_installed(installer, vscode, environment, tmp_path):
    programs = {"python3": Path(sys.executable).resolve()}
    if installer == "uv":
        programs["uv"] = shutil.which("uv", path=environment["PATH"]) or unavailable("No uv")
    only_on_path(environment, tmp_path / "bin", **programs)
    window = vscode({"city.genai.mjs": SOUND})
    expect(window.status).to_contain_text("no server")

    window.notification("needs its server").get_by_role("button", name="Install").click()
    expect(window.status).to_have_text("promptls: openai", timeout=INSTALLATION_MS)
    window.lens("Run").click()
    expect(window.verdict).to_have_text("Valid")

    (receipt,) = (tmp_path / "user").glob("User/globalStorage/*/server/receipt.json")
    receipt.write_text(json.dumps({"digest": "of an older wheel", "withLocalModel": False}))
    window.command("promptls: Restart Server")
    update = window.notification("newer server").get_by_role("button", name="Update")
    expect(update).to_be_visible()

    (tmp_path / "bin/uv").unlink(missing_ok=True)
    write_program(tmp_path / "bin/uv", "echo 'no network' >&2; exit 1")
    update.click()
    expect(window.notification("could not be installed. no network")).to_be_visible()
    window.command("promptls: Show Request")
    expect(window.page.locator(".view-lines").filter(has_text='"strict"')).to_be_visible()


def test_each_failure_to_start_is_explained(vscode, environment, tmp_path, folder):
    only_on_path(environment, tmp_path / "bin")
    write_program(tmp_path / "bin/promptls", "echo 'a shim for nothing' >&2; exit 127")
    settings = '{"promptls.path": "tools/missing"}'
    window = vscode({"city.genai.mjs": FAULTY, ".vscode/settings.json": settings})
    expect(window.notification("promptls.path names tools/missing")).to_be_visible()
    expect(window.status).to_contain_text("stopped")

    (folder / ".vscode/settings.json").write_text("{}")
    window.notification("needs its server").get_by_role("button", name="Install").click()
    failure = window.notification("It needs Python 3.11 or later")
    failure.get_by_role("button", name="Show Output").click()
    expect(window.page.locator(".part.panel")).to_contain_text("It needs Python 3.11")

    write_recording_server(folder / "tools/promptls")
    (folder / ".vscode/settings.json").write_text('{"promptls.path": "tools/promptls"}')
    expect(window.errors).to_have_count(1)


def test_the_projects_environment_comes_before_path_and_a_crash_is_survived(vscode, folder):
    pid_file = write_recording_server(folder / ".venv/bin/promptls")
    window = vscode({"city.genai.mjs": FAULTY, "other.genai.mjs": SOUND})
    expect(window.errors).to_have_count(1)
    first = int(pid_file.read_text())

    os.kill(first, signal.SIGKILL)
    window.open("other.genai.mjs")
    expect(window.lens("Run")).to_be_visible()
    assert int(pid_file.read_text()) != first


def test_an_untrusted_workspace_is_checked_but_nothing_of_it_runs(
    vscode, model, environment, folder
):
    places = [".venv/bin", "named", "on-path"]
    pid_files = [write_recording_server(folder / place / "promptls") for place in places]
    environment["PATH"] = f"{folder / 'on-path'}{os.pathsep}{environment['PATH']}"
    files = {
        "city.genai.mjs": FAULTY,
        "other.genai.mjs": SOUND,
        ".vscode/settings.json": '{"promptls.path": "named/promptls"}',
    }
    window = vscode(files, {"promptls.path": "${workspaceFolder}/.venv/bin/promptls"}, False)
    expect(window.errors).to_have_count(1)
    expect(window.lens("Show request")).to_be_visible()
    expect(window.lens("Run")).to_have_count(0)
    expect(window.editor.get_by_role("button", name="Run Prompt")).to_have_count(0)

    window.command("promptls: Run Prompt")
    refusal = window.notification("only in a trusted workspace")
    expect(refusal).to_be_visible()
    assert not model.requests
    assert not [each for each in pid_files if each.exists()]

    refusal.get_by_role("button", name="Manage Trust").click()
    window.page.get_by_role("button", name="Trust", exact=True).click()
    expect(window.page.locator(".workspace-trust-trusted")).to_be_visible()
    window.command("View: Close All Editors")
    window.open("other.genai.mjs")
    window.lens("Run").click()
    expect(window.verdict).to_have_text("Valid")
    assert [each.parent.name for each in pid_files if each.exists()] == ["named"]


@pytest.mark.parametrize(("granted_by", "verdict"), [("user", "Valid"), ("workspace", "Failed")])
def test_only_the_user_grants_permissions(granted_by, verdict, vscode):
    allow = {"promptls.allow": ["run"]}
    files = {"city.genai.mjs": 'await host.exec("true", [])\n' + SOUND}
    if granted_by == "workspace":
        files[".vscode/settings.json"] = json.dumps(allow)
    window = vscode(files, allow if granted_by == "user" else None)
    window.lens("Run").click()
    expect(window.verdict).to_have_text(verdict)
