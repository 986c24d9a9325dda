"""JSON text as a traced value. Places are found only when they are asked for."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property

from promptls.model.finding import Malformed
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Json, Step, is_too_deep, object_from_pairs
from promptls.text.limits import MAX_NESTING
from promptls.text.source import Source, Span

_SEPARATORS = re.compile(r"[\s,:]*")
# A string (the last one may be open), or one character of structure.
_TOKEN = rb'"(?:[^"\\\n]|\\.)*+"?|[][{}:]'


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(object_pairs_hook=object_from_pairs, parse_constant=_refuse_constant)
_skip_value = json.JSONDecoder().raw_decode


def parse_json(source: Source) -> Traced:
    try:
        value = _DECODER.decode(source.text)
    except json.JSONDecodeError as error:
        at = len(source.text[: error.pos].encode())
        width = len(source.text[error.pos : error.pos + 1].encode())
        problem = re.sub(r"( starting)? at$", "", error.msg)
        raise Malformed(source.span(at, at + width), f"Invalid JSON: {problem}") from None
    except ValueError as error:
        raise Malformed(source.line(0), f"Invalid JSON: {error}") from None
    except RecursionError:
        raise Malformed.too_deep(source.line(0)) from None
    if len(source.data) > MAX_NESTING and is_too_deep(value):
        raise Malformed.too_deep(source.line(0))
    start = len(source.data) - len(source.data.lstrip())
    return Traced(value, _JsonOrigin(source, start, value, key=None))


def outer_keys(data: bytes) -> set[str]:
    """The keys of the outermost objects in text that need not be valid."""
    keys, depth, previous = set(), 0, b""
    for token in re.findall(_TOKEN, data):
        depth += (token == b"{") - (token == b"}")
        if token == b":" and depth == 1:
            keys.add(previous.strip(b'"').decode(errors="replace"))
        previous = token
    return keys


def closers(data: bytes) -> bytes:
    """What closes the brackets that `data` leaves open."""
    pending: list[bytes] = []
    for token in re.findall(_TOKEN, data):
        if token in (b"{", b"["):
            pending.append(b"}" if token == b"{" else b"]")
        elif token in (b"}", b"]") and pending:
            pending.pop()
    return b"".join(reversed(pending))


def _byte_view(source: Source) -> str:
    """One character a byte, so that the standard scanner's indexes are offsets."""
    return source.data.decode("latin-1")


class _JsonOrigin(Origin):
    def __init__(self, source: Source, start: int, value: Json, key: Span | None) -> None:
        self.notation = Notation.JSON
        self.key = key
        self.members = self.syntax = None
        self._source = source
        self._start = start
        self._value = value
        self._found: dict[Step, _JsonOrigin] = {}
        self._last: _JsonOrigin | None = None

    @cached_property
    def span(self) -> Span:  # type: ignore[override]
        _, end = _skip_value(self._source.derive(_byte_view), self._start)
        return Span(self._source, self._start, end)

    @cached_property
    def use(self) -> Span:  # type: ignore[override]
        return self.span

    def member(self, step: Step) -> Origin | None:
        if step not in self._found and isinstance(self._value, dict | list):
            # Of repeated keys the last one counts, so an irregular object is scanned to its end.
            may_stop = type(self._value) in (dict, list)
            for found in self._scan_on():
                if may_stop and found == step:
                    break
        return self._found.get(step)

    def _scan_on(self) -> Iterator[Step]:
        source, value = self._source, self._value
        view = source.derive(_byte_view)
        while True:
            at = _after_separators(view, self._last.span.end if self._last else self._start + 1)
            if view[at] in "]}":
                return
            step: Step = len(self._found)
            key = None
            if isinstance(value, dict):
                name, end = _skip_value(view, at)
                key = Span(source, at, end)
                step = name if name.isascii() else json.loads(key.text)
                at = _after_separators(view, end)
            self._last = self._found[step] = _JsonOrigin(source, at, value[step], key)
            yield step


def _after_separators(view: str, at: int) -> int:
    match = _SEPARATORS.match(view, at)
    assert match, "the pattern matches the empty string"
    return match.end()
