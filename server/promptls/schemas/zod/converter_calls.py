"""Calls that turn a Zod schema into JSON Schema: `z.toJSONSchema(S)` and `zodToJsonSchema(S)`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from promptls.languages.javascript.tracing import to_traced
from promptls.languages.javascript.unknowns import why_unknown
from promptls.languages.javascript.values import External, Slot
from promptls.model.values import Json, Unknown, is_complete
from promptls.schemas.zod import versions, zod3, zod4
from promptls.schemas.zod.conversion import Conversion, Converted
from promptls.schemas.zod.drafts import Draft
from promptls.schemas.zod.tree import ZodNotModelled, ZodType
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.schemas.zod.chains import Zod

# The values that are modelled for each option. None stands for any string.
_ZOD_4_OPTIONS = {
    "target": ("draft-2020-12", "draft-7", "draft-07"),
    "io": ("output", "input"),
    "reused": ("inline", "ref"),
    "unrepresentable": ("throw", "any"),
    "cycles": ("ref",),
}
_ZOD_3_OPTIONS = {"name": None, "$refStrategy": ("root", "none"), "target": ("jsonSchema7",)}


class ConverterCall(NamedTuple):
    name: str
    schema: ZodType
    slot: Slot
    new_conversion: Callable[[], Conversion]

    def convert(self) -> Converted:
        return self.new_conversion().run(self.schema, self.slot)


def read_converter_call(zod: Zod, call: External) -> ConverterCall | None:
    arguments = call.arguments
    if arguments is None or call.target is None:
        return None
    is_zod_4 = call.name == "toJSONSchema" and call.package in versions.PACKAGES
    if not is_zod_4 and call.package != "zod-to-json-schema":
        return None
    if is_zod_4 and zod.schema(call.target):
        arguments = [Slot.of(call.target), *arguments]
    if not arguments:
        return None
    name = "toJSONSchema" if is_zod_4 else "zodToJsonSchema"
    slot = arguments[0]
    options = to_traced(arguments[1]).value if len(arguments) > 1 else {}
    schema = zod.schema(slot.value)
    if schema is None:
        schema, slot = ZodType.opaque(versions.ZOD_4, call, why_unknown(slot.value)), Slot.of(call)
    try:
        new_conversion = (_zod_4 if is_zod_4 else _zod_3)(options)
    except ZodNotModelled as error:
        new_conversion = partial(_Unmodelled, error)
    return ConverterCall(name, schema, slot, new_conversion)


class _Unmodelled(Conversion):
    def __init__(self, error: ZodNotModelled) -> None:
        super().__init__()
        self._error = error

    def convert(self, root: ZodType) -> Draft:
        raise self._error


def _zod_4(given: Json) -> Callable[[], Conversion]:
    _require_modelled(given, _ZOD_4_OPTIONS)
    options = zod4.Zod4Options(
        is_draft_7=given.get("target") in ("draft-7", "draft-07"),
        is_input=given.get("io") == "input",
        shares_reused=given.get("reused") == "ref",
        is_lenient=given.get("unrepresentable") == "any",
    )
    return partial(zod4.Zod4Conversion, options)


def _zod_3(given: Json) -> Callable[[], Conversion]:
    given = {"name": given} if isinstance(given, str) else given
    _require_modelled(given, _ZOD_3_OPTIONS)
    options = zod3.Zod3Options(given.get("name"), given.get("$refStrategy", "root"))
    return partial(zod3.Zod3Conversion, options)


def _require_modelled(given: Json, modelled: Mapping[str, tuple[str, ...] | None]) -> None:
    if isinstance(given, Unknown):
        raise ZodNotModelled(given.reason)
    if not isinstance(given, dict) or not is_complete(given):
        raise ZodNotModelled("the options of its converter are not known")
    for name, value in given.items():
        allowed = modelled.get(name, ())
        if not isinstance(value, str) or (allowed is not None and value not in allowed):
            raise ZodNotModelled(f"this use of the converter's option {code(name)} is not modelled")
