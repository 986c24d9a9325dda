"""The schema that a name under the cursor stands for."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from promptls.languages.python.classes import Class
from promptls.languages.python.parsing import name_span
from promptls.languages.python.values import Dictionary, Value
from promptls.languages.python.variables import bound_value
from promptls.model.request import WrappedSchema
from promptls.text.source import Span

if TYPE_CHECKING:
    from promptls.languages.python.module import Module


def referent(module: Module, offset: int) -> tuple[Span, Span] | None:
    found = value_named_at(module, offset)
    definition = _definition(found[1]) if found else None
    return (found[0], definition) if found and definition else None


def value_named_at(module: Module, offset: int) -> tuple[Span, Value] | None:
    """The name at `offset`, and its value."""
    source = module.source
    line = source.line(source.line_of(offset))
    words = re.compile(rb"[\w\x80-\xff]+").finditer(source.data, line.start, line.end)
    word = next((source.span(*each.span()) for each in words if each.end() >= offset), None)
    try:
        value = _value_at(module, word) if word and word.start <= offset else None
    except RecursionError:
        return None
    return (word, value) if word and value else None


def _value_at(module: Module, word: Span) -> Value | None:
    for node in module.scopes.occurrences(word.text):
        if isinstance(node, ast.ClassDef) and name_span(module.source, node) == word:
            return module.place(node).frame.evaluate(node)
        if not isinstance(node, ast.Name | ast.Attribute | ast.alias):
            continue
        place = module.place(node)
        if word.end == place.span.end:
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            return place.frame.evaluate(node) if is_read else bound_value(place, place)
    return None


def _definition(value: Value) -> Span | None:
    if isinstance(value, Class):
        return name_span(value.place.frame.source, value.node)
    if value.traced and isinstance(value.traced.value, WrappedSchema):
        return value.traced.value.schema.origin.span
    if isinstance(value, Dictionary):
        return (value.origin or value.place).span
    return None
