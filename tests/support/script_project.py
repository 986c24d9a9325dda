"""A temporary project in which scripts are run as a user runs them."""

import json
import subprocess
import textwrap
from typing import NamedTuple

from support.model_server import environment_without_models
from support.programs import PROMPTLS, node_project, promptls

SCRIPT = "main.genai.mjs"
# Lets a script hand values to its test.
_SHOW = 'globalThis.show = (...all) => console.log("SHOWN", JSON.stringify(all)); '


class Ran(NamedTuple):
    code: int
    outcome: dict
    log: list

    @property
    def message(self):
        return self.outcome["message"]

    @property
    def place(self):
        """The file name and line of the first failure."""
        failure = self.outcome["failures"][0]
        return failure["file"].replace("\\", "/").rpartition("/")[2], failure["line"]

    @property
    def shown(self):
        lines = [line.removeprefix("SHOWN ") for line in self.log if line.startswith("SHOWN ")]
        return [value for line in lines for value in json.loads(line)]


class ScriptProject:
    def __init__(self, root):
        self.root = root
        (root / ".git").mkdir(parents=True)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def install_zod(self, package="zod"):
        (self.root / "node_modules").mkdir(exist_ok=True)
        (self.root / "node_modules" / "zod").symlink_to(node_project() / "node_modules" / package)

    def command(self, *arguments, env=None, **options):
        env = env or environment_without_models()
        return promptls(*arguments, env=env, **{"cwd": self.root, **options})

    def run(self, text, *arguments, name=SCRIPT, **options):
        """Code may call `show(…)`, whose values end up in `shown`."""
        text = textwrap.dedent(text).removeprefix("\n")
        self.write(name, text if name.endswith(".md") else _SHOW + text)
        done = self.command("run", name, *arguments, "--output-format", "events", **options)
        assert "Traceback" not in done.stderr, done.stderr
        *events, outcome = map(json.loads, done.stdout.splitlines())
        log = [event["message"] for event in events if event["event"] == "progress"]
        return Ran(done.returncode, outcome, log)

    def show(self, text, *arguments, **options):
        """The values that a script shows. It must succeed."""
        ran = self.run(text, *arguments, **options)
        assert ran.code == 0, ran.outcome
        return ran.shown

    def failure(self, text, *arguments, **options):
        ran = self.run(text, *arguments, **options)
        assert (ran.code, ran.outcome["status"]) == (2, "error"), ran
        return ran

    def request(self, text, *arguments, name=SCRIPT, **options):
        """The body that `--dry-run` prints. With None, the script is taken as it is saved."""
        if text is not None:
            self.write(name, text)
        done = self.command(
            "run", name, *arguments, "--dry-run", "--model", "openai:gpt-4.1", **options
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def prompt(self, text, *arguments, **options):
        """The text of the one user message."""
        [only] = contents(self.request(text, *arguments, **options), "user")
        return only

    def start(self, text, *arguments, env=None):
        self.write(SCRIPT, text)
        return subprocess.Popen(
            [*PROMPTLS, "run", SCRIPT, *arguments],
            cwd=self.root,
            env=env or environment_without_models(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )


def contents(body, role):
    return [message["content"] for message in body["messages"] if message["role"] == role]
