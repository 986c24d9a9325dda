"""The schemas and tools that LangChain for JavaScript takes."""

from __future__ import annotations

from promptls.frameworks.call import has_unknown_origin
from promptls.frameworks.langchain.given_schema import HELPER, GivenSchema, SchemaKind, from_data
from promptls.frameworks.npm_packages import release_of_package
from promptls.frameworks.openai.zod import strict_schema
from promptls.languages.expression import Expression
from promptls.languages.javascript.values import Slot
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.zod import zod3, zod4
from promptls.schemas.zod.drafts import Draft
from promptls.schemas.zod.tree import ZodType
from promptls.schemas.zod.wrapping import zod_schema

_TOOL_MAKERS = {"tool": 1, "DynamicStructuredTool": 0, "DynamicTool": 0}
_SINGLE_STRING_INPUT = {
    "type": "object",
    "properties": {"input": {"type": "string"}},
    "additionalProperties": False,
    "$schema": zod3.DRAFT_7,
}


def output_of(value: Expression) -> GivenSchema | None:
    if zod_schema(value):
        return GivenSchema(SchemaKind.ZOD, value, _to_json_schema(value, zod4.Zod4Options()))
    given = from_data(value)
    if given and given.kind is SchemaKind.DEFINITION and zod_schema(given.expression):
        schema = _to_json_schema(given.expression, zod4.Zod4Options())
        return given._replace(kind=SchemaKind.ZOD, schema=schema)
    return given


def tool_of(value: Expression) -> GivenSchema | None:
    """None for a tool that a library defines, since it has no schema of the author's."""
    for chain in value.chains():
        if chain.name == "asTool" and chain.arguments:
            return _from_options(chain.arguments.get(0) or value)
        if chain.is_from("langchain", "@langchain") and not has_unknown_origin(chain):
            if chain.name in _TOOL_MAKERS and chain.arguments and not chain.is_subclassed:
                return _from_options(chain.arguments.get(_TOOL_MAKERS[chain.name]) or value)
            inner = chain.arguments and chain.arguments.get(0)
            if chain.name.startswith("convertToOpenAI") and inner:
                return tool_of(inner)
            if chain.is_subclassed:
                return _from_options(value) if value.member("schema") else None
            if chain.arguments and chain.name[:1].isupper():
                return None
    if value.member("schema"):
        return _from_options(value)
    return from_data(value) if value.is_object else GivenSchema.unknown(value)


def openai_format(given: GivenSchema, name: str) -> WrappedSchema:
    """Zod 3 goes through OpenAI's own helper. Zod 4 is not made fit for strict mode at all."""
    schema = zod_schema(given.expression)
    if schema and schema.major == 3:
        release = release_of_package(given.expression, "openai")
        # Older releases of the integration bring an older `openai` of their own.
        integration = release_of_package(given.expression, "@langchain/openai")
        release = max(release, (6,)) if integration >= (1,) else (4 + (integration >= (0, 6)),)
        return strict_schema(given.expression, "zodResponseFormat", name, release)

    def add_titles(sent: Traced, _: RewriteFindings, __: str) -> Traced:
        return rewrite_where(
            sent,
            lambda node: "$ref" not in node and node != {"type": "null"},
            lambda node: node.changed({"title": name}),
        )

    options = zod4.Zod4Options(shares_reused=True, compacts_unions=False)
    return add_step(_to_json_schema(given.expression, options), HELPER, add_titles)


def _from_options(options: Expression) -> GivenSchema:
    value = options.member("schema")
    if value is None and options.has_unknown_members:
        return GivenSchema.unknown(options)
    schema = value and zod_schema(value)
    if value is None or (schema and schema.tree.kind == "string"):
        given = GivenSchema(
            SchemaKind.OTHER, options, WrappedSchema(options.implied(_SINGLE_STRING_INPUT), None)
        )
    else:
        given = output_of(value) or GivenSchema(
            SchemaKind.OTHER, value, WrappedSchema(value.data(), None)
        )
    return given.with_name_and_description(options.member("name"), options.member("description"))


def _to_json_schema(value: Expression, options: zod4.Zod4Options) -> WrappedSchema:
    schema = zod_schema(value)
    assert schema is not None
    if schema.major == 3:
        return schema.by_zod_3(HELPER, zod3.Zod3Options())
    return schema.converted(HELPER, lambda: _Zod4Conversion(options))


class _Zod4Conversion(zod4.Zod4Conversion):
    """`toJsonSchema` first takes the input side of transforms, and closes objects."""

    def convert(self, root: ZodType) -> Draft:
        self._inputs: dict[ZodType, ZodType] = {}
        schema = self._input_of(root)
        return super().convert(_closed(schema) if schema.kind == "object" else root)

    def _input_of(self, schema: ZodType) -> ZodType:
        if schema not in self._inputs:
            self.count_schemas(1)
            result = self._input_of(schema.inner) if schema.kind == "pipe" else schema
            if result.kind == "object":
                fields = result.resolve
                result = result.copy_with(
                    result.link, resolve=lambda at: self._input_of(fields(at))
                )
            elif result.kind in ("array", "optional", "nullable"):
                result = result.copy_with(result.link, inner=self._input_of(result.inner))
            if schema.kind == "pipe" and schema.metadata:
                result = result.copy_with(
                    result.link, metadata={**result.metadata, **schema.metadata}
                )
            self._inputs[schema] = result
        return self._inputs[schema]


def _closed(schema: ZodType, outer: tuple[ZodType, ...] = ()) -> ZodType:
    """Closes an object, and those that are its fields or their items.

    LangChain closes no others.
    """
    if schema.kind != "object" or schema in outer:
        return schema

    def field(slot: Slot) -> ZodType:
        inner, around = schema.resolve(slot), (*outer, schema)
        if inner.kind == "array":
            return inner.copy_with(inner.link, inner=_closed(inner.inner, around))
        return _closed(inner, around)

    return schema.copy_with(schema.link, resolve=field, rest=None, variant="")
