"""Writes fixes for JSON Schema that is spelled out in JSON, YAML, JavaScript or Python."""

import re
from typing import assert_never

from promptls.fixes import nullable
from promptls.fixes.code_literals import CodeLiteral
from promptls.fixes.containers import container_of, holder_of, is_unshared_literal, replaced_literal
from promptls.fixes.descriptions import sentence, sentence_suffix
from promptls.fixes.plan import Container, Declined, ExistingText, FixPlan
from promptls.model import intents
from promptls.model.origin import Notation
from promptls.model.traced import Traced
from promptls.model.values import Json, lacks
from promptls.text.source import Source

_SIZES = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_VALIDATOR_IMPORT = (
    rb"""\b(?:from|import|require\()\s*["']?(?:npm:)?"""
    rb"(?:ajv|(?:fast)?jsonschema|@cfworker/json-schema|@hyperjump/json-schema)"
)


def write(plan: FixPlan, intent: intents.Intent, subject: Traced) -> None:
    if _may_be_right_elsewhere(intent, subject) or _may_break_reference(intent, subject):
        raise Declined
    match intent:
        case intents.ReplaceValue(value):
            plan.edits.append(replaced_literal(subject.origin, value))
        case intents.RenameKey(name):
            _decline_if_key_exists(subject, name)
            plan.rename(holder_of(subject), subject.origin, name)
        case intents.SetMember(key, value):
            _set_member(plan, subject, key, value)
        case intents.Remove():
            _remove(plan, subject)
        case intents.CloseObject():
            is_keyword = subject.step == "additionalProperties" and subject.value in (True, {})
            schema = subject.parent if is_keyword and subject.parent else subject
            _set_member(plan, schema, "additionalProperties", False)
        case intents.RequireAsNullable(names):
            nullable.require(plan, nullable.owner_of(subject), names)
        case intents.RequireAllAsNullable(names):
            nullable.require(plan, subject, names)
        case intents.MoveToDescription():
            _move_to_description(plan, subject)
        case intents.UnwrapReference():
            _unwrap_reference(plan, subject)
        case _:
            assert_never(intent)


def _may_be_right_elsewhere(intent: intents.Intent, subject: Traced) -> bool:
    """Whether the subject is shared with other schemas, in which it may be correct."""
    parent = subject.parent
    if parent is None or not isinstance(parent.value, list):
        is_misplaced = isinstance(intent, intents.RenameKey) and subject.step in _SIZES
        return bool(parent and is_misplaced and holder_of(subject) is not container_of(parent))
    if parent.step == "required" and not is_unshared_literal(holder_of(parent), parent):
        return True
    is_relative = parent.step == "required" or isinstance(intent, intents.Remove)
    return is_relative and holder_of(subject) is not container_of(parent)


def _may_break_reference(intent: intents.Intent, subject: Traced) -> bool:
    """Whether it takes away a key through which a `$ref` of the file may lead."""
    return (
        isinstance(intent, intents.RenameKey | intents.Remove)
        and isinstance(subject.value, dict | list)
        and subject.step in subject.origin.span.source.derive(_steps_of_references)
    )


def _steps_of_references(source: Source) -> set[str]:
    return set("/".join(re.findall(r"""#/([^\s"'`,}]+)""", source.text)).split("/"))


def _decline_if_key_exists(member: Traced, key: str) -> None:
    if member.parent is None or key in member.parent.value:
        raise Declined


def _set_member(plan: FixPlan, owner: Traced, key: str, value: Json) -> None:
    if not isinstance(owner.value, dict):
        raise Declined
    if member := owner.get(key):
        plan.replace(holder_of(member), member.origin, value)
    else:
        plan.add(container_of(owner), key, value)


def _remove(plan: FixPlan, entry: Traced) -> None:
    origin = entry.origin
    if origin.notation is Notation.YAML and re.search(r"(?<![^\s\[,])&\w", origin.span.text):
        raise Declined  # An alias may need that anchor.
    plan.remove(holder_of(entry), origin)


def _move_to_description(plan: FixPlan, constraint: Traced) -> None:
    holder, schema = holder_of(constraint), constraint.parent
    assert schema, "it has a holder"
    is_validated = isinstance(holder, CodeLiteral) and holder.span.source.derive(_has_validator)
    if _depends_on_parameter(holder, constraint) or is_validated:
        raise Declined
    addition = sentence(str(constraint.step), constraint.value)
    description = schema.get("description")
    if description is None and lacks(schema.value, "description"):
        plan.replace(holder, constraint.origin, addition, key="description")
        return
    # If the constraint is spread in from elsewhere, its other users would lose it silently.
    if (
        not description
        or type(description.value) is not str
        or not holder.holds(description.origin)
    ):
        raise Declined
    _remove(plan, constraint)
    text = description.value
    plan.edits += holder.append_to_string(description.origin, text, sentence_suffix(text, addition))


def _has_validator(source: Source) -> bool:
    """Whether the file imports a validator, which may need the keyword to check data."""
    return re.search(_VALIDATOR_IMPORT, source.data) is not None


def _depends_on_parameter(holder: Container, member: Traced) -> bool:
    """Whether another call of the function that it is written in may give it another value."""
    return isinstance(holder, CodeLiteral) and holder.takes_parameter(member.origin)


def _unwrap_reference(plan: FixPlan, sibling: Traced) -> None:
    _decline_if_key_exists(sibling, "anyOf")
    reference = sibling.parent and sibling.parent.get("$ref")
    if reference is None:
        raise Declined
    origin = reference.origin
    plan.replace(holder_of(reference), origin, [{"$ref": ExistingText(origin.use)}], key="anyOf")
