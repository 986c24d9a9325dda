"""Finds the file that a package import stands for, as Node.js does."""

import json
import re
from pathlib import Path

from promptls.languages.javascript.resolution import match_export
from promptls.model.values import Json, JsonObject, is_too_deep
from promptls.runner.sandbox.deno import PRELUDE
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import Permissions, real_path
from promptls.runner.sandbox.pinned_zod import pinned_zod
from promptls.runner.script_errors import ScriptError
from promptls.runner.sources.script.call_sites import CallSites, path_of
from promptls.text.files import absolute
from promptls.text.wording import code

_RUNTIME_NAMES = ("@genaiscript/runtime", "genaiscript/runtime")
# A package's name, a version that is passed over, and a path within the package.
_SPECIFIER = re.compile(r"(?:npm:)?((?:@[^/]+/)?[^/@]+)(?:@[^/]*)?(/.*)?")
_CONDITIONS = ("node", "import", "module-sync", "default")
_MAIN_ENDINGS = ("", ".js", "/index.js")


class Imports:
    def __init__(self, sites: CallSites, permissions: Permissions) -> None:
        self._sites = sites
        self._permissions = permissions

    async def resolve(self, call: Fields) -> str:
        specifier, url = call.text("specifier"), call.text("importer", "")
        importer = absolute(path_of(url)) if url.startswith("file:") else PRELUDE
        if importer.is_relative_to(PRELUDE):
            importer = self._sites.script.path
        try:
            return real_path(await self._find(specifier, importer)).as_uri()
        except ScriptError as error:
            # The stack is lost on the way through Deno's loader, so the message holds the place.
            source = self._sites.find(importer)
            quoted = rb"""["'`]%s["'`]""" % re.escape(specifier.encode())
            match = source and re.search(quoted, source.data)
            line = source.line_of(match.start()) + 1 if source and match else 1
            raise ScriptError(f"{error} at {importer.as_uri()}:{line}:1") from None

    async def _find(self, specifier: str, importer: Path) -> Path:
        if specifier in _RUNTIME_NAMES:
            source = self._sites.find(importer)
            may_use_z = not source or re.search(rb"\bz\b|export\s*\*", source.data)
            return PRELUDE / ("runtime-with-zod.js" if may_use_z else "runtime.js")
        if specifier.startswith("#"):
            return await self._find_private(specifier, importer)
        match = _SPECIFIER.fullmatch(specifier)
        if not match:
            raise ScriptError(f"{code(specifier)} is not the name of a package")
        name, subpath = match[1], "." + (match[2] or "")
        package = await self._package(name, importer)
        manifest = self._manifest(package)
        if manifest.get("exports") is None:
            return _main_file(package, subpath, manifest)
        target = _mapped(manifest["exports"], subpath)
        if target is None:
            raise ScriptError(f"The package {code(name)} does not export {code(subpath)}")
        return package / target

    async def _find_private(self, specifier: str, importer: Path) -> Path:
        package = _own_package(importer)
        target = package and _mapped(self._manifest(package).get("imports"), specifier)
        if not package or not target or target.startswith("#"):
            raise ScriptError(f"{code(specifier)} is not among the `imports` of a package.json")
        return package / target if target.startswith(".") else await self._find(target, importer)

    async def _package(self, name: str, importer: Path) -> Path:
        for folder in importer.parents:
            package = folder / "node_modules" / name
            if (package / "package.json").is_file():
                # Package managers link to a store, which may lie outside the project.
                is_installed = "node_modules" in real_path(package).parent.parts[-2:]
                if is_installed and self._permissions.may_read(
                    real_path(folder) / "node_modules" / "-"
                ):
                    self._permissions.allow_read(package)
                return package
        own = _own_package(importer)
        if own and self._permissions.may_read(own) and self._manifest(own).get("name") == name:
            return own
        if name != "zod":
            raise ScriptError(f"The package {code(name)} is not installed in the project")
        package = await pinned_zod()
        self._permissions.allow_read(package)
        return package

    def _manifest(self, package: Path) -> JsonObject:
        path = package / "package.json"
        self._permissions.check_read(path)
        source = self._sites.find(path)
        try:
            manifest = json.loads(source.text) if source else None
        except (ValueError, RecursionError):
            manifest = None
        if not isinstance(manifest, dict) or is_too_deep(manifest):
            raise ScriptError(f"{code(self._permissions.shown(path))} is not valid")
        return manifest


def _own_package(module: Path) -> Path | None:
    return next((up for up in module.parents if (up / "package.json").is_file()), None)


def _main_file(package: Path, subpath: str, manifest: JsonObject) -> Path:
    """The entry of a package that has no `exports`."""
    stems = [subpath] if subpath != "." else [manifest.get("main") or "index", "index"]
    candidates = [package / f"{stem}{ending}" for stem in stems for ending in _MAIN_ENDINGS]
    return next((each for each in candidates if each.is_file()), candidates[0])


def _mapped(table: Json, key: str) -> str | None:
    """What a manifest's `exports` or `imports` gives for `key`."""
    if not isinstance(table, dict) or not any(each.startswith((".", "#")) for each in table):
        table = {".": table}
    entry, starred = match_export(table, key)
    target = _target(entry)
    return target and target.replace("*", starred)


def _target(entry: Json) -> str | None:
    if isinstance(entry, dict):
        entry = [each for condition, each in entry.items() if condition in _CONDITIONS]
    if isinstance(entry, list):
        return next(filter(None, map(_target, entry)), None)
    return entry if isinstance(entry, str) else None
