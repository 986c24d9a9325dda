"""JavaScript's strings and numbers: how they are spelled, converted and combined."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable

from promptls.languages.javascript.values import (
    UNDEFINED,
    External,
    Literal,
    Opaque,
    Primitive,
    Value,
)

MAX_SAFE_INTEGER = 2**53 - 1
_ESCAPE = (
    r"(?s)\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{0*((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\}|(.))"
)
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | dict.fromkeys("\n\u2028\u2029", "")
_ARITHMETIC: dict[str, Callable[[float, float], float | bool]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "**": math.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class NotModelled(Exception):
    """The operation has a result, but this evaluator does not know it."""

    def __init__(self, cause: Value | None = None) -> None:
        self.cause = cause


def unescape(spelling: str) -> str:
    """The text between the quotes of a string or template."""
    if "\r" in spelling:
        spelling = spelling.replace("\r\n", "\n").replace("\r", "\n")
    if "\\" not in spelling:
        return spelling
    # Two escapes may spell the halves of one character.
    return _code_units(re.sub(_ESCAPE, _unescaped, spelling)).decode("utf-16-le", "replace")


def _unescaped(match: re.Match[str]) -> str:
    if match[4] is not None:
        return _ESCAPED.get(match[4], match[4])
    return chr(int(match[1] or match[2] or match[3], 16))


def _code_units(string: str) -> bytes:
    return string.encode("utf-16-le", "surrogatepass")


def length(string: str) -> int:
    return len(_code_units(string)) // 2


def parse_number(spelling: str) -> int | float:
    try:
        is_decimal = spelling[1:2].lower() not in ("x", "o", "b")
        return normalised(float(spelling) if is_decimal else float(int(spelling, 0)))
    except (ValueError, OverflowError):  # A BigInt.
        raise NotModelled from None


def normalised(number: float) -> int | float:
    return int(number) if number.is_integer() else number


def primitive_of(value: Value) -> Primitive:
    if not isinstance(value, Literal):
        raise NotModelled(value)
    return value.value


def is_undefined(value: Value) -> bool:
    return isinstance(value, Literal) and value.value is UNDEFINED


def is_nullish(value: Value) -> bool:
    return isinstance(value, Literal) and value.value in (None, UNDEFINED)


def truth(value: Value) -> bool | None:
    """None if it cannot be told."""
    if isinstance(value, Literal):
        primitive = value.value
        return primitive is not UNDEFINED and primitive == primitive and bool(primitive)
    if isinstance(value, External):
        return True if value.is_new else None
    return None if isinstance(value, Opaque) else True


def to_text(primitive: Primitive) -> str:
    if isinstance(primitive, str):
        return primitive
    if primitive is UNDEFINED:
        return "undefined"
    if primitive is None or isinstance(primitive, bool):
        return {None: "null", True: "true", False: "false"}[primitive]
    # Outside this range, the two languages spell numbers differently.
    if primitive == 0 or 1e-4 <= abs(primitive) <= 2**53:
        return repr(primitive)
    raise NotModelled


def are_identical(left: Primitive, right: Primitive) -> bool:
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def combine(symbol: str, left: Primitive, right: Primitive) -> Primitive:
    """The result of a binary operator, unless that needs one of the stranger coercions."""
    if symbol in ("===", "!=="):
        return are_identical(left, right) == (symbol == "===")
    if symbol in ("==", "!="):
        absent = [side in (None, UNDEFINED) for side in (left, right)]
        if any(absent) or type(left) is type(right):
            return (all(absent) or left == right) == (symbol == "==")
    elif symbol == "+" and (isinstance(left, str) or isinstance(right, str)):
        return to_text(left) + to_text(right)
    elif symbol in _ARITHMETIC and isinstance(left, int | float) and isinstance(right, int | float):
        try:
            result = _ARITHMETIC[symbol](float(left), float(right))
        except (ArithmeticError, ValueError):
            raise NotModelled from None
        return result if isinstance(result, bool) else normalised(result)
    raise NotModelled
