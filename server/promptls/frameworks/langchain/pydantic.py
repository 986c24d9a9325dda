"""The classes that LangChain for Python takes as a schema."""

from __future__ import annotations

from promptls.frameworks.langchain.given_schema import HELPER, GivenSchema, SchemaKind, from_data
from promptls.languages.expression import Expression
from promptls.languages.python.classes import Class
from promptls.languages.python.values import Slot
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic.annotations import Annotation, UnwrappedType
from promptls.schemas.pydantic.models import ModelClass, ModelKind, model_kind_of
from promptls.schemas.pydantic.objects import clean_docstring
from promptls.schemas.rewrite_findings import RewriteFindings, add_step, throwing_rewrite
from promptls.schemas.rewrite_steps import non_null_branches

# By the name of each `TypedDict`: its fields' annotations.
_TypedDicts = dict[str, dict[str, UnwrappedType]]


def output_of(value: Expression) -> GivenSchema | None:
    if not pydantic.is_type(value):
        return from_data(value)
    given, kind = as_pydantic_converts(value), pydantic.model_kind(value)
    if kind is ModelKind.TYPED_DICT:
        return given._replace(schema=_typed_dict(value))
    if kind is None and _is_list(value):
        how = "on a type that is not a class. Make it a field of a model"
        rewrite = throwing_rewrite(HELPER, value.data(), how)
        return given._replace(schema=WrappedSchema(given.schema.schema, rewrite))
    return given


def as_pydantic_converts(value: Expression) -> GivenSchema:
    """The schema as Pydantic writes it. Agents use this for every kind of class."""
    kind = (
        SchemaKind.PYDANTIC if pydantic.model_kind(value) is ModelKind.MODEL else SchemaKind.OTHER
    )
    title, docstring = pydantic.title(value), pydantic.docstring(value)
    name = value.implied(title) if title and title.isidentifier() else None
    description = value.implied(clean_docstring(docstring)) if docstring else None
    schema = WrappedSchema(pydantic.schema_of_type(value), None)
    return GivenSchema(kind, value, schema, name, description)


def _is_list(value: Expression) -> bool:
    annotation = Annotation(pydantic.slot_of(value))
    return bool(annotation.arguments) and annotation.name.rpartition(".")[2].lower() == "list"


def _typed_dict(value: Expression) -> WrappedSchema:
    """LangChain converts a `TypedDict` with Pydantic 1, which writes no null for `Optional`."""
    classes: _TypedDicts = {}
    _collect_typed_dicts(Annotation(pydantic.slot_of(value)), classes)
    # In `Annotated[type, default, description]`, `...` means that there is no default.
    annotated_values = {
        (title, name): [_constant(slot) for slot in field.metadata[:2]]
        for title, fields in classes.items()
        for name, field in fields.items()
    }

    def convert(schema: Traced, report: RewriteFindings, _: str) -> Traced:
        def rewrite(node: Traced) -> Traced:
            title, properties = node.value["title"], node["properties"].members()
            required = []
            for name, part in properties.items():
                field = classes[title].get(name)
                if field and "NotRequired" in field.qualifiers:
                    report.throws(part, "on `NotRequired`. Write `Annotated[type, None]`")
                pairs = zip(
                    ("default", "description"),
                    annotated_values.get((title, name), ()),
                    strict=False,
                )
                keywords: JsonObject = dict(pairs)
                required += [name] if keywords.get("default", ...) is ... else []
                kept = {key: each for key, each in keywords.items() if each not in (None, ...)}
                properties[name] = _without_null(part, kept)
            # A class with no docstring inherits that of `dict`.
            description = node.get("description") or clean_docstring(dict.__doc__ or "")
            changes = {"properties": node["properties"].rebuilt(properties), "required": required}
            node = node.changed({**changes, "description": description})
            return node if required else node.changed({}, without=["required"])

        return rewrite_where(schema, is_typed_dict, rewrite)

    def is_typed_dict(node: JsonObject) -> bool:
        return str(node.get("title")) in classes and isinstance(node.get("properties"), dict)

    return add_step(WrappedSchema(pydantic.schema_of_type(value), None), HELPER, convert)


def _collect_typed_dicts(annotation: Annotation, classes: _TypedDicts) -> None:
    cls = annotation.value
    if not annotation.slot.place.frame.program.spend():
        return
    if (
        isinstance(cls, Class)
        and model_kind_of(cls) is ModelKind.TYPED_DICT
        and cls.name not in classes
    ):
        fields = ModelClass(cls, ModelKind.TYPED_DICT, {}).fields
        classes[cls.name] = {
            k: Annotation(Slot(f.annotation)).unwrapped() for k, f in fields.items()
        }
        for field in classes[cls.name].values():
            _collect_typed_dicts(field.type, classes)
    for argument in annotation.arguments:
        _collect_typed_dicts(argument.resolved(), classes)


def _constant(slot: Slot) -> object:
    """The value of a constant, or else None. LangChain takes even a `Field` here as a default."""
    return getattr(slot.value, "value", None)


def _without_null(part: Traced, keywords: JsonObject) -> Traced:
    if not isinstance(part.value, dict):
        return part
    if union := part.get("anyOf"):
        others = non_null_branches(part)
        only = others[0].members() if len(others) == 1 else None
        part = part.changed(only or {"anyOf": union.rebuilt(others)}, without=["anyOf"])
    return part.changed(keywords)
