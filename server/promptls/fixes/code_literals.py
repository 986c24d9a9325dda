"""What object and list literals share in JavaScript and Python, where a value may be a name."""

from abc import ABC, abstractmethod

from promptls.fixes.brackets import BracketContainer
from promptls.fixes.plan import insertion
from promptls.fixes.style import Style, parenthesized
from promptls.model.origin import Origin
from promptls.text.edits import Edit
from promptls.text.source import Span


class CodeLiteral(BracketContainer, ABC):
    @abstractmethod
    def is_only_user(self, entry: Origin) -> bool:
        """Whether the entry names a constant that nothing else uses."""

    @abstractmethod
    def takes_parameter(self, entry: Origin) -> bool:
        """Whether the entry's value depends on the arguments of a function around it."""

    @abstractmethod
    def is_argument(self, value: Origin) -> bool:
        """Whether the value is spelled out in a call, as one of its arguments."""


def append_to_string_edit(use: Span, closing: Span | None, suffix: str, style: Style) -> Edit:
    """Adds `suffix` before the `closing` quote of a literal, or else to the expression `use`."""
    if closing:
        return insertion(closing, closing.start, style.escaped(suffix, closing.text[0]))
    return Edit(use, f"{parenthesized(use.text)} + {style.scalar(suffix)}")
