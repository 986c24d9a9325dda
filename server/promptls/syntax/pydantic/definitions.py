"""A whole schema: its root, and a definition for each class that it reaches."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.syntax.pydantic.aliases import key_of
from promptls.syntax.pydantic.annotations import Annotation, bind, parameters_of, pydantic_name
from promptls.syntax.pydantic.choices import literal
from promptls.syntax.pydantic.conversion import Types
from promptls.syntax.pydantic.known_types import Kind
from promptls.syntax.pydantic.metadata import extra_keywords
from promptls.syntax.pydantic.models import Config, Field, Flavour, Model, flavour_of, obstacle
from promptls.syntax.pydantic.shapes import Inexpressible, Shape
from promptls.syntax.pydantic.written import caused, data_of, given, origin_at, setting
from promptls.syntax.python.classes import Class, unsubscripted
from promptls.syntax.python.tracing import compose, placed
from promptls.syntax.python.values import (
    NamedType,
    Place,
    Slot,
    TypeVariable,
    text_of,
    truth_of,
)
from promptls.text.wording import code

_PREFIX = "#/$defs/"
_ENUM_BASES = frozenset(("enum.Enum", "enum.StrEnum", "enum.IntEnum", "str", "int", "float"))
# A dataclass or `TypedDict` with no settings of its own follows the model that holds it.
_HANDED_DOWN = ("extra", "alias_generator", "str_min_length", "str_max_length", "validate_by_alias")


def schema_of(slot: Slot) -> Traced:
    """What `TypeAdapter(type).json_schema()` gives, and so `model_json_schema()`."""
    return Definitions().whole(Annotation(slot))


class _Named(NamedTuple):
    annotation: Annotation
    title: str
    handed_down: Config


class Definitions:
    def __init__(self) -> None:
        self._named: dict[str, _Named] = {}
        self._pending: list[str] = []
        self._uses: Counter[str] = Counter()
        self._properties: list[Traced] = []

    def whole(self, annotation: Annotation) -> Traced:
        root = Types(self, {}).shape(annotation).finish()
        defined: dict[str, Traced] = {}
        for name in self._pending:  # It grows meanwhile.
            defined[name] = self._define(self._named[name])
        for schema in self._properties:
            _drop_what_the_target_says(schema, defined)
        if not isinstance(root.value, dict):
            return root
        name = str(root.value.get("$ref")).removeprefix(_PREFIX)
        if name in defined and root.value.keys() == {"$ref"}:
            if self._uses[name] == 1 or isinstance(defined[name].value, Unknown):
                root = defined.pop(name)
            else:
                root = compose(root.members(), origin_at(self._place_of(self._named[name])))
        if not defined or not isinstance(root.value, dict):
            return root
        home = root.origin.derived()
        members = {"$defs": compose(dict(sorted(defined.items())), home)} | root.members()
        return compose(members, root.origin, getattr(root.value, "rest", None))

    def refer(self, annotation: Annotation, config: Config) -> Shape:
        place, target = annotation.slot.place, unsubscripted(annotation.value)
        if isinstance(target, Class) and (problem := _problem_with(target, config)):
            return Shape.unresolved(place, problem)
        title = title_of(annotation)
        if title is None:
            return Shape.unresolved(place, f"the arguments of {place.quoted} are not modelled")
        name = re.sub(r"[^a-zA-Z0-9_-]", "_", _without_outer_spaces(annotation, title))
        follows = isinstance(target, Class) and flavour_of(target) not in (Flavour.MODEL, None)
        handed_down = {key: config[key] for key in _HANDED_DOWN if follows and key in config}
        if name not in self._named:
            self._named[name] = _Named(annotation, title, handed_down)
            self._pending.append(name)
        known = self._named[name]
        is_same = unsubscripted(known.annotation.value) is target or annotation.name != ""
        if (
            not is_same
            or known.title != title
            or _spelled(known.handed_down) != _spelled(handed_down)
        ):
            return Shape.unresolved(place, f"two different schemas are named {code(name)}")
        self._uses[name] += 1
        return Shape(place, Kind.REFERENCE, {"$ref": _PREFIX + name})

    def _place_of(self, named: _Named) -> Place:
        target = unsubscripted(named.annotation.value)
        return (
            target.place if isinstance(target, Class | NamedType) else named.annotation.slot.place
        )

    def _define(self, named: _Named) -> Traced:
        target, arguments = unsubscripted(named.annotation.value), named.annotation.arguments
        place = self._place_of(named)
        if isinstance(target, NamedType):
            return Types(self, {}).shape(Annotation(target.target)).finish()
        if not isinstance(target, Class):  # `RootModel[...]` with no subclass.
            shape = Types(self, {}).shape(arguments[0]) if arguments else Shape(place)
        elif flavour := flavour_of(target):
            shape = self._model(Model(target, flavour, bind(target, arguments)), named)
        else:
            shape = _enumeration(target)
        shape.keywords.setdefault("title", caused(named.title, place))
        return shape.finish(place)

    def _model(self, model: Model, named: _Named) -> Shape:
        cls = model.cls
        config = model.config
        if model.flavour is not Flavour.MODEL and not model.has_own_config:
            if unmodelled := named.handed_down.keys() - {"extra"}:
                model.unknown = Unknown(f"`{min(unmodelled)}` of the outer model is not modelled")
            config = config | named.handed_down
        if model.unknown:
            return Shape.unresolved(cls.place, model.unknown)
        shape = self._root(model) if model.is_root_model else self._object(model, config)
        if cls.docstring and named.title == cls.name:
            shape.keywords["description"] = _docstring(cls)
        if title := config.get("title"):
            shape.keywords.setdefault("title", given(title))
        if extra := config.get("extra"):
            _set_extra(shape, extra)
        if slot := config.get("json_schema_extra"):
            keywords = extra_keywords(slot)
            if isinstance(keywords, Unknown):
                return Shape.unresolved(cls.place, keywords)
            shape.keywords |= keywords
        return shape

    def _root(self, model: Model) -> Shape:
        types = Types(self, model.config)
        if field := model.fields.get("root"):
            return types.described(field.type, field.metadata)
        return types.shape(model.root_type) if model.root_type else Shape(model.cls.place)

    def _object(self, model: Model, config: Config) -> Shape:
        place, types = model.cls.place, Types(self, config)
        properties: dict[str, Traced] = {}
        required: list[Traced] = []
        for field in model.fields.values():
            key = key_of(field, config)
            if key is None:
                return Shape.unresolved(field.target, f"the alias of {code(field.name)} is unknown")
            shape = self._field(field, key, model, types)
            if shape.kind is Kind.OMITTED:
                continue
            default = field.metadata.default or field.metadata.get("default_factory")
            optional_by = setting(default, None).origin.span if default else None
            schema = shape.finish(field.annotation)
            properties[key] = placed(schema, field.target.span, optional_by=optional_by)
            self._properties.append(properties[key])
            if field.metadata.unknown or field.is_required:
                required.append(caused(field.metadata.unknown or key, field.target))
        shape = Shape(place, keywords={"type": "object"})
        shape.keywords["properties"] = compose(properties, origin_at(place))
        if required:
            shape.keywords["required"] = compose(required, origin_at(place))
        return shape

    def _field(self, field: Field, key: str, model: Model, types: Types) -> Shape:
        if not model.replaced_fields.isdisjoint((field.name, "*", None)):
            return Shape.unresolved(field.annotation, "a validator replaces this field's type")
        shape = types.described(field.type, field.metadata)
        if shape.takes_title:
            title = key.title().replace("_", " ").strip()
            shape.keywords.setdefault("title", caused(title, field.target))
        flag = model.config_of(field.owner).get("use_attribute_docstrings")
        docstring = field.docstring if flag and truth_of(flag.value) else None
        if docstring and not field.metadata.get("description"):
            text = _cleaned(text_of(docstring.value) or "")
            shape.keywords["description"] = caused(text, docstring.place)
        return shape


def title_of(annotation: Annotation) -> str | None:
    """The `__name__` of a class, which for a generic model includes its arguments."""
    target = unsubscripted(annotation.value)
    values = [each.resolved().value for each in annotation.arguments]
    if not values:
        return target.name if isinstance(target, Class | NamedType) else annotation.display()
    if isinstance(target, Class):
        variables = [value.name for value in values if isinstance(value, TypeVariable)]
        if variables == parameters_of(target):
            return target.name
        if flavour_of(target) is not Flavour.MODEL:
            return None
    return annotation.display()


def _without_outer_spaces(annotation: Annotation, title: str) -> str:
    if "[" not in title:
        return title
    parts = (each.display() or "" for each in annotation.arguments)
    return f"{title.partition('[')[0]}[{','.join(parts)}]"


def _spelled(config: Config) -> dict[str, object]:
    return {key: text_of(slot.value) or slot.value for key, slot in config.items()}


def _problem_with(cls: Class, config: Config) -> Unknown | None:
    if problem := obstacle(cls, _ENUM_BASES if cls.is_enum else frozenset()):
        return problem
    if cls.is_enum or flavour_of(cls):
        return None
    return Inexpressible(f"Pydantic has no schema for the plain class {code(cls.name)}")


def _enumeration(cls: Class) -> Shape:
    if not cls.enum_members:
        return Shape.unresolved(cls.place, f"the members of {code(cls.name)} cannot be worked out")
    values = [caused(data_of(m.slot).value, m.place) for m in cls.enum_members.values()]
    shape = literal(cls.place, values, is_enum=True)
    if cls.docstring:
        shape.keywords["description"] = _docstring(cls)
    return shape


def _set_extra(shape: Shape, extra: Slot) -> None:
    value = extra.value
    mode = text_of(value) or pydantic_name(value).rpartition("Extra.")[2]
    if mode != "ignore":
        allowed = {"allow": True, "forbid": False}.get(mode, Unknown("`extra` is not a constant"))
        shape.keywords.setdefault("additionalProperties", setting(extra, allowed))


def _docstring(cls: Class) -> Traced:
    return caused(_cleaned(cls.docstring or ""), cls.place.beside(cls.node.body[0]))


def _cleaned(docstring: str) -> str:
    """As `inspect.cleandoc`, which is slow to import."""
    first, *others = docstring.expandtabs().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in others if line.strip()), default=0)
    return "\n".join([first.lstrip(), *(line[margin:] for line in others)]).strip("\n")


def _drop_what_the_target_says(schema: Traced, defined: dict[str, Traced]) -> None:
    keywords = schema.value
    if isinstance(keywords, dict) and len(keywords) > 1 and "$ref" in keywords:
        target = defined.get(str(keywords["$ref"]).removeprefix(_PREFIX))
        said = target.value if target and isinstance(target.value, dict) else {}
        for keyword in [k for k in keywords if k != "$ref" and said.get(k, ...) == keywords[k]]:
            del keywords[keyword]
