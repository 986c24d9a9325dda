"""Reading and editing the calls of a Zod chain."""

import re
from collections.abc import Iterator
from itertools import takewhile

from promptls.fixes import javascript
from promptls.fixes.comments import comments_in
from promptls.fixes.plan import Declined, insertion
from promptls.fixes.style import Style, margin_of, match_at, starts_line
from promptls.languages.javascript.parsing import callee_name, field, text
from promptls.languages.javascript.values import External
from promptls.model.origin import Notation
from promptls.model.traced import Traced
from promptls.schemas.zod.origins import ZodSyntax, call_span
from promptls.text.edits import Edit
from promptls.text.source import Span

# These make a new schema of the one before them, so later calls no longer apply to that one.
WRAPPING_METHODS = ("array", "or", "and", "pipe", "transform", "unwrap")


def last_call(start: Span) -> Span:
    """The chain that begins with `start`, up to the first of `WRAPPING_METHODS`."""
    node = javascript.node_at(start)
    while (member := node.parent) and member.type == "member_expression":
        call = member.parent
        if not call or call.type != "call_expression" or field(call, "function") != member:
            break
        name = text(field(member, "property"))
        if name in WRAPPING_METHODS or re.search("[pP]arse|toJSONSchema", name):
            break
        node = call
    return start.source.span(*node.byte_range)


def calls_on_same_value(last: External) -> list[External]:
    """The calls from `last` back to the nearest of `WRAPPING_METHODS`, last first."""
    calls = (link for link in reversed(last.chain()) if link.arguments is not None)
    return list(takewhile(lambda link: link.name not in WRAPPING_METHODS, calls))


def method_span(link: External) -> Span:
    span = call_span(link)
    # As in `?.max(3)`, or with something between the dot and the name.
    if not match_at(rb"(?<!\?)\.", span.source, span.start):
        raise Declined
    return span


def replace_method(link: External, name: str) -> Edit:
    """Another method, with no arguments, in place of the call. Its comments stay."""
    span = method_span(link)
    return Edit(span, f".{name}({_comments(span)})")


def remove_call(link: External) -> Edit:
    """Removes a call and the space before it, unless that would pull code into a comment."""
    source, start, end = span = method_span(link)
    if comments := _comments(span):
        return Edit(span, f" {comments}")
    receiver = field(field(javascript.node_at(link.span), "function"), "object")
    gap = source.data[receiver.end_byte : start]
    if not gap.strip() or source.data[end : end + 1] in b"\r\n":
        start -= len(gap) - len(gap.rstrip())
    return Edit(source.span(start, end), "")


def _comments(call: Span) -> str:
    line_break = call.source.newline + margin_of(call)
    texts = (each.text.rstrip() for each in comments_in(call))
    return "".join(each + line_break * each.startswith("//") for each in texts)


def append_call(last: Span, call: str) -> Edit:
    """Adds a call to the chain `last`, on a line of its own if the one before it has one."""
    name = last.source.span(*callee_name(javascript.node_at(last)).byte_range)
    is_multiline = starts_line(name.source, name.start - 1)
    return insertion(last, last.end, (last.source.newline + margin_of(name)) * is_multiline + call)


def calls_around(part: Traced) -> Iterator[External]:
    """The calls that made the schemas which hold `part`."""
    while part.parent:
        part = part.parent
        if isinstance(written := part.origin.syntax, ZodSyntax):
            yield from (written.held or written.link).chain()


def rename_constructor(constructor: External, name: str) -> Edit:
    span = constructor.name_span
    if span.start == constructor.span.start:  # It is imported by name, and the other may not be.
        raise Declined
    return Edit(span, name)


def describe_call(beside: Span, description: object) -> str:
    return f".describe({style_at(beside).scalar(description)})"


def style_at(span: Span) -> Style:
    return Style.around(span, Notation.JAVASCRIPT)


def decline_zod_mini(link: External) -> None:
    """Zod Mini's schemas have none of these methods."""
    if "mini" in link.package:
        raise Declined


def syntax_of(part: Traced) -> ZodSyntax:
    written = part.origin.syntax
    if not isinstance(written, ZodSyntax):
        raise Declined
    return written


def link_of(part: Traced) -> External | None:
    written = part.origin.syntax
    return written.link if isinstance(written, ZodSyntax) else None
