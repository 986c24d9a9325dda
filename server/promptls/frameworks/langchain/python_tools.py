"""The many ways to define a tool in LangChain for Python."""

from __future__ import annotations

import copy
import re

from promptls.frameworks.call import LibraryCall, has_unknown_origin
from promptls.frameworks.langchain.given_schema import HELPER, GivenSchema, SchemaKind, from_data
from promptls.frameworks.langchain.pydantic import output_of
from promptls.languages.expression import Arguments, Chain, Expression
from promptls.languages.python.attributes import attribute
from promptls.languages.python.classes import Class
from promptls.languages.python.expression import PythonExpression
from promptls.languages.python.values import (
    Constant,
    External,
    Instance,
    Member,
    Slot,
    Subscripted,
)
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic.annotations import Annotation
from promptls.schemas.pydantic.conversion import TypeConverter
from promptls.schemas.pydantic.definitions import Definitions
from promptls.schemas.pydantic.models import Field, ModelClass, ModelKind, unknown_cause
from promptls.schemas.pydantic.objects import build_object, clean_docstring
from promptls.schemas.pydantic.signatures import Signature, ToolParameter
from promptls.schemas.pydantic.tool_functions import applied_to, variadics
from promptls.schemas.rewrite_findings import throwing_rewrite
from promptls.schemas.zod.wrapping import json_schema

_PACKAGES = ("langchain*", "langgraph*")
_INJECTED_NAMES = ("self", "cls", "run_manager", "callbacks")
_INJECTED_TYPES = ("RunnableConfig", "ToolRuntime")
_KEPT_SETTINGS = ("default", "default_factory", "description")
_SINGLE_STRING_INPUT = {
    "properties": {"__arg1": {"title": "__arg1", "type": "string"}},
    "required": ["__arg1"],
    "type": "object",
}


def tool_of(value: Expression) -> GivenSchema | None:
    """None for a tool that a library defines, since it has no schema of the author's."""
    target = pydantic.slot_of(value).value
    signature = Signature.of(value)
    decorators = signature.decorators if signature else []
    if isinstance(target, Class):
        decorators = [PythonExpression(Slot.of(each)) for each in target.decorators]
    for chain in (chain for each in decorators for chain in each.chains()):
        if chain.is_from(*_PACKAGES) and chain.name == "tool":
            return decorated_tool(value, chain.arguments or Arguments())
    if signature:
        return _from_signature(value, signature, parses_docstring=True)
    if pydantic.is_type(value):
        return output_of(value)
    if isinstance(target, Instance) and isinstance(target.of, Class):
        return class_tool(value)
    for chain in value.chains():
        if chain.name == "as_tool" and chain.arguments:
            return _of_runnable(value, chain.arguments)
        if chain.is_from(*_PACKAGES) and not has_unknown_origin(chain) and chain.arguments:
            return _from_library_call(value, chain, chain.arguments)
    return from_data(value) if value.is_object else GivenSchema.unknown(value)


def decorated_tool(function: Expression, arguments: Arguments) -> GivenSchema:
    """`arguments` are those of `tool`, of which the first may be a name."""
    first = arguments.get(0, "name_or_callable")
    name = first if first and first.span != function.span else None
    return _from_function(function, name, arguments.keywords)


def called_tool(call: LibraryCall) -> GivenSchema | None:
    """For `tool(function)` and `tool("name")(function)`."""
    function = applied_to(call.callee)
    return decorated_tool(function, call.arguments) if function else tool_of(call.result)


def class_tool(value: Expression) -> GivenSchema | None:
    """A subclass of `BaseTool`, or an object of one."""
    slot = pydantic.slot_of(value)
    owner = slot.value
    cls = owner.of if isinstance(owner, Instance) else owner
    if not isinstance(cls, Class) or not any(e.is_from(*_PACKAGES) for e in value.chains()):
        return GivenSchema.unknown(value)

    def member(name: str) -> Expression | None:
        found = attribute(owner, name, slot.place)
        expression = PythonExpression(Slot.of(found))
        return None if isinstance(found, Member) or not expression.alternatives() else expression

    run = cls.inherited_method("_run")
    if schema := member("args_schema"):
        given = _from_arguments_schema(schema)
    elif member("name") is None and owner is cls:
        return None  # A base for other tools.
    elif run and (signature := Signature.of(PythonExpression(Slot(run)))):
        given = _from_signature(value, signature, parses_docstring=False)._replace(name=None)
    else:
        return None
    return given.with_name_and_description(member("name"), member("description"))


def _of_runnable(value: Expression, arguments: Arguments) -> GivenSchema:
    schema = arguments.get(0, "args_schema")
    if schema is None:
        return GivenSchema.unknown(value, "it has no `args_schema`, so LangChain infers its input")
    labels = arguments.option("name"), arguments.option("description")
    return _from_arguments_schema(schema).with_name_and_description(*labels)


def _from_library_call(value: Expression, chain: Chain, arguments: Arguments) -> GivenSchema | None:
    names, options = [link.name for link in chain.links], arguments.keywords
    first, made = arguments.get(0), chain.first_call
    if names[-2:] == ["tool", ""] and first and made and made.arguments:
        return decorated_tool(first, made.arguments)
    if chain.name == "tool" and (function := arguments.get(1, "runnable") or first):
        return decorated_tool(function, arguments)
    if chain.name.startswith(("convert_to_", "format_tool_to_")) and first:
        return tool_of(first)
    is_from_function = chain.name == "from_function"
    maker = names[-2] if is_from_function else chain.name
    if maker not in ("StructuredTool", "Tool"):
        is_ready_made = maker[:1].isupper() or maker.startswith("create_")
        return None if is_ready_made else GivenSchema.unknown(value)
    if len(arguments.positional) > 1 and maker == "StructuredTool":
        return GivenSchema.unknown(value, "its settings are passed by position")
    name = arguments.get(None if is_from_function else 0, "name")
    function = arguments.get(0 if is_from_function else 1, "func") or arguments.option("coroutine")
    if schema := arguments.option("args_schema"):
        if function and maker == "StructuredTool":
            return _from_function(function, name, options)
        given = _from_arguments_schema(schema)
    elif maker == "Tool" and not (options and options.has_unknown_members):
        given = GivenSchema(
            SchemaKind.DEFINITION, value, WrappedSchema(value.implied(_SINGLE_STRING_INPUT), None)
        )
    elif function:
        return _from_function(function, name, options)
    else:
        given = GivenSchema.unknown(value)
    return given.with_name_and_description(name, arguments.option("description"))


def _from_function(
    function: Expression, name: Expression | None, options: Expression | None
) -> GivenSchema:
    flag = options and options.member("parse_docstring")
    description = options and options.member("description")
    parses = bool(flag and flag.flag())
    signature = Signature.of(function)
    if schema := options and options.member("args_schema"):
        given = _from_arguments_schema(schema)
        if signature:
            docstring = signature.docstring and signature.implied(
                clean_docstring(signature.docstring)
            )
            given = given._replace(
                name=signature.tool_name, description=docstring or given.description
            )
    elif options and options.has_unknown_members:
        given = GivenSchema.unknown(options)
    elif signature:
        given = _from_signature(function, signature, parses)
        if how := _docstring_fault(signature, parses, description is not None):
            rewrite = throwing_rewrite(HELPER, signature.implied(None), how)
            given = given._replace(schema=WrappedSchema(given.schema.schema, rewrite))
    elif pydantic.model_kind(function) is ModelKind.MODEL:
        given = _from_arguments_schema(function)
    else:
        given = GivenSchema.unknown(function)
    return given.with_name_and_description(name, description)


def _from_arguments_schema(value: Expression) -> GivenSchema:
    """LangChain copies a model's fields to a new one, which loses aliases and settings."""
    cls = pydantic.slot_of(value).value
    given = output_of(value) if pydantic.is_type(value) else None
    if given is None:
        return GivenSchema(SchemaKind.OTHER, value, json_schema(value))
    if given.kind is SchemaKind.PYDANTIC and isinstance(cls, Class) and not unknown_cause(cls):
        model = ModelClass(cls, ModelKind.MODEL, {})
        if not model.unknown and not model.is_root_model:
            kept = (e for e in model.fields.values() if not _is_injected(Slot(e.annotation)))
            definitions = Definitions()
            builder = build_object(cls.place, map(_copied, kept), TypeConverter(definitions, {}))
            given = given._replace(
                schema=WrappedSchema(definitions.attach_to(builder.finish()), None)
            )
    return given._replace(kind=SchemaKind.OTHER)


def _copied(field: Field) -> Field:
    metadata = copy.copy(field.metadata)
    metadata.settings = {k: v for k, v in metadata.settings.items() if k in _KEPT_SETTINGS}
    metadata.extra = {}
    return field._replace(metadata=metadata)


def _from_signature(value: Expression, signature: Signature, parses_docstring: bool) -> GivenSchema:
    signature = _without_injected(signature)
    text, descriptions = clean_docstring(signature.docstring or ""), dict[str, str]()
    if parses_docstring:
        text, descriptions = _parse_docstring(text)
    for each in signature.parameters:
        texts = (
            PythonExpression(e).text() for e in Annotation(each.annotation).unwrapped().metadata
        )
        if first := next(filter(None, texts), None):
            descriptions.setdefault(each.name, first)
    signature = signature._replace(parameters=[*signature.parameters, *_variadic(signature)])
    schema: Traced = signature.schema(descriptions)
    name, description = signature.tool_name, signature.implied(text)
    return GivenSchema(SchemaKind.OTHER, value, WrappedSchema(schema, None), name, description)


def _variadic(signature: Signature) -> list[ToolParameter]:
    """`*args` becomes a list, and `**kwargs` a dictionary."""
    parameters = []
    for stars, each in variadics(signature).items():
        place = each.place
        keys = [Slot.of(External(place, "builtins.str"))] if stars == "**" else []
        container = External(place, "builtins.dict" if keys else "builtins.list")
        annotation = Slot.of(Subscripted(place, container, [*keys, each.annotation]))
        default = Slot.of(Constant(place, None))
        parameters.append(each._replace(annotation=annotation, default=default))
    return parameters


def _without_injected(signature: Signature) -> Signature:
    """Drops the parameters that LangChain fills in itself."""
    return signature.without(lambda e: e.name in _INJECTED_NAMES or _is_injected(e.annotation))


def _is_injected(annotation: Slot) -> bool:
    unwrapped = Annotation(annotation).unwrapped()
    types = unwrapped.type.union_members() or [unwrapped.type]
    markers = (chain for each in unwrapped.metadata for chain in PythonExpression(each).chains())
    return any(each.name.rpartition(".")[2] in _INJECTED_TYPES for each in types) or any(
        each.name.startswith("Injected") for each in markers
    )


def _parse_docstring(text: str) -> tuple[str, dict[str, str]]:
    """The summary and the `Args:` of a docstring in Google's style."""
    summary = re.split(r"(?:^|\n\n)(?:Args|Returns|Example):", text)[0].replace("\n\n", " ")
    block = next((each for each in text.split("\n\n") if each.startswith("Args:")), "")
    descriptions: dict[str, str] = {}
    name, margin = "", None
    for line in filter(str.strip, block.split("\n")[1:]):
        indent = len(line) - len(line.lstrip())
        if ":" in line and (margin is None or indent <= margin):
            margin = indent if margin is None else margin
            label, _, description = line.partition(":")
            name = re.sub(r" \(.*\)$", "", label.strip())
            descriptions[name] = description.strip()
        elif name:
            descriptions[name] += f" {line.strip()}"
    return summary.strip(), descriptions


def _docstring_fault(signature: Signature, is_parsed: bool, has_description: bool) -> str:
    if any(
        chain.name != "tool"
        for each in signature.decorators
        for chain in each.chains() or [Chain("")]
    ):
        return ""  # Another decorator may supply a docstring.
    if signature.docstring is None and (is_parsed or not has_description):
        if b"__doc__" in signature.place.frame.source.data:
            return ""
        return "on a function with no docstring. Add one"
    if not is_parsed:
        return ""
    text = clean_docstring(signature.docstring or "")
    names = {each.name for each in (*signature.parameters, *_variadic(signature))}
    visible = _without_injected(signature)
    if visible.parameters and "\n\nArgs:" not in text:
        return "on a docstring with no `Args:` after a blank line, as `parse_docstring` is set"
    unknown_names = [each for each in _parse_docstring(text)[1] if each not in names]
    return (
        "on a docstring whose `Args:` names a parameter that is not there" if unknown_names else ""
    )
