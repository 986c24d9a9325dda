"""The fields and configuration of a model, a dataclass or a `TypedDict`, with all it inherits."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.functions import keywords_of
from promptls.languages.python.values import (
    Call,
    Dictionary,
    Place,
    Slot,
    Value,
    is_none,
    text_of,
    truth_of,
)
from promptls.model.values import Unknown
from promptls.schemas.pydantic.annotations import Annotation, UnwrappedType, bind, pydantic_name
from promptls.schemas.pydantic.known_types import canonical
from promptls.schemas.pydantic.metadata import SCHEMA_HOOKS, Metadata
from promptls.schemas.pydantic.subclass_hooks import SUBCLASS_HOOKS, leaves_schema_alone
from promptls.text.lazy import cached_property
from promptls.text.wording import code

Config = dict[str, Slot]

_DATACLASS_DECORATORS = {"dataclasses.dataclass", "pydantic.dataclasses.dataclass"}
_HARMLESS_DECORATORS = {"typing.final", "functools.total_ordering", "enum.unique"}
_HARMLESS_BASES = {"typing.Generic", "abc.ABC", "object"}
_MODEL_BASES = {"pydantic.BaseModel", "pydantic.RootModel"}
_ENUM_BASES = {"enum.Enum", "enum.StrEnum", "enum.IntEnum", "str", "int", "float"}
_HOOKS = (*SCHEMA_HOOKS, "model_json_schema", *SUBCLASS_HOOKS)
_SETTINGS_NOT_MODELLED = (
    *("field_title_generator", "model_title_generator", "json_schema_mode_override"),
    *("ser_json_bytes", "metaclass", "closed", "extra_items"),
)


class ModelKind(Enum):
    MODEL = auto()
    DATACLASS = auto()
    TYPED_DICT = auto()


class Field(NamedTuple):
    name: str
    # The field's name, and its annotation.
    target: Place
    annotation: Place
    type: Annotation
    metadata: Metadata
    is_required: bool
    # The string below the field, which is its description if it has no other.
    docstring: Slot | None


def model_kind_of(cls: Class) -> ModelKind | None:
    bases = set(map(canonical, cls.library_bases))
    if bases & _MODEL_BASES:
        return ModelKind.MODEL
    if "typing.TypedDict" in bases:
        return ModelKind.TYPED_DICT
    return ModelKind.DATACLASS if any(map(_is_dataclass, cls.classes)) else None


def unknown_cause(cls: Class) -> Unknown | None:
    """Why the class's schema cannot be known, such as a hook that may replace it. Or None."""
    allowed = _HARMLESS_BASES | (
        _ENUM_BASES if cls.is_enum else {*_MODEL_BASES, "typing.TypedDict"}
    )
    if set(map(canonical, cls.library_bases)) - allowed:
        return Unknown(f"{code(cls.name)} has a base class that is not modelled")
    for each in cls.classes:
        for hook in filter(each.defines, _HOOKS):
            if hook not in SUBCLASS_HOOKS or not leaves_schema_alone(each, hook, cls):
                return Unknown(f"{code(each.name)} defines `{hook}`")
        known = {*_DATACLASS_DECORATORS, *_HARMLESS_DECORATORS, "pydantic.with_config"}
        if set(map(pydantic_name, each.decorators)) - known:
            return Unknown(f"{code(each.name)} has a decorator that is not modelled")
    return None


class ModelClass:
    def __init__(self, cls: Class, kind: ModelKind, bindings: Mapping[str, Annotation]) -> None:
        self.cls = cls
        self.kind = kind
        # Set when there may be fields or settings beyond those that were found.
        self.unknown: Unknown | None = None
        # Each ancestor with its type arguments, depth first: the order in which fields win.
        self._ancestors: dict[Class, Mapping[str, Annotation]] = {}
        self._configs: dict[Class, Config] = {}
        # The argument of `RootModel[...]`.
        self.root_type: Annotation | None = None
        self._visit(cls, bindings)
        self.config = self._config_of(cls)
        self.fields = self._collect_fields()
        if name := next((n for n in _SETTINGS_NOT_MODELLED if n in self.config), None):
            self.unknown = Unknown(f"the setting `{name}` is not modelled")

    @property
    def is_root_model(self) -> bool:
        return "pydantic.RootModel" in map(canonical, self.cls.library_bases)

    @property
    def has_own_config(self) -> bool:
        decorators = (each for cls in self.cls.classes for each in cls.decorators)
        names = map(pydantic_name, decorators)
        is_configured = self.kind is ModelKind.MODEL or bool(self.config.keys() - {"total"})
        return is_configured or any(n.startswith("pydantic.") for n in names)

    def _config_of(self, cls: Class) -> Config:
        if cls not in self._configs:
            config = self._configs[cls] = {}
            for base in map(unsubscripted, cls.bases):
                if isinstance(base, Class):
                    config |= self._config_of(base)
            for settings in self._own_settings(cls):
                for name, slot in settings.members.items():
                    config[str(name)] = slot
                    if is_none(slot.value):
                        del config[str(name)]
        return self._configs[cls]

    @cached_property
    def _replaced_fields(self) -> set[str | None]:
        """The fields whose validator replaces their type.

        `*` means all, and None an unknown one.
        """
        calls = (
            cls.place.frame.evaluate(decorator)
            for cls in self._ancestors
            for statement in cls.node.body
            for decorator in getattr(statement, "decorator_list", ())
            if isinstance(decorator, ast.Call)
        )
        replacing = (call for call in calls if isinstance(call, Call) and _replaces_type(call))
        return {text_of(name.value) for call in replacing for name in call.positional}

    def _visit(self, cls: Class, bindings: Mapping[str, Annotation]) -> None:
        self._ancestors[cls] = bindings
        for node in cls.node.bases:
            base = Annotation(cls.place.frame.slot(node), bindings)
            parent = unsubscripted(base.value)
            if base.name == "pydantic.RootModel" and base.arguments:
                self.root_type = base.arguments[0]
            elif isinstance(parent, Class) and parent not in self._ancestors:
                self._visit(parent, bind(parent, base.arguments))

    def _own_settings(self, cls: Class) -> Iterator[Dictionary]:
        frame = cls.place.frame
        values: list[Value] = []
        for statement in cls.node.body:
            if isinstance(statement, ast.ClassDef) and statement.name == "Config":
                values.append(_class_as_settings(cls.place.with_node(statement), statement))
            elif _assigned_name(statement) in ("model_config", "__pydantic_config__"):
                values.append(frame.evaluate(getattr(statement, "value", None) or statement))
        for decorator in cls.decorators:
            if isinstance(decorator, Call) and pydantic_name(decorator) == "pydantic.with_config":
                given = decorator.argument(0, "config")
                values.append(given.value if given else decorator.keywords)
            elif isinstance(decorator, Call) and (given := decorator.argument(None, "config")):
                values.append(given.value)
        for value in (*values, keywords_of(cls.place, cls.node.keywords)):
            if isinstance(value, Dictionary) and not value.rest:
                yield value
            else:
                self.unknown = Unknown(f"the settings of {code(cls.name)} cannot be worked out")

    def _collect_fields(self) -> dict[str, Field]:
        declared = {cls: dict(self._declared_in(cls)) for cls in self._ancestors}
        order = (name for cls in reversed(self.cls.classes) for name in declared.get(cls, ()))
        winners = {name: each[name] for each in reversed(declared.values()) for name in each}
        return {name: field for name in order if (field := winners[name])}

    def _declared_in(self, cls: Class) -> Iterator[tuple[str, Field | None]]:
        """None stands for a class variable."""
        if self.kind is ModelKind.DATACLASS and not _is_dataclass(cls):
            return
        body = cls.node.body
        for statement, following in zip(body, [*body[1:], None], strict=True):
            name = _assigned_name(statement)
            if name and isinstance(statement, ast.AnnAssign):
                is_private = name.startswith("_") and self.kind is ModelKind.MODEL
                if name == "__pydantic_extra__":
                    self.unknown = Unknown("`__pydantic_extra__` is not modelled")
                elif not is_private and name != "model_config":
                    yield name, self._field(cls, name, statement, following)
            elif not (name or cls.is_inert(statement) or isinstance(statement, ast.ClassDef)):
                line = cls.place.with_node(statement).span.line_name
                self.unknown = Unknown(f"{line} may add a field to {code(cls.name)}")

    def _field(
        self, cls: Class, name: str, statement: ast.AnnAssign, following: ast.stmt | None
    ) -> Field | None:
        frame = cls.place.frame
        unwrapped = Annotation(frame.slot(statement.annotation), self._ancestors[cls]).unwrapped()
        metadata = Metadata(unwrapped.metadata)
        if statement.value:
            metadata.assign(frame.slot(statement.value))
        is_constant = "Final" in unwrapped.qualifiers and metadata.is_optional
        if "ClassVar" in unwrapped.qualifiers or (is_constant and self.kind is ModelKind.MODEL):
            return None
        if unwrapped.type.name in ("dataclasses.KW_ONLY", "dataclasses.InitVar"):
            self.unknown = Unknown(f"{code(unwrapped.type.name)} is not modelled")
        if not self._replaced_fields.isdisjoint((name, "*", None)):
            metadata.unknown = Unknown("a validator replaces this field's type")
        flag = self._config_of(cls).get("use_attribute_docstrings")
        docstring = None
        if flag and truth_of(flag.value) and isinstance(following, ast.Expr):
            docstring = frame.slot(following.value)
        is_required = not metadata.is_optional and self._is_required_key(cls, unwrapped)
        target, annotation = Place(frame, statement.target), Place(frame, statement.annotation)
        return Field(name, target, annotation, unwrapped.type, metadata, is_required, docstring)

    def _is_required_key(self, cls: Class, unwrapped: UnwrappedType) -> bool:
        if "Required" in unwrapped.qualifiers or "NotRequired" in unwrapped.qualifiers:
            return "Required" in unwrapped.qualifiers
        if not cls.node.keywords:
            return True
        total = keywords_of(cls.place, cls.node.keywords).members.get("total")
        return total is None or truth_of(total.value) is not False


def _is_dataclass(cls: Class) -> bool:
    return not _DATACLASS_DECORATORS.isdisjoint(map(pydantic_name, cls.decorators))


def _assigned_name(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


def _class_as_settings(place: Place, config: ast.ClassDef) -> Value:
    """Pydantic 1's `class Config`, which is still honoured."""
    if config.bases:
        return Value(place)
    settings = Dictionary(place, {})
    for statement in config.body:
        if name := _assigned_name(statement) or getattr(statement, "name", ""):
            settings.members[name] = place.frame.slot(
                getattr(statement, "value", None) or statement
            )
    return settings


def _replaces_type(call: Call) -> bool:
    mode = call.argument(None, "mode")
    return pydantic_name(call) == "pydantic.field_validator" and (
        "json_schema_input_type" in call.keywords.members
        or (mode is not None and text_of(mode.value) not in ("before", "after", "wrap"))
    )
