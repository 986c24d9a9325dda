"""`Field(...)` and whatever else `Annotated` says about a type."""

from __future__ import annotations

import ast
import sys

from promptls.languages.python.classes import Class
from promptls.languages.python.values import (
    Call,
    Constant,
    Dictionary,
    Either,
    External,
    Instance,
    Items,
    Member,
    Opaque,
    Slot,
    Value,
    as_opaque,
    is_none,
    text_of,
    truth_of,
)
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.schemas.pydantic.annotations import pydantic_name
from promptls.schemas.pydantic.known_types import CONSTRAINED
from promptls.schemas.pydantic.origins import caused_by_argument, data_of, traced_argument
from promptls.schemas.pydantic.schema_builder import CONSTRAINTS, SchemaBuilder, with_sorted_keys

_SETTINGS = (
    *("default", "default_factory", "alias", "validation_alias", "alias_priority", "title"),
    *("description", "examples", "deprecated", "discriminator", "json_schema_extra"),
)
_WITHOUT_EFFECT = (
    *("serialization_alias", "exclude", "exclude_if", "include", "frozen", "allow_mutation"),
    *("validate_default", "repr", "init", "init_var", "kw_only", "strict", "allow_inf_nan"),
    *("coerce_numbers_to_str", "max_digits", "decimal_places", "union_mode", "fail_fast"),
)
_NOT_MODELLED = ("field_title_generator", "const", "unique_items", "regex")
_OLD_NAMES = {"min_items": "min_length", "max_items": "max_length"}

# Calls whose arguments are constraints, with the names of those that may be positional.
_CONSTRAINING = {
    **dict.fromkeys((*CONSTRAINED, "pydantic.StringConstraints", "annotated_types.Interval"), ()),
    **{f"annotated_types.{name}": (name.lower(),) for name in ("Gt", "Ge", "Lt", "Le")},
    "annotated_types.MultipleOf": ("multiple_of",),
    "annotated_types.MinLen": ("min_length",),
    "annotated_types.MaxLen": ("max_length",),
    "annotated_types.Len": ("min_length", "max_length"),
}
_VALIDATORS = {f"pydantic.{mode}Validator" for mode in ("After", "Before", "Wrap")}
_HARMLESS_METADATA = {
    *("pydantic.PlainSerializer", "pydantic.WrapSerializer", "pydantic.Strict"),
    *("pydantic.AllowInfNan", "pydantic.FailFast", "pydantic.Tag", "typing.Doc"),
}
SCHEMA_HOOKS = ("__get_pydantic_core_schema__", "__get_pydantic_json_schema__")


class Metadata:
    """The constraints and settings of one type, in the order in which Pydantic applies them."""

    def __init__(self, annotated: list[Slot]) -> None:
        # A constraint with its limit, or None for a validator.
        self.steps: list[tuple[str, Slot] | None] = []
        self.settings: dict[str, Slot] = {}
        self.extra: dict[str, Traced] = {}
        # The members of a `WithJsonSchema`, which are sent in place of the type's own.
        self.replacement: dict[str, Traced] | None = None
        # Set when something that is not modelled may have changed anything at all.
        self.unknown: Unknown | None = None
        for slot in annotated:
            self._add(slot)

    def assign(self, slot: Slot) -> None:
        """Adds the right side of `name: type = value`, which is a default or a `Field(...)`."""
        value = slot.value
        if isinstance(value, Call) and pydantic_name(value) == "pydantic.Field":
            later_steps, self.steps = self.steps, []
            self._add_field(value)
            self.steps += later_steps
        elif isinstance(value, Call) and value.name == "dataclasses.field":
            self._add_dataclass_field(value)
        elif _may_be_field(slot):
            self.unknown = Unknown(as_opaque(value, slot.place).reason)
        else:
            self.settings["default"] = slot

    def get(self, name: str) -> Slot | None:
        slot = self.settings.get(name)
        return None if slot is None or is_none(slot.value) else slot

    @property
    def default(self) -> Slot | None:
        slot = self.settings.get("default")
        is_ellipsis = slot and isinstance(slot.value, Constant) and slot.value.value is ...
        return None if is_ellipsis else slot

    @property
    def is_optional(self) -> bool:
        return bool(self.default or self.get("default_factory"))

    def apply(self, builder: SchemaBuilder) -> None:
        for step in self.steps:
            if step is None:
                builder.has_validator = True
            elif not self.replacement:
                builder.constrain(step[0], _limit(step[1]))
        if self.default and not self.get("default_factory"):
            builder.keywords["default"] = _default(self.default)
        for name in ("title", "description", "examples"):
            if slot := self.get(name):
                builder.keywords[name] = caused_by_argument(
                    slot, with_sorted_keys(data_of(slot).value)
                )
        if (slot := self.get("deprecated")) and truth_of(slot.value) is not False:
            builder.keywords["deprecated"] = caused_by_argument(slot, True)
        builder.keywords |= self.extra

    def _add(self, slot: Slot) -> None:
        value = slot.value
        name = pydantic_name(value)
        if isinstance(value, Call) and name == "pydantic.Field":
            self._add_field(value)
        elif isinstance(value, Call) and name in _CONSTRAINING and not value.keywords.rest:
            self._add_constraints(value, _CONSTRAINING[name])
        elif isinstance(value, Call) and name in _VALIDATORS and _has_one_argument(value):
            self.steps.append(None)
        elif name == "pydantic.Discriminator" and isinstance(value, Call) and value.positional:
            self.settings["discriminator"] = value.positional[0]
        elif name == "pydantic.WithJsonSchema" and (members := _replacement(value)):
            self.replacement = members
        elif name not in _HARMLESS_METADATA and not _is_ignored(value):
            self._mark_not_modelled(slot)

    def _add_constraints(self, call: Call, positional: tuple[str, ...]) -> None:
        arguments = call.keywords.members | dict(zip(positional, call.positional, strict=False))
        for name in CONSTRAINTS:
            slot = arguments.get(name)
            # `Len` adds no constraint for a minimum of zero.
            has_no_effect = (
                slot and len(positional) == 2 and name == "min_length" and _is_zero(slot)
            )
            if slot and not is_none(slot.value) and not has_no_effect:
                self.steps.append((name, slot))

    def _add_field(self, call: Call) -> None:
        if call.keywords.rest:
            self.unknown = Unknown(call.keywords.rest.reason)
        arguments = {_OLD_NAMES.get(str(k), str(k)): v for k, v in call.keywords.members.items()}
        if call.positional:
            arguments["default"] = call.positional[0]
        for name in CONSTRAINTS:
            if (slot := arguments.pop(name, None)) and not is_none(slot.value):
                self.steps.append((name, slot))
        extra = arguments.get("json_schema_extra")
        if extra and not is_none(extra.value):
            self._add_extra(extra)
        if "alias" in arguments:
            arguments.setdefault("validation_alias", arguments["alias"])
        for name, slot in arguments.items():
            if name in _SETTINGS:
                self.settings[name] = slot
            elif name in _NOT_MODELLED:
                self._mark_not_modelled(slot)
            elif name not in _WITHOUT_EFFECT and not extra:
                self.extra[name] = caused_by_argument(slot, with_sorted_keys(data_of(slot).value))

    def _add_dataclass_field(self, call: Call) -> None:
        for name, slot in call.keywords.members.items():
            if name in ("default", "default_factory"):
                self.settings[str(name)] = slot
            elif name in ("init", "metadata"):
                self._mark_not_modelled(slot)

    def _add_extra(self, slot: Slot) -> None:
        extra = extra_keywords(slot)
        if isinstance(extra, Unknown):
            self.unknown = extra
        else:
            self.extra |= extra

    def _mark_not_modelled(self, slot: Slot) -> None:
        self.unknown = Unknown(f"the effect of {slot.place.quoted} on the schema is not modelled")


def extra_keywords(slot: Slot) -> dict[str, Traced] | Unknown:
    """The members of a `json_schema_extra`."""
    if not isinstance(slot.value, Dictionary) or slot.value.rest:
        return Unknown("`json_schema_extra` is known only when the code runs")
    members = data_of(slot).members()
    return {key: Traced(with_sorted_keys(each.value), each.origin) for key, each in members.items()}


def _replacement(call: Value) -> dict[str, Traced] | None:
    """None unless the schema holds in every mode, names a type and refers to no other."""
    if not isinstance(call, Call) or not _has_one_argument(call):
        return None
    slot = call.argument(0, "json_schema")
    members = slot and extra_keywords(slot)
    is_plain = isinstance(members, dict) and "type" in members and "$ref" not in repr(members)
    return members if is_plain and isinstance(members, dict) else None


def _limit(slot: Slot) -> Traced:
    value = slot.value
    if isinstance(value, Call) and value.name == "re.compile" and value.positional:
        return caused_by_argument(slot, data_of(value.positional[0]).value)
    return traced_argument(slot)


def _default(slot: Slot) -> Traced:
    value = slot.value
    if isinstance(value, Call) and value.name in ("builtins.set", "builtins.list"):
        return traced_argument(slot) if value.positional else caused_by_argument(slot, [])
    if isinstance(value, Items) and value.kind is set:
        texts = {text_of(item.value) for item in value.items}
        return (
            traced_argument(slot)
            if None in texts
            else caused_by_argument(slot, sorted(map(str, texts)))
        )
    return traced_argument(slot)


def _may_be_field(slot: Slot) -> bool:
    """Whether an assigned value that is not known could be a `Field(...)` from some helper."""
    value = slot.value
    while isinstance(value, Call | Member):
        value = value.callee if isinstance(value, Call) else value.owner
    if isinstance(value, External):
        return value.name.partition(".")[0] not in sys.stdlib_module_names
    if isinstance(value, Either):
        return any(_may_be_field(Slot.of(option)) for option in value.options)
    return isinstance(value, Opaque) and not isinstance(slot.place.node, ast.JoinedStr)


def _is_ignored(value: Value) -> bool:
    if isinstance(value, Instance) and isinstance(value.of, Class):
        hooks = (each.defines(hook) for each in value.of.classes for hook in SCHEMA_HOOKS)
        return not value.of.library_bases and not any(hooks)
    return isinstance(value, Constant | Items | Dictionary)


def _has_one_argument(call: Call) -> bool:
    return len(call.positional) + len(call.keywords.members) == 1


def _is_zero(slot: Slot) -> bool:
    return truth_of(slot.value) is False
