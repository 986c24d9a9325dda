"""The folder that a run leaves behind. Nothing in it that the run did not write is ever lost."""

import errno
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from promptls import __version__
from promptls.model.values import JsonObject
from promptls.runner.conversation import RunStatus
from promptls.runner.remedies import Remedy
from promptls.runner.source import RunError
from promptls.text.files import UnreadableFile
from promptls.text.writing import write_atomically

MANIFEST = "run.json"
# Increase this whenever an older promptls would misread the manifest.
_FORMAT = 1
TIME_FORMAT = "%Y%m%d-%H%M%S"
# Only a folder that holds this file is ever pruned.
EXPIRY_NOTICE = "expires.txt"
KEPT_DAYS = 7
KEPT_RUNS = 20
_EXPIRY_TEXT = f"""\
promptls deletes this folder once it is {KEPT_DAYS} days old and its prompt has {KEPT_RUNS}
newer runs. To keep the folder, delete this file.
"""


def runs_folder(project: Path) -> Path:
    return project / ".promptls" / "runs"


class RunFolder:
    def __init__(self, project: Path, script: Path, out: Path | None) -> None:
        stem = safe_name(script.name.partition(".")[0])
        name = f"{time.strftime(TIME_FORMAT)}-{stem}-{os.urandom(3).hex()}"
        self._state_folder = runs_folder(project).parent
        self._own_path = runs_folder(project) / name
        self.path = out or self._own_path
        self._files: list[Path] = []

    def open(self) -> None:
        """Creates the folder. Call it before any request, so that no paid reply is lost."""
        state_folder = self._state_folder if self.path == self._own_path else None
        if state_folder and not self.path.resolve().is_relative_to(
            state_folder.parent.resolve() / state_folder.name
        ):
            remedy = Remedy("out", advice=", or pass `--out`")
            message = (
                f"{state_folder} is or holds a link to another place. Remove it{remedy.advice}"
            )
            raise RunError(message, remedies=[remedy])
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            if state_folder and not os.path.lexists(state_folder / ".gitignore"):
                write_atomically(state_folder / ".gitignore", b"*\n")
        except OSError as error:
            remedy = Remedy("out", advice=". Pass `--out FOLDER` to keep the trace elsewhere")
            message = f"{self.path} cannot be written: {error.strerror}{remedy.advice}"
            raise RunError(message, remedies=[remedy]) from None
        self._earlier_run()

    def holds_good_run(self) -> bool:
        return self._earlier_run().get("status") == RunStatus.VALID

    def holds_replies(self) -> bool:
        return bool(self._earlier_run().get("conversations"))

    def holds_batch(self) -> bool:
        return "batch" in self._earlier_run()

    def holds_run(self) -> bool:
        return bool(self._earlier_run())

    def use_new_folder(self) -> None:
        """Leave the folder of `--out` as it is, and use a new one."""
        out, self.path = self.path, self._own_path
        try:
            self.open()
        except RunError:  # The project is read-only.
            self.path = out / self._own_path.name
            self.open()

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """Moves an earlier run's files aside, and restores them if writing the new ones fails."""
        manifest = self._earlier_run()
        names = [*manifest.get("files", []), MANIFEST] if manifest else []
        aside = self.path / f".earlier-{os.urandom(3).hex()}"
        moved: dict[Path, Path] = {}
        try:
            for number, path in enumerate(self.path / str(name) for name in names):
                if path.is_file() and path.resolve().is_relative_to(self.path.resolve()):
                    aside.mkdir(exist_ok=True)
                    moved[path] = path.rename(aside / str(number))
            yield
        except BaseException:
            if moved:
                for path in self._files:
                    path.unlink(missing_ok=True)
                for path, kept in moved.items():
                    kept.replace(path)
                aside.rmdir()
            raise
        shutil.rmtree(aside, ignore_errors=True)

    def write(self, name: str, content: bytes) -> Path:
        """Under `name`, or under a name like it if that one is taken."""
        path = wanted = self.path / name
        stem, dot, extensions = wanted.name.partition(".")
        number = 1
        while os.path.lexists(path):
            number += 1
            path = wanted.with_name(f"{stem}-{number}{dot}{extensions}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:  # It replaces nothing, so it need not wait for the disk.
            self._files.append(path)
            file.write(content)
        return path

    def mark_expiring(self) -> None:
        """Lets the folder be pruned some day, unless it is one that the user chose."""
        if self.path == self._own_path:
            self.write(EXPIRY_NOTICE, _EXPIRY_TEXT.encode())

    def close(self, facts: JsonObject) -> None:
        files = [path.relative_to(self.path).as_posix() for path in self._files]
        manifest = {"format": _FORMAT, "promptls": __version__, "files": files, **facts}
        write_atomically(self.path / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")

    def _earlier_run(self) -> JsonObject:
        """The manifest of the run that the folder holds. It is empty if there is none."""
        try:
            return read_manifest(self.path) if os.path.lexists(self.path / MANIFEST) else {}
        except UnreadableFile as error:
            raise RunError(f"{self.path} cannot be used: {error}. Pass another `--out`") from None


def read_manifest(folder: Path) -> JsonObject:
    """Raises UnreadableFile."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except OSError as error:
        raise UnreadableFile(f"{MANIFEST}: {error.strerror}") from None
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict) or "promptls" not in manifest:
        raise UnreadableFile(f"its {MANIFEST} is not the record of a run")
    if manifest.get("format") != _FORMAT:
        raise UnreadableFile(f"it is from promptls {manifest['promptls']}, whose format differs")
    return manifest


def safe_name(name: str) -> str:
    """Fit to be a file's name on any system."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:64] or "unnamed"
