"""The Zod schema or Pydantic class that a name stands for, whether or not it is sent itself."""

from typing import NamedTuple

from promptls.languages.expression import Language
from promptls.model.traced import Traced
from promptls.readers import format_of
from promptls.text.files import Loader
from promptls.text.source import Source, Span


class NamedSchema(NamedTuple):
    token: Span
    name: str
    schema: Traced


def schema_named(source: Source, offset: int, loader: Loader) -> NamedSchema | None:
    """The schema at `offset`. A separate program evaluates it, so a hover changes no result."""
    file_format = format_of(source.path.name)
    if file_format is None or not (file_format.language or file_format.reader == "genaiscript"):
        return None
    read = _pydantic_class if file_format.language is Language.PYTHON else _zod_schema
    try:
        return read(source, offset, loader)
    except RecursionError:
        return None


def _pydantic_class(source: Source, offset: int, loader: Loader) -> NamedSchema | None:
    from promptls.languages.python.classes import Class
    from promptls.languages.python.referents import value_named_at
    from promptls.languages.python.values import Slot
    from promptls.readers.code.python_program import new_program
    from promptls.schemas.pydantic.definitions import schema_of
    from promptls.schemas.pydantic.models import model_kind_of

    program = new_program(loader)
    match program.query(lambda: value_named_at(program.module(source), offset)):
        case (token, Class() as cls) if cls.is_enum or model_kind_of(cls):
            return NamedSchema(token, cls.name, program.query(lambda: schema_of(Slot.of(cls))))
    return None


def _zod_schema(source: Source, offset: int, loader: Loader) -> NamedSchema | None:
    from promptls.languages.javascript.expression import JavaScriptExpression
    from promptls.languages.javascript.program import name_at
    from promptls.languages.javascript.values import Slot
    from promptls.readers.code.javascript_program import new_program
    from promptls.schemas.zod.wrapping import zod_schema

    found = name_at(source, offset)
    if found is None:
        return None
    (token, node), program = found, new_program(loader)
    value = program.query(lambda: program.module(source).evaluate(node))
    zod = program.query(lambda: zod_schema(JavaScriptExpression(program, Slot.of(value))))
    return NamedSchema(token, token.text, program.query(zod.as_meant).schema) if zod else None
