"""The script's calls that parse, write and validate data."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from promptls.frameworks.genaiscript.shorthand import expand, expand_unless_keywords
from promptls.languages.front_matter import split_front_matter
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject
from promptls.runner.coercion import coerced
from promptls.runner.conversation import Failure, Fence
from promptls.runner.failures import describe
from promptls.runner.sandbox.bridge import Method
from promptls.runner.sandbox.fields import Fields
from promptls.runner.script_errors import ScriptError
from promptls.runner.source import Run
from promptls.runner.sources.script import parsers, tables, writers
from promptls.runner.sources.script.call_sites import CallSites
from promptls.runner.sources.script.results import fence_for_script
from promptls.runner.sources.script.schemas import converted_zod, traced_from_script
from promptls.runner.sources.script.templates import interpolate
from promptls.text.source import Source
from promptls.text.wording import code

# Formats in which every value is a string, whatever it stands for.
_UNTYPED_FORMATS = ("csv", "ini")


class DataCalls:
    def __init__(self, run: Run, sites: CallSites) -> None:
        self._run = run
        self._sites = sites

    def methods(self) -> dict[str, Method]:
        return {
            "parse": self._parse,
            "validate": self._validate,
            "convertZod": lambda call: converted_zod(call.items("nodes"), self._sites.of(call)),
            "expandSchema": lambda call: expand(self._schema(call, call)).value,
            "inferSchema": lambda call: _schema_of([call.get("value")]),
            "stringify": _stringify,
            "tidy": lambda call: tables.tidied(call.get("rows"), call.inner("options")),
            "dedent": lambda call: interpolate(call.texts("strings"), call.texts("values")),
            "fences": _fences,
            "splitMarkdown": _split_markdown,
        }

    async def _parse(self, call: Fields) -> JsonObject | None:
        """A lenient call returns None for malformed data, and logs why if that came from a file."""
        options = call.inner("options")
        filename = options.text("filename", "")
        name = call.choice("format", tuple(parsers.PARSERS), parsers.format_of(filename))
        text = call.text("text")
        try:
            return {"data": await self._checked(parsers.parse(name, text, options), name, call)}
        except ValueError as error:
            message = f"{code(filename)}: {error}" if filename else str(error)
        if options.flag("throwOnValidationError") or not call.flag("isLenient"):
            raise ScriptError(message)
        if filename:
            self._run.log(message)
        return None

    async def _checked(self, data: Json, format_name: str, call: Fields) -> Json:
        if call.inner("options").get("schema") is None:
            return data
        schema = expand_unless_keywords(self._schema(call.inner("options"), call))
        if format_name in _UNTYPED_FORMATS:
            data = _typed(data, schema.value)
        if failures := await self._run.validate(schema, data):
            raise ValueError(f"The data does not fit the schema: {_listed(failures, '; ')}")
        return data

    async def _validate(self, call: Fields) -> JsonObject:
        schema = expand_unless_keywords(self._schema(call, call))
        verdict = {"schema": schema.value, "pathValid": False}
        if "data" not in call.value:
            return verdict | {"schemaError": "There is no data: the value is undefined"}
        if failures := await self._run.validate(schema, call.get("data")):
            return verdict | {"schemaError": _listed(failures, "\n")}
        return verdict | {"pathValid": True}

    def _schema(self, holder: Fields, call: Fields) -> Traced:
        if not isinstance(holder.get("schema"), dict | list | bool):
            raise ScriptError("The schema must be a JSON Schema, a Zod schema or a shorthand")
        return traced_from_script(holder.get("schema"), self._sites.of(call))


def _listed(failures: Sequence[Failure], separator: str) -> str:
    return separator.join(map(describe, failures))


def _typed(data: Json, schema: Json) -> Json:
    """`data` with each string in the type that the schema gives it, where it can be."""
    if not isinstance(schema, dict):
        return data
    if isinstance(data, list):
        return [_typed(item, schema.get("items")) for item in data]
    if isinstance(data, dict) and isinstance(properties := schema.get("properties"), dict):
        return {key: _typed(member, properties.get(key)) for key, member in data.items()}
    if isinstance(data, str):
        with suppress(ValueError):
            return coerced(data, schema)
    return data


def _stringify(call: Fields) -> str:
    write = writers.WRITERS[call.choice("format", tuple(writers.WRITERS), "yaml")]
    return write(call.get("value"), call.inner("options"))


def _fences(call: Fields) -> list[JsonObject]:
    from promptls.runner.engine.replies.fences import split

    return [
        fence_for_script(fence) for fence in split(call.text("text")) if isinstance(fence, Fence)
    ]


def _split_markdown(call: Fields) -> JsonObject:
    front_matter, body = split_front_matter(Source.from_text(Path("text.md"), call.text("text")))
    return {"body": body.text} | ({"frontMatter": front_matter.text} if front_matter else {})


def _schema_of(examples: list[Json]) -> JsonObject:
    """A schema that all of `examples` fit."""
    names = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string"}
    names |= {list: "array", dict: "object"}
    types = list(dict.fromkeys(names[type(example)] for example in examples))
    if "number" in types and "integer" in types:
        types.remove("integer")
    schema: JsonObject = {"type": types[0] if len(types) == 1 else types} if types else {}
    if "array" in types:
        items = [item for each in examples if isinstance(each, list) for item in each]
        schema["items"] = _schema_of(items)
    if objects := [each for each in examples if isinstance(each, dict)]:
        members: dict[str, list[Json]] = {}
        for each in objects:
            for key, member in each.items():
                members.setdefault(key, []).append(member)
        schema["properties"] = {key: _schema_of(values) for key, values in members.items()}
        schema["required"] = [key for key in members if len(members[key]) == len(objects)]
    return schema
