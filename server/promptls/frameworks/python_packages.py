"""Which versions of a Python package a project asks for."""

from promptls.languages.expression import Expression
from promptls.languages.python.requirements import is_older
from promptls.schemas.pydantic.expressions import slot_of


def requires_older(at: Expression, package: str, release: tuple[int, int]) -> bool:
    """Whether the project of the expression's file allows only releases before this one."""
    loader = slot_of(at).place.frame.program.loader
    return is_older(package, release, at.span.source.path.parent, loader)
