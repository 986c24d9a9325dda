"""What the npm package `@google/genai` makes of a schema."""

from promptls.frameworks.gemini import javascript_rewrite
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.openapi import respell
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.zod.wrapping import json_schema


def sent_schema(written: Expression) -> WrappedSchema:
    given = json_schema(written)
    # Each of Zod's converters writes a `$schema`, which makes the SDK leave the schema alone.
    if given.rewrite or javascript_rewrite.is_sent_as_it_is(given.schema.value):
        return WrappedSchema(given.schema, given.rewrite, is_json_schema=True)

    def convert(_: Traced, report: RewriteFindings, __: str) -> Traced:
        return respell(javascript_rewrite.convert(given.schema, report))

    return add_step(WrappedSchema(respell(given.schema), None), "@google/genai", convert)
