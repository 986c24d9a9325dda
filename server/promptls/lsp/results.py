"""A run's record, and the result that a client shows for it, now or later."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from promptls.lsp import result_summary
from promptls.lsp.file_digests import current_digest, digests_seen_by_run
from promptls.lsp.prompt_store import PromptStore
from promptls.lsp.proposals import describe_proposal, find_proposals
from promptls.lsp.run_inputs import RunInputs
from promptls.lsp.run_locations import RunLocations, parts_with_location
from promptls.lsp.run_target import RunTarget
from promptls.lsp.saved_cases import can_be_saved
from promptls.lsp.server import Server
from promptls.model.values import JsonObject
from promptls.text.source import Source


def make_record(
    server: Server,
    target: RunTarget,
    outcome: JsonObject,
    inputs: RunInputs,
    unsaved: Mapping[str, str],
    started: float,
) -> JsonObject:
    """The record keeps the texts that the run saw, to find its places again after edits."""
    path = target.source.path
    texts = {}
    files = (each["file"] for each in parts_with_location(outcome) if each["file"])
    for name in {str(path), *files}:
        if name in unsaved:
            texts[name] = unsaved[name]
        elif source := server.analysis.files.find(Path(name)):
            texts[name] = source.text
    dependencies = [*outcome.pop("dependencies", ()), *inputs.given()["varFiles"].values()]
    return {
        "time": time.strftime("%b %d, %H:%M:%S"),
        "test": target.is_test,
        "line": target.line,
        "inputs": inputs.summary(),
        "given": inputs.given(),
        "outcome": outcome,
        "texts": texts,
        "digests": digests_seen_by_run(server, dependencies, unsaved, started),
        "project": str(server.analysis.project_root(path)),
        "proposals": find_proposals(outcome, unsaved),
    }


def label_of(record: JsonObject) -> str:
    outcome = record["outcome"]
    line = None if record["line"] is None else f"Line {record['line'] + 1}"
    kind = "Test" if record["test"] else line
    parts = [record["time"], kind, result_summary.verdict(record), outcome["model"]]
    return " · ".join(filter(None, [*parts, *record["inputs"]]))


def list_runs(store: PromptStore) -> list[JsonObject]:
    return [
        {"run": each, "label": label} for each in store.run_ids() if (label := store.label(each))
    ]


def result_of(server: Server, prompt: Source, record: JsonObject, run_id: str | None) -> JsonObject:
    """This adds a `location` to parts of `record`, so do not save the record afterwards."""
    outcome, locations = record["outcome"], RunLocations(server, record)
    copied_text = _copied_text(outcome)
    for part in parts_with_location(outcome):
        span = locations.find(part)
        part["location"] = span and server.documents.location(span)
    line = record["line"]
    result = _with_json(outcome) | {
        "run": run_id,
        "runs": len(PromptStore(prompt.path).run_ids()),
        "time": record["time"],
        "inputs": record["inputs"],
        "changed": _has_changed(server, record, locations),
        "proposals": [describe_proposal(server, record, each) for each in record["proposals"]],
        "trace": _if_kept(outcome["trace"]),
        "copy": copied_text,
        "saveable": run_id is not None and can_be_saved(record),
        "again": {
            "uri": server.documents.uri_of(prompt.path),
            "test": record["test"],
            "line": None if line is None else locations.line_now(str(prompt.path), line),
        },
        **result_summary.summary_of(record),
    }
    if "rows" in outcome:
        result["rows"] = [_with_json(row) for row in outcome["rows"]]
    if "cases" in outcome:
        result["cases"] = [_shown_case(each) for each in outcome["cases"]]
    return result


def _shown_case(case: JsonObject) -> JsonObject:
    failures = [*map(_shown_mismatch, case["failures"])]
    return case | {"trace": _if_kept(case["trace"]), "failures": failures}


def _shown_mismatch(failure: JsonObject) -> JsonObject:
    """Fills the result table's columns for a failed check of the reply's text."""
    if not failure.get("comparison"):
        return failure
    # Where the whole text must match, white space may be all that differs, so it stays escaped.
    is_exact = failure["comparison"].endswith("to be")
    return failure | {
        "path": failure["evaluator"],
        "expected": f"{failure['comparison']} {failure['expected']}",
        "got": failure["got"] if is_exact else " ".join(json.loads(failure["got"]).split()),
    }


def _has_changed(server: Server, record: JsonObject, locations: RunLocations) -> bool:
    return not all(map(locations.is_unchanged, record["texts"])) or any(
        current_digest(server, Path(name)) not in accepted
        for name, accepted in record.get("digests", {}).items()
    )


def comparison_text(record: JsonObject, prompt: Path) -> str:
    """Everything in which two runs may differ, laid out for a diff."""

    def sections() -> Iterator[tuple[str, str | None]]:
        outcome = record["outcome"]
        yield "Outcome", f"{outcome['status']}: {outcome['message']}"
        yield "Model", outcome["model"]
        yield "Inputs", "\n".join(_input_lines(record["given"]))
        yield "Files read", "\n".join(_digest_lines(record, prompt))
        yield "Result", _copied_text(outcome)
        yield "Errors", "\n".join(map(describe_failure, outcome["failures"]))
        yield "Output", outcome["output"]
        yield "Prompt", record["texts"].get(str(prompt))

    return "\n".join(f"# {title}\n{text.rstrip()}\n" for title, text in sections() if text)


def _input_lines(given: JsonObject) -> Iterator[str]:
    for name, value in sorted(given["vars"].items()):
        yield f"{name}: {value if isinstance(value, str) else _json(value)}"
    for name, file in sorted(given["varFiles"].items()):
        yield f"{name}: the text of {file}"
    yield from given["files"]


def _digest_lines(record: JsonObject, prompt: Path) -> Iterator[str]:
    """The start of each file's digest, which shows that two runs read different contents."""
    for name, accepted in record.get("digests", {}).items():
        if name != str(prompt) and any(accepted):
            yield f"{name} ({next(filter(None, accepted))[:8]})"


def describe_failure(failure: JsonObject) -> str:
    message, path, value = failure["message"], failure.get("path"), failure.get("value")
    return message if value is None else f"The reply has {value} at {path or 'its root'}: {message}"


def _if_kept(trace: str | None) -> str | None:
    return trace if trace and os.path.isfile(trace) else None


def _with_json(result: JsonObject) -> JsonObject:
    """Clients' JSON decoders lose nulls, the order of keys or large integers. Text survives."""
    return result | {"json": _json(result["data"])} if "data" in result else {**result}


def _copied_text(outcome: JsonObject) -> str | None:
    if "cases" in outcome:
        return "\n".join(_case_lines(outcome["cases"])) or None
    data = next((key for key in ("rows", "data") if key in outcome), None)
    return _json(outcome[data]) if data else outcome.get("text")


def _case_lines(cases: list[JsonObject]) -> Iterator[str]:
    for case in cases:
        yield f"{case['status']}: {case['name']}"
        for each in case["failures"]:
            yield "  " + ": ".join(filter(None, (each["path"], each["message"])))


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
