"""Writes fixes in Pydantic models."""

import ast

from promptls.fixes.plan import Declined, FixPlan
from promptls.fixes.pydantic.constraints import move_to_description
from promptls.fixes.pydantic.extra import forbid_extra
from promptls.fixes.pydantic.required import require_as_nullable
from promptls.fixes.pydantic.syntax import remove_arguments, syntax_of
from promptls.model import intents
from promptls.model.traced import Traced
from promptls.schemas.pydantic.origins import PydanticSyntax


def write(plan: FixPlan, intent: intents.Intent, subject: Traced) -> None:
    match intent:
        case intents.RequireAsNullable():
            require_as_nullable(plan, subject)
        case intents.CloseObject():
            forbid_extra(plan, syntax_of(subject))
        case intents.MoveToDescription():
            move_to_description(plan, subject)
        # Without its discriminator, a union is an `anyOf`.
        case intents.RenameKey("anyOf") | intents.Remove() if subject.step != "default":
            _remove_keyword(plan, syntax_of(subject))
        case _:
            raise Declined


def _remove_keyword(plan: FixPlan, written: PydanticSyntax) -> None:
    source, _, field, node, call = written
    if not isinstance(node, ast.keyword) or call is None:
        raise Declined
    remove_arguments(plan, source, field, call, [node])
