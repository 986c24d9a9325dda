"""The same tree as `ast.parse` gives, made from a few top-level statements at a time.

After an edit, only the statements that it touches are parsed again. A large text is parsed in
pieces, since no other thread runs during `ast.parse`, which takes a third of a second a megabyte.
"""

import ast
import re
from itertools import accumulate, pairwise
from pathlib import Path

from promptls.languages.changed_range import changed_range
from promptls.model.lru import LruCache

REMEMBERED_FILES = 8
_LARGE_TEXT_BYTES = 50_000
_PIECE_BYTES = 10_000
_NEXT_DEFINITION = re.compile(rb"\n\r?\n\r?\n(?=def |async def |class |@)")

# The last text of each file that parsed, and its statements, which nothing ever changes.
_last_versions: LruCache[tuple[bytes, list[ast.stmt]]] = LruCache(REMEMBERED_FILES)


def parse_module(path: Path, data: bytes) -> ast.Module:
    """Raises what `ast.parse` would."""
    if data.count(b"\r") != data.count(b"\r\n"):  # Lines are counted by their LF here.
        return ast.parse(data.decode())
    last = _last_versions.get(path)
    try:
        body = _after_edit(*last, data) if last else _statements(data, 0, len(data))
    except SyntaxError:  # A part may fail though the whole parses, as when it ends in a string.
        body = ast.parse(data.decode()).body
    _last_versions.put(path, (data, body))
    return ast.Module(body, [])


def _after_edit(old: bytes, body: list[ast.stmt], new: bytes) -> list[ast.stmt]:
    start, old_end, new_end = changed_range(old, new)
    cuts = _cuts(old, body)
    first, begin = max(((i, at) for i, at in cuts if at <= start), default=(0, 0))
    # A node holds its line, so what follows the edit is kept only if it has not moved.
    keeps_lines = old.count(b"\n", start, old_end) == new.count(b"\n", start, new_end)
    later = ((i, at + new_end - old_end) for i, at in cuts if keeps_lines and at > old_end)
    # The edit may have put a backslash before a cut, which joins the lines around it.
    whole = ((i, at) for i, at in later if not new.endswith((b"\\\n", b"\\\r\n"), 0, at))
    last, end = next(whole, (len(body), len(new)))
    return [*body[:first], *_statements(new, begin, end), *body[last:]]


def _cuts(data: bytes, body: list[ast.stmt]) -> list[tuple[int, int]]:
    """Where the text can be split: a statement's index, and the line after the one before it."""
    lines = data.splitlines(keepends=True)
    line_ends = list(accumulate(map(len, lines)))
    return [
        (index, line_ends[last_line - 1])
        for index, (before, statement) in enumerate(pairwise(body), 1)
        if (last_line := before.end_lineno or 0) < statement.lineno
        and not lines[last_line - 1].rstrip().endswith(b"\\")
    ]


def _statements(data: bytes, start: int, end: int) -> list[ast.stmt]:
    is_large = end - start >= _LARGE_TEXT_BYTES
    body: list[ast.stmt] = []
    while start < end:
        found = is_large and _NEXT_DEFINITION.search(data, start + _PIECE_BYTES, end)
        stop = found.end() if found else end
        body += ast.parse("\n" * data.count(b"\n", 0, start) + data[start:stop].decode()).body
        start = stop
    return body
