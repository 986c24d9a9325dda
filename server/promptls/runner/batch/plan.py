"""What the user asked a batch to do. Its folder keeps this, so that it can be resumed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from promptls.model.values import JsonObject
from promptls.runner.output.run_folder import MANIFEST, read_manifest
from promptls.runner.source import RunError
from promptls.text.files import UnreadableFile


class BatchPlan(NamedTuple):
    """Paths are as the user typed them.

    Permissions are not saved. They come only from flags, so that a run folder cannot grant any.
    """

    file: str
    inputs: Sequence[str] = ()
    # The table. Without one, each of `inputs` is a row.
    rows: str | None = None
    into: str | None = None
    vars: Mapping[str, str] = {}
    var_files: Mapping[str, str] = {}
    model: str | None = None

    @classmethod
    def saved_in(cls, folder: Path) -> Self:
        match saved_batch(folder).get("plan"):
            case {
                "file": str(file),
                "inputs": list(inputs),
                "rows": str() | None as rows,
                "into": str() | None as into,
                "vars": dict(variables),
                "var_files": dict(files),
                "model": str() | None as model,
            }:
                return cls(file, inputs, rows, into, variables, files, model)
        raise RunError(f"{folder / MANIFEST} is damaged")


def saved_batch(folder: Path) -> JsonObject:
    try:
        batch = read_manifest(folder).get("batch")
    except UnreadableFile as error:
        raise RunError(f"{folder} cannot be resumed: {error}") from None
    if not isinstance(batch, dict):
        raise RunError(f"{folder} cannot be resumed: it is not a run of `--each` or `--rows`")
    return batch
