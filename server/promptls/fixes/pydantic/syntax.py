"""Reading and editing the statement that declares a field."""

import ast

from promptls.fixes.containers import literal_at
from promptls.fixes.plan import Declined, FixPlan
from promptls.fixes.python import PythonLiteral
from promptls.fixes.style import match_at
from promptls.languages.python.parsing import name_span, span_of
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.schemas.pydantic.origins import PydanticSyntax
from promptls.text.edits import Edit
from promptls.text.source import Source


def remove_arguments(
    plan: FixPlan,
    source: Source,
    field: ast.AnnAssign | None,
    call: ast.Call,
    arguments: list[ast.expr | ast.keyword],
) -> None:
    is_emptied = len(arguments) == len(call.args) + len(call.keywords)
    if field and field.value is call and is_emptied and "#" not in span_of(source, call).text:
        plan.edits.append(remove_assignment(source, field))
        return
    holder = arguments_of(source, call)
    for argument in arguments:
        entry = entry_of(source, argument)
        if entry.key is None and entry.use.start not in holder.layout.entries:
            raise Declined  # It is in parentheses.
        plan.remove(holder, entry)


def remove_assignment(source: Source, field: ast.AnnAssign) -> Edit:
    start = span_of(source, field.annotation).end
    start += len(match_at(rb"[\s)]*\)", source, start))
    return Edit(source.span(start, span_of(source, field).end), "")


def arguments_of(source: Source, node: ast.AST) -> PythonLiteral:
    container = literal_at(span_of(source, node), Notation.PYTHON)
    assert isinstance(container, PythonLiteral)
    return container


def entry_of(source: Source, argument: ast.expr | ast.keyword) -> Origin:
    if not isinstance(argument, ast.keyword):
        return Origin(span_of(source, argument), Notation.PYTHON)
    return Origin(span_of(source, argument.value), Notation.PYTHON, key=name_span(source, argument))


def as_field_call(node: ast.AST | None) -> ast.Call | None:
    return node if isinstance(node, ast.Call) and last_name(node) == "Field" else None


def metadata_of(annotation: ast.expr) -> list[ast.expr]:
    return type_arguments(annotation)[1:] if last_name(annotation) == "Annotated" else []


def type_arguments(annotation: ast.expr) -> list[ast.expr]:
    inner = getattr(annotation, "slice", None)
    return inner.elts if isinstance(inner, ast.Tuple) else []


def last_name(node: ast.AST) -> str:
    """The last word of a name, or of what is called or subscripted."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return ""


def syntax_of(part: Traced) -> PydanticSyntax:
    written = part.origin.syntax
    if not isinstance(written, PydanticSyntax):
        raise Declined
    return written
