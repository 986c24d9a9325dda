"""How Vercel's `ai` package turns what it is given into JSON Schema."""

from promptls.frameworks.vercel.rewrite import SendOptions, close_objects, wrap_elements
from promptls.languages.expression import Expression
from promptls.languages.javascript.manifests import NEWEST
from promptls.model.finding import Anchor
from promptls.model.request import Delivery, Rewrite, Sent, WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.rewrite_steps import object_with_one_field
from promptls.schemas.zod import zod3, zod4
from promptls.schemas.zod.wrapping import json_schema, not_zod, zod_schema


def sent_schema(
    given: Expression, send_options: SendOptions, is_list: bool = False
) -> WrappedSchema:
    wrapped = as_json_schema(given, send_options.major)
    if is_list:
        wrapped = add_step(wrapped, "ai", lambda element, _, __: wrap_elements(element))
    return add_step(wrapped, "ai", send_options.send)


def choice_among(texts: Expression, send_options: SendOptions) -> WrappedSchema:
    wrapper = object_with_one_field("result", {"type": "string", "enum": texts.data()})
    schema = {"$schema": zod3.DRAFT_7, **wrapper}
    return add_step(WrappedSchema(texts.implied(schema), None), "ai", send_options.send)


def under_wrong_key(given: Expression, send_options: SendOptions) -> WrappedSchema:
    """Version 5 renamed a tool's `parameters` to `inputSchema`. Each version reads only its own."""

    def send(schema: Traced, provider: str) -> Sent:
        report, key = RewriteFindings("ai"), given.implied(None)
        if send_options.major < 5:
            how = "on `inputSchema` before version 5. Rename it to `parameters`"
            report.throws(key, how, Anchor.KEY)
            return report.sent(schema)
        how = "ignores `parameters` from version 5 on, so the model sees a tool with no input"
        report.loses(key, f"{how}. Rename it to `inputSchema`", Anchor.KEY)
        if send_options.major == NEWEST[0]:  # The version is not known, so it may be an old one.
            sent = rewrite.apply(schema, provider) if rewrite else Sent(schema)
            return sent._replace(findings=[*report.sent(schema).findings, *sent.findings])
        declared = {"type": "object"} if send_options.major >= 6 else {}
        empty = key.derived(declared | {"properties": {}, "additionalProperties": False})
        return report.sent(empty)._replace(delivery=Delivery.GUIDANCE)

    wrapped = sent_schema(given, send_options)
    rewrite = wrapped.rewrite
    return WrappedSchema(wrapped.schema, Rewrite("ai", send))


def as_json_schema(given: Expression, major: int = NEWEST[0]) -> WrappedSchema:
    uses_references: bool | None = False
    for chain in given.chains():
        inner = chain.arguments and chain.arguments.get(0)
        if not (chain.is_from("ai", "@ai-sdk/provider-utils") and chain.arguments and inner):
            continue
        if chain.name == "jsonSchema":
            return json_schema(inner)
        options = chain.arguments.get(1)
        flag = options and options.member("useReferences")
        uses_references = (
            flag.flag() if flag else None if options and options.has_unknown_members else False
        )
        if chain.name != "zodSchema" or uses_references is None:
            return WrappedSchema(given.unknown(), None)
        given = inner
    schema = zod_schema(given)
    if schema is None:
        return not_zod(given, "ai", "Wrap JSON Schema in `jsonSchema()`")
    if schema.major == 3 or major < 5:
        return schema.by_zod_3(
            "ai", zod3.Zod3Options(references="root" if uses_references else "none")
        )
    options_4 = zod4.Zod4Options(
        is_draft_7=True, is_input=True, shares_reused=bool(uses_references)
    )
    return add_step(
        schema.by_zod_4("ai", options_4), "ai", lambda sent, _, __: close_objects(sent, major)
    )
