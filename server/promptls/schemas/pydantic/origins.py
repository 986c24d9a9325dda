"""The code that causes each part of a model's schema."""

import ast
from typing import NamedTuple

from promptls.languages.python.parsing import Definition, name_span, span_of
from promptls.languages.python.tracing import to_traced
from promptls.languages.python.values import Place, Slot
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.text.source import Source, Span

# How deep a default or an example may be. The types around it use the rest of the nesting limit.
_DEPTH_OF_DATA = 96


class PydanticSyntax(NamedTuple):
    """What an origin in Pydantic's notation keeps for the fix writer."""

    source: Source
    model: ast.ClassDef | None
    field: ast.AnnAssign | None
    node: ast.AST
    # The call that holds `node`, if that is a keyword argument.
    call: ast.Call | None

    def assignments(self) -> list[Span]:
        """All of a field's statement. For a class, those of its settings or its enum members."""
        if self.field:
            return [span_of(self.source, self.field)]
        body = self.model.body if self.model and self.node is self.model else []
        return [span_of(self.source, each) for each in body if isinstance(each, ast.Assign)]


class _LazyOrigin(Origin):
    """Finds its span and syntax on demand, since few keywords ever get a finding."""

    __slots__ = ("_place",)

    def __init__(self, place: Place, key: Span | None) -> None:
        self._place = place
        self.notation, self.key, self.members = Notation.PYDANTIC, key, None

    def __getattr__(self, name: str) -> object:
        """Python calls this for a slot that is still empty."""
        if name == "syntax":
            self.syntax = _written_at(self._place)
        elif name in ("span", "use"):
            frame, node = self._place
            self.span = self.use = (
                name_span(frame.source, node) if isinstance(node, Definition) else self._place.span
            )
        return object.__getattribute__(self, name)


def origin_at(place: Place, key: Span | None = None) -> Origin:
    return _LazyOrigin(place, key)


def _written_at(place: Place) -> PydanticSyntax:
    frame, node = place
    model = node if isinstance(node, ast.ClassDef) else None
    field = call = None
    for parent, child in () if model else frame.scopes.ancestors(node):
        if isinstance(parent, ast.Constant):  # A forward reference is edited as a whole.
            node = parent
        elif isinstance(parent, ast.Call) and child is node and isinstance(node, ast.keyword):
            call = parent
        elif isinstance(parent, ast.ClassDef):
            model, field = parent, child if isinstance(child, ast.AnnAssign) else None
            break
    return PydanticSyntax(frame.source, model, field, node, call)


def traced_at(value: Json, place: Place) -> Traced:
    return Traced(value, origin_at(place))


def data_of(slot: Slot) -> Traced:
    return to_traced(slot, _DEPTH_OF_DATA)


def caused_by_argument(slot: Slot, value: Json) -> Traced:
    """`value`, caused by an argument. A keyword argument is marked together with its name."""
    parent = slot.place.frame.scopes.parents.get(slot.place.node)
    place = slot.place.with_node(parent) if isinstance(parent, ast.keyword) else slot.place
    return Traced(value, origin_at(place, slot.key))


def traced_argument(slot: Slot) -> Traced:
    """An argument that goes into the schema as it is."""
    return caused_by_argument(slot, data_of(slot).value)
