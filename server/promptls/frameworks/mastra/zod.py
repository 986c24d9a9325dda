"""Mastra's options for Zod's converters. It marks dates, in order to parse them in the reply."""

from promptls.languages.expression import Expression
from promptls.model.request import Role, WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.rewrite_findings import add_step
from promptls.schemas.zod import zod3, zod4
from promptls.schemas.zod.drafts import Draft
from promptls.schemas.zod.tree import ZodType
from promptls.schemas.zod.wrapping import json_schema, zod_schema

HELPER = "@mastra/core"


def as_json_schema(given: Expression, role: Role) -> WrappedSchema:
    for chain in given.chains():
        inner = chain.arguments and chain.arguments.get(0)
        if inner and chain.name in ("jsonSchema", "zodSchema"):
            given = inner
    schema = zod_schema(given)
    if schema is None:
        return add_step(json_schema(given), HELPER, lambda sent, _, __: _with_dialect(sent))
    if schema.major == 3:
        return schema.converted(HELPER, lambda: _FromZod3(zod3.Zod3Options(references="none")))
    options = zod4.Zod4Options(is_draft_7=True, is_input=role is Role.TOOL, is_lenient=True)
    return schema.converted(HELPER, lambda: _FromZod4(options))


def _with_dialect(schema: Traced) -> Traced:
    return schema if "$schema" in schema.value else schema.changed({"$schema": zod3.DRAFT_7})


class _FromZod3(zod3.Zod3Conversion):
    def write_scalar(self, draft: Draft, position: zod3.Zod3Position) -> None:
        super().write_scalar(draft, position)
        if draft.schema.kind == "date":
            draft.put("x-date", True)


class _FromZod4(zod4.Zod4Conversion):
    def _visit(self, schema: ZodType) -> Draft:
        draft = super()._visit(schema)
        if schema.kind == "date":
            draft.put("type", "string").put("format", "date-time").put("x-date", True)
        elif schema.kind == "object" and schema.rest is None:
            draft.put("additionalProperties", False)
        elif schema.kind == "object" and schema.rest and schema.rest.kind == "unknown":
            draft.put("additionalProperties", True, schema.variant_call)
        return draft
