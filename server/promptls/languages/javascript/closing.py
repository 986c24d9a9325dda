"""Which brackets, strings and comments are open at a point of the text. Needs no parser."""

import re
from collections.abc import Iterator

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}", b"${": b"}", b"`": b"`"}
_IN_CODE = rb"""(?sx)
    //[^\r\n]*+ (?P<line_comment>\Z)?
  | /\*.*? (?:\*/ | (?P<comment>\Z))
  | " (?:[^"\\\r\n]|\\\r\n|\\.)*+ (?:" | (?P<double_quote>\\?\Z))?
  | ' (?:[^'\\\r\n]|\\\r\n|\\.)*+ (?:' | (?P<single_quote>\\?\Z))?
  # A slash opens a regular expression where no operand comes before it.
  | (?:(?<=[(,=:\[!&|?{;])|(?<==>)|(?<=\breturn)) \s*+
    /(?![/*>]) (?:[^/\\\[\r\n]|\\.|\[(?:[^\]\\\r\n]|\\.)*+\]?)*+ (?:/ | (?P<regex>\Z))?
  | [()\[\]{}`]
"""
_IN_TEMPLATE = rb"(?s)\\.|`|\$\{"
_TOKEN_CLOSERS = {
    "line_comment": b"\n",
    "comment": b"*/",
    "double_quote": b'"',
    "single_quote": b"'",
    "regex": b"/",
}


def closers(data: bytes) -> bytes:
    """What closes every string, comment, template and bracket that is open at the end."""
    pending: list[bytes] = []
    for _ in _scan(data, 0, len(data), pending):
        pass
    # A last backslash would escape the closing quote.
    is_escaping = (len(data) - len(data.rstrip(b"\\"))) % 2
    return b"\\" * is_escaping + b"".join(reversed(pending))


def closing_brace(data: bytes, start: int, end: int) -> int | None:
    """The offset of the `}` that ends the code which begins at `start`."""
    pending = [b"}"]
    return next((offset for offset in _scan(data, start, end, pending) if not pending), None)


def _scan(data: bytes, offset: int, end: int, pending: list[bytes]) -> Iterator[int]:
    """Yields the offset of each closer, while `pending` holds those that are still to come."""
    in_code, in_template = re.compile(_IN_CODE), re.compile(_IN_TEMPLATE)
    while match := (in_template if pending[-1:] == [b"`"] else in_code).search(data, offset, end):
        token, offset = match[0], match.end()
        if pending[-1:] == [token]:
            pending.pop()
            yield match.start()
        elif token in _CLOSERS:
            pending.append(_CLOSERS[token])
        elif match.lastgroup:
            pending.append(_TOKEN_CLOSERS[match.lastgroup])
