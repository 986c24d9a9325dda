"""The syntax tree of a file, and quick ways into it. Walking it all from Python is too slow."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tree_sitter import Node, Parser, Tree

from promptls.languages.changed_range import changed_range
from promptls.languages.javascript.grammars import grammar
from promptls.model.lru import LruCache
from promptls.text.lazy import cached_property
from promptls.text.limits import MAX_NESTING
from promptls.text.source import Source, Span

# Only in these is `<T>x` a cast. The other grammar reads JSX, and plain JavaScript too.
_WITHOUT_JSX = (".ts", ".mts", ".cts", ".md")
_REMEMBERED_TREES = 8
_DEEPEST_NODE = 4 * MAX_NESTING
# Once the file has been searched this many times over, an index of its words is cheaper.
_SEARCHES_PER_INDEX = 100
_WORD_BYTES = frozenset(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$" + bytes(range(128, 256))
)
_RAW_ESCAPE = rb"\\(?:(\\)|u(?![\da-fA-F]{4}|\{[\da-fA-F]+\})|x(?![\da-fA-F]{2}))"
# A type, or a union or intersection, up to the end of its last name of three or more parts.
_LONG_TYPE = rb"\s++(?:[\w$.]++\s*+[|&]\s*+)*[\w$]++(?:\.[\w$]++){2,}"
_WORD = rb"#?[\w$\x80-\xff]+"

# The grammar flags some valid types, and types change no value.
_HARMLESS_ERRORS = frozenset(
    {"type_annotation", "type_parameters"} | {"type_alias_declaration", "interface_declaration"}
)
STATEMENT_LISTS = frozenset(
    {"program", "statement_block", "class_body", "switch_case", "switch_default"}
)
LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
CALLS = ("call_expression", "new_expression")
# Tokens that name a variable.
NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
# Nodes that have the value of the expression inside them.
WRAPPERS = frozenset(
    {"parenthesized_expression", "await_expression", "as_expression", "satisfies_expression"}
    | {"non_null_expression", "type_assertion", "instantiation_expression"}
)

_last_trees: LruCache[tuple[bytes, Tree]] = LruCache(_REMEMBERED_TREES)


def parse(source: Source) -> Code:
    return source.derive(Code)


class Code:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.data = source.data
        if source.path.suffix.lower() == ".md":
            from promptls.languages.genai_markdown import code_in_place

            self.data = code_in_place(source)
        data = _for_grammar(self.data)
        self.root = _parse(source.path, data).root_node
        if (shortened := _with_short_casts(data, self.root)) != data:
            self.root = _parse(source.path, shortened).root_node
        self._searched = 0

    def span(self, node: Node) -> Span:
        return Span(self.source, node.start_byte, node.end_byte)

    def tokens(self, word: str, within: Node | None = None) -> Iterator[Node]:
        """Each name or keyword that is spelled `word`."""
        within = within or self.root
        spelling = word.encode()
        for offset in self._offsets(spelling, within.start_byte, within.end_byte):
            node = within.descendant_for_byte_range(offset, offset + len(spelling))
            if node and node.byte_range == (offset, offset + len(spelling)):
                yield node

    def calls(self, name: str) -> Iterator[Node]:
        """Each call or `new` of a function or method of this name, or of what is imported by it."""
        for token in self.tokens(name):
            parent = token.parent or token
            if parent.type == "import_specifier":
                alias = text(field(parent, "alias"))
                is_renamed = (
                    field(parent, "name") == token and alias.isidentifier() and alias != name
                )
                yield from filter(None, map(call_of, self.tokens(alias))) if is_renamed else ()
            elif call := call_of(parent if token.type == "property_identifier" else token):
                yield call

    def ancestors(self, node: Node) -> list[Node] | None:
        """From the root to the node's parent, or None if they are absurdly many."""
        found: list[Node] = []
        outer: Node | None = self.root
        while outer is not None and outer != node:
            if len(found) == _DEEPEST_NODE:
                return None
            found.append(outer)
            outer = outer.child_with_descendant(node)
        return found

    @cached_property
    def broken_statements(self) -> list[Span]:
        """The innermost statement around each syntax error."""
        return [self.span(node) for node in self._broken_statement_nodes.values()]

    def is_in_broken_statement(self, node: Node) -> bool:
        statements = self._broken_statement_nodes
        return bool(statements) and any(n.id in statements for n in self.ancestors(node) or ())

    @cached_property
    def _broken_statement_nodes(self) -> dict[int, Node]:
        statements: dict[int, Node] = {}
        pending = [(self.root, self.root)] if self.root.has_error else []
        while pending:
            node, statement = pending.pop()
            faulty = [child for child in node.children if child.has_error]
            if node.is_error or not faulty:
                statements[statement.id] = statement
            elif node.type in STATEMENT_LISTS:
                # A block with a brace missing may hold what belongs after it.
                pending += ((child, statement if child.is_missing else child) for child in faulty)
            elif node.type not in _HARMLESS_ERRORS:
                pending += ((child, statement) for child in faulty)
        return statements

    def _offsets(self, word: bytes, start: int, end: int) -> Iterator[int]:
        data = self.data
        self._searched += end - start
        if self._searched > _SEARCHES_PER_INDEX * len(data):
            offsets = self._index.get(word, [])
            yield from offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]
            return
        while word and (offset := data.find(word, start, end)) >= 0:
            start = offset + len(word)
            if start == len(data) or data[start] not in _WORD_BYTES or data[start] > 127:
                yield offset

    @cached_property
    def _index(self) -> dict[bytes, list[int]]:
        index = defaultdict(list)
        for match in re.finditer(_WORD, self.data):
            index[match[0]].append(match.start())
        return index


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def parts(node: Node) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra]


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. In broken code, the node stands in for it."""
    return node.child_by_field_name(name) or node


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def unwrapped(node: Node) -> Node:
    """The expression inside any parentheses, casts and `await`."""
    while node.type in WRAPPERS and (inner := parts(node)):
        node = inner[-1 if node.type == "type_assertion" else 0]
    return node


def wrapped(node: Node) -> tuple[Node, Node | None]:
    """The expression with the parentheses, casts and `await` around it, and what holds that."""
    parent = node.parent
    for _ in range(_DEEPEST_NODE):
        if parent is None or parent.type not in WRAPPERS:
            break
        node, parent = parent, parent.parent
    return node, parent


def name_holding(value: Node) -> Node | None:
    """The `name` of `const name = value`."""
    holder = wrapped(value)[1]
    name = field(holder, "name") if holder and holder.type == "variable_declarator" else None
    return name if name and name.type == "identifier" else None


def call_of(callee: Node) -> Node | None:
    """The call, or `new`, whose function is this expression."""
    callee, call = wrapped(callee)
    is_call = call is not None and call.type in CALLS
    return call if call and is_call and callee_of(call) == callee else None


def callee_of(call: Node) -> Node:
    return call.child_by_field_name("function") or field(call, "constructor")


def callee_name(call: Node) -> Node:
    """The token that names what is called: `create` in `client.responses.create()`."""
    return field(unwrapped(callee_of(call)), "property")


def _for_grammar(data: bytes) -> bytes:
    """The text, at the same offsets, without what is valid but derails the grammar."""
    if b"\r" in data and data.count(b"\r") > data.count(b"\r\n"):
        data = re.sub(rb"\r(?!\n)", b"\n", data)
    if b"\\u" in data or b"\\x" in data:  # A tagged template may hold `C:\users`.
        data = re.sub(_RAW_ESCAPE, lambda match: match[0] if match[1] else b"\\_", data)
    return data


def _with_short_casts(data: bytes, root: Node) -> bytes:
    """The grammar reads `x as A.B.C` as `(x as A.B).C`, so it is given `x as A_B_C`."""

    def shortened(cast: re.Match[bytes]) -> bytes:
        keyword = root.descendant_for_byte_range(cast.start(), cast.start() + 1)
        is_cast = keyword is not None and keyword.type in ("as", "satisfies")
        return cast[0].replace(b".", b"_") if is_cast else cast[0]

    for keyword in (b"as", b"satisfies"):
        data = re.sub(keyword + _LONG_TYPE, shortened, data)
    return data


@cache
def _parser(has_jsx: bool) -> Parser:
    return Parser(grammar(has_jsx))


def _parse(path: Path, data: bytes) -> Tree:
    """Parses only what has changed since this file's last version."""
    parser = _parser(has_jsx=path.suffix.lower() not in _WITHOUT_JSX)
    last = _last_trees.get(path)
    tree = parser.parse(data, _edited(*last, data)) if last else parser.parse(data)
    _last_trees.put(path, (data, tree))
    return tree


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    start, old_end, new_end = changed_range(old, new)
    points = _point(old, start), _point(old, old_end), _point(new, new_end)
    tree = tree.copy()  # The old version's nodes may still be in use.
    tree.edit(start, old_end, new_end, *points)
    return tree


def _point(data: bytes, offset: int) -> tuple[int, int]:
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1
