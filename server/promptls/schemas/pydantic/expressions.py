"""What the readers of libraries ask about an `Expression` that may be a Python type."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from promptls.languages.expression import Expression
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.expression import PythonExpression
from promptls.languages.python.tracing import from_traced
from promptls.languages.python.values import (
    Call,
    Constant,
    External,
    Items,
    Member,
    Opaque,
    Place,
    Slot,
    Subscripted,
    Value,
    as_opaque,
    is_from_parameter,
    name_of,
    text_of,
    truth_of,
)
from promptls.model.request import Request, WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import unknowns
from promptls.schemas.pydantic.annotations import Annotation, pydantic_name
from promptls.schemas.pydantic.definitions import schema_of, title_of
from promptls.schemas.pydantic.models import ModelClass, ModelKind, model_kind_of, unknown_cause
from promptls.schemas.pydantic.origins import PydanticSyntax
from promptls.schemas.pydantic.schema_builder import Inexpressible, replace_inexpressible
from promptls.schemas.rewrite_findings import throwing_rewrite

_SCHEMA_METHODS = ("model_json_schema", "schema")


def slot_of(given: Expression) -> Slot:
    assert isinstance(given, PythonExpression)
    return given.slot


def is_type(given: Expression) -> bool:
    value = slot_of(given).value
    is_builtin = isinstance(value, External) and value.name.startswith("builtins.")
    return is_builtin or isinstance(value, Class | Subscripted)


def model_kind(given: Expression) -> ModelKind | None:
    """Whether it is a model, a dataclass or a `TypedDict`."""
    cls = unsubscripted(slot_of(given).value)
    return model_kind_of(cls) if isinstance(cls, Class) else None


def is_type_without_config(given: Expression) -> bool:
    """True for a type that is certainly no model, nor another class with Pydantic's settings."""
    cls = unsubscripted(slot_of(given).value)
    if not isinstance(cls, Class):
        return is_type(given) and name_of(cls).startswith(("builtins.", "typing."))
    kind = model_kind_of(cls)
    if cls.is_enum or kind is None:
        return cls.is_enum or unknown_cause(cls) is None
    return kind is not ModelKind.MODEL and not ModelClass(cls, kind, {}).has_own_config


def schema_of_type(given: Expression) -> Traced:
    """What `model_json_schema()` gives."""
    return _schema(slot_of(given))


def type_or_data(given: Expression) -> Traced:
    return schema_of_type(given) if is_type(given) else given.data().as_root()


def title(given: Expression) -> str | None:
    """The `__name__` of a class."""
    slot = slot_of(given)
    return title_of(Annotation(slot)) if isinstance(unsubscripted(slot.value), Class) else None


def docstring(given: Expression) -> str | None:
    cls = slot_of(given).value
    return cls.docstring if isinstance(cls, Class) else None


def field_name(schema: Traced) -> str | None:
    """The name in its class of the field that has this schema, whatever its alias."""
    written = schema.origin.syntax
    target = written.field.target if isinstance(written, PydanticSyntax) and written.field else None
    return target.id if isinstance(target, ast.Name) else None


def receiver_of(given: Expression, method: str) -> Expression | None:
    """`x`, for `x.method()`."""
    slot = slot_of(given)
    callee = slot.value.callee if isinstance(slot.value, Call) else None
    is_method = isinstance(callee, Member) and callee.name == method
    return (
        PythonExpression(slot.holding(callee.owner))
        if isinstance(callee, Member) and is_method
        else None
    )


def refused_class(
    given: Expression, method: str, advice: str = "Call `parse`, which converts it"
) -> WrappedSchema:
    """The schema of a class that is passed where `method` takes only plain data, and throws."""
    rewrite = throwing_rewrite(method, given.data(), f"on a class. {advice}")
    return WrappedSchema(schema_of_type(given), rewrite)


def method_result(call: Call, method: Member) -> Value | None:
    """Evaluates `model_json_schema()`, `TypeAdapter(…).json_schema()` or `model_fields.keys()`."""
    owner, subject = method.owner, None
    if method.name == "keys" and isinstance(owner, Member) and owner.name == "model_fields":
        return _field_names(owner.owner, call.place)
    if method.name in _SCHEMA_METHODS and _is_model_or_unknown(owner):
        subject = Slot.of(owner)
    elif method.name == "json_schema" and pydantic_name(owner) == "pydantic.TypeAdapter":
        subject = owner.argument(0, "type") if isinstance(owner, Call) else None
    if subject is None:
        return _unknown_model(call, owner) if method.name == "model_json_schema" else None
    options = call.keywords.members.items()
    if call.positional or call.keywords.rest or not all(_is_default(*each) for each in options):
        return Opaque(call.place, f"the options of {call.place.quoted} are not modelled")
    return from_traced(_schema(subject), call.place)


def with_pydantic_errors(request: Request) -> Request:
    """If Pydantic throws on the schema, that error replaces the library's rewrite."""
    for pointer, unknown in unknowns(request.schema.value):
        if isinstance(unknown, Inexpressible):
            rewrite = throwing_rewrite("pydantic", request.schema.at(pointer), unknown.reason)
            # Such parts are emptied, so that they are not also reported as unknown.
            schema = replace_inexpressible(request.schema, {})
            return request._replace(rewrite=rewrite, schema=schema)
    return request


def _unknown_model(call: Call, model: Value) -> Value | None:
    """An unknown whose reason names the model, which helps more than naming the method."""
    if not isinstance(model, Opaque | Call) or is_from_parameter(model):
        return None
    return Opaque(call.place, as_opaque(model, model.place).reason, model)


def _field_names(cls: Value, place: Place) -> Value | None:
    if (
        not isinstance(cls, Class)
        or model_kind_of(cls) is not ModelKind.MODEL
        or unknown_cause(cls)
    ):
        return None
    model = ModelClass(cls, ModelKind.MODEL, {})
    names = [Slot.of(Constant(place, name)) for name in model.fields]
    return None if model.unknown else Items(place, names)


def _schema(slot: Slot) -> Traced:
    """Each type is converted once, however many calls send it, so that it is also checked once."""
    value = slot.value
    if not isinstance(value, Class | Subscripted):
        return PythonExpression(slot).unknown() if is_from_parameter(value) else schema_of(slot)
    if value.schema is None:
        # Not from `slot`: the class may outlive this version of the file that uses it.
        value.schema = schema_of(Slot.of(value))
    # An unknown schema is made again from `slot`, so that it is reported where it is used.
    return value.schema if isinstance(value.schema.value, dict) else schema_of(slot)


def _is_default(option: Hashable, slot: Slot) -> bool:
    if option == "mode":
        return text_of(slot.value) == "validation"
    return option == "by_alias" and truth_of(slot.value) is True


def _is_model_or_unknown(value: Value) -> bool:
    cls = unsubscripted(value)
    if isinstance(cls, Class):
        return model_kind_of(cls) is ModelKind.MODEL or unknown_cause(cls) is not None
    return pydantic_name(cls) == "pydantic.RootModel"
