"""The files that one analysis evaluates, and the work that it may spend on them."""

from __future__ import annotations

from pathlib import Path

from promptls.model.finding import Malformed
from promptls.syntax.javascript.budget import Budget
from promptls.syntax.javascript.module import Module
from promptls.syntax.javascript.resolution import Resolver, is_relative, package_name
from promptls.syntax.javascript.tracing import from_traced
from promptls.syntax.javascript.values import External, Literal, Opaque, Reveal, Value, why_unknown
from promptls.text.files import Loader
from promptls.text.source import Source
from promptls.text.wording import code


class Program:
    def __init__(self, loader: Loader, reveal: Reveal | None = None) -> None:
        self.budget = Budget()
        self._reveal = reveal
        self._resolver = Resolver(loader)
        self._modules: dict[Path, Module] = {}
        self._imports: dict[tuple[Path, str], Module | Value] = {}

    def module(self, source: Source) -> Module:
        if source.path not in self._modules:
            self._modules[source.path] = Module(self, source)
        return self._modules[source.path]

    def contents(self, value: Value) -> Value:
        """The plain value behind an external one, where that is known."""
        if isinstance(value, External) and self._reveal:
            return self._reveal(value) or value
        return value

    def load(self, specifier: Value, importer: Source) -> Module | Value:
        """A file of code, the data of a JSON file, or a package."""
        if not isinstance(specifier, Literal) or not isinstance(specifier.value, str):
            return Opaque(specifier.source, specifier.place, why_unknown(specifier))
        key = importer.path, specifier.value
        if key not in self._imports:
            self._imports[key] = self._load(specifier.value, importer, specifier)
        return self._imports[key]

    def _load(self, name: str, importer: Source, written: Value) -> Module | Value:
        source = self._resolver.resolve(name, importer.path)
        if source is None:
            if is_relative(name) or not name:
                return Opaque(written.source, written.place, f"{code(name)} cannot be read")
            return External(written.source, written.place, package_name(name))
        if source.path.suffix != ".json":
            return self.module(source)
        from promptls.syntax.documents import parse_document

        try:
            return from_traced(parse_document(source))
        except Malformed:
            return Opaque(written.source, written.place, f"{code(name)} is not valid JSON")
