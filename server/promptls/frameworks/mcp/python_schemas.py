"""The schemas that Python's MCP libraries make of a function's signature."""

from enum import Enum, auto

from promptls.frameworks.mcp import PYTHON_PACKAGES
from promptls.languages.expression import Expression
from promptls.model.request import Rewrite, WrappedSchema
from promptls.model.schema import declared_types, map_subschemas
from promptls.model.traced import Traced
from promptls.model.values import Json, unknowns
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import tool_functions
from promptls.schemas.pydantic.objects import default_title
from promptls.schemas.pydantic.schema_builder import Inexpressible
from promptls.schemas.pydantic.signatures import Signature, ToolParameter, schema_of_field
from promptls.schemas.rewrite_findings import RewriteFindings, add_step, throwing_rewrite
from promptls.schemas.rewrite_steps import inlined, with_root_inlined

# A parameter whose default comes from one of these is filled in by FastMCP.
_INJECTORS = ("fastmcp", "docket", "uncalled_for")


class ServerLibrary(Enum):
    SDK_1 = auto()
    SDK_2 = auto()
    FASTMCP = auto()
    # It may be any of the three, so only what they have in common is checked.
    UNKNOWN = auto()

    @property
    def is_official(self) -> bool:
        return self in (ServerLibrary.SDK_1, ServerLibrary.SDK_2)


def input_schema(signature: Signature, server: ServerLibrary) -> WrappedSchema:
    is_changed = tool_functions.has_foreign_decorator(signature, *PYTHON_PACKAGES)
    shown = signature.without(lambda each: _is_injected(each, server))
    descriptions: dict[str, str] = {}
    if server is ServerLibrary.FASTMCP:
        descriptions = tool_functions.documentation(signature.docstring).parameters
        descriptions |= tool_functions.annotated_texts(signature)
    elif server.is_official:  # It takes `*args` and `**kwargs` for ordinary parameters.
        variadics = tool_functions.variadics(signature).values()
        shown = shown._replace(parameters=[*shown.parameters, *variadics])
    schema = shown.schema(descriptions, is_closed=server is ServerLibrary.FASTMCP)
    if is_changed:
        schema = tool_functions.with_throws_as_unknown(schema)
    elif refusal := _refusal(shown, server):
        return WrappedSchema(schema, refusal)
    untyped = [each.name for each in shown.parameters if not each.is_annotated]

    def as_listed(meant: Traced, report: RewriteFindings, _: str) -> Traced:
        if server.is_official:
            meant = _as_strings(meant, untyped, server)
        elif server is ServerLibrary.FASTMCP:
            meant = rewrite_where(meant, _has_impossible_default, _without_default)
        return _listed_schema(meant, server, f"{signature.name}Arguments")

    return add_step(WrappedSchema(schema, None), "tool", as_listed)


def output_schema(
    signature: Signature, server: ServerLibrary, options: Expression | None
) -> Traced | None:
    """None if there is none, or if it is made of the library's own types."""
    if options and "output_schema" in options.members():
        given = options.member("output_schema")
        return given and _given_output(given)
    flag = options and options.member("structured_output")
    returned = tool_functions.return_type(signature)
    if returned is None and flag and flag.flag() and server.is_official:
        how = "on a function with no return annotation. Add one"
        rewrite = throwing_rewrite("tool", flag.data(), how)
        return flag.implied(WrappedSchema(flag.implied({}), rewrite))
    if returned is None or (flag and flag.flag() is False) or _is_unstructured(returned, server):
        return None
    schema = pydantic.schema_of_type(returned)
    # The libraries give up silently on a type that has no schema.
    if any(isinstance(each, Inexpressible) for _, each in unknowns(schema.value)):
        return None
    if server is ServerLibrary.FASTMCP:
        schema = rewrite_where(schema, lambda node: "properties" in node, _by_field_name)
    is_class = pydantic.model_kind(returned) is not None
    is_object = is_class or (
        isinstance(schema.value, dict) and schema.value.get("type") == "object"
    )
    title = None if is_class else f"{signature.name}{'Dict' if is_object else ''}Output"

    def as_listed(meant: Traced, report: RewriteFindings, _: str) -> Traced:
        if server is ServerLibrary.FASTMCP and not is_object:
            meant = meant.changed({"x-fastmcp-wrap-result": True})
        return _listed_schema(with_root_inlined(meant), server, title)

    schema = schema if is_object else schema_of_field("result", returned)
    return returned.implied(add_step(WrappedSchema(schema, None), "tool", as_listed))


def _by_field_name(node: Traced) -> Traced:
    """FastMCP lists an output's fields by their names in the class, and not by their aliases."""
    names = {
        key: name
        for key, field in node["properties"].members().items()
        if (name := pydantic.field_name(field)) and name != key
    }
    if not names:
        return node
    fields = {names.get(key, key): each for key, each in node["properties"].members().items()}
    required = [names.get(key, key) for key in node.value.get("required", ())]
    changes = {"required": required} if required else {}
    return node.changed({"properties": node["properties"].rebuilt(fields), **changes})


def _is_unstructured(returned: Expression, server: ServerLibrary) -> bool:
    without = (
        ("Any", "list", "None") if server is ServerLibrary.FASTMCP else ("Any", "list", "dict")
    )
    return returned.span.text in without or tool_functions.uses_type_from(
        returned, *PYTHON_PACKAGES
    )


def _given_output(given: Expression) -> Traced:
    data = given.data().as_root()
    kind = data.get("type")
    if kind and isinstance(kind.value, str) and kind.value != "object":
        how = "on an output schema that is not an object. Wrap it in one, as a property"
        return given.implied(WrappedSchema(data, throwing_rewrite("tool", kind, how)))
    return data


def _is_injected(parameter: ToolParameter, server: ServerLibrary) -> bool:
    if tool_functions.has_type(parameter, ("Context",), *PYTHON_PACKAGES):
        return True
    return not server.is_official and tool_functions.has_default_from(parameter, *_INJECTORS)


def _refusal(signature: Signature, server: ServerLibrary) -> Rewrite | None:
    if server is ServerLibrary.FASTMCP:
        for stars, parameter in tool_functions.variadics(signature).items():
            how = f"on `{stars}{parameter.name}`. Name each parameter"
            return throwing_rewrite("tool", tool_functions.finding_subject(parameter), how)
    for parameter in signature.parameters if server.is_official else ():
        if parameter.name.startswith("_"):
            how = "on a parameter whose name starts with `_`. Rename it"
            return throwing_rewrite("tool", tool_functions.finding_subject(parameter), how)
    return None


def _as_strings(schema: Traced, names: list[str], server: ServerLibrary) -> Traced:
    """The official SDK lists a parameter that has no annotation as a string."""
    fields = schema["properties"]
    changes = {
        name: field.changed(
            {"type": "string", **({"title": name} if server is ServerLibrary.SDK_1 else {})}
        )
        for name, field in fields.members().items()
        if name in names and isinstance(field.value, dict)
    }
    return schema.changed({"properties": fields.changed(changes)}) if changes else schema


def _listed_schema(schema: Traced, server: ServerLibrary, title: str | None) -> Traced:
    if server is ServerLibrary.SDK_1:
        return schema.changed({"title": title}) if title else schema
    if server is ServerLibrary.SDK_2:
        return rewrite_where(schema, lambda node: "properties" in node, _without_field_titles)
    if server is ServerLibrary.FASTMCP:
        return _inlined_if_possible(_without_titles_or_discriminators(schema))
    return schema


def _inlined_if_possible(schema: Traced) -> Traced:
    """FastMCP keeps all the definitions of a recursive schema."""
    obstacles: list[Traced] = []

    def note(part: Traced, *_: Traced) -> Traced:
        obstacles.append(part)
        return part

    whole = inlined(schema, note, note, keeps_siblings=True)
    return schema if obstacles else whole


def _without_field_titles(node: Traced) -> Traced:
    """Drops the titles that Pydantic derives from the fields' names, and keeps any others."""
    fields = node["properties"]
    changes = {
        name: field.changed({}, without=["title"])
        for name, field in fields.members().items()
        if isinstance(field.value, dict)
        if field.value.get("title") == default_title(name)
    }
    return node.changed({"properties": fields.changed(changes)}) if changes else node


def _without_titles_or_discriminators(node: Traced) -> Traced:
    return map_subschemas(node, _without_titles_or_discriminators).changed(
        {}, without=["title", "discriminator"]
    )


def _has_impossible_default(node: dict[str, Json]) -> bool:
    types = declared_types(node)
    return node.get("default", ...) is None and bool(types) and "null" not in types


def _without_default(node: Traced) -> Traced:
    return node.changed({}, without=["default"])
