"""Parsing with the standard `ast`, around code that is half typed or newer than this Python.

Every repair keeps the length of the text and its line endings, so positions stay true.
"""

import ast
import re
import warnings
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple, TypeAlias

from promptls.languages.python.lexing import STRINGS, statements, tokens
from promptls.languages.python.partial_parsing import parse_module
from promptls.text.limits import MAX_REPARSED_BYTES
from promptls.text.source import Source, Span

Definition: TypeAlias = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef

_POSITIONED = (ast.expr, ast.stmt, ast.keyword, ast.arg, ast.alias)
_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
_TREE_BYTES_PER_BYTE = 1_000
_SPARE_BYTES = 8 << 20
_LINE_START = rb"(?<![^\r\n])([ \t]*+)"
_TYPE_PARAMETERS = rb"\[(?:[^\[\]\r\n]|\[[^\[\]\r\n]*+\])*+\]"


class Tree(NamedTuple):
    module: ast.Module
    # Statements that did not parse. The name `_` stands in the place of each.
    broken_statements: list[Span]


def parse(source: Source) -> Tree:
    return source.derive(_parse)


def parse_expression(text: str) -> ast.expr | None:
    module = _try_parse(f"({text}\n)".encode(errors="replace"))
    match module:
        case ast.Module(body=[ast.Expr(value=expression)]):
            return expression
    return None


def span_of(source: Source, node: ast.AST) -> Span:
    if not isinstance(node, _POSITIONED):
        return source.span(0, 0)
    start = source.line_start(node.lineno - 1) + node.col_offset
    end = source.line_start((node.end_lineno or 1) - 1) + (node.end_col_offset or 0)
    # Before Python 3.12, positions inside an f-string are rough.
    end = min(end, len(source.data))
    return source.span(min(start, end), end)


def name_span(source: Source, node: Definition | ast.keyword | ast.Attribute) -> Span:
    """The name alone, which `ast` gives no position."""
    _, start, end = span_of(source, node)
    if isinstance(node, ast.Attribute):
        return source.span(max(start, end - len(node.attr.encode())), end)
    lead = b"" if isinstance(node, ast.keyword) else rb"(?:async\s+)?(?:class|def)[\s\\]+"
    name = re.compile(lead + rb"([\w\x80-\xff]+)").match(source.data, start, end)
    return source.span(*name.span(1)) if name else source.span(start, end)


def called_name(call: ast.Call) -> str:
    """`create` for both `create()` and `client.create()`."""
    return getattr(call.func, "attr", "") or getattr(call.func, "id", "")


def type_parameters(source: Source, node: ast.ClassDef) -> list[str]:
    """The names in `class Page[T, U: int]`, read from the text since Python 3.11 cannot."""
    start = name_span(source, node).end
    if not source.data.startswith(b"[", start):
        return []
    written = re.compile(_TYPE_PARAMETERS).match(source.data, start)
    outermost = re.sub(rb"[(\[].*?[)\]]", b"", written[0][1:]) if written else b""
    return [name.decode() for name in re.findall(rb"(?:^|,)\s*(\w+)", outermost)]


def aliased_type(source: Source, statement: ast.AST) -> ast.expr | None:
    """The right side of `type Name = ...`."""
    is_alias = type(statement).__name__ == "TypeAlias" or (
        isinstance(statement, ast.AnnAssign)
        and re.match(r"type\s+\w", span_of(source, statement).first_line().text)
    )
    return getattr(statement, "value", None) if is_alias else None


def _parse(source: Source) -> Tree:
    result = _try_parse(source.data, source.path)
    if isinstance(result, ast.Module):
        return Tree(result, [])
    data = _in_older_syntax(source.data)
    broken_statements: list[Span] = []
    for _ in range(min(64, 1 + MAX_REPARSED_BYTES // len(data))):
        result = _try_parse(data, source.path)
        if isinstance(result, ast.Module):
            return Tree(result, broken_statements)
        faulty = result and _statement_to_blank(source, data, result)
        if not faulty:
            break
        _, start, end = faulty
        broken_statements = [
            *(span for span in broken_statements if not start <= span.start < end),
            faulty,
        ]
        data = data[:start] + b"_" + data[start + 1 : end].translate(_BLANKS) + data[end:]
    return Tree(ast.Module([], []), [source.span(0, len(data))])


def _try_parse(data: bytes, path: Path | None = None) -> ast.Module | int:
    """The tree, or else the line of the first error, which is 0 if it has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_module(path, data) if path else ast.parse(data.decode())
    except SyntaxError as error:
        header = re.search(r"indented block after .* on line (\d+)", error.msg)
        return int(header[1]) if header else error.lineno or 0
    except (ValueError, RecursionError):
        return 0
    except MemoryError:
        # The parser also raises this for deep nesting. If memory is really short, so does this.
        bytes(_TREE_BYTES_PER_BYTE * len(data) + _SPARE_BYTES)
        return 0


def _statement_to_blank(source: Source, data: bytes, line: int) -> Span | None:
    """The statement at `line` with its block or, if that is blank already, the one before."""
    lines = statements(data)
    first = bisect_right(lines, source.line_end(line - 1), key=lambda each: each.start) - 1
    if first < 0:
        return None
    if data[lines[first].start : lines[first].end] == b"_":
        level = lines[first].indentation
        first = next((i for i in reversed(range(first)) if lines[i].indentation <= level), -1)
        if first < 0:
            return None
    last = first
    while last + 1 < len(lines) and lines[last + 1].indentation > lines[first].indentation:
        last += 1
    return source.span(lines[first].start, lines[last].end)


def _in_older_syntax(data: bytes) -> bytes:
    """What Python 3.12 and later added, spelled so that 3.11 can parse it."""
    data = re.sub(
        rb"((?:class|def|type) +\w+)(" + _TYPE_PARAMETERS + rb")(?= *[(:=])",
        lambda match: match[1] + match[2].translate(_BLANKS),
        data.replace(b"\0", b"?"),
    )
    data = re.sub(_LINE_START + rb"type (\w+)(?= *=)", rb"\1\2:type", data)
    data = re.sub(_LINE_START + rb"lazy (import|from) ", rb"\1\2      ", data)
    data = re.sub(_LINE_START + rb"except [\w., ]+:", lambda m: m[0].replace(b",", b"|"), data)
    result = bytearray(data)
    for token in tokens(data):
        parts = token.lastgroup in STRINGS and re.fullmatch(
            rb"""[rR]?[fFtT][rR]?("{3}|'{3}|"|')([^\r\n]{3}.*)\1""", token[0], re.DOTALL
        )
        if parts and not parse_expression(token[0].decode()):
            quote = parts[1]
            opaque = b"f" + quote + b"{_}" + parts[2][3:].translate(_BLANKS) + quote
            result[token.start() : token.end()] = opaque.ljust(len(token[0]))
    return bytes(result)
