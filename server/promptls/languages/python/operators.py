"""Operators and f-strings."""

import ast
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

from promptls.languages.python.classes import Class, EnumMember
from promptls.languages.python.containers import iterate, merge
from promptls.languages.python.values import (
    Constant,
    Dictionary,
    Either,
    External,
    Items,
    NamedType,
    Opaque,
    Place,
    Slot,
    Subscripted,
    TypeVariable,
    Value,
    either,
    is_none,
    known_items,
    name_of,
    options_of,
    truth_of,
)

_Operation = Callable[[Any, Any], object]
_ARITHMETIC: dict[type, _Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
_IS_EQUALITY = {ast.Eq: True, ast.Is: True, ast.NotEq: False, ast.IsNot: False}
_TYPES = (External, Class, Subscripted, TypeVariable, NamedType)
_LARGEST_OPERAND = 2**64
_LONGEST_PATH = 4096


def binary(place: Place, node: ast.BinOp) -> Value:
    frame = place.frame
    return combine(place, node.op, frame.evaluate(node.left), frame.evaluate(node.right))


def unary(place: Place, node: ast.UnaryOp) -> Value | None:
    if isinstance(node.op, ast.USub):
        return combine(place, ast.Sub(), Constant(place, 0), place.frame.evaluate(node.operand))
    truth = truth_of(place.frame.evaluate(node.operand)) if isinstance(node.op, ast.Not) else None
    return None if truth is None else Constant(place, not truth)


def comparison(place: Place, node: ast.Compare) -> Value | None:
    if len(node.ops) > 1:
        return None
    left, right = place.frame.evaluate(node.left), place.frame.evaluate(node.comparators[0])
    holds = _compare(left, node.ops[0], right)
    return None if holds is None else Constant(place, holds)


def combine(place: Place, sign: ast.operator, left: Value, right: Value) -> Value:
    sides = Slot.of(left), Slot.of(right)
    if isinstance(sign, ast.BitOr):
        if isinstance(left, Dictionary) or isinstance(right, Dictionary):
            return merge(place, sides)
        if isinstance(left, _TYPES) or isinstance(right, _TYPES):
            return Subscripted(place, External(place, "typing.Union"), _operands(place, *sides))
    options = (*options_of(left), *options_of(right))
    if isinstance(sign, ast.Add) and any(isinstance(each, Items) for each in options):
        return Items(place, [item for side in sides for item in iterate(side).items])
    if isinstance(left, Constant) and isinstance(right, Constant):
        return _calculate(place, sign, left.value, right.value)
    return next((side for side in (left, right) if isinstance(side, Opaque)), Opaque(place))


def text_constant(place: Place, parts: list[str], separator: str = "") -> Value:
    """The budget is charged before the join, so that repeated doubling cannot fill the memory."""
    length = sum(map(len, parts)) + len(separator) * len(parts)
    is_affordable = place.frame.program.spend(length // 64)
    return Constant(place, separator.join(parts)) if is_affordable else Opaque(place)


def path_constant(place: Place, path: Path) -> Value:
    return Constant(place, path) if len(str(path)) <= _LONGEST_PATH else Opaque(place)


def _operands(place: Place, *sides: Slot) -> list[Slot]:
    if isinstance(place.node, ast.BinOp):
        return [place.frame.slot(place.node.left), place.frame.slot(place.node.right)]
    return list(sides)


def _calculate(place: Place, sign: ast.operator, left: object, right: object) -> Value:
    if isinstance(sign, ast.Add) and isinstance(left, str) and isinstance(right, str):
        return text_constant(place, [left, right])
    if isinstance(sign, ast.Div) and isinstance(left, Path) and isinstance(right, str):
        return path_constant(place, left / right)
    are_numbers = all(
        isinstance(side, int | float) and abs(side) <= _LARGEST_OPERAND for side in (left, right)
    )
    is_undefined = isinstance(sign, ast.Div | ast.FloorDiv) and not right
    if are_numbers and type(sign) in _ARITHMETIC and not is_undefined:
        return Constant(place, _ARITHMETIC[type(sign)](left, right))
    return Opaque(place)


def and_or(place: Place, node: ast.BoolOp) -> Value:
    operands, stops_at = node.values, isinstance(node.op, ast.Or)
    options: list[Value] = []
    for operand in operands:
        value = place.frame.evaluate(operand)
        truth = truth_of(value)
        if operand is operands[-1]:
            options.append(value)
        elif truth is not (not stops_at):
            options += (each for each in options_of(value) if truth_of(each) is not (not stops_at))
        if truth is stops_at:
            break
    result = either(place, options)
    if truth is stops_at and isinstance(result, Either):
        result.truth = stops_at
    return result


def _compare(left: Value, relation: ast.cmpop, right: Value) -> bool | None:
    if isinstance(relation, ast.In | ast.NotIn):
        if isinstance(right, Dictionary) and isinstance(left, Constant):
            is_member = _has_member(right, left.value)
            return None if is_member is None else is_member == isinstance(relation, ast.In)
        items = known_items(right)
        if isinstance(right, Items) and not right.place.frame.program.spend(len(right.items)):
            return None
        matches = {_are_equal(left, each.value) for each in items or ()}
        if items is None or (None in matches and True not in matches):
            return None
        return (True in matches) == isinstance(relation, ast.In)
    is_equal = _are_equal(left, right) if type(relation) in _IS_EQUALITY else None
    return None if is_equal is None else is_equal == _IS_EQUALITY[type(relation)]


def _has_member(holder: Dictionary, key: object) -> bool | None:
    if slot := holder.members.get(key):
        # A member that may be None, or anything, may also be absent.
        is_doubtful = any(is_none(e) or isinstance(e, Opaque) for e in options_of(slot.value))
        return None if is_doubtful else True
    # A key is certainly absent only from `**kwargs` or a library's result. Code that is not seen
    # may have filled any other dictionary.
    is_whole = isinstance(holder.place.node, ast.arg) or holder.traced is not None
    return False if is_whole and not holder.rest and not holder.unnamed else None


def _are_equal(left: Value, right: Value) -> bool | None:
    if isinstance(left, Either):
        verdicts = {_are_equal(each, right) for each in left.options}
        return verdicts.pop() if len(verdicts) == 1 else None
    if isinstance(left, Constant) and isinstance(right, Constant):
        return left.value == right.value
    if isinstance(left, EnumMember) and isinstance(right, EnumMember):
        return _are_equal(left.slot.value, right.slot.value)
    # As in `response_model is str`.
    builtin = [name_of(each) for each in (left, right) if name_of(each).startswith("builtins.")]
    if builtin[1:]:
        return builtin[0] == builtin[1]
    if builtin and any(isinstance(each, Class | Constant | Dictionary) for each in (left, right)):
        return False
    is_something = isinstance(left, Dictionary | Items | Subscripted) or left.is_always_true
    return False if is_something and is_none(right) else None


def f_string(place: Place, node: ast.JoinedStr) -> Value:
    texts = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            if part.format_spec or part.conversion != -1:
                return Opaque(place)
            part = part.value
        value = place.frame.evaluate(part)
        if not isinstance(value, Constant) or not is_printable(value.value):
            return Opaque(place)
        texts.append(str(value.value))
    return text_constant(place, texts)


def is_printable(value: object) -> bool:
    """Python refuses to spell out a huge integer, and a path depends on the machine."""
    if isinstance(value, int):
        return value.bit_length() < 4096
    return isinstance(value, str | float | None)
