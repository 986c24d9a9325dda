"""A change as a unified diff, made from its edits.

`difflib` would have to search the two texts for the changes. A schema's lines repeat so much that
this takes quadratic time: 1.6 s for 4,000 properties.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from promptls.analysis.fixing import FileChange
from promptls.text.edits import in_order
from promptls.text.notebook import Notebook
from promptls.text.source import BOM

_CONTEXT = 3


class _Replacement(NamedTuple):
    """The old lines from `start` up to `end` give way to `lines`."""

    start: int
    end: int
    lines: list[bytes]


def unified_diff(name: str, change: FileChange) -> Iterator[str]:
    """Yields the lines of the diff, each with its line ending."""
    if isinstance(change.before, Notebook) and isinstance(change.after, Notebook):
        edits = list(change.before.file_edits(change.after.cells))
        change = FileChange(change.before.file, change.after.file, edits)
    old = _lines(change.before.content)
    hunks: list[list[_Replacement]] = []
    for replacement in _replacements(change, old):
        if not hunks or replacement.start - hunks[-1][-1].end > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(replacement)
    yield from (f"--- {_quoted(f'a/{name}')}\n", f"+++ {_quoted(f'b/{name}')}\n")
    shift = 0
    for hunk in hunks:
        start = done = max(0, hunk[0].start - _CONTEXT)
        end = min(len(old), hunk[-1].end + _CONTEXT)
        growth = sum(len(each.lines) - (each.end - each.start) for each in hunk)
        yield f"@@ -{start + 1},{end - start} +{start + shift + 1},{end - start + growth} @@\n"
        for each in hunk:
            yield from _marked(" ", old[done : each.start])
            yield from _marked("-", old[each.start : each.end])
            yield from _marked("+", each.lines)
            done = each.end
        yield from _marked(" ", old[done:end])
        shift += growth


def _quoted(name: str) -> str:
    """Quotes a file name with special characters, as Git does."""
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda match: f"\\{ord(match[0]):03o}", name)
    return f'"{escaped}"' if escaped != name else name + "\t" * (" " in name)


def _replacements(change: FileChange, old: list[bytes]) -> Iterator[_Replacement]:
    starts = list(accumulate(map(len, old), initial=0))
    bom_bytes = len(BOM) * change.before.has_bom
    # Each run of lines that edits touch, and by how many bytes it grows.
    runs: list[tuple[int, int, int]] = []
    for edit in in_order(change.edits):
        offsets = bom_bytes + edit.span.start, bom_bytes + edit.span.end
        first, last = (bisect_right(starts, offset, hi=len(old)) - 1 for offset in offsets)
        growth = edit.growth
        if runs and first <= runs[-1][1]:
            first, _, earlier_growth = runs.pop()
            growth += earlier_growth
        runs.append((first, last + 1, growth))
    content, shift = change.after.content, 0
    for start, end, growth in runs:
        new = _lines(content[starts[start] + shift : starts[end] + shift + growth])
        shift += growth
        if new == old[start:end]:
            continue
        before = _shared_prefix_length(old[start:end], new)
        after = _shared_prefix_length(old[start + before : end][::-1], new[before:][::-1])
        yield _Replacement(start + before, end - after, new[before : len(new) - after])


def _shared_prefix_length(old: list[bytes], new: list[bytes]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))


def _lines(content: bytes) -> list[bytes]:
    """Split as `patch` does, at LF alone."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _marked(mark: str, lines: list[bytes]) -> Iterator[str]:
    for line in lines:
        yield mark + line.decode().removesuffix("\n") + "\n"
        if not line.endswith(b"\n"):
            yield "\\ No newline at end of file\n"
