"""What libraries read from a tool's function: its docstring, decorators and special parameters."""

from __future__ import annotations

import ast
import inspect
from itertools import islice
from typing import NamedTuple

from promptls.languages.expression import Expression
from promptls.languages.python.expression import PythonExpression
from promptls.languages.python.values import Slot, text_of
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.schemas.pydantic.annotations import Annotation
from promptls.schemas.pydantic.expressions import slot_of
from promptls.schemas.pydantic.schema_builder import replace_inexpressible
from promptls.schemas.pydantic.signatures import Signature, ToolParameter

_MAX_TYPES = 64
_KEEP_THE_SIGNATURE = ("builtins.staticmethod", "builtins.classmethod")


class Documentation(NamedTuple):
    # The text before the first section.
    description: str
    parameters: dict[str, str]


def applied_to(callee: Expression) -> Expression | None:
    """The `function` in `callee(…)(function)`. A variable may hold `callee(…)` in between."""
    frame, node = slot_of(callee).place
    scopes = frame.scopes
    decorator = scopes.parents[node]
    uses: list[ast.AST] = [decorator]
    match scopes.parents.get(decorator):
        case ast.Assign(targets=[ast.Name(id=name)]):
            scope = scopes.scope_of(node)
            uses = [each for each in scopes.occurrences(name) if scopes.scope_of(each) is scope]
    calls = [e for use in uses if isinstance(e := scopes.parents[use], ast.Call) and e.func is use]
    is_applied_once = len(calls) == 1 and calls[0].args
    return PythonExpression(frame.slot(calls[0].args[0])) if is_applied_once else None


def has_foreign_decorator(signature: Signature, *packages: str) -> bool:
    """Whether it has a decorator from outside these packages, which may hide parameters."""
    chains = [each.chains() for each in signature.decorators]
    is_own = [any(c.is_from(*packages, *_KEEP_THE_SIGNATURE) for c in each) for each in chains]
    # The library's own decorator may be reached through a parameter, and so not be recognised.
    return not all(is_own) and (len(is_own) > 1 or not chains[0] or bool(chains[0][0].package))


def with_throws_as_unknown(schema: Traced) -> Traced:
    """Turns each part that Pydantic throws on into an unknown, since a decorator may hide it."""
    return replace_inexpressible(schema, Unknown("it has no schema, unless a decorator hides it"))


def documentation(docstring: str | None) -> Documentation:
    """From a docstring in Google's, NumPy's or Sphinx's style."""
    text = inspect.cleandoc(docstring or "")
    if ":" not in text and "--" not in text:
        return Documentation(text, {})
    from docstring_parser import ParseError, parse

    try:
        parsed = parse(text)
    except (ParseError, IndexError):
        return Documentation(text, {})
    descriptions = {each.arg_name: each.description for each in parsed.params if each.description}
    return Documentation((parsed.description or "").strip() if parsed.meta else text, descriptions)


def annotated_texts(signature: Signature) -> dict[str, str]:
    """The descriptions that are written as in `Annotated[int, "Its size."]`."""
    return {
        parameter.name: text
        for parameter in signature.parameters
        for item in reversed(Annotation(parameter.annotation).unwrapped().metadata)
        if (text := text_of(item.value))
    }


def has_type(parameter: ToolParameter, names: tuple[str, ...], *packages: str) -> bool:
    """Whether it is of one of a library's classes, of a subclass, or of a union with one."""
    bare = Annotation(parameter.annotation).unwrapped().type
    chains = (c for e in bare.union_members() or [bare] for c in PythonExpression(e.slot).chains())
    return any(each.name in names and each.is_from(*packages) for each in chains)


def finding_subject(parameter: ToolParameter) -> Traced:
    """A value whose origin is the parameter, so that a finding on it marks the parameter."""
    return PythonExpression(Slot(parameter.place)).implied(parameter.name)


def variadics(signature: Signature) -> dict[str, ToolParameter]:
    """`*args` and `**kwargs`, under the keys `*` and `**`. Each has the type of one argument."""
    frame, arguments = signature.place.frame, signature.node.args
    written = {"*": arguments.vararg, "**": arguments.kwarg}
    return {stars: ToolParameter.of(frame, each) for stars, each in written.items() if each}


def return_type(signature: Signature) -> Expression | None:
    returns = signature.node.returns
    if returns is None:
        return None
    return PythonExpression(Annotation(signature.place.frame.slot(returns)).resolved().slot)


def has_default_from(parameter: ToolParameter, *packages: str) -> bool:
    """Whether its default comes from these packages, as in `user: str = Depends(current_user)`."""
    chains = PythonExpression(parameter.default).chains() if parameter.default else []
    return any(each.is_from(*packages) for each in chains)


def uses_type_from(annotation: Expression, *packages: str) -> bool:
    """Whether the type, or one of its arguments, comes from one of these packages."""
    pending = [Annotation(slot_of(annotation))]
    for each in islice(pending, _MAX_TYPES):
        each = each.resolved()
        if any(chain.is_from(*packages) for chain in PythonExpression(each.slot).chains()):
            return True
        pending += each.arguments
    return False
