"""`run`, against a model on loopback."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks import peers
from benchmarks.measure import PROMPTLS, Row, case, command, medians
from support.model_server import ModelServer

_FIELD = 'f%d: { type: "string", description: "A field." }'
_SCRIPT = """\
script({
    model: "openai:gpt-4.1",
    responseType: "json_schema",
    responseSchema: { type: "object", properties: { %s } },
})
$`Fill in the record.`
"""


def _start(model: ModelServer, words: list[str | Path], folder: Path) -> subprocess.Popen[bytes]:
    model.has_request.clear()
    environment = model.environment(OPENAI_API_BASE=f"{model.url}/v1")
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        words, cwd=folder, env=environment, stdin=quiet, stdout=quiet, stderr=quiet
    )


def _time_to_request(model: ModelServer, words: list[str | Path], folder: Path) -> float:
    started = time.perf_counter()
    with _start(model, words, folder):
        if not model.has_request.wait(60):
            raise SystemExit(f"{words[0]} made no request")
        return (time.perf_counter() - started) * 1000


def _peak_megabytes(model: ModelServer, words: list[str | Path], folder: Path) -> float:
    """Of the whole tree of processes, until it ends or makes a request."""
    peak = 0
    with _start(model, words, folder) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None and not model.has_request.wait(0.002):
            with suppress(psutil.Error):
                tree = [root, *root.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
    return peak / 1e6


@case
def run_script(folder: Path) -> Iterator[Row]:
    ours, theirs = [PROMPTLS, "run", "a.genai.mjs"], [peers.genaiscript(), "run", "a.genai.mjs"]
    name = "GenAIScript's first request"
    with ModelServer("{}") as model:
        for fields in (8, 80):
            script = _SCRIPT % ", ".join(_FIELD % number for number in range(fields))
            (folder / "a.genai.mjs").write_text(script)
            dry_run, request, peer = medians(
                7,
                command(*ours, "--dry-run", cwd=folder),
                partial(_time_to_request, model, ours, folder),
                partial(_time_to_request, model, theirs, folder),
            )
            yield Row(f"`run --dry-run`, {fields} fields", dry_run, name, peer, 0.33)
            yield Row(f"`run` to its first request, {fields} fields", request, name, peer, 1.0)
        sides = (
            partial(_peak_megabytes, model, each, folder) for each in ([*ours, "--dry-run"], theirs)
        )
        mine, peer = medians(3, *sides)
        yield Row("`run --dry-run`, memory with Deno's", mine, name, peer, 0.5, "MB")
