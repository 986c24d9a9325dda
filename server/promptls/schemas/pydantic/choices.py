"""The schemas of `Literal` types and of discriminated unions."""

from promptls.languages.python.classes import Class
from promptls.languages.python.tracing import compose
from promptls.languages.python.values import Items, Place, Slot, text_of
from promptls.model.traced import Traced
from promptls.model.values import Json, unknowns
from promptls.schemas.pydantic.aliases import property_name
from promptls.schemas.pydantic.annotations import Annotation
from promptls.schemas.pydantic.models import ModelClass, model_kind_of
from promptls.schemas.pydantic.origins import caused_by_argument, data_of, origin_at, traced_at
from promptls.schemas.pydantic.schema_builder import SchemaBuilder

_TYPE_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array"}


def literal_values(annotation: Annotation, depth: int = 0) -> list[Traced]:
    values: dict[str, Traced] = {}
    for each in annotation.arguments:
        if each.name == "typing.Literal" and depth < 4 and each.slot.place.frame.program.spend():
            found = literal_values(each, depth + 1)
        else:
            slots = each.value.items if isinstance(each.value, Items) else [each.slot]
            found = [traced_at(data_of(slot).value, slot.place) for slot in slots]
        for value in found:
            values.setdefault(repr(value.value), value)
    return list(values.values())


def literal(place: Place, values: list[Traced], is_enum: bool = False) -> SchemaBuilder:
    for _, unknown in unknowns([each.value for each in values]):
        return SchemaBuilder.unresolved(place, unknown)
    builder = SchemaBuilder(place)
    if len(values) == 1 and not is_enum:
        builder.keywords["const"] = values[0]
    else:
        builder.keywords["enum"] = compose(values, origin_at(place))
    names: dict[type, Json] = _TYPE_NAMES if is_enum else {**_TYPE_NAMES, type(None): "null"}
    kinds = {names.get(type(each.value)) for each in values}
    if len(kinds) == 1 and None not in kinds:
        builder.keywords["type"] = traced_at(kinds.pop(), place)
    return builder


def tagged_union(
    place: Place, members: list[Annotation], choices: list[Traced], tag: Slot
) -> SchemaBuilder:
    not_modelled = SchemaBuilder.unresolved(
        place, f"the discriminator {tag.place.quoted} is not modelled"
    )
    keys: set[str | None] = set()
    mapping: dict[str, str] = {}
    for member, choice in zip(members, choices, strict=False):
        cls = member.unwrapped().type.value
        kind = model_kind_of(cls) if isinstance(cls, Class) else None
        is_reference = isinstance(choice.value, dict) and choice.value.keys() == {"$ref"}
        if not isinstance(cls, Class) or not kind or not is_reference:
            return not_modelled
        model = ModelClass(cls, kind, {})
        field = model.fields.get(text_of(tag.value) or "")
        if field is None or field.type.name != "typing.Literal":
            return not_modelled
        keys.add(property_name(field, model.config))
        for value in literal_values(field.type):
            if type(value.value) not in (str, int):
                return not_modelled
            mapping[str(value.value)] = choice.value["$ref"]
    if len(keys) != 1 or None in keys or len(members) != len(choices):
        return not_modelled
    builder = SchemaBuilder(place)
    discriminator = {"mapping": dict(sorted(mapping.items())), "propertyName": keys.pop()}
    builder.keywords["discriminator"] = caused_by_argument(tag, discriminator)
    builder.keywords["oneOf"] = compose(choices, caused_by_argument(tag, None).origin)
    return builder
