"""Where two versions of a text differ, so that a parser can keep the rest."""

from typing import NamedTuple


class ChangedRange(NamedTuple):
    start: int
    old_end: int
    new_end: int


def changed_range(old: bytes, new: bytes) -> ChangedRange:
    start = _common_prefix(old, new)
    kept = _common_prefix(old[start:][::-1], new[start:][::-1])
    return ChangedRange(start, len(old) - kept, len(new) - kept)


def _common_prefix(one: bytes, other: bytes) -> int:
    same, most = 0, min(len(one), len(other))
    while same < most:
        middle = (same + most + 1) // 2
        if one[same:middle] == other[same:middle]:
            same = middle
        else:
            most = middle - 1
    return same
