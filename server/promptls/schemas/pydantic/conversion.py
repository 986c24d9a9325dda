"""The schema of an annotation. A class becomes a reference, and is defined later."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.tracing import compose
from promptls.languages.python.values import (
    Constant,
    NamedType,
    Place,
    Slot,
    Subscripted,
    TypeVariable,
    Value,
    as_opaque,
    truth_of,
)
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.schemas.pydantic.annotations import Annotation
from promptls.schemas.pydantic.choices import literal, literal_values, tagged_union
from promptls.schemas.pydantic.known_types import (
    ARRAYS,
    BUILT_ON_STR,
    MAPS,
    SCALARS,
    TUPLES,
    TypeKind,
)
from promptls.schemas.pydantic.metadata import Metadata
from promptls.schemas.pydantic.models import Config
from promptls.schemas.pydantic.origins import origin_at, traced_argument, traced_at
from promptls.schemas.pydantic.schema_builder import Inexpressible, SchemaBuilder

if TYPE_CHECKING:
    from promptls.schemas.pydantic.definitions import Definitions

# One level of a type can become four levels of JSON, whose nesting is limited too.
_MAX_DEPTH = 22


class TypeConverter:
    """Converts the annotations of one class."""

    def __init__(self, definitions: Definitions, config: Config) -> None:
        self._definitions = definitions
        self.config = config
        self._in_progress: list[tuple[Value, int]] = []

    def convert(self, annotation: Annotation) -> SchemaBuilder:
        unwrapped = annotation.unwrapped()
        metadata = Metadata(unwrapped.metadata)
        if metadata.replacement:  # Only a field's own description and the like are added to it.
            metadata.settings, metadata.extra = {}, {}
        return self.convert_with(unwrapped.type, metadata)

    def convert_with(self, bare: Annotation, metadata: Metadata) -> SchemaBuilder:
        """Converts a type that is already separated from its metadata."""
        place, entry = bare.slot.place, (bare.value, id(bare.bindings))
        if metadata.unknown:
            return SchemaBuilder.unresolved(place, metadata.unknown)
        if (
            entry in self._in_progress
            or len(self._in_progress) >= _MAX_DEPTH
            or not place.frame.program.spend(4)
        ):
            return SchemaBuilder.unresolved(place, "this type expands too far")
        self._in_progress.append(entry)
        tag = metadata.get("discriminator")
        if metadata.replacement:
            builder = _replaced(bare, metadata.replacement)
        else:
            builder = self._union(bare, tag) if tag or bare.union_members() else self._single(bare)
        self._in_progress.pop()
        metadata.apply(builder)
        return builder

    def _single(self, bare: Annotation) -> SchemaBuilder:
        value, name, arguments = bare.value, bare.name, bare.arguments
        place = value.place if isinstance(value, Subscripted) else bare.slot.place
        if name in SCALARS:
            return self._scalar(place, name)
        if name in ARRAYS or name in TUPLES:
            return self._array(place, bare)
        if name in MAPS and len(arguments) in (0, 2):
            return self._map(place, arguments)
        if name == "typing.Literal" and arguments:
            return literal(place, literal_values(bare))
        if name == "pydantic.SkipJsonSchema":
            return SchemaBuilder(place, TypeKind.OMITTED)
        if isinstance(value, TypeVariable):
            return self._type_variable(place, value)
        if isinstance(unsubscripted(value), Class | NamedType) or name == "pydantic.RootModel":
            return self._definitions.refer(bare, self.config)
        if name == "typing.Callable":
            return SchemaBuilder.unresolved(place, Inexpressible("on a function. Remove the field"))
        if name:
            return SchemaBuilder.unresolved(place, f"the type {place.quoted} is not modelled")
        return SchemaBuilder.unresolved(place, as_opaque(unsubscripted(value), place).reason)

    def _scalar(self, place: Place, name: str) -> SchemaBuilder:
        kind, keywords = SCALARS[name]
        builder = SchemaBuilder(place, kind, keywords)
        if kind is TypeKind.STRING or name in BUILT_ON_STR:
            least, most = self.config.get("str_min_length"), self.config.get("str_max_length")
            if least and truth_of(least.value) is not False:
                builder.keywords["minLength"] = traced_argument(least)
            if most:
                builder.keywords["maxLength"] = traced_argument(most)
        return builder

    def _nested(self, annotation: Annotation) -> Traced:
        builder = self.convert(annotation)
        if builder.kind is TypeKind.OMITTED:
            builder.unknown = Unknown("`SkipJsonSchema` inside a container is not modelled")
        return builder.finish()

    def _array(self, place: Place, bare: Annotation) -> SchemaBuilder:
        kind, is_unique = ARRAYS.get(bare.name, (TypeKind.COLLECTION, False))
        builder = SchemaBuilder(
            place, kind, {"type": "array", **({"uniqueItems": True} if is_unique else {})}
        )
        arguments = bare.arguments
        last = arguments[-1].value if arguments else None
        is_variadic = isinstance(last, Constant) and last.value is ...
        if bare.name in TUPLES and isinstance(bare.value, Subscripted) and not is_variadic:
            count = traced_at(len(arguments), place)
            builder.keywords |= {"minItems": count, "maxItems": count}
            if items := [self._nested(each) for each in arguments]:
                builder.keywords["prefixItems"] = compose(items, origin_at(place))
        else:
            builder.keywords["items"] = (
                self._nested(arguments[0]) if arguments else traced_at({}, place)
            )
        return builder

    def _map(self, place: Place, arguments: list[Annotation]) -> SchemaBuilder:
        builder = SchemaBuilder(
            place, TypeKind.MAP, {"type": "object", "additionalProperties": True}
        )
        if not arguments:
            return builder
        keys, values = (_without(self._nested(each), "title") for each in arguments)
        if isinstance(keys.value, Unknown) or "pattern" in keys.value:
            return SchemaBuilder.unresolved(place, f"the keys of {place.quoted} are not modelled")
        if values.value != {}:
            # The whole annotation is what leaves the object open.
            members = values.members()
            is_object = isinstance(values.value, dict)
            whole = compose(members, origin_at(place)) if is_object else values
            builder.keywords["additionalProperties"] = whole
        if "$ref" in keys.value or (keys.value.get("type") == "string" and len(keys.value) > 1):
            builder.keywords["propertyNames"] = _without(keys, "type")
        return builder

    def _union(self, bare: Annotation, tag: Slot | None) -> SchemaBuilder:
        place = bare.value.place if bare.arguments else bare.slot.place
        members = bare.union_members() or [bare]
        others = [each for each in members if each.name != "types.NoneType"]
        if not others:
            return self._single(members[0])
        choices = [self.convert(each) for each in others]
        shown = [choice for choice in choices if choice.kind is not TypeKind.OMITTED]
        if not shown:
            return SchemaBuilder.unresolved(place, f"the type {place.quoted} is not modelled")
        finished = [choice.finish() for choice in shown] if tag or len(choices) > 1 else []
        if tag:
            builder = tagged_union(place, others, finished, tag)
        elif len(shown) == len(choices) and all(f.value == finished[0].value for f in finished):
            builder = choices[0]
        else:
            builder = SchemaBuilder.union(
                place, [_unknown_if_inexpressible(each) for each in finished]
            )
        if len(others) == len(members):
            return builder
        nullable = SchemaBuilder(place, TypeKind.NULLABLE)
        nullable.inner = builder
        return nullable

    def _type_variable(self, place: Place, variable: TypeVariable) -> SchemaBuilder:
        """The schema of a type variable that was given no argument."""
        declaration = variable.declaration
        if declaration is None or len(declaration.positional) > 1:
            return SchemaBuilder.unresolved(
                place, f"the type variable {place.quoted} has no argument"
            )
        stand_in = declaration.argument(None, "default") or declaration.argument(None, "bound")
        return self.convert(Annotation(stand_in)) if stand_in else SchemaBuilder(place)


def _replaced(bare: Annotation, keywords: dict[str, Traced]) -> SchemaBuilder:
    """The schema that `WithJsonSchema` gives.

    It keeps the type's kind, which decides the keyword for a constraint that is added later.
    """
    place, name = bare.slot.place, bare.name
    known = SCALARS.get(name) or ARRAYS.get(name)
    if not known and name not in TUPLES:
        return SchemaBuilder.unresolved(
            place, f"`WithJsonSchema` on {place.quoted} is not modelled"
        )
    builder = SchemaBuilder(place, known[0] if known else TypeKind.COLLECTION)
    builder.keywords, builder.is_replaced = dict(keywords), True
    return builder


def _without(schema: Traced, keyword: str) -> Traced:
    if not isinstance(schema.value, dict) or keyword not in schema.value:
        return schema
    return Traced({k: v for k, v in schema.value.items() if k != keyword}, schema.origin)


def _unknown_if_inexpressible(choice: Traced) -> Traced:
    """Pydantic may skip a choice that it cannot express."""
    if isinstance(choice.value, Inexpressible):
        return Traced(Unknown("Pydantic may skip this choice, or throw"), choice.origin)
    return choice
