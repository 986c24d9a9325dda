"""The project's files as a script sees them, including what it has written during the run."""

import os
from base64 import b64decode, b64encode
from collections.abc import Sequence
from pathlib import Path

from promptls.model.values import JsonObject
from promptls.runner.document_text import document_text, read_bytes
from promptls.runner.globs import expand, fixed_part, is_glob, matches, unwanted
from promptls.runner.remedies import Remedy
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.script_errors import PermissionDenied, ScriptError
from promptls.runner.source import GlobSearch, Run
from promptls.text.files import UnreadableFile, absolute
from promptls.text.wording import code, listed

IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


class ScriptWorkspace:
    def __init__(self, run: Run, permissions: Permissions, scratch: Path) -> None:
        self._run = run
        self._permissions = permissions
        self._scratch = scratch
        self._script = run.invocation.source
        project = run.invocation.project
        # Where a relative name is looked for, in order.
        self._folders = [project, self._script.path.parent]
        if Path.cwd().is_relative_to(project):
            self._folders.append(Path.cwd())

    def locate(self, filename: str) -> Path:
        """The first existing file of this name. A new file goes under the project's root."""
        if "\0" in filename or "://" in filename:
            advice = ". Fetch an address with `host.fetchText`" if "://" in filename else ""
            raise ScriptError(f"{code(filename)} is not the name of a file{advice}")
        paths = [absolute(folder / filename) for folder in self._folders]
        return next(filter(self._exists, paths), paths[0])

    def content(self, path: Path) -> bytes | None:
        """None if there is no such file."""
        self._permissions.check_read(path)
        if (written := self._run.written(path)) is not None:
            return written
        self._run.note_read(path)
        if path == self._script.path:
            return self._script.content
        if unsaved := self._run.invocation.unsaved.get(path):
            return unsaved.content
        if not os.path.isfile(path):  # Reading a pipe or a device may never end.
            return None
        try:
            return read_bytes(path)
        except UnreadableFile as error:
            raise self._unreadable(path, str(error)) from None

    def required_content(self, filename: str) -> bytes:
        content = self.content(self.locate(filename))
        if content is None:
            raise ScriptError(f"There is no file {code(filename)}")
        return content

    def text(self, filename: str) -> str:
        return self._decoded(self.locate(filename), self.required_content(filename))

    def bytes_of(self, file: Fields) -> bytes:
        """The content of a script's file object, or else of the file that it names."""
        if file.get("content") is None:
            return self.required_content(file.text("filename"))
        if file.get("encoding") != "base64":
            return file.text("content").encode()
        try:
            return b64decode(file.text("content"))
        except ValueError:
            raise ScriptError("`content` is not base 64") from None

    def inputs(self, typed: Sequence[str]) -> list[JsonObject]:
        """The files that the user named, which may be outside the project."""
        found = {name: self._find(name, Path.cwd(), is_given=True) for name in typed}
        if missing := [code(name) for name, paths in found.items() if not paths]:
            message = f"No input file matches {listed(missing, 'or')}"
            raise ScriptError(message, [Remedy("set_input")])
        return self._describe_all([path for paths in found.values() for path in paths])

    def default_inputs(self, names: list[str]) -> list[JsonObject]:
        """The `files` of `script()`."""
        if missing := [n for n in names if not is_glob(n) and not self._exists(self.locate(n))]:
            which = listed([*map(code, missing)], "or")
            raise ScriptError(f"There is no file {which}, which `files` names")
        return self._describe_all(self._find_all(names))

    def read(self, call: Fields) -> JsonObject:
        return self._describe(self.locate(call.text("filename")))

    def find_files(self, call: Fields) -> list[JsonObject]:
        options = call.inner("options")
        globs = call.texts("globs") + [f"!{glob}" for glob in options.texts("ignore")]
        paths = self._find_all(globs, keeps_ignored=not options.flag("applyGitIgnore", True))
        if options.flag("readText", True):
            return self._describe_all(paths)
        return [{"filename": self._permissions.shown(path)} for path in dict.fromkeys(paths)]

    def stat(self, call: Fields) -> JsonObject | None:
        path = self.locate(call.text("filename"))
        self._permissions.check_read(path)
        if (written := self._run.written(path)) is not None:
            return {"size": len(written), "mode": 0o100644}
        self._run.depend_on(path)
        if not os.path.exists(path):
            return None
        status = path.stat()
        return {"size": status.st_size, "mode": status.st_mode}

    def write(self, call: Fields) -> None:
        call.text("content")  # Without one, `bytes_of` would read the file.
        path = self.locate(call.text("filename"))
        content = self.bytes_of(call)
        if call.flag("append"):
            self._run.write_file(path, (self.content(path) or b"") + content, len(content))
        else:
            self._run.write_file(path, content)

    def copy(self, call: Fields) -> None:
        content = self.required_content(call.text("from"))
        self._run.write_file(self.locate(call.text("filename")), content)

    def write_cached(self, call: Fields) -> str:
        from hashlib import sha256

        content = self.bytes_of(call)
        ending = call.inner("options").text("ext", Path(call.text("filename", "")).suffix)
        ending = "".join(filter(str.isalnum, ending))[:16] or "bin"
        path = self._scratch / f"{sha256(content).hexdigest()}.{ending}"
        path.write_bytes(content)
        return path.as_posix()

    def _exists(self, path: Path) -> bool:
        return os.path.lexists(path) or self._run.written(path) is not None

    def _find_all(self, globs: list[str], keeps_ignored: bool = False) -> list[Path]:
        """A glob that starts with `!` leaves files out."""
        left_out = unwanted(globs)
        return [
            path
            for glob in globs
            if not glob.startswith("!")
            for path in self._find_in_project(glob, keeps_ignored)
            if not matches(self._permissions.shown(path), left_out)
        ]

    def _find_in_project(self, glob: str, keeps_ignored: bool) -> list[Path]:
        # Refused before the search, so that a script cannot learn what lies outside.
        self._permissions.check_read(self.locate(fixed_part(glob)))
        searches = (self._find(glob, each, keeps_ignored=keeps_ignored) for each in self._folders)
        return next(filter(None, searches), [])

    def _find(
        self, glob: str, folder: Path, *, is_given: bool = False, keeps_ignored: bool = False
    ) -> list[Path]:
        """A glob skips files that the script may not read. Naming such a file is an error later."""
        path = absolute(folder / glob)
        is_named = self._exists(path) and not os.path.isdir(path)
        found = [path] if is_named else expand(glob, folder, keeps_ignored)
        if not is_named and not is_given:
            self._run.note_search(GlobSearch(glob, folder, keeps_ignored), found)
        if is_given:
            for each in found:
                self._permissions.allow_input(each)
        return found if is_named else list(filter(self._permissions.may_read, found))

    def _describe_all(self, paths: list[Path]) -> list[JsonObject]:
        return [self._describe(path) for path in dict.fromkeys(paths)]

    def _describe(self, path: Path) -> JsonObject:
        file: JsonObject = {"filename": self._permissions.shown(path)}
        try:
            content = self.content(path)
            if content is None:
                return file
            file["size"] = len(content)
            if kind := IMAGE_TYPES.get(path.suffix.lower()):
                encoded = b64encode(content).decode()
                return file | {"type": kind, "encoding": "base64", "content": encoded}
            return file | {"content": self._decoded(path, content)}
        except PermissionDenied:
            raise
        except ScriptError as error:
            return file | {"problem": str(error)}

    def _decoded(self, path: Path, content: bytes) -> str:
        try:
            return document_text(path, content, self._run.log)
        except UnreadableFile as error:
            raise self._unreadable(path, str(error)) from None

    def _unreadable(self, path: Path, reason: str | None) -> ScriptError:
        return ScriptError(f"{code(self._permissions.shown(path))} cannot be read. {reason}")
