"""Seeded modules of Pydantic models, as source text. The last class is `Root`."""

import random

HEADER = """\
import dataclasses
import datetime
import decimal
import enum
import pathlib
import re
import uuid
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Dict, Generic, List, Literal, Optional, TypeVar, Union

import annotated_types as at
import pydantic
from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, RootModel
from pydantic.alias_generators import to_camel, to_pascal, to_snake
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import NotRequired, TypedDict

T = TypeVar("T")
LIMIT = 2 * 5
"""

_PLAIN = ["str", "int", "float", "bool"]
_SPECIAL = [
    *("bytes", "Any", "None", "list", "dict", "datetime.datetime", "datetime.date"),
    *("datetime.time", "datetime.timedelta", "decimal.Decimal", "uuid.UUID", "pathlib.Path"),
    *("pydantic.HttpUrl", "pydantic.AnyUrl", "pydantic.EmailStr", "pydantic.PositiveInt"),
    *("pydantic.UUID4", "pydantic.SecretStr", "pydantic.NonNegativeFloat"),
    *("pydantic.constr(max_length=LIMIT)", "pydantic.conint(ge=1, lt=9)"),
    *("pydantic.conlist(str, min_length=2)", "pydantic.condecimal(gt=1, max_digits=4)"),
    *("Literal[1, 2]", "Literal[7]", "Literal['a', None]", "Literal[True]"),
    *("dict[str, Any]", "tuple[int, str]", "tuple[int, ...]", "set[str]"),
    *("dict[Literal['k', 'l'], int]", "int | SkipJsonSchema[None]", "Union[int, float]"),
]
_LENGTHS = ["min_length=1", "min_length=2", "max_length=LIMIT"]
_BOUNDS = ["ge=0", "le=1.5e2", "gt=-1", "lt=LIMIT", "multiple_of=2"]
_MARKERS = {
    "str": ["at.MinLen(1)", "at.Len(0, 5)", "pydantic.StringConstraints(pattern='^a')"],
    "int": ["at.Gt(0)", "at.Interval(ge=1, le=3)", "at.MultipleOf(5)"],
    "list": ["at.MaxLen(4)", "at.Len(1)"],
}
_DEFAULTS = {"str": "'é'", "int": "-3", "float": "0.5", "bool": "True", "list": "[]"}
_NOTES = [
    "description='What it is'",
    "description=f'Up to {LIMIT}'",
    "title='Named'",
    "examples=[{'b': 1, 'a': 2}]",
    "deprecated=True",
    "json_schema_extra={'x-unit': 'm'}",
    "exclude=True",
]
_CONFIGS = [
    *("extra='forbid'", "extra='forbid'", "extra='allow'", "extra='ignore'", "frozen=True"),
    *("title='Titled'", "alias_generator=to_camel", "alias_generator=to_pascal"),
    *("alias_generator=to_snake", "alias_generator=lambda name: name.upper()"),
    *("str_max_length=99", "use_attribute_docstrings=True", "use_enum_values=True"),
    "json_schema_extra={'examples': [{'a': 1}]}",
]
_NAMES = ["id", "first_name", "lastName", "v2_score", "x", "url_2b", "tags", "HTTPCode", "größe"]


class Module:
    """`wildness` is how often it picks what providers tend to refuse, from 0 to 1."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.wildness = self.random.choice([0.02, 0.1, 0.4])
        self.types, self.models, self.enums = [], [], []
        future = "from __future__ import annotations\n" if self.chance(0.2) else ""
        self.lines = [future + HEADER]
        makers = [self.model] * 4 + [self.enum, self.enum, self.tagged_union, self.generic]
        makers += [self.root_model, self.dataclass, self.typed_dict, self.alias]
        for index in range(self.random.randrange(5)):
            self.random.choice(makers)(f"{self.random.choice('ABZ')}{index}")
        self.model("Root")
        self.text = "\n".join(self.lines) + "\n"

    def chance(self, probability):
        return self.random.random() < probability

    def annotation(self, depth=0):
        """Its text, and which constraints suit it."""
        pick = self.random.choice
        if self.chance(self.wildness):
            return pick(_SPECIAL), None
        if self.types and self.chance(0.35):
            return pick(self.types), None
        if depth > 1 or self.chance(0.5):
            name = pick([*_PLAIN, "Literal['red', 'green']", "Literal['only']"])
            return name, name
        inner, kind = self.annotation(depth + 1)
        forms = [
            (f"{pick(['list', 'Sequence'])}[{inner}]", "list"),
            (f"list[{inner}]", "list"),
            (f"Optional[{inner}]", kind),
            (f"Union[{inner}, list[bool]]", None),
            (f"Annotated[{inner}, {self.marker(kind)}]", kind),
        ]
        if self.chance(self.wildness):
            forms = [(f"{pick(['dict', 'Mapping'])}[str, {inner}]", "list")]
        return pick(forms)

    def marker(self, kind):
        options = ["'a note'", "AfterValidator(lambda v: v)", f"Field({self.arguments(kind)})"]
        return self.random.choice(options + _MARKERS.get(kind, []))

    def arguments(self, kind, *first):
        limits = {"str": [*_LENGTHS, "pattern='^[a-z]+$'"], "list": _LENGTHS}.get(kind, [])
        limits = _BOUNDS if kind == "float" else _BOUNDS[::2] if kind == "int" else limits
        notes = _NOTES if self.chance(self.wildness) else _NOTES[:3]
        chosen = self.random.sample(notes + limits, self.random.randrange(3))
        return ", ".join([*first, *{each.partition("=")[0]: each for each in chosen}.values()])

    def field(self, name):
        annotation, kind = self.annotation()
        default = _DEFAULTS.get(kind, "None")
        if annotation in self.enums:
            default = f"{annotation}.ONE"
        first = self.random.choice(
            [(), (), ("...",), (default,), (f"default={default}",), ("default_factory=list",)]
        )
        if self.chance(0.15):
            aliases = [f"alias='{name}-key'", f"validation_alias=AliasChoices('{name}_', 'b')"]
            first += (self.random.choice([*aliases, "serialization_alias='out'"]),)
        value = self.random.choice(
            ["", "", f" = {default}", f" = Field({self.arguments(kind, *first)})"]
        )
        docstring = f'\n    """About {name}."""' if self.chance(0.15) else ""
        return f"    {name}: {annotation}{value}{docstring}"

    def docstring(self):
        return ['    """A thing.\n\n      Indented.\n    """'] if self.chance(0.3) else []

    def model(self, name):
        base = self.random.choice(self.models) if self.models and self.chance(0.3) else "BaseModel"
        body = self.docstring()
        config = self.random.choice(_CONFIGS) if self.chance(0.4) else ""
        if config and self.chance(0.2):
            base += f", {config}"
        elif config and self.chance(0.2):
            body += ["    class Config:", f"        {config}"]
        elif config:
            body.append(f"    model_config = ConfigDict({config})")
        body += map(self.field, self.random.sample(_NAMES, self.random.randint(1, 4)))
        extras = [
            f'    children: list["{name}"] = []',
            f'    parent: Optional["{name}"] = None',
            f'    twin: "{name}" = Field(description="Itself")',
            "    _secret: int = 0\n    VERSION: ClassVar[int] = 1",
            "    @pydantic.field_validator('*')\n    def keep(cls, value):\n        return value",
        ]
        body += [extra for extra in extras if self.chance(0.06)]
        self.lines += [f"class {name}({base}):", *body]
        self.types.append(name)
        self.models.append(name)

    def enum(self, name):
        bases, values = self.random.choice(
            [
                ("str, enum.Enum", ["'one'", "'two'"]),
                ("enum.StrEnum", ["enum.auto()"] * 2),
                ("enum.Enum", ["'one'"]),
                ("enum.IntEnum", ["enum.auto()"] * 2),
                ("enum.Enum", ["5", "'two'"]),
            ]
        )
        members = [
            f"    {key} = {value}" for key, value in zip(["ONE", "TWO"], values, strict=False)
        ]
        self.lines += [f"class {name}({bases}):", *self.docstring(), *members]
        self.types.append(name)
        self.enums.append(name)

    def tagged_union(self, name):
        for tag in ("cat", "dog"):
            literal = f"'{tag}', '{tag}s'" if self.chance(0.1) else f"'{tag}'"
            self.lines += [f"class {name}{tag}(BaseModel):", f"    kind: Literal[{literal}]"]
            self.lines.append(self.field("size"))
        union = f"{name}dog | {name}cat" + (" | None" if self.chance(0.2) else "")
        self.lines.append(f"{name} = Annotated[{union}, Field(discriminator='kind')]")
        self.types.append(name)

    def generic(self, name):
        self.lines += [f"class {name}(BaseModel, Generic[T]):", *self.docstring()]
        self.lines += ["    items: list[T]", "    best: T | None = None"]
        argument = self.random.choice(
            ["int", "List[str]", "Dict[str, int]", "int | None", *self.models]
        )
        self.types.append(f"{name}[{argument}]")
        self.models.append(f"{name}[{argument}]")

    def root_model(self, name):
        annotation, kind = self.annotation()
        if self.chance(0.5):
            field = f"    root: {annotation} = Field({self.arguments(kind)})"
            self.lines += [f"class {name}(RootModel):", *self.docstring(), field]
        else:
            self.lines += [f"class {name}(RootModel[{annotation}]):", *self.docstring(), "    pass"]
        self.types.append(name)

    def dataclass(self, name):
        package = self.random.choice(["dataclasses", "pydantic.dataclasses"])
        self.lines += [f"@{package}.dataclass", f"class {name}:", *self.docstring()]
        self.lines += [f"    first: {self.annotation()[0]}", "    second: int = 2"]
        self.lines.append("    third: list[str] = dataclasses.field(default_factory=list)")
        self.types.append(name)

    def typed_dict(self, name):
        total = ", total=False" if self.chance(0.3) else ""
        self.lines += [f"class {name}(TypedDict{total}):", *self.docstring()]
        self.lines += [f"    first: {self.annotation()[0]}", "    second: NotRequired[int]"]
        self.types.append(name)

    def alias(self, name):
        self.lines.append(f"{name} = {self.annotation()[0]}")
        self.types.append(name)
