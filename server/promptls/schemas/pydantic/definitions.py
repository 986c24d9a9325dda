"""A whole schema: its root, and a definition for each class that it reaches."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.tracing import compose
from promptls.languages.python.values import NamedType, Place, Slot, TypeVariable, name_of, text_of
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.schemas.pydantic.annotations import Annotation, bind, parameters_of
from promptls.schemas.pydantic.cache import SchemaCache
from promptls.schemas.pydantic.conversion import TypeConverter
from promptls.schemas.pydantic.known_types import TypeKind
from promptls.schemas.pydantic.models import (
    Config,
    ModelClass,
    ModelKind,
    model_kind_of,
    unknown_cause,
)
from promptls.schemas.pydantic.objects import build_enum, build_model
from promptls.schemas.pydantic.origins import origin_at, traced_at
from promptls.schemas.pydantic.schema_builder import Inexpressible, SchemaBuilder
from promptls.text.wording import code

_PREFIX = "#/$defs/"
# A dataclass or `TypedDict` with no settings of its own takes these from the model that holds it.
_INHERITED_SETTINGS = ("extra", "alias_generator")
_UNRELIABLY_INHERITED = ("str_min_length", "str_max_length", "validate_by_alias")


def schema_of(slot: Slot) -> Traced:
    """What `TypeAdapter(type).json_schema()` gives, and so `model_json_schema()`."""
    definitions = Definitions()
    return definitions.attach_to(TypeConverter(definitions, {}).convert(Annotation(slot)).finish())


class _Definition(NamedTuple):
    annotation: Annotation
    title: str
    inherited: Config

    @property
    def place(self) -> Place:
        target = unsubscripted(self.annotation.value)
        is_defined_here = isinstance(target, Class | NamedType)
        return target.place if is_defined_here else self.annotation.slot.place

    @property
    def identity(self) -> object:
        target = unsubscripted(self.annotation.value)
        values = {key: slot.value for key, slot in self.inherited.items()}
        settings = {key: text_of(value) or name_of(value) or value for key, value in values.items()}
        return name_of(target) or target, self.title, settings


class Definitions:
    def __init__(self) -> None:
        self._by_name: dict[str, _Definition] = {}
        self._pending: list[str] = []
        self._uses: Counter[str] = Counter()
        self._cache = SchemaCache()

    def refer(self, annotation: Annotation, config: Config) -> SchemaBuilder:
        """A `$ref` to the class or alias. `attach_to` converts the definition later."""
        place, target = annotation.slot.place, unsubscripted(annotation.value)
        if isinstance(target, Class) and (problem := _problem_with(target)):
            return SchemaBuilder.unresolved(place, problem)
        title = title_of(annotation)
        if title is None:
            return SchemaBuilder.unresolved(
                place, f"the arguments of {place.quoted} are not modelled"
            )
        inherits = isinstance(target, Class) and _inherits_settings(target)
        if inherits and (unreliable := config.keys() & _UNRELIABLY_INHERITED):
            return SchemaBuilder.unresolved(
                place, f"the effect of `{min(unreliable)}` here is not modelled"
            )
        inherited = {key: config[key] for key in _INHERITED_SETTINGS if inherits and key in config}
        name, entry = _definition_name(annotation, title), _Definition(annotation, title, inherited)
        if self._by_name.setdefault(name, entry) is entry:
            self._pending.append(name)
        elif self._by_name[name].identity != entry.identity:
            return SchemaBuilder.unresolved(place, f"two different schemas are named {code(name)}")
        self._uses[name] += 1
        return SchemaBuilder(place, TypeKind.REFERENCE, {"$ref": _PREFIX + name})

    def attach_to(self, root: Traced) -> Traced:
        """`root`, with `$defs` for each class that it refers to."""
        # `_pending` grows during this loop. That way a long chain of models needs no recursion.
        defined = {name: self._define(self._by_name[name]) for name in self._pending}
        for definition in defined.values():
            _drop_keywords_of_targets(definition.value, defined)
        if not isinstance(root.value, dict):
            return root
        name = str(root.value.get("$ref")).removeprefix(_PREFIX)
        if name in defined and root.value.keys() == {"$ref"}:
            if self._uses[name] == 1 or isinstance(defined[name].value, Unknown):
                root = defined.pop(name)
            else:
                root = compose(root.members(), origin_at(self._by_name[name].place))
        return with_definitions(root, defined)

    def _define(self, entry: _Definition) -> Traced:
        cls = entry.annotation.value
        if isinstance(cls, Class) and not entry.inherited:
            return self._cache.schema_of(cls, lambda: self._convert(entry))
        return self._convert(entry)

    def _convert(self, entry: _Definition) -> Traced:
        target, arguments = unsubscripted(entry.annotation.value), entry.annotation.arguments
        if isinstance(target, NamedType):
            return TypeConverter(self, {}).convert(Annotation(target.target)).finish()
        if not isinstance(target, Class):  # `RootModel[...]` with no subclass.
            builder = (
                TypeConverter(self, {}).convert(arguments[0])
                if arguments
                else SchemaBuilder(entry.place)
            )
        elif kind := model_kind_of(target):
            model = ModelClass(target, kind, bind(target, arguments))
            types = TypeConverter(self, model.config | entry.inherited)
            builder = build_model(model, types, has_arguments=entry.title != target.name)
        else:
            builder = build_enum(target)
        builder.keywords.setdefault("title", traced_at(entry.title, entry.place))
        return builder.finish(entry.place)


def with_definitions(root: Traced, defined: dict[str, Traced]) -> Traced:
    if not defined or not isinstance(root.value, dict):
        return root
    held = compose(dict(sorted(defined.items())), root.origin.derived())
    return compose({"$defs": held} | root.members(), root.origin)


def title_of(annotation: Annotation) -> str | None:
    """The `__name__` of a class, which for a generic model includes its arguments."""
    target = unsubscripted(annotation.value)
    values = [each.resolved().value for each in annotation.arguments]
    if not values:
        return target.name if isinstance(target, Class | NamedType) else annotation.display_name()
    if isinstance(target, Class):
        variables = [value.name for value in values if isinstance(value, TypeVariable)]
        if variables == parameters_of(target):
            return target.name
        if model_kind_of(target) is not ModelKind.MODEL:
            return None
    return annotation.display_name()


def _definition_name(annotation: Annotation, title: str) -> str:
    if "[" in title:
        arguments = ",".join(each.display_name() or "" for each in annotation.arguments)
        title = f"{title.partition('[')[0]}[{arguments}]"
    return re.sub(r"[^a-zA-Z0-9_-]", "_", title)


def _problem_with(cls: Class) -> Unknown | None:
    if cls.is_enum or model_kind_of(cls):
        return unknown_cause(cls)
    plain = f"on the plain class {code(cls.name)}. Make it a `BaseModel`"
    return unknown_cause(cls) or Inexpressible(plain)


def _inherits_settings(cls: Class) -> bool:
    kind = model_kind_of(cls)
    if kind is None or kind is ModelKind.MODEL:
        return False
    return not ModelClass(cls, kind, {}).has_own_config


def _drop_keywords_of_targets(schema: Json, defined: dict[str, Traced]) -> None:
    """A field does not repeat a keyword of the definition that it refers to."""
    properties = schema.get("properties") if isinstance(schema, dict) else None
    for keywords in properties.values() if isinstance(properties, dict) else ():
        if isinstance(keywords, dict) and len(keywords) > 1 and "$ref" in keywords:
            target = defined.get(str(keywords["$ref"]).removeprefix(_PREFIX))
            of_target = target.value if target and isinstance(target.value, dict) else {}
            repeated = [k for k in keywords if k != "$ref" and of_target.get(k, ...) == keywords[k]]
            for key in repeated:
                del keywords[key]
