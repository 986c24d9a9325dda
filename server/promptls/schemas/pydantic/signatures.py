"""The signature of a function as the schema of a tool's arguments."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from typing import NamedTuple

from promptls.languages.expression import Chain, Expression
from promptls.languages.python.classes import decorator_name
from promptls.languages.python.expression import PythonExpression
from promptls.languages.python.frame import Frame
from promptls.languages.python.functions import defaults_of
from promptls.languages.python.tracing import compose, placed
from promptls.languages.python.values import Constant, External, Function, Place, Slot
from promptls.languages.python.wraps import WRAPS, assigned_attribute, own_attributes, with_wrapped
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.schemas.pydantic.annotations import Annotation
from promptls.schemas.pydantic.conversion import TypeConverter
from promptls.schemas.pydantic.definitions import Definitions, schema_of, with_definitions
from promptls.schemas.pydantic.expressions import slot_of
from promptls.schemas.pydantic.metadata import Metadata
from promptls.schemas.pydantic.models import Field
from promptls.schemas.pydantic.objects import build_object
from promptls.schemas.pydantic.origins import origin_at, traced_argument, traced_at


class ToolParameter(NamedTuple):
    name: str
    place: Place
    annotation: Slot
    default: Slot | None

    @classmethod
    def of(cls, frame: Frame, written: ast.arg, default: ast.expr | None = None) -> ToolParameter:
        place = Place(frame, written)
        anything = Slot.of(External(place, "typing.Any"))
        annotation = frame.slot(written.annotation) if written.annotation else anything
        return cls(written.arg, place, annotation, frame.slot(default) if default else None)

    @property
    def is_annotated(self) -> bool:
        return getattr(self.place.node, "annotation", None) is not None


class Signature(NamedTuple):
    place: Place
    node: ast.FunctionDef | ast.AsyncFunctionDef
    # All but `self`, `*args` and `**kwargs`.
    parameters: list[ToolParameter]
    # With those of its wrappers, but without `functools.wraps` itself.
    decorators: list[Expression]
    # What the code assigns to its `__name__`, if anything.
    assigned_name: Slot | None

    @classmethod
    def of(cls, expression: Expression) -> Signature | None:
        """None unless it is a function that the project defines with `def`.

        Like `inspect.signature`, it looks through `functools.wraps`.
        """
        layers = with_wrapped(slot_of(expression))
        function = layers[-1].value
        frame, node = function.place
        if not isinstance(function, Function) or not isinstance(
            node, ast.FunctionDef | ast.AsyncFunctionDef
        ):
            return None
        if any(_has_assigned_signature(each) or _has_assigned_types(each) for each in layers):
            return None  # Libraries go by the signature that the code builds.
        defaults = dict(defaults_of(node.args))
        written = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        unbound = written[bool(function.receiver) :]
        parameters = [ToolParameter.of(frame, each, defaults.get(each.arg)) for each in unbound]
        decorators = [each for layer in layers for each in _decorators(layer.value.place)]
        functions = (each.value for each in layers if isinstance(each.value, Function))
        names = filter(None, (assigned_attribute(each, "__name__") for each in functions))
        # A decorator may make the tool at once, before any assignment.
        return cls(
            function.place, node, parameters, decorators, None if decorators else next(names, None)
        )

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def tool_name(self) -> Traced:
        """Its `__name__`, by which libraries name a tool."""
        assigned = self.assigned_name
        return PythonExpression(assigned).data() if assigned else self.implied(self.name)

    @property
    def docstring(self) -> str | None:
        return ast.get_docstring(self.node, clean=False)

    @property
    def decorator_chains(self) -> list[Chain]:
        return [chain for each in self.decorators for chain in each.chains()]

    @property
    def is_simple(self) -> bool:
        """True if it has no positional-only parameter, `*args` or `**kwargs`."""
        arguments = self.node.args
        return not (arguments.posonlyargs or arguments.vararg or arguments.kwarg)

    def without(self, is_hidden: Callable[[ToolParameter], bool]) -> Signature:
        """Drops the parameters that a library fills in itself, such as a context."""
        return self._replace(parameters=[each for each in self.parameters if not is_hidden(each)])

    def implied(self, value: Json) -> Traced:
        """Data that a library makes of the function. A finding on it marks the function's name."""
        return PythonExpression(Slot(self.place)).implied(value)

    def schema(self, descriptions: Mapping[str, str], is_closed: bool = False) -> Traced:
        """The schema of a Pydantic model with a field for each parameter."""
        fields = [_field(each, descriptions.get(each.name)) for each in self.parameters]
        definitions = Definitions()
        builder = build_object(self.place, fields, TypeConverter(definitions, {}))
        if is_closed:
            builder.keywords["additionalProperties"] = traced_at(False, self.place)
        return definitions.attach_to(builder.finish())

    def schema_by_parameter(self) -> Traced:
        """With each parameter converted on its own, as Google's SDK does it."""
        properties: dict[str, Traced] = {}
        defined: dict[str, Traced] = {}
        for name, at, annotation, default in self.parameters:
            schema = schema_of(annotation)
            if not isinstance(schema.value, Unknown):
                keywords = schema.members()
                if held := keywords.pop("$defs", None):
                    defined |= held.members()
                if default:
                    keywords["default"] = traced_argument(default)
                schema = compose(keywords, origin_at(annotation.place))
            properties[name] = placed(schema, at.span)
        required = [
            p.name for p in self.parameters if not p.default and properties[p.name].value != {}
        ]
        keywords = {
            "type": traced_at("object", self.place),
            "properties": compose(properties, origin_at(self.place)),
            "required": traced_at(required, self.place),
        }
        return with_definitions(compose(keywords, origin_at(self.place)), defined)


def schema_of_field(name: str, annotation: Expression) -> Traced:
    """The schema of a model with one field, in which libraries wrap a type that is no object."""
    slot, definitions = slot_of(annotation), Definitions()
    field = _field(ToolParameter(name, slot.place, slot, None), None)
    return definitions.attach_to(
        build_object(slot.place, [field], TypeConverter(definitions, {})).finish()
    )


def _field(parameter: ToolParameter, description: str | None) -> Field:
    name, place, annotation, default = parameter
    unwrapped = Annotation(annotation).unwrapped()
    metadata = Metadata(unwrapped.metadata)
    if default:
        metadata.assign(default)
    docstring = Slot.of(Constant(place, description)) if description else None
    is_required = not metadata.is_optional
    return Field(name, place, annotation.place, unwrapped.type, metadata, is_required, docstring)


def _decorators(function: Place) -> list[Expression]:
    slots = map(function.frame.slot, getattr(function.node, "decorator_list", ()))
    return [PythonExpression(each) for each in slots if decorator_name(each.value) != WRAPS]


def _has_assigned_signature(function: Slot) -> bool:
    """Whether the file that defines or uses the function may assign to its `__signature__`.

    For a function with `*args` or `**kwargs` any such assignment counts, since it often has another
    name by then.
    """
    node = function.value.place.node
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    takes_anything = bool(node.args.kwarg or node.args.vararg)
    return any(
        isinstance(use.ctx, ast.Store)
        and (takes_anything or getattr(use.value, "id", None) == node.name)
        for place in (function.value.place, function.place)
        for use in place.frame.scopes.attributes.get("__signature__", ())
    )


def _has_assigned_types(slot: Slot) -> bool:
    """As in `f.__annotations__ = …` and `f.__annotations__["city"] = …`."""
    if not isinstance(function := slot.value, Function):
        return False
    parents = function.place.frame.scopes.parents
    uses = own_attributes(function, "__annotations__")
    targets = (each for use in uses for each in (use, parents[use]))
    return any(isinstance(getattr(each, "ctx", None), ast.Store) for each in targets)
