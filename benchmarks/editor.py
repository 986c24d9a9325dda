"""The language server, over a real pipe."""

import ast
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil
import tree_sitter
import tree_sitter_typescript

from benchmarks import inputs, peers
from benchmarks.lsp_client import Client, position_after
from benchmarks.measure import PROMPTLS, Row, case, command, medians, p95, samples, timed

_SERVER = [PROMPTLS, "server"]
_HALF_FRAME_MS = 1000 / 60 / 2
_META_SCHEMA = {"properties": {"schema": {"$ref": "http://json-schema.org/draft-07/schema#"}}}


def _keystroke(client: Client, at: dict[str, int]) -> Callable[[], float]:
    return timed(lambda: (client.type_at(at), client.ask("diagnostic")))


def _after_keystroke(client: Client, at: dict[str, int], ask: Callable[[], object]) -> float:
    """Times a request on a document that is new to it."""
    _keystroke(client, at)()
    return timed(ask)()


def _prove_that_it_checks(client: Client, in_type: dict[str, int]) -> None:
    counts = []
    for _ in range(2):
        client.type_at(in_type)
        counts.append(len(client.ask("diagnostic")["items"]))
    if counts[0] <= counts[1]:
        raise SystemExit(f"{client.process.args} does not see a misspelt type")


@case
def edit_json(folder: Path) -> Iterator[Row]:
    path = folder / "definition.json"
    for lines, target in [(500, 2), (7_300, 0.5), (73_000, None)]:
        text = inputs.definition(lines)
        at = position_after(text, '"description": "', len(text) // 2)
        in_type = position_after(text, '"type": "', len(text) // 2)
        with (
            Client(_SERVER, path, text, "json") as ours,
            Client(peers.json_server(), path, text, "json") as theirs,
        ):
            schemas = [{"fileMatch": ["*.json"], "schema": _META_SCHEMA}]
            settings = {"json": {"validate": {"enable": True}, "schemas": schemas}}
            theirs.notify("workspace/didChangeConfiguration", settings=settings)
            for each in (ours, theirs):
                _prove_that_it_checks(each, in_type)
            rounds = 20 if lines > 10_000 else 200
            mine, peer = medians(rounds, _keystroke(ours, at), _keystroke(theirs, at))
            size = f"{lines:,} lines of JSON"
            yield Row(
                f"Keystroke to diagnostics, {size}", mine, "VS Code's JSON server", peer, target
            )
            for feature in ("hover", "completion") if lines == 7_300 else ():
                mine, peer = medians(
                    50,
                    *(
                        partial(
                            _after_keystroke, each, at, partial(each.ask, feature, position=in_type)
                        )
                        for each in (ours, theirs)
                    ),
                )
                yield Row(f"{feature.title()}, {size}", mine, "VS Code's JSON server", peer)


@case
def edit_script(folder: Path) -> Iterator[Row]:
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_typescript.language_typescript()))
    for schemas in (20, 200):
        path = inputs.write_script(folder, schemas)
        text = path.read_text()
        at = position_after(text, '.describe("', len(text) // 2)
        on_field = position_after(text, "    f", len(text) // 2)
        in_type = position_after(text, '"NOTE", { type: "')
        cursor = {"range": {"start": on_field, "end": on_field}, "context": {"diagnostics": []}}
        parse = timed(partial(parser.parse, text.encode()))
        with Client(_SERVER, path, text, "typescript") as client:
            sides = {"Keystroke to diagnostics": _keystroke(client, at)}
            for name, feature, params in [
                ("Hover", "hover", {"position": on_field}),
                ("Completion", "completion", {"position": in_type}),
                ("Code actions", "codeAction", cursor),
                ("Lenses", "codeLens", {}),
                ("Symbols", "documentSymbol", {}),
                ("Definition", "definition", {"position": on_field}),
            ]:
                ask = partial(client.ask, feature, **params)
                sides[name] = partial(_after_keystroke, client, at, ask)
            show = {"command": "promptls.showRequest", "arguments": [client.document]}
            ask = partial(client.request, "workspace/executeCommand", **show)
            sides["Show request"] = partial(_after_keystroke, client, at, ask)
            *timings, parses = samples(4_000 // schemas, *sides.values(), parse)
        one_parse = statistics.median(parses)
        for index, (name, timing) in enumerate(zip(sides, timings, strict=True)):
            target = round(_HALF_FRAME_MS / one_parse, 2) if schemas == 20 and index < 3 else None
            work = f"{name}, p95, a script of {schemas * 100:,} lines"
            yield Row(work, p95(timing), "one full parse", one_parse, target)


@case
def edit_python(folder: Path) -> Iterator[Row]:
    for models in (4, 40):
        text = inputs.pydantic_module(models, inputs.PYDANTIC_CALL)
        at = position_after(text, 'description="', len(text) // 2)
        with Client(_SERVER, folder / "call.py", text, "python") as client:
            ours, parse = medians(100, _keystroke(client, at), timed(partial(ast.parse, text)))
        yield Row(
            f"Keystroke to diagnostics, {models + 1} Pydantic models", ours, "`ast.parse`", parse
        )


@case
def server_start(folder: Path) -> Iterator[Row]:
    def first_diagnostics() -> None:
        with Client(_SERVER, folder / "a.json", inputs.definition(100), "json") as client:
            client.ask("diagnostic")

    importing = command(sys.executable, "-c", "import pygls.lsp.server")
    ours, theirs = medians(15, timed(first_diagnostics), importing)
    yield Row("Server start to first diagnostics", ours, "importing pygls", theirs, 1.25)


@case
def server_memory(folder: Path) -> Iterator[Row]:
    path = inputs.write_script(folder, 20)
    text = path.read_text()
    with Client(_SERVER, path, text, "typescript") as client:
        keystroke = _keystroke(client, position_after(text, '.describe("', len(text) // 2))
        megabytes = []
        for edits in (100, 9_900):
            for _ in range(edits):
                keystroke()
            megabytes.append(psutil.Process(client.process.pid).memory_info().rss / 1e6)
    yield Row(
        "Server memory after 10,000 edits", megabytes[1], "after 100", megabytes[0], 1.1, "MB"
    )
