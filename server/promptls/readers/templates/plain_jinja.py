"""Templates that only print their inputs, as most do. Jinja2 is slow to import."""

import re

from promptls.readers.templates import JINJA_IMPLICIT_NAMES, Mention
from promptls.text.source import Span

_OPENING = re.compile(rb"\{[{%#]")
# `{{ order.items | join(", ") }}`, unless a filter gives it a default.
_PRINTED = re.compile(
    rb"\{\{ *+(%(name)b)(?:\.%(name)b)*+ *+"
    rb"""(?:\| *+(?!d\b|default\b)%(name)b(?:\("[^"\\{}]*+"\))? *+)*+\}\}"""
    % {b"name": rb"[A-Za-z_]\w*+"}
)
# Jinja2 defines these names itself, so they are not inputs.
_RESERVED = frozenset(
    {"true", "false", "none", "True", "False", "None", "not"}
    | JINJA_IMPLICIT_NAMES
    | {"range", "dict", "lipsum", "cycler", "joiner", "namespace"}
)


def mentions(body: Span) -> list[Mention] | None:
    """None if the template holds anything else, and so needs Jinja2's own parser."""
    source, start, end = body
    found = []
    for opening in _OPENING.finditer(source.data, start, end):
        tag = _PRINTED.match(source.data, opening.start(), end)
        if tag is None or tag[1].decode() in _RESERVED:
            return None
        found.append(Mention(source.span(*tag.span(1)), needs_value=True))
    return found
