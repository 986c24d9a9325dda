"""Wording messages: lists, counts, spelling hints, and safe quotes of a user's text."""

import re
from collections.abc import Iterable, Sequence

# Controls and direction overrides, which can redraw a terminal or disguise a line.
_CONTROL_CHARACTERS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_LONGEST_QUOTE = 80


def escape_controls(text: str) -> str:
    """`text` with everything that a terminal would obey spelled out. Tabs and LF stay."""
    return re.sub(_CONTROL_CHARACTERS, lambda match: ascii(match[0])[1:-1], text)


def code(text: str) -> str:
    """A name or value, quoted for a one-line message."""
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 1] + "…"
    if not text.isprintable():
        text = escape_controls(text).replace("\n", r"\n").replace("\t", r"\t")
    return f"`{text}`"


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def closest(word: str, known: Iterable[str], similarity: float = 0.75) -> str | None:
    """The known word that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    by_lower_case = {each.lower(): each for each in known}
    matches = get_close_matches(word[:_LONGEST_QUOTE].lower(), by_lower_case, 1, similarity)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    match = closest(word, known, similarity=0.6)
    return f". Did you mean {code(match)}?" if match else ""
