"""The schema of one class: a model, a dataclass, a `TypedDict` or an enum."""

from collections.abc import Iterable

from promptls.languages.python.classes import Class
from promptls.languages.python.tracing import compose, placed
from promptls.languages.python.values import Place, Slot, text_of
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.schemas.pydantic.aliases import property_name
from promptls.schemas.pydantic.annotations import pydantic_name
from promptls.schemas.pydantic.choices import literal
from promptls.schemas.pydantic.conversion import TypeConverter
from promptls.schemas.pydantic.known_types import TypeKind
from promptls.schemas.pydantic.metadata import extra_keywords
from promptls.schemas.pydantic.models import Field, ModelClass
from promptls.schemas.pydantic.origins import (
    caused_by_argument,
    data_of,
    origin_at,
    traced_argument,
    traced_at,
)
from promptls.schemas.pydantic.schema_builder import SchemaBuilder
from promptls.text.wording import code


def build_model(model: ModelClass, types: TypeConverter, has_arguments: bool) -> SchemaBuilder:
    """A generic model loses its docstring once it `has_arguments`."""
    cls, config = model.cls, types.config
    if model.unknown:
        return SchemaBuilder.unresolved(cls.place, model.unknown)
    if not model.is_root_model:
        builder = build_object(cls.place, model.fields.values(), types)
    elif field := model.fields.get("root"):
        builder = types.convert_with(field.type, field.metadata)
    else:
        builder = types.convert(model.root_type) if model.root_type else SchemaBuilder(cls.place)
    if cls.docstring and not has_arguments:
        builder.keywords["description"] = _docstring(cls)
    if title := config.get("title"):
        builder.keywords.setdefault("title", traced_argument(title))
    if extra := config.get("extra"):
        _set_extra(builder, extra)
    if slot := config.get("json_schema_extra"):
        keywords = extra_keywords(slot)
        if isinstance(keywords, Unknown):
            return SchemaBuilder.unresolved(slot.place, keywords)
        builder.keywords |= keywords
    return builder


def build_object(place: Place, fields: Iterable[Field], types: TypeConverter) -> SchemaBuilder:
    properties: dict[str, Traced] = {}
    required: list[Traced] = []
    for field in fields:
        key = property_name(field, types.config)
        if key is None:
            return SchemaBuilder.unresolved(
                field.target, f"the alias of {code(field.name)} is unknown"
            )
        builder = _build_field(field, key, types)
        if builder.kind is TypeKind.OMITTED:
            continue
        default = field.metadata.default or field.metadata.get("default_factory")
        optional_by = caused_by_argument(default, None).origin.span if default else None
        properties[key] = placed(
            builder.finish(field.annotation), field.target.span, None, optional_by
        )
        if field.metadata.unknown or field.is_required:
            required.append(traced_at(field.metadata.unknown or key, field.target))
    builder = SchemaBuilder(place, keywords={"type": "object"})
    builder.keywords["properties"] = compose(properties, origin_at(place))
    if required:
        builder.keywords["required"] = compose(required, origin_at(place))
    return builder


def build_enum(cls: Class) -> SchemaBuilder:
    if not cls.enum_members:
        return SchemaBuilder.unresolved(
            cls.place, f"the members of {code(cls.name)} cannot be worked out"
        )
    values = [traced_at(data_of(each.slot).value, each.place) for each in cls.enum_members.values()]
    builder = literal(cls.place, values, is_enum=True)
    if cls.docstring:
        builder.keywords["description"] = _docstring(cls)
    return builder


def clean_docstring(docstring: str) -> str:
    """As `inspect.cleandoc`, which is slow to import."""
    first, *others = docstring.expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in others if line.strip()), default=0)
    return "\n".join([first.lstrip(), *(line[margin:] for line in others)]).strip("\n")


def default_title(key: str) -> str:
    """The title that Pydantic derives from a field's key."""
    return key.title().replace("_", " ").strip()


def _build_field(field: Field, key: str, types: TypeConverter) -> SchemaBuilder:
    builder = types.convert_with(field.type, field.metadata)
    if builder.takes_title:
        builder.keywords.setdefault("title", traced_at(default_title(key), field.target))
    if field.docstring and not field.metadata.get("description"):
        text = clean_docstring(text_of(field.docstring.value) or "")
        builder.keywords["description"] = traced_at(text, field.docstring.place)
    return builder


def _set_extra(builder: SchemaBuilder, extra: Slot) -> None:
    mode = text_of(extra.value) or pydantic_name(extra.value).rpartition("Extra.")[2]
    if mode != "ignore":
        allowed = {"allow": True, "forbid": False}.get(mode, Unknown("`extra` is not a constant"))
        builder.keywords.setdefault("additionalProperties", caused_by_argument(extra, allowed))


def _docstring(cls: Class) -> Traced:
    return traced_at(clean_docstring(cls.docstring or ""), cls.place.with_node(cls.node.body[0]))
