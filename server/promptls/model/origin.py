"""Where a value was written."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto

from promptls.model.values import Step
from promptls.text.source import Source, Span


class Notation(Enum):
    """How a value was written, which decides how a fix may change it."""

    JSON = auto()
    YAML = auto()
    JAVASCRIPT = auto()  # A literal in JavaScript or TypeScript.
    PYTHON = auto()  # A literal in Python.
    ZOD = auto()
    PYDANTIC = auto()
    DERIVED = auto()  # Computed from the text at the span, not spelled out by it.


class Origin:
    """A value's place in a file. A parser may override `member` to find places on demand."""

    __slots__ = ("key", "members", "notation", "span", "syntax", "use")

    def __init__(
        self,
        span: Span,
        notation: Notation,
        *,
        key: Span | None = None,
        use: Span | None = None,
        members: Mapping[Step, Origin] | None = None,
        syntax: object = None,
    ) -> None:
        # The text that defines the value, which may be a constant in another file.
        self.span = span
        self.notation = notation
        # The key under which its parent holds it.
        self.key = key
        # The expression that stands in the parent: `span` itself, or a name that leads to it.
        self.use = use or span
        self.members = members
        # Whatever the notation's parser keeps for its fix writer.
        self.syntax = syntax

    def member(self, step: Step) -> Origin | None:
        return self.members.get(step) if self.members else None

    def may_have_part_at(self, source: Source, offset: int) -> bool:
        """False only if it is certain that no part of the value was written there."""
        is_contiguous = self.notation in (Notation.JSON, Notation.YAML)
        return not is_contiguous or self.span.touches(source, offset)

    def optional_by(self) -> Span | None:
        """The text that makes this property optional, in a notation that has such a thing."""
        return None

    def derived(self) -> Origin:
        """The origin of something that this value implies."""
        return Origin(self.span, Notation.DERIVED, key=self.key, use=self.use)
