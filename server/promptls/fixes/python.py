"""Dicts, lists, tuples and calls with keyword arguments in Python."""

from __future__ import annotations

import ast
import keyword
import re
from collections import Counter
from functools import cached_property
from itertools import takewhile

from promptls.fixes.bracket_layout import Layout, first_layout
from promptls.fixes.code_literals import CodeLiteral, append_to_string_edit
from promptls.fixes.plan import Addition, Declined
from promptls.languages.python import lexing
from promptls.languages.python.parsing import parse, span_of
from promptls.model.origin import Notation, Origin
from promptls.text.edits import Edit
from promptls.text.source import Source, Span


class PythonLiteral(CodeLiteral):
    notation = Notation.PYTHON

    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self._index = span.source.derive(_FileIndex)
        self._node = self._index.containers.get(span)
        self._is_call = isinstance(self._node, ast.Call)
        self.needs_lone_comma = isinstance(self._node, ast.Tuple)
        if self._node is None or self.layout.end != span.end - 1:
            raise Declined

    @cached_property
    def layout(self) -> Layout:
        source, start, _ = self.span
        if isinstance(self._node, ast.Call):
            start = span_of(source, self._node.func).end
        elif source.data[start] not in b"([{":
            raise Declined  # A tuple without parentheses.
        return first_layout(source.data, lexing.tokens(source.data, start))

    def holds(self, entry: Origin) -> bool:
        # An item may be the key of a dict, by way of `list()`.
        is_list = isinstance(self._node, ast.List | ast.Tuple)
        return (entry.key is None) == is_list and super().holds(entry)

    def allows(self, key: str, *, is_override: bool) -> bool:
        is_name = key.isidentifier() and not keyword.iskeyword(key)
        return not self._is_call or (is_name and not is_override)

    def renamed(self, entry: Origin, key: str) -> Edit:
        span, text = super().renamed(entry, key)
        return Edit(span, key if self._is_call else text)

    def append_to_string(self, entry: Origin, text: str, suffix: str) -> list[Edit]:
        return [append_to_string_edit(entry.use, _closing_quote(entry.use), suffix, self.style)]

    def is_only_user(self, entry: Origin) -> bool:
        name = self._index.constants.get(entry.span)
        return name == entry.use.text and self._index.mentions[name] == 2

    def takes_parameter(self, entry: Origin) -> bool:
        words = re.findall(r"\w+", entry.use.text)
        functions = (each for word in words for each in self._index.parameters.get(word, ()))
        return any(function.holds(entry.use) for function in functions)

    def is_argument(self, value: Origin) -> bool:
        return value.span in value.span.source.derive(_FileIndex).arguments

    def _entry(self, addition: Addition, margin: str | None) -> str:
        if not self._is_call or addition.key is None:
            return super()._entry(addition, margin)
        return f"{addition.key}={self.style.laid_out(addition.value, margin, len(addition.key))}"


def literal_around(span: Span) -> Span:
    """The dict, list or call of which `span` is a key or an item."""
    holder = span.source.derive(_FileIndex).holders.get(span.start)
    if holder is None:
        raise Declined
    return holder


def may_be_shared(value: Span) -> bool:
    """Whether a variable holds the value, and has another use or may be imported elsewhere."""
    index = value.source.derive(_FileIndex)
    name = index.constants.get(value)
    if name is None:
        return False
    is_local = any(function.holds(value) for function in index.functions)
    return index.mentions[name] > 2 or not (is_local or name.startswith("_"))


def _closing_quote(expression: Span) -> Span | None:
    """The quote at the end of one or more plain string literals."""
    source, start, end = expression
    tokens = takewhile(lambda token: token.end() <= end, lexing.tokens(source.data, start))
    parts = [token for token in tokens if token.lastgroup not in ("newline", "comment", "joint")]
    if any(part.lastgroup not in lexing.STRINGS for part in parts) or parts[-1][0][0] not in b"\"'":
        return None
    return source.span(end - (3 if parts[-1].lastgroup == "long" else 1), end)


class _FileIndex:
    """The literals and names of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.containers: dict[Span, ast.AST] = {}
        # The container of each entry, by the entry's start.
        self.holders: dict[int, Span] = {}
        self.arguments: set[Span] = set()
        # The name to which each value is assigned.
        self.constants: dict[Span, str] = {}
        self.mentions: Counter[str] = Counter()
        self.functions: list[Span] = []
        # The functions that have a parameter of each name.
        self.parameters: dict[str, list[Span]] = {}
        for node in ast.walk(parse(source).module):
            self._note(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Name(id=name):
                self.mentions[name] += 1
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                self.constants[span_of(self._source, value)] = name
            case (
                ast.FunctionDef(args=args) | ast.AsyncFunctionDef(args=args) | ast.Lambda(args=args)
            ):
                self.functions.append(function := span_of(self._source, node))
                for each in (*args.posonlyargs, *args.args, *args.kwonlyargs):
                    self.parameters.setdefault(each.arg, []).append(function)
            case ast.Dict(keys=keys):
                self._note_container(node, [key for key in keys if key])
            case ast.List(elts=items) | ast.Tuple(elts=items):
                self._note_container(node, [*items])
            case ast.Call(args=positional, keywords=keywords):
                self._note_container(node, [*keywords])
                values = (*positional, *(each.value for each in keywords))
                self.arguments.update(span_of(self._source, value) for value in values)

    def _note_container(self, node: ast.AST, entries: list[ast.AST]) -> None:
        span = span_of(self._source, node)
        self.containers[span] = node
        for entry in entries:
            self.holders[span_of(self._source, entry).start] = span
