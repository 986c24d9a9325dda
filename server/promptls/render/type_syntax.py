"""TypeScript's types and their layout. Nothing here knows JSON Schema."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from promptls.model.values import Json
from promptls.render.type_names import is_identifier
from promptls.text.wording import escape_controls

_INDENT = "    "
_LONGEST_UNION_LINE = 100
# tsc multiplies out an intersection of unions, and refuses 100,000 combinations.
_MAX_COMBINATIONS = 10_000


class Type(NamedTuple):
    # Starts with a line break if it is a union with a line for each option.
    text: str
    # Both become comments above whatever holds the type.
    description: str = ""
    notes: tuple[str, ...] = ()
    options: tuple[Type, ...] = ()
    is_intersection: bool = False
    # The named types that tsc must resolve to resolve this one: those outside all brackets.
    aliases: tuple[str, ...] = ()

    @property
    def comments(self) -> tuple[str, ...]:
        return (self.description, *self.notes) if self.description else self.notes

    def noted(self, *notes: str) -> Type:
        return self._replace(notes=(*notes, *self.notes))


UNKNOWN = Type("unknown")
NEVER = Type("never")
NULL = Type("null")


def named(name: str) -> Type:
    return Type(name, aliases=(name,))


def literal(value: Json) -> Type:
    """The type that holds this known value alone."""
    if isinstance(value, list):
        return Type(f"[{', '.join(literal(item).text for item in value)}]")
    if isinstance(value, dict):
        members = ", ".join(f"{key(name)}: {literal(each).text}" for name, each in value.items())
        return Type(f"{{ {members} }}") if value else record(NEVER)
    if isinstance(value, int | float) and not abs(value) < 1e308:
        return Type("number")
    return Type(escape_controls(json.dumps(value, ensure_ascii=False)))


def key(name: str) -> str:
    return name if is_identifier(name) else literal(name).text


def union(types: Iterable[Type]) -> Type:
    options = _options(types)
    if unbounded := next((each for each in options if each.text == UNKNOWN.text), None):
        if len(options) == 1:
            return unbounded
        return UNKNOWN.noted(*(f"Option: {line}" for each in options for line in each.comments))
    if len(options) < 2:
        return options[0] if options else NEVER
    aliases = tuple(name for option in options for name in option.aliases)
    values = [option for option in options if option.text != NULL.text]
    whole = UNKNOWN
    if len(values) == 1:  # For `T | null`, the comments of `T` go on the whole union.
        whole = values[0]
        options = [each._replace(description="", notes=()) for each in options]
    text = " | ".join(option.text for option in options)
    is_long = len(values) > 1 and len(text) > _LONGEST_UNION_LINE and "\n" not in text
    if is_long or any(option.comments for option in options):
        text = _indented("".join(f"\n{_comments(each)}| {each.text}" for each in options))
    return Type(text, whole.description, whole.notes, tuple(options), aliases=aliases)


def _options(types: Iterable[Type]) -> list[Type]:
    """The options of a union of `types`, without inner unions, repeats or `never`."""
    by_text: dict[str, list[Type]] = {}
    for each in types:
        first, *others = each.options or [each]
        if others:
            description = "\n".join(filter(None, [each.description, first.description]))
            first = first._replace(description=description).noted(*each.notes)
        for option in (first, *others):
            by_text.setdefault(option.text, []).append(option)
    by_text.pop(NEVER.text, None)
    return [same[0] if len(same) == 1 else _merged(same) for same in by_text.values()]


def _merged(same: Sequence[Type]) -> Type:
    """One option for several that only their comments tell apart."""
    texts = dict.fromkeys("; ".join(each.comments) for each in same)
    if len(texts) == 1:
        return same[0]
    notes = [f"{'or' if index else 'Either'} {text or 'any'}" for index, text in enumerate(texts)]
    return same[0]._replace(description="", notes=tuple(notes))


def intersection(types: Sequence[Type]) -> Type:
    parts: list[Type] = []
    notes = list(dict.fromkeys(note for each in types for note in each.notes))
    combinations = 1
    for each in {each.text: each for each in types if each.text != UNKNOWN.text}.values():
        combinations *= len(each.options) or 1
        if not parts or combinations <= _MAX_COMBINATIONS:
            parts.append(each)
        else:
            notes.append(f"Also: {each.text}")
    whole = parts[0] if parts else UNKNOWN
    if len(parts) > 1:
        text = " & ".join(_grouped(part) if part.options else part.text for part in parts)
        aliases = tuple(name for part in parts for name in part.aliases)
        whole = Type(text, is_intersection=True, aliases=aliases)
    description = "\n".join(dict.fromkeys(each.description for each in types if each.description))
    return whole._replace(description=description, notes=tuple(notes))


def array(item: Type) -> Type:
    return Type(_enclosed("Array<", item, ">"), notes=_about("Each item", item))


def tuple_of(items: Sequence[Type], required: int, rest: Type) -> Type:
    """Items past the first `required` may be missing, and any number of `rest` may follow."""
    texts = [
        _enclosed("", item, "") if index < required else _grouped(item) + "?"
        for index, item in enumerate(items)
    ]
    notes = [note for index, item in enumerate(items, 1) for note in _about(f"Item {index}", item)]
    if rest.text != NEVER.text:
        # `...Array<T>` would be resolved at once, which a recursive type does not survive.
        texts.append(f"...{_grouped(rest)}[]")
        notes += _about("Each further item", rest)
    return Type(f"[{', '.join(texts)}]", notes=tuple(notes))


def record(value: Type) -> Type:
    """An object with any keys."""
    if value.aliases or value.comments or "\n" in value.text:  # `Record` cannot be recursive.
        return block([("[key: string]", value)])
    return Type(f"Record<string, {value.text}>")


def block(members: Iterable[tuple[str, Type]]) -> Type:
    """An object type. Each member is what stands before its colon, and its type."""
    lines = "".join(f"\n{labelled(head + ':', each)}" for head, each in members)
    return Type(f"{{{_indented(lines)}\n}}")


def index_signature(other: Type, listed: Iterable[Type]) -> tuple[str, Type]:
    """The member for unlisted keys. tsc requires its type to include those of the listed ones."""
    options = other.options or (other._replace(description="", notes=()),)
    # Repeating whole types here would double the text at each level of nesting.
    outlines = [_outline(option) for each in listed for option in each.options or [each]]
    known = {option.text for option in options}
    added = [outline for outline in outlines if outline.text not in known]
    if not added or other.text == UNKNOWN.text:
        return "[key: string]", other
    note = f"Other keys hold only: {other.text.strip()}"
    if "\n" in other.text and UNKNOWN not in added:
        note = f"Other keys hold only the first {'type' if len(options) == 1 else 'types'} here."
    widened = union([*options, *added])
    return "[key: string]", widened._replace(description=other.description).noted(
        note, *other.notes
    )


def labelled(head: str, type_: Type) -> str:
    """`type_` after `head`, under its comments."""
    space = "" if type_.text.startswith("\n") else " "
    return f"{_comments(type_)}{head}{space}{type_.text}"


def _outline(option: Type) -> Type:
    """A one-line type that admits all that `option` does."""
    if "\n" not in option.text:
        return Type(option.text)
    return Type("object") if option.text.startswith(("{", "[", "Array<")) else UNKNOWN


def _about(part: str, type_: Type) -> tuple[str, ...]:
    return tuple(f"{part}: {comment}" for comment in type_.comments)


def _grouped(type_: Type) -> str:
    """The text, fit to stand before an operator that binds more tightly than `|` and `&`."""
    return _enclosed("(", type_, ")") if type_.options or type_.is_intersection else type_.text


def _enclosed(opening: str, type_: Type, closing: str) -> str:
    return opening + type_.text + ("\n" if type_.text.startswith("\n") else "") + closing


def _indented(text: str) -> str:
    return text.replace("\n", "\n" + _INDENT)


def _comments(type_: Type) -> str:
    # `splitlines` knows every line ending that TypeScript does, U+2028 and U+2029 included.
    lines = [line for comment in type_.comments for line in comment.splitlines()]
    escaped = (_escape_ts_directive(escape_controls(line)) for line in lines)
    return "".join(f"// {line}".rstrip() + "\n" for line in escaped)


def _escape_ts_directive(line: str) -> str:
    """tsc obeys a comment that starts with `@ts-ignore` or its like."""
    return re.sub(r"(?i)^(\W*)@(?=ts-)", r"\1\\@", line) if "@" in line else line
