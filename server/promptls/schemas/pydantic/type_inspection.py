"""Taking Python types apart, for libraries that treat lists, unions or a context specially."""

from promptls.languages.expression import Expression
from promptls.languages.python.attributes import attribute
from promptls.languages.python.expression import PythonExpression
from promptls.languages.python.values import External, Member, Slot, Subscripted
from promptls.schemas.pydantic.annotations import Annotation
from promptls.schemas.pydantic.expressions import slot_of
from promptls.schemas.pydantic.signatures import ToolParameter


def list_of(given: Expression) -> Expression:
    slot = slot_of(given)
    generic = Subscripted(slot.place, External(slot.place, "builtins.list"), [slot])
    return PythonExpression(slot.holding(generic))


def type_name(given: Expression) -> str:
    """Of a library's type, such as `list` or `typing.Iterable`. Empty for one of the project's."""
    return Annotation(slot_of(given)).unwrapped().type.name


def type_arguments(given: Expression) -> list[Expression]:
    return [PythonExpression(e.slot) for e in Annotation(slot_of(given)).unwrapped().type.arguments]


def union_members(given: Expression) -> list[Expression]:
    """Just the type itself, unless it is a union."""
    members = Annotation(slot_of(given)).union_members()
    return [PythonExpression(each.slot) for each in members] if members else [given]


def type_of(parameter: ToolParameter) -> Expression:
    return PythonExpression(Annotation(parameter.annotation).unwrapped().type.slot)


def is_annotated_as(parameter: ToolParameter, *names: str) -> bool:
    """Whether its type is, or may be, a library's class of one of these names."""
    members = union_members(type_of(parameter))
    return any(type_name(each).rpartition(".")[2] in names for each in members)


def own_attribute(owner: Expression, name: str) -> Expression | None:
    """An attribute of an object, if one of the project's classes gives it a value."""
    slot = slot_of(owner)
    value = attribute(slot.value, name, slot.place)
    is_inherited = isinstance(value, Member) and value.owner is slot.value
    return None if is_inherited else PythonExpression(Slot.of(value))
