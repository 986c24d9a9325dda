"""Makes a field that has a default required, with `None` for a missing value."""

import ast
import builtins
import re
import sys

from promptls.fixes.nullable import needs_null
from promptls.fixes.plan import Declined, FixPlan
from promptls.fixes.pydantic.syntax import (
    as_field_call,
    last_name,
    metadata_of,
    remove_arguments,
    remove_assignment,
    syntax_of,
    type_arguments,
)
from promptls.fixes.python_imports import ensure_imported, module_of
from promptls.languages.python.parsing import parse, span_of
from promptls.model.traced import Traced
from promptls.schemas.pydantic.schema_builder import CONSTRAINTS
from promptls.text.edits import Edit
from promptls.text.source import Source

_DEFAULTS = ("default", "default_factory")
_HOOKS = ("field_validator", "validator", "model_validator", "root_validator", "computed_field")


def require_as_nullable(plan: FixPlan, property_: Traced) -> None:
    source, model, field, *_ = syntax_of(property_)
    # In a dataclass, a field without a default cannot follow one that has a default.
    if not model or not field or model.decorator_list:
        raise Declined
    _remove_default(plan, source, field, property_)
    if needs_null(property_) and not _may_be_discriminator(property_):
        name = last_name(field.target)
        if _is_read_in_validation(source, model, name) or _is_renamed_by_alias(property_, name):
            raise Declined
        plan.edits.append(_with_none(plan, source, _place_for_none(field.annotation)))


def _remove_default(plan: FixPlan, source: Source, field: ast.AnnAssign, property_: Traced) -> None:
    for call in filter(None, map(as_field_call, [field.value, *metadata_of(field.annotation)])):
        defaults = (each for each in call.keywords if each.arg in _DEFAULTS)
        remove_arguments(plan, source, field, call, [*call.args[:1], *defaults])
    default = property_.get("default")
    if default and syntax_of(default).node is field.value:
        plan.edits.append(remove_assignment(source, field))
    if not plan.spans():
        raise Declined


def _may_be_discriminator(property_: Traced) -> bool:
    """Pydantic throws on a discriminator whose type is anything but a `Literal`."""
    if not isinstance(property_.value, dict) or "enum" not in property_.value:
        return isinstance(property_.value, dict) and "const" in property_.value
    root = property_
    while root.parent:
        root = root.parent
    return f"'propertyName': {property_.step!r}" in repr(root.value)


def _is_read_in_validation(source: Source, model: ast.ClassDef, name: str) -> bool:
    """Whether a validator of the model, a base or a subclass would now be given `None`."""
    mention = re.compile(rf"""[."'](?:{re.escape(name)}\b|\*["'])""")
    return any(
        mention.search(span_of(source, part).text)
        for related in _related_models(source, model)
        for method in related.body
        if isinstance(method, ast.FunctionDef) and _runs_in_validation(method)
        for part in (*method.decorator_list, *method.body)
    )


def _runs_in_validation(method: ast.FunctionDef) -> bool:
    is_hook = any(last_name(each) in _HOOKS for each in method.decorator_list)
    return is_hook or method.name in ("model_post_init", "__init__")


def _related_models(source: Source, model: ast.ClassDef) -> list[ast.ClassDef]:
    """The model, its ancestors and its descendants."""
    classes = source.derive(_classes)
    ancestors, descendants = {model.name}, {model.name}
    for each in reversed(classes):
        if each.name in ancestors:
            ancestors.update(map(last_name, each.bases))
    for each in classes:
        if not descendants.isdisjoint(map(last_name, each.bases)):
            descendants.add(each.name)
    return [each for each in classes if each.name in ancestors or each.name in descendants]


def _classes(source: Source) -> list[ast.ClassDef]:
    found = (each for each in ast.walk(parse(source).module) if isinstance(each, ast.ClassDef))
    return sorted(found, key=lambda each: each.lineno)


def _is_renamed_by_alias(property_: Traced, name: str) -> bool:
    """Whether `Field(alias=…)` may be in a type alias, where `| None` would undo it."""
    source, _, field, *_ = syntax_of(property_)
    assert field, "it is a model's field"
    if property_.step == name or "alias" in span_of(source, field).text:
        return False
    annotation = field.annotation
    while metadata_of(annotation):
        annotation = type_arguments(annotation)[0]
    return not _is_surely_a_type(source, annotation)


def _place_for_none(annotation: ast.expr) -> ast.expr:
    """The part of the annotation that gets `

    None`.|A `Field` must stay in the outermost `Annotated`, and a validator must not see `None`.
    """
    metadata = metadata_of(annotation)
    calls = [each for each in metadata if as_field_call(each) and isinstance(each, ast.Call)]
    if len(calls) == len(metadata):
        return type_arguments(annotation)[0] if metadata else annotation
    # Only constraints mean the same in an inner `Annotated`.
    settings = (each.arg for call in calls for each in call.keywords)
    if any(name not in (*CONSTRAINTS, *_DEFAULTS) for name in settings):
        raise Declined
    return annotation


def _with_none(plan: FixPlan, source: Source, annotation: ast.expr) -> Edit:
    span = span_of(source, annotation)
    if isinstance(annotation, ast.Constant) and "Annotated" in span.text:
        raise Declined
    prefers_optional = module_of("Optional", span) == "typing"
    if prefers_optional or not _is_surely_a_type(source, annotation):
        return Edit(span, f"{ensure_imported(plan, span, 'typing', 'Optional')}[{span.text}]")
    unquoted = span.text.rstrip("\"'")  # For a forward reference, `| None` goes inside the quotes.
    return Edit(span, f"{unquoted} | None{span.text[len(unquoted) :]}")


def _is_surely_a_type(source: Source, annotation: ast.expr) -> bool:
    """False for a name that may be an alias: an alias of a string does not support `|`."""
    if isinstance(annotation, ast.Subscript | ast.BinOp):
        return True
    span = span_of(source, annotation)
    first, rest = re.findall(r"""^["']*(\w*)(.?)""", span.text)[0]
    if rest == "[" or hasattr(builtins, first):
        return True
    package = (module_of(first, span) or "").partition(".")[0]
    is_class = any(each.name == first for each in source.derive(_classes))
    return is_class or package == "pydantic" or package in sys.stdlib_module_names
