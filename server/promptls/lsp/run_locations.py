"""The locations in a run's outcome, found again in the files as they are now."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from promptls.lsp.server import Server
from promptls.model.values import JsonObject
from promptls.text.source import Position, Source, Span


def parts_with_location(outcome: JsonObject) -> Iterator[JsonObject]:
    """Every part of an outcome that may have a `file` and a `line`."""
    yield from (*outcome["failures"], *outcome["warnings"])
    for conversation in outcome["conversations"]:
        yield conversation
        for each in conversation["rounds"]:
            yield from each["failures"]
    for case in outcome.get("cases", ()):
        yield from (case, *case["failures"], *case["skipped"])


class RunLocations:
    def __init__(self, server: Server, record: JsonObject) -> None:
        self._text_at_run: dict[str, str] = record["texts"]
        self._now = {name: server.analysis.files.find(Path(name)) for name in self._text_at_run}
        self._matchers: dict[str, SequenceMatcher[bytes]] = {}

    def is_unchanged(self, name: str) -> bool:
        now = self._now.get(name)
        return now is not None and now.text == self._text_at_run[name]

    def find(self, part: JsonObject) -> Span | None:
        name = part.get("file", "")
        if not part.get("line") or (now := self._now.get(name)) is None:
            return None
        first, last = part["line"] - 1, part["end_line"] - 1
        moved, is_same = (first, True) if self.is_unchanged(name) else self._move(name, now, first)
        if not is_same:
            return now.line(moved)
        start = now.offset(Position(moved, part["column"] - 1))
        return now.span(start, now.offset(Position(moved + last - first, part["end_column"] - 1)))

    def line_now(self, name: str, line: int) -> int:
        now = self._now.get(name)
        return line if now is None or self.is_unchanged(name) else self._move(name, now, line)[0]

    def _move(self, name: str, now: Source, line: int) -> tuple[int, bool]:
        """Where a line, or what replaced it, stands now, and whether it is unchanged."""
        if name not in self._matchers:
            then = self._text_at_run[name].encode().splitlines()
            self._matchers[name] = SequenceMatcher(None, then, now.data.splitlines())
        for change, start, end, new_start, new_end in self._matchers[name].get_opcodes():
            if start <= line < end:
                return min(new_start + line - start, max(new_start, new_end - 1)), change == "equal"
        return line, False
