"""Object and array literals in JavaScript and TypeScript."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from tree_sitter import Node

from promptls.fixes.bracket_layout import Layout, layout_of
from promptls.fixes.code_literals import CodeLiteral, append_to_string_edit
from promptls.fixes.plan import Declined, ExistingText
from promptls.fixes.style import parenthesized
from promptls.languages.javascript.parsing import parse, wrapped
from promptls.model.origin import Notation, Origin
from promptls.model.values import Json
from promptls.text.edits import Edit
from promptls.text.source import Span

_REFERENCE_NODES = ("identifier", "shorthand_property_identifier")
_WORD = rb"[\w$\x80-\xff]+"


class JavaScriptLiteral(CodeLiteral):
    notation = Notation.JAVASCRIPT

    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self._node = node_at(span)
        if self._node.type not in ("object", "array") or self._node.has_error:
            raise Declined

    @cached_property
    def layout(self) -> Layout:
        tokens = (each.byte_range for each in self._node.children if each.type != "comment")
        return layout_of(self.span.source.data, tokens)

    def holds(self, entry: Origin) -> bool:
        # An item may be the key of an object, by way of `Object.keys`.
        return (entry.key is None) == (self._node.type == "array") and super().holds(entry)

    def replaced(self, entry: Origin, value: Json, key: str | None = None) -> list[Edit]:
        if entry.key != entry.use:
            return super().replaced(entry, value, key)
        return [Edit(entry.use, self.style.member(key or entry.use.text, value, None))]

    def renamed(self, entry: Origin, key: str) -> Edit:
        if entry.key != entry.use:
            return super().renamed(entry, key)
        return self.replaced(entry, ExistingText(entry.use), key)[0]

    def append_to_string(self, entry: Origin, text: str, suffix: str) -> list[Edit]:
        span, new = append_to_string_edit(entry.use, closing_quote(entry.use), suffix, self.style)
        is_shorthand = entry.key == entry.use
        return [Edit(span, f"{span.text}:{self.style.space}{new}" if is_shorthand else new)]

    def is_only_user(self, entry: Origin) -> bool:
        return names_private_constant(entry.use, entry.span)

    def takes_parameter(self, entry: Origin) -> bool:
        return takes_parameter(entry.use)

    def is_argument(self, value: Origin) -> bool:
        _, holder = wrapped(node_at(value.span))
        return holder is not None and holder.type == "arguments"


def node_at(span: Span) -> Node:
    """The smallest node that holds all of `span`."""
    root = parse(span.source).root
    return root.descendant_for_byte_range(span.start, span.end) or root


def literal_around(span: Span) -> Span:
    """The object or array of which `span` is a key or an item."""
    return _innermost_around(span, "object", "array")


def call_around(span: Span) -> Span:
    return _innermost_around(span, "call_expression")


def _innermost_around(span: Span, *node_types: str) -> Span:
    for node in _ancestors(span):
        if node.type in node_types:
            return span.source.span(*node.byte_range)
    raise Declined


def false_members(key: str, within: Span) -> list[Span]:
    """The value of each `key: false`."""
    code = parse(within.source)
    pairs = (token.parent for token in code.tokens(key, node_at(within)))
    values = (pair and pair.child_by_field_name("value") for pair in pairs)
    return [code.span(value) for value in values if value and value.type == "false"]


def is_replaceable(span: Span) -> bool:
    """Whether the literal is neither a template with `${}` nor a key that `Object.keys` read."""
    node = node_at(span)
    is_key = node.parent is not None and node.parent.child_by_field_name("key") == node
    return not is_key and all(each.type != "template_substitution" for each in node.children)


def closing_quote(expression: Span) -> Span | None:
    """The quote at the end of a string, or of a sum that ends in one."""
    node = node_at(expression)
    if node.type == "binary_expression" and node.children[-2].type == "+":
        node = node.children[-1]
    if node.type not in ("string", "template_string"):
        return None
    return expression.source.span(node.end_byte - 1, node.end_byte)


def names_private_constant(use: Span, value: Span) -> bool:
    """Whether `use` is the only mention of the constant that holds `value`."""
    _, declarator = wrapped(node_at(value))
    if use.source is not value.source or not declarator or declarator.type != "variable_declarator":
        return False
    statement = declarator.parent and declarator.parent.parent
    is_exported = statement is not None and statement.type == "export_statement"
    if is_exported or declarator.children[0].text != use.text.encode():
        return False
    # `typeof x` does not count, since the type changes along with the constant.
    mentions = (
        token
        for token in parse(use.source).tokens(use.text)
        if token.type in _REFERENCE_NODES and token.parent and token.parent.type != "type_query"
    )
    return len([*islice(mentions, 3)]) == 2


def takes_parameter(expression: Span) -> bool:
    words = set(re.findall(_WORD, expression.text.encode()))
    for node in _ancestors(expression):
        parameters = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        if parameters and words.intersection(re.findall(_WORD, parameters.text or b"")):
            return True
    return False


def operand(expression: Span) -> str:
    """Its text, in parentheses if an operator beside it could pull it apart."""
    is_whole = node_at(expression).type in ("string", "array", "object", "unary_expression")
    return expression.text if is_whole else parenthesized(expression.text)


def unused_name(code: str) -> str:
    """A parameter name that shadows no name in `code`."""
    words = set(re.findall(r"[\w$]+", code))
    name = "value"
    while name in words:
        name += "_"
    return name


def _ancestors(span: Span) -> list[Node]:
    """Innermost first."""
    return (parse(span.source).ancestors(node_at(span)) or [])[::-1]
