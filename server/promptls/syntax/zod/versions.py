"""Which Zod an import stands for."""

import json
import re
from pathlib import Path

from promptls.syntax.javascript.values import External
from promptls.syntax.zod.tree import Version
from promptls.text.files import Loader
from promptls.text.source import Source

ZOD_3: Version = (3, 25)
ZOD_4: Version = (4, 6)
_ZOD_4_INSIDE_3: Version = (4, 0)

_ONLY_4 = ("zod/v4", "zod/mini", "zod/v4-mini", "zod/v4/mini")
_REEXPORTERS = ("genaiscript/runtime", "@genaiscript/runtime")
PACKAGES = frozenset({"zod", "zod/v3", *_ONLY_4, *_REEXPORTERS})


def exports_only_zod(package: str) -> bool:
    return package not in _REEXPORTERS


class Versions:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._by_folder: dict[Path, Version] = {}

    def imported_as(self, package: External) -> Version:
        if package.package == "zod/v3":
            return ZOD_3
        _, is_pinned, pin = package.span.text.partition("npm:zod@")
        version = _parse(pin) if is_pinned else self._in_project(package.source.path.parent)
        return _ZOD_4_INSIDE_3 if package.package in _ONLY_4 and version < (4,) else version

    def _in_project(self, folder: Path) -> Version:
        if folder not in self._by_folder:
            self._by_folder[folder] = self._search(folder)
        return self._by_folder[folder]

    def _search(self, start: Path) -> Version:
        declared = None
        for folder in (start, *start.parents):
            if installed := self._loader.find(folder / "node_modules/zod/package.json"):
                version = installed.derive(_own_version)
                # A workspace may hoist one major version while this package needs the other.
                return declared if declared and declared[0] != version[0] else version
            if not declared and (manifest := self._loader.find(folder / "package.json")):
                declared = manifest.derive(_declared_version)
        return declared or ZOD_4


def _own_version(manifest: Source) -> Version:
    return _parse(str(_read(manifest).get("version")))


def _declared_version(manifest: Source) -> Version | None:
    content = _read(manifest)
    for section in ("dependencies", "devDependencies", "peerDependencies"):
        needs = content.get(section)
        if isinstance(needs, dict) and isinstance(needs.get("zod"), str):
            return _parse(needs["zod"])
    return None


def _read(manifest: Source) -> dict[str, object]:
    try:
        content = json.loads(manifest.text)
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def _parse(wanted: str) -> Version:
    """The version that a fresh install of this range would give."""
    newest = wanted.rpartition("||")[2].strip().removeprefix("npm:zod@")
    match = re.match(r"([~^=v]?)(\d{1,4})(?:\.(\d{1,4})\.(\d{1,4}))?", newest)
    if not match:
        return ZOD_4
    operator, major, minor, patch = match.groups()
    if int(major) < 4:
        return ZOD_3
    if operator == "^" or minor is None:
        return ZOD_4
    return (int(major), int(minor), 9999 if operator == "~" else int(patch))
