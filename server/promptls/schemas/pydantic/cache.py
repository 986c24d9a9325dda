"""Caches the schemas of classes, so that a keystroke elsewhere does not convert them again.

The key is the text of the class and its ancestors, and what each name in that text stands for. It
is computed anew each time, so an entry cannot go out of date.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Hashable, Iterator

from promptls.languages.python.classes import Class
from promptls.languages.python.module import Module
from promptls.languages.python.values import Constant, External, Value, name_of
from promptls.model.lru import LruCache
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Json, Step, is_known
from promptls.schemas.pydantic.origins import origin_at
from promptls.text.source import Source, Span

# What is imported from these reads no file, and is never a module of the project.
_PLAIN_PACKAGES = {
    *("typing", "pydantic", "annotated_types", "dataclasses", "enum", "abc"),
    *("collections", "datetime", "decimal", "uuid"),
}
_NAMES_OF_FILES = ("open", "__file__")
_MAX_KEY_BYTES = 50_000

# By a class's text: the names in it. A text that was met only once has none listed yet.
_names: LruCache[list[str] | bool] = LruCache()
_schemas: LruCache[Json] = LruCache()


class SchemaCache:
    """Serves the conversion of one schema, during which no name changes its meaning."""

    def __init__(self) -> None:
        self._meanings: dict[tuple[Module, str], Hashable | None] = {}

    def schema_of(self, cls: Class, convert: Callable[[], Traced]) -> Traced:
        """The same as `convert()`. A schema that refers to other classes is never kept."""
        key = self._key_of(cls)
        value = _schemas.get(key) if key else None
        if value is not None:
            return Traced(value, _DeferredOrigin(cls, convert))
        schema = convert()
        if key and is_known(schema.value) and "$ref" not in repr(schema.value):
            _schemas.put(key, schema.value)
        return schema

    def _key_of(self, cls: Class) -> Hashable | None:
        """The cache key, or None if the schema may depend on more than a key can hold."""
        lineage = cls.lineage
        keys = [
            self._key_of_body(e, lineage) if isinstance(e, Class) else name_of(e) for e in lineage
        ]
        return tuple(keys) if all(keys) else None

    def _key_of_body(self, cls: Class, lineage: list[Value]) -> Hashable | None:
        frame, text = cls.place.frame, _extent(cls).text
        if frame.scopes.parents[cls.node] is not frame.scopes.module or len(text) > _MAX_KEY_BYTES:
            return None
        names = _names.get(text)
        # `check` meets most classes only once, and need not pay for a key.
        if names is None and not frame.program.expects_edits:
            _names.put(text, True)
            return None
        if not isinstance(names, list):
            _names.put(text, names := sorted(set(_names_in(cls.node))))
        if any(map(cls.defines, names)):
            return None
        meanings = tuple(self._meaning_in_module(name, cls) for name in names)
        bases = tuple(lineage.index(e) if e in lineage else name_of(e) for e in cls.bases)
        return None if None in meanings else (text, meanings, bases)

    def _meaning_in_module(self, name: str, cls: Class) -> Hashable | None:
        key = cls.place.frame.module, name
        if key not in self._meanings:
            self._meanings[key] = _meaning_of(name, cls)
        return self._meanings[key]


def _meaning_of(name: str, cls: Class) -> Hashable | None:
    module = cls.place.frame.module
    variable = module.scopes.declared_in(module.scopes.module, name)
    if name in _NAMES_OF_FILES or (variable and len(variable.bindings) > 1):
        return None
    value = module.export(name, cls.place)
    if value is None:  # A builtin, or no name at all.
        return ""
    if type(value) is External and value.name.partition(".")[0] in _PLAIN_PACKAGES:
        return value.name
    # A string may be a forward reference, which holds names of its own.
    if isinstance(value, Constant) and isinstance(value.value, int | float):
        return repr(value.value)
    return None


def _names_in(cls: ast.ClassDef) -> Iterator[str]:
    """Those that a schema can depend on. Bases that are only named are in the key already."""
    parts: list[ast.AST] = [*cls.decorator_list, *cls.keywords]
    parts += (base for base in cls.bases if not isinstance(base, ast.Name))
    for statement in cls.body:
        is_method = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
        parts += getattr(statement, "decorator_list", []) if is_method else [statement]
    annotations = [each.annotation for each in cls.body if isinstance(each, ast.AnnAssign)]
    for part in (*annotations, *cls.bases):
        for node in ast.walk(part):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from re.findall(r"\w+", node.value)
    for node in (node for part in parts for node in ast.walk(part)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):  # An import within the class may bring anything.
            yield _NAMES_OF_FILES[0]


def _extent(cls: Class) -> Span:
    source, _, end = cls.place.span
    first = min([cls.node.lineno, *(each.lineno for each in cls.node.decorator_list)])
    return source.span(source.line_start(first - 1), end)


class _DeferredOrigin(Origin):
    """Converts the class after all, once a finding or a hover needs the place of a part."""

    __slots__ = ("_class", "_convert", "_converted")

    def __init__(self, cls: Class, convert: Callable[[], Traced]) -> None:
        own = origin_at(cls.place)
        super().__init__(own.span, Notation.PYDANTIC, syntax=own.syntax)
        self._class = cls
        self._convert = convert
        self._converted: Origin | None = None

    def may_have_part_at(self, source: Source, offset: int) -> bool:
        return any(_extent(each).touches(source, offset) for each in self._class.classes)

    def member(self, step: Step) -> Origin | None:
        if self._converted is None:
            self._converted = self._class.place.frame.program.query(self._convert).origin
        return self._converted.member(step)
