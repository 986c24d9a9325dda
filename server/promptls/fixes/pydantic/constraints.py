"""Moves a constraint from the schema that is sent into its description.

The program may rely on the constraint, so it stays as it is written. The type gets a
`WithJsonSchema` that leaves it out, which changes what is sent and nothing that is validated.
"""

import ast

from promptls.fixes.containers import holder_of
from promptls.fixes.descriptions import description_owner, sentence, sentence_suffix
from promptls.fixes.plan import Declined, FixPlan
from promptls.fixes.pydantic.syntax import arguments_of, entry_of, syntax_of
from promptls.fixes.python_imports import ensure_imported
from promptls.fixes.style import Style
from promptls.languages.python.parsing import span_of
from promptls.model.origin import Notation
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, is_known
from promptls.text.edits import Edit
from promptls.text.source import Span

# Pydantic adds these to a field's schema after `WithJsonSchema` has replaced that of its type.
_SET_BY_FIELD = ("title", "description", "default", "examples", "deprecated")


def move_to_description(plan: FixPlan, constraint: Traced) -> None:
    schema = constraint.parent
    assert schema, "a keyword has its schema"
    addition = sentence(str(constraint.step), constraint.value)
    describer = description_owner(schema)
    description = describer.get("description")
    if description:
        _append_to_description(plan, describer, addition)
    # In a dict, the keyword is sent but never validated.
    if constraint.origin.notation is Notation.PYTHON:
        holder = holder_of(constraint)
        if not description or not _statement(description).holds(holder.span):
            raise Declined
        plan.remove(holder, constraint.origin)
        return
    source, _, _, node, call = syntax_of(constraint)
    argument = entry_of(source, node) if isinstance(node, ast.keyword) else None
    if call and argument and arguments_of(source, call).takes_parameter(argument):
        raise Declined
    sent = _sent_without(constraint, schema)
    _replace_schema(plan, schema, sent if description else sent | {"description": addition})


def _append_to_description(plan: FixPlan, schema: Traced, addition: str) -> None:
    description = schema["description"]
    source, _, field, node, call = syntax_of(description)
    # A description in an alias has other users, and `WithJsonSchema` hides one in an inner type.
    if not (field and call and isinstance(node, ast.keyword) and _is_property(schema)):
        raise Declined
    if not isinstance(text := description.value, str):
        raise Declined
    suffix = sentence_suffix(text, addition)
    plan.edits += arguments_of(source, call).append_to_string(entry_of(source, node), text, suffix)


def _sent_without(constraint: Traced, schema: Traced) -> JsonObject:
    left_out = {constraint.step, *(_SET_BY_FIELD if _is_property(schema) else ())}
    sent = {key: value for key, value in schema.value.items() if key not in left_out}
    # Pydantic names and collects the schemas of other models itself.
    if not is_known(sent) or "$ref" in repr(sent) or "type" not in sent:
        raise Declined
    return {"type": sent["type"], **sent}


def _replace_schema(plan: FixPlan, schema: Traced, sent: JsonObject) -> None:
    span = _type_span(schema)
    annotated = ensure_imported(plan, span, "typing", "Annotated")
    with_schema = ensure_imported(plan, span, "pydantic", "WithJsonSchema")
    literal = Style.around(span, Notation.PYTHON).inline(sent)
    plan.edits.append(Edit(span, f"{annotated}[{span.text}, {with_schema}({literal})]"))


def _type_span(schema: Traced) -> Span:
    """The part of a field's annotation that stands for `schema`."""
    source, _, field, node, _ = syntax_of(schema["type"])
    # The type is an alias, which must not change for its other users.
    if field is None and _is_property(schema):
        source, _, field, node, _ = syntax_of(schema)
        if not isinstance(node, ast.Name | ast.Attribute):
            raise Declined
    span = span_of(source, node)
    if not field or not span_of(source, field.annotation).holds(span):
        raise Declined
    # A quoted type is edited only as a whole, and a decimal is sent as a number or a string.
    is_union = schema.parent is not None and schema.parent.step == "anyOf"
    if isinstance(node, ast.Constant) or (is_union and description_owner(schema) is schema):
        raise Declined
    return span


def _statement(part: Traced) -> Span:
    source, _, field, *_ = syntax_of(part)
    if field is None:
        raise Declined
    return span_of(source, field)


def _is_property(schema: Traced) -> bool:
    return schema.parent is not None and schema.parent.step == "properties"
