"""Deleting the old folders of `.promptls/runs`."""

import os
import re
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from promptls.runner.output.run_folder import (
    EXPIRY_NOTICE,
    KEPT_DAYS,
    KEPT_RUNS,
    MANIFEST,
    TIME_FORMAT,
    read_manifest,
    runs_folder,
)
from promptls.text.files import UnreadableFile

_NAME = re.compile(r"\d{8}-\d{6}-(?P<prompt>.+)-[0-9a-f]{6}")
_DAY_SECONDS = 24 * 60 * 60


def prune_runs(project: Path) -> None:
    """Deletes each expiring folder that is both old and not among the newest of its prompt."""
    runs = runs_folder(project)
    # A name starts with its time, so names sort by age.
    oldest_kept = time.strftime(TIME_FORMAT, time.localtime(time.time() - KEPT_DAYS * _DAY_SECONDS))
    by_prompt = defaultdict(list)
    with suppress(OSError):
        if runs.resolve() != runs_folder(project.resolve()):
            return  # A link leads to folders that are not this project's.
        for name in sorted(os.listdir(runs), reverse=True):
            if parts := _NAME.fullmatch(name):
                by_prompt[parts["prompt"]].append(name)
    for names in by_prompt.values():
        for name in names[KEPT_RUNS:]:
            if name < oldest_kept and _may_delete(runs / name):
                shutil.rmtree(runs / name, ignore_errors=True)


def _may_delete(folder: Path) -> bool:
    """True if it still holds `expires.txt`, and no file that the run did not write."""
    if not os.path.isfile(folder / EXPIRY_NOTICE) or folder.is_symlink():
        return False
    try:
        written = read_manifest(folder).get("files")
    except UnreadableFile:
        return False
    if not isinstance(written, list) or EXPIRY_NOTICE not in written:
        return False
    present = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {each.relative_to(folder).as_posix() for each in present} <= {
        MANIFEST,
        *map(str, written),
    }
