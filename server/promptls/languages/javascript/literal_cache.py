"""Caches the JSON of constant object literals by their text, so that it survives an edit."""

import re

from tree_sitter import Node

from promptls.languages.javascript.values import Object, Value
from promptls.model.lru import LruCache
from promptls.model.values import Json

# A small literal is converted as quickly as it is looked up, and a huge one would fill the memory.
_SIZES = range(200, 50_000)
# Punctuation, strings, numbers, comments, keys and JSON's three words: nothing that names a value.
_CONSTANT = re.compile(
    rb"""(?:[\s{}\[\],:-]++|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//[ -~]*+(?=\r?\n)"""
    rb"""|[\w$]++(?=\s*+:)|\d[\d.]*+|(?:true|false|null)\b)*+"""
)

# By text and depth: the JSON, and how many values it holds.
converted: LruCache[tuple[Json, int]] = LruCache()


class WrittenObject(Object):
    """The value of an object literal. Code that changes it makes a plain `Object`."""

    __slots__ = ()


def text_to_remember(value: Value) -> bytes | None:
    node = value.place
    if type(value) is not WrittenObject or not isinstance(node, Node) or node.has_error:
        return None
    start, end = node.byte_range
    return value.source.data[start:end] if end - start in _SIZES else None


def is_constant(text: bytes) -> bool:
    """Whether the text alone decides the literal's value."""
    return _CONSTANT.fullmatch(text) is not None
