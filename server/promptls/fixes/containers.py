"""Finds the `Container` that edits the object or list in which a value was written."""

from collections.abc import Callable

from promptls.fixes.brackets import BracketContainer
from promptls.fixes.code_literals import CodeLiteral
from promptls.fixes.plan import Container, Declined, is_in_place
from promptls.fixes.style import Style
from promptls.languages.file_names import is_json
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.text.edits import Edit
from promptls.text.source import Source, Span

_CODE = (Notation.JAVASCRIPT, Notation.PYTHON)


def container_of(value: Traced) -> Container:
    """The text of an object or a list."""
    origin = value.origin
    if not isinstance(value.value, dict | list):
        raise Declined
    if origin.notation is Notation.YAML:
        from promptls.fixes.yaml import yaml_container

        return _cached(origin.span, lambda _: yaml_container(origin))
    return literal_at(origin.span, origin.notation)


def holder_of(entry: Traced) -> Container:
    """The literal in which an entry is written: its parent's, or one that is spread into that."""
    parent, origin = entry.parent, entry.origin
    if parent is None:
        raise Declined
    notation = parent.origin.notation
    # The members of `a | b`, or of Zod's `.meta({…})`, may still be literals.
    if notation in (Notation.DERIVED, Notation.ZOD, Notation.PYDANTIC):
        notation = origin.notation
    if notation in _CODE:
        holder = literal_at(_literal_around(origin.key or origin.use, notation), notation)
    else:
        holder = container_of(parent)
    if not holder.holds(origin):
        raise Declined
    return holder


def is_unshared_literal(holder: Container, member: Traced) -> bool:
    """Whether the member's value is a literal that can be edited without affecting other code."""
    origin = member.origin
    if origin.notation is Notation.DERIVED:
        return False
    if not isinstance(holder, CodeLiteral):
        return True
    is_alike = origin.notation is holder.notation
    return is_alike and (is_in_place(origin) or holder.is_only_user(origin))


def literal_at(span: Span, notation: Notation) -> Container:
    if notation is Notation.JAVASCRIPT:
        from promptls.fixes.javascript import JavaScriptLiteral

        return _cached(span, JavaScriptLiteral)
    if notation is Notation.PYTHON:
        from promptls.fixes.python import PythonLiteral

        return _cached(span, PythonLiteral)
    if notation is Notation.JSON:
        return _cached(span, BracketContainer)
    raise Declined


def replaced_literal(origin: Origin, value: Json) -> Edit:
    """Changes a value at its definition, which affects every use of it."""
    notation = origin.notation
    if notation not in (Notation.JSON, Notation.YAML, *_CODE):
        raise Declined
    style = Style.around(origin.span, notation)
    if notation is Notation.YAML:
        from promptls.fixes.yaml import replaced_value

        return replaced_value(origin, value, style)
    if notation is Notation.JAVASCRIPT:
        from promptls.fixes.javascript import is_replaceable

        if not is_replaceable(origin.span):
            raise Declined
    if notation is Notation.PYTHON:
        from promptls.fixes.python import may_be_shared

        if may_be_shared(origin.span):
            raise Declined
    return Edit(origin.span, style.like(origin.span).inline(value))


def _literal_around(span: Span, notation: Notation) -> Span:
    if is_json(span.source):  # Imported, and then spread.
        raise Declined
    if notation is Notation.PYTHON:
        from promptls.fixes import python

        return python.literal_around(span)
    from promptls.fixes import javascript

    return javascript.literal_around(span)


def _cached(span: Span, make: Callable[[Span], Container]) -> Container:
    """A container is scanned once, however many findings it holds."""
    known = span.source.derive(_containers)
    if span not in known:
        known[span] = make(span)
    return known[span]


def _containers(_: Source) -> dict[Span, Container]:
    """An empty cache, of which `Source.derive` keeps one for each file."""
    return {}
