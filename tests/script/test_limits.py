"""Scripts that do not end by themselves, and the processes that they must not leave."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.model_server import ModelServer, Reply, environment_without_models

# Starts a child of Deno's and a child of promptls's, then prints the three process ids and spins.
FAMILY = """
const sleeper = ["-c", "echo $$ > sleeper.pid; exec sleep 600"]
host.exec("sh", sleeper)
const { pid } = new Deno.Command("sleep", { args: ["600"] }).spawn()
let other
while (!(other = (await workspace.readText("sleeper.pid")).content?.trim()));
console.log("PIDS", Deno.pid, pid, other)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc, or needs RLIMIT_DATA")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def pids_printed_by(process):
    return next(line for line in process.stderr if "PIDS" in line).split()[1:]


def assert_all_end(pids):
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    survivors = list(filter(is_running, pids))
    for pid in survivors:
        os.kill(int(pid), signal.SIGKILL)
    assert survivors == []


@on_linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_a_signal(project, tmp_path, name):
    env = environment_without_models() | {"TMPDIR": str(tmp_path)}
    with project.start(FAMILY + "for (;;);", "--allow", "run", env=env) as process:
        pids = pids_printed_by(process)
        assert all(map(is_running, pids))
        process.send_signal(getattr(signal, name))
        assert_all_end(pids)
        assert "Traceback" not in process.stderr.read()


@on_linux
def test_no_process_outlives_a_script_that_fails(project):
    with project.start(FAMILY + "throw Error('x')", "--allow", "run") as process:
        assert_all_end(pids_printed_by(process))
    assert process.returncode == 2


@pytest.mark.parametrize("loop", ["for (;;);", "for (;;) console.log()"])
def test_a_timeout_ends_an_endless_script(project, loop):
    assert "--timeout" in project.failure(loop, "--timeout", "1").message


def test_an_endless_tool_is_stopped_without_a_timeout(project):
    project.write("a.genai.mjs", "defTool('spin', 'Spins.', {}, () => { for (;;); }); $`Q`")
    impatient = "import sys, promptls.text.limits as limits; limits.MAX_SCRIPT_SECONDS = 3\n"
    command = [sys.executable, "-c", impatient + "from promptls.cli import main; sys.exit(main())"]
    with ModelServer(Reply(tool_calls=(("spin", {}),))) as server:
        done = subprocess.run(
            [*command, "run", "a.genai.mjs"],
            cwd=project.root,
            env=server.environment(),
            capture_output=True,
            text=True,
        )
    assert done.returncode == 2
    assert "may be stuck" in done.stderr


def test_a_live_timer_does_not_keep_a_finished_script_running(project):
    assert project.show("setInterval(() => {}, 10); show('done')") == ["done"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("process.exit(3)", "exited with code 3"),
        ("const all = []; for (;;) all.push(new Array(1e6).fill(1.5))", "more memory than"),
        pytest.param(
            "const all = []; for (;;) all.push(new Uint8Array(1e8))",
            "allocation failed",
            marks=on_linux,
        ),
        pytest.param("YAML.parse('x'.repeat(300 << 20))", "more memory than", marks=on_linux),
        ("console.log('x'.repeat(17 << 20))", "printed more than"),
        ("YAML.parse('x'.repeat(65 << 20))", "more at once than"),
        ("let a = []; for (let i = 0; i < 200; i++) a = [a]; YAML.stringify(a)", "nested deeper"),
    ],
)
def test_a_script_that_cannot_finish_is_stopped_with_the_reason(project, text, words):
    assert words in project.failure(text).message


@on_linux
def test_a_cap_on_addresses_is_not_blamed_on_the_script(project):
    import resource

    ran = project.failure(
        "$`Go.`", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    )
    assert "ulimit -v" in ran.message
