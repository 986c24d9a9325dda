"""The text of a `$` template."""

import re
from collections.abc import Sequence

from promptls.runner.script_errors import ScriptError
from promptls.text.wording import with_line_feeds


def interpolate(strings: Sequence[str], values: Sequence[str]) -> str:
    """Fills a template, dropping the code's indentation and line breaks next to its backticks.

    A value of several lines takes the indentation of the line that it stands on.
    """
    if len(strings) != len(values) + 1:
        raise ScriptError("This is a template tag. Write $`…` and not $(…)")
    strings = _dedented([with_line_feeds(text) for text in strings])
    pieces = [strings[0]]
    for before, value, after in zip(strings, values, strings[1:], strict=False):
        _, is_new_line, margin = before.rpartition("\n")
        starts_line = (is_new_line or len(pieces) == 1) and not margin.strip()
        pieces += value.replace("\n", "\n" + margin) if starts_line else value, after
    return "".join(pieces)


def _dedented(strings: list[str]) -> list[str]:
    head, is_broken, tail = strings[-1].rpartition("\n")
    if is_broken and not tail.strip(" \t"):
        strings[-1] = head
    # A dot stands for each value, so that a line which starts with one is not taken for blank.
    margins = re.findall(r"\n([ \t]*+)(?!\n|\Z)", ".".join(strings))
    width = min(map(len, margins), default=0)
    strings = [re.sub(rf"\n[ \t]{{0,{width}}}", "\n", text) for text in strings]
    strings[0] = strings[0].removeprefix("\n")
    return strings
