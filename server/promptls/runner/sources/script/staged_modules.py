"""Copies that Deno imports in place of a module: one that is unsaved, or that sets options."""

import re
from collections.abc import Mapping
from pathlib import Path

from promptls.model.values import JsonObject
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import Permissions, real_path
from promptls.runner.sources.script.call_sites import CallSites, path_of
from promptls.text.source import Source

_MODULE_ENDINGS = {".js": ".mjs", ".ts": ".mts"}
_MODULE_SYNTAX = re.compile(rb"""(?m)(?:^|;)[ \t]*+(?:import|export)[\s{*"']""")
_SCRIPT_CALL = re.compile(rb"\bscript\s*+\(")
_COMMONJS_NAMES = re.compile(rb"\b(?:exports|require)\b")


class StagedModules:
    def __init__(
        self,
        unsaved: Mapping[Path, Source],
        scratch: Path,
        sites: CallSites,
        permissions: Permissions,
    ) -> None:
        # Deno names a file by where its links lead.
        self._sources = {real_path(path): source for path, source in unsaved.items()}
        self._scratch = scratch
        self._sites = sites
        self._permissions = permissions
        # Each file that has a copy, and the number in the name of that copy.
        self.imported: dict[Path, int] = {}

    def stage(self, call: Fields) -> JsonObject | None:
        """The `url` under which to import the file, and the `copy` that holds its text."""
        path = real_path(path_of(re.split("[?#]", call.text("url"))[0]))
        if (source := self._sources.get(path) or self._saved_with_options(path)) is None:
            return None
        self._permissions.check_read(path)
        number = self.imported.setdefault(path, len(self.imported))
        # Deno skips the hook that loads the copy for an ES module whose name might be CommonJS.
        ending = _MODULE_ENDINGS.get(path.suffix, "") if _is_es_module(source) else ""
        alias = path.with_name(path.name + ending)
        copy = self._scratch / f"module-{number}{alias.suffix}"
        copy.write_bytes(source.data)
        self._sites.add_aliases(source, [alias, copy])
        return {"url": alias.as_uri() if ending else call.text("url"), "copy": copy.as_uri()}

    def _saved_with_options(self, path: Path) -> Source | None:
        """An ES module whose `script()` call the prelude can only remove from a copy."""
        may_skip_hook = path.suffix in _MODULE_ENDINGS and self._permissions.may_read(path)
        source = self._sites.find(path) if may_skip_hook else None
        return (
            source
            if source and _SCRIPT_CALL.search(source.data) and _is_es_module(source)
            else None
        )


def _is_es_module(source: Source) -> bool:
    return bool(_MODULE_SYNTAX.search(source.data) or not _COMMONJS_NAMES.search(source.data))
