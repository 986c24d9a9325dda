"""What the Zod helpers of the npm package `openai` build."""

from promptls.frameworks.call import LibraryCall, map_alternatives, tool_fields
from promptls.frameworks.npm_packages import release_of_package
from promptls.frameworks.openai import javascript_rewrite
from promptls.languages.expression import Expression
from promptls.languages.javascript.manifests import Release
from promptls.model.finding import Finding, Severity
from promptls.model.request import Rewrite, Sent, WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.zod import zod4
from promptls.schemas.zod.openai_zod3 import OpenAIZod3Conversion
from promptls.schemas.zod.origins import SchemaLocator
from promptls.schemas.zod.wrapping import ZodSchema, is_not_object, not_zod, zod_schema
from promptls.text.wording import code


def build_format(call: LibraryCall) -> Traced | None:
    schema, name, options = (call.arguments.get(position) for position in range(3))
    if schema is None:
        return None
    definition: JsonObject = {"strict": True}
    if name or (schema.has_unknown_members and not zod_schema(schema)):
        definition["name"] = name.data() if name else schema.unknown()
    if description := options and options.member("description"):
        definition["description"] = description.data()
    definition["schema"] = _converted(call, schema, name)
    if call.name == "zodTextFormat":
        return call.implied({"type": "json_schema", **definition})
    return call.implied({"type": "json_schema", "json_schema": definition})


def build_tool(call: LibraryCall) -> Traced | None:
    options = call.arguments.get(0)
    schema = options and options.member("parameters")
    if options is None or schema is None:
        return None
    parameters = _converted(call, schema, options.member("name"))
    function = tool_fields(options, "name", "description")
    function |= {"parameters": parameters, "strict": True}
    if call.name == "zodFunction":
        return call.implied({"type": "function", "function": options.implied(function)})
    return options.implied({"type": "function", **function})


def strict_schema(given: Expression, helper: str, name: str, release: Release) -> WrappedSchema:
    """As `zodResponseFormat` of that release of `openai` makes it."""
    schema = zod_schema(given)
    if schema is None:
        return not_zod(given, helper)
    if schema.major == 4:
        return _from_zod_4(schema, helper, release)

    def convert(meant: Traced, report: RewriteFindings, _: str) -> Traced:
        conversion = OpenAIZod3Conversion(name, release)
        sent = schema.run(conversion, meant, report)
        for field in map(SchemaLocator(meant).part, dict.fromkeys(conversion.optional_fields)):
            javascript_rewrite.report_optional_field(field, report, is_thrown_on=release >= (5,))
        if release >= (7, 5) and is_not_object(sent):
            javascript_rewrite.report_non_object_root(meant, report)
        return sent

    return add_step(schema.as_meant(), helper, convert)


def _converted(call: LibraryCall, schema: Expression, name: Expression | None) -> Traced:
    release, text = release_of_package(call.callee, "openai"), (name and name.text()) or ""
    return map_alternatives(schema, lambda each: strict_schema(each, call.name, text, release))


def _from_zod_4(schema: ZodSchema, helper: str, release: Release) -> WrappedSchema:
    def report_too_old(meant: Traced, _: str) -> Sent:
        message = (
            f"{code(helper)} cannot read Zod 4 before `openai` 6.7, and sends a root that is not "
            "an object. Upgrade `openai`, or use Zod 3"
        )
        return Sent(meant, [Finding.on(meant, "invalid-root", Severity.ERROR, message)], True)

    def make_strict(sent: Traced, report: RewriteFindings, _: str) -> Traced:
        if release < (6, 49):
            return javascript_rewrite.require_fields(sent, report)
        return javascript_rewrite.make_strict(sent, report)

    if release < (6, 7):
        return WrappedSchema(schema.as_meant().schema, Rewrite(helper, report_too_old))
    options = zod4.Zod4Options(is_draft_7=True, discriminates_by_any_of=release >= (6, 45))
    return add_step(schema.by_zod_4(helper, options), helper, make_strict)
