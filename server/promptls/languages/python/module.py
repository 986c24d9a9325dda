"""One Python file: what it exports, and what it imports, found as Python would find it."""

from __future__ import annotations

import ast
import sys
import typing
from pathlib import Path
from typing import TYPE_CHECKING, cast

from promptls.languages.expression import is_in_package
from promptls.languages.python.frame import Frame
from promptls.languages.python.mutations import Mutations
from promptls.languages.python.scopes import FunctionNode, Scopes
from promptls.languages.python.values import External, Namespace, Opaque, Place, Value
from promptls.languages.python.variables import read_variable
from promptls.text.lazy import cached_property
from promptls.text.source import Source

if TYPE_CHECKING:
    from promptls.languages.python.program import PythonProgram

_ALWAYS_LIBRARIES = sys.stdlib_module_names | {
    *("pydantic", "pydantic_core", "annotated_types", "typing_extensions"),
}
_PROJECT_MARKS = (".git/HEAD", ".git", "promptls.toml")


class Module:
    def __init__(self, program: PythonProgram, source: Source) -> None:
        self.program = program
        self.source = source
        self.scopes = source.derive(Scopes)
        self.mutations = Mutations(self)
        self.top = Frame(self, self.scopes.module, None)
        self._frames: dict[ast.AST, Frame] = {self.scopes.module: self.top}
        self._being_exported: set[str] = set()
        # What each import leads to, since making and comparing paths is slow.
        self._imports: dict[str, tuple[Path | None, Module | None]] = {}
        self._relative_imports: dict[ast.ImportFrom, tuple[Path, Module | None]] = {}

    def place(self, node: ast.AST) -> Place:
        """`node` in a run of which nothing is known, such as the arguments of its function."""
        return Place(self.frame(self.scopes.scope_of(node)), node)

    def value_of(self, node: ast.AST) -> Value:
        return self.place(node).frame.evaluate(node)

    def frame(self, scope: ast.AST) -> Frame:
        if isinstance(scope, ast.ClassDef):
            return self.place(scope).frame
        if scope not in self._frames:
            self._frames[scope] = Frame(self, scope, self.place(scope).frame)
        return self._frames[scope]

    def export(self, name: str, use: Place) -> Value | None:
        if name in self._being_exported:
            return None
        self._being_exported.add(name)
        try:
            if variable := self.scopes.declared_in(self.scopes.module, name):
                return read_variable(self.top, variable, None, use)
            return self.starred(name, use)
        finally:
            self._being_exported.remove(name)

    def starred(self, name: str, use: Place) -> Value | None:
        """What `from ... import *` brings under `name`."""
        for alias in reversed(self.scopes.mentions("*")):
            origin = self._imported_from(cast(ast.ImportFrom, self.scopes.parents[alias]), use)
            if isinstance(origin, External):
                if origin.name == "typing" and name in typing.__all__:
                    return self.inside(origin, name, use)
            elif origin.module and (value := origin.module.export(name, use)):
                return value
        return None

    def imported(self, alias: ast.alias, use: Place) -> Value:
        statement = self.scopes.parents[alias]
        if isinstance(statement, ast.ImportFrom):
            origin = self._imported_from(statement, use)
            if isinstance(origin, External) and (
                own := self._local_module_named(origin.name, alias.name)
            ):
                return own.export(alias.name, use) or Opaque(use)
            if statement.level or isinstance(origin, External):
                return self.inside(origin, alias.name, use)
            # A folder of the project may share a library's name, as `agents` often does.
            library = External(use, f"{statement.module}.{alias.name}")
            return self._inside_project(origin, alias.name, use) or library
        return self._absolute(alias.name if alias.asname else alias.name.partition(".")[0], use)

    def _local_module_named(self, package: str, function: str) -> Module | None:
        """A file beside this one that is named like a library, and has that function itself."""
        is_modelled = package in self.program.packages
        own = self._module_at(self.source.path.parent / package) if is_modelled else None
        if own is None or own is self or self._source_at(self.source.path.parent):
            return None
        variable = own.scopes.declared_in(own.scopes.module, function)
        is_own = variable and all(isinstance(each, FunctionNode) for each in variable.bindings)
        return own if is_own else None

    def inside(self, holder: External | Namespace, name: str, use: Place) -> Value:
        if isinstance(holder, External):
            # A folder with no `__init__.py` shows itself only when a file in it is named.
            found = self._absolute(f"{holder.name}.{name}", use)
            return (isinstance(found, External) and self.program.plain_value_of(found)) or found
        missing = f"the definition of {use.quoted} was not found"
        return self._inside_project(holder, name, use) or Opaque(use, missing)

    def _inside_project(self, holder: Namespace, name: str, use: Place) -> Value | None:
        if holder.module and (value := holder.module.export(name, use)):
            return value
        module = self._module_at(holder.stem / name)
        return Namespace(use, holder.stem / name, module) if module else None

    def _module_at(self, stem: Path) -> Module | None:
        source = self._source_at(stem)
        if source is None:
            return None
        self.program.note_import(self.source.path, source.path)
        return self.program.module(source)

    def _source_at(self, stem: Path) -> Source | None:
        find, found = self.program.loader.find, self.program.found_files
        if stem not in found:
            paths = [
                stem / "__init__.py",
                *([stem.with_name(f"{stem.name}.py")] if stem.name else []),
            ]
            found[stem] = next(filter(find, paths), None)
        path = found[stem]
        return find(path) if path else None

    @cached_property
    def folders(self) -> list[Path]:
        """The folders around the file, innermost first, up to the root of its project."""
        folders = []
        for folder in self.source.path.parents:
            folders.append(folder)
            if any(self.program.loader.find(folder / mark) for mark in _PROJECT_MARKS):
                break
        return folders

    @cached_property
    def _import_roots(self) -> list[Path]:
        """A package's own folder is searched only when its file runs as a script, so it is last."""
        find = self.program.loader.find
        folders = sorted(self.folders, key=lambda folder: bool(find(folder / "__init__.py")))
        return [root for folder in folders for root in (folder, folder / "src")]

    def _imported_from(self, statement: ast.ImportFrom, use: Place) -> External | Namespace:
        if not statement.level:
            return self._absolute(statement.module or "", use)
        if statement not in self._relative_imports:
            folders = self.source.path.parents
            folder = folders[min(statement.level, len(folders)) - 1]
            stem = folder.joinpath(*(statement.module or "").split("."))
            self._relative_imports[statement] = stem, self._module_at(stem)
        return Namespace(use, *self._relative_imports[statement])

    def _absolute(self, name: str, use: Place) -> External | Namespace:
        if name not in self._imports:
            key = self.source.path.parent, name
            if key not in self.program.found_imports:
                self.program.found_imports[key] = self._find(name)
            stem = self.program.found_imports[key]
            self._imports[name] = stem, self._module_at(stem) if stem else None
        stem, module = self._imports[name]
        if stem and module and module is not self:
            return Namespace(use, stem, module)
        return External(use, name.replace("typing_extensions", "typing"))

    def _find(self, name: str) -> Path | None:
        parts = name.split(".")
        is_modelled = any(is_in_package(name, each) for each in self.program.packages)
        if is_modelled or parts[0] in _ALWAYS_LIBRARIES:
            return None
        stems = (root.joinpath(*parts) for root in self._import_roots)
        return next(filter(self._source_at, stems), None)
