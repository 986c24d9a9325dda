"""Handlebars, and Mustache, whose tags hold a name and nothing more.

The libraries that render them report no positions, so their tags are read here.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptls.model.finding import Malformed
from promptls.readers.templates import ITEM, Mention, template_error
from promptls.text.limits import MAX_NESTING
from promptls.text.source import Span
from promptls.text.wording import code

_OPENING = re.compile(rb"\{\{(?:\{\{|~?(?:!--|!|\{|\s*+(?:\#[>*]?|[/^>&*=])?))")
# Handlebars lists the characters that a name may not hold.
_NAME = rb"""(?:[^\s!"\#%-,./;->@\[-^`{-~]++|\[[^\]]*+\])"""
_WORD = re.compile(
    rb"""\s*+(?:(?P<literal>"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|(?P<open>\()|\)"""
    rb"|as\s++\|(?P<parameters>[^|}]*+)\||%(name)b\s*+="
    rb"|(?P<path>@?(?:\.\.?|%(name)b)(?:[./](?:\.\.?|%(name)b))*+))" % {b"name": _NAME}
)
_STEP = re.compile(rb"\.\.|@?" + _NAME)
_CONSTANT = re.compile(rb"true|false|null|undefined|-?\d+(?:\.\d+)?")
_SAME_CONTEXT = ("if", "unless", "ifEquals", "unlessEquals")
_HELPERS = (*_SAME_CONTEXT, "each", "with", "history", "role", "media", "section", "json", "log")

# The way from the inputs to a value. None where it cannot be told.
_Context = tuple[str, ...] | None


class _Tag(NamedTuple):
    span: Span
    # Such as `#` or `/`. Empty for a tag that prints.
    kind: str
    # The first is the helper or the value. Helpers within parentheses are left out.
    paths: list[Span]
    has_arguments: bool = False
    # The names after `as`.
    parameters: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.paths[0].text if self.paths else ""


class _Block(NamedTuple):
    tag: _Tag | None
    # The contexts that `../` steps through, the innermost last.
    contexts: tuple[_Context, ...] = ((),)
    parameters: frozenset[str] = frozenset()


def mentions(body: Span, is_mustache: bool = False) -> Iterator[Mention]:
    blocks = [_Block(None)]
    for tag in _tags(body, is_mustache):
        block = blocks[-1]
        is_else = not is_mustache and (tag.kind, tag.name) in (("", "else"), ("^", ""))
        if tag.kind == "=":
            return  # The rest is written with other delimiters.
        if len(blocks) > MAX_NESTING:
            raise Malformed.too_deep(tag.span.first_line())
        if tag.kind == "/":
            _check_closing(tag, blocks.pop().tag)
        elif is_else and block.tag is None:
            raise template_error(tag.span, f"{code(tag.span.text)} is not inside a block")
        elif is_else:
            # `{{else if a}}` goes on as `{{#if a}}` would, in the context around the block.
            chained = tag._replace(kind="#", paths=tag.paths[1:], has_arguments=len(tag.paths) > 2)
            yield from _mentions_in(chained, blocks[-2], is_certain=False)
            inner = _block_opened_by(chained, blocks[-2]) if chained.paths else blocks[-2]
            blocks[-1] = inner._replace(tag=block.tag)
        else:
            yield from _mentions_in(tag, block, is_certain=block.tag is None)
            if tag.kind.startswith(("#", "^")):
                blocks.append(_block_opened_by(tag, block))
    if unclosed := blocks[-1].tag:
        raise template_error(
            unclosed.span, f"This block is never closed. Add {_closing_of(unclosed)}"
        )


def _check_closing(tag: _Tag, opening: _Tag | None) -> None:
    if opening is None:
        raise template_error(tag.span, f"{code(tag.span.text)} closes no block")
    if tag.name != opening.name:
        where = f"The block on line {opening.span.line + 1}"
        raise template_error(tag.span, f"{where} must be closed first, with {_closing_of(opening)}")


def _closing_of(opening: _Tag) -> str:
    return code(f"{{{{/{opening.name}}}}}")


def _block_opened_by(tag: _Tag, outer: _Block) -> _Block:
    parameters = outer.parameters | set(tag.parameters)
    if tag.kind == "^" or (tag.name in _SAME_CONTEXT and tag.has_arguments):
        return _Block(tag, outer.contexts, parameters)
    context = None
    if tag.name in ("each", "with") and len(tag.paths) == 2:
        context, steps = _resolve(tag.paths[1], outer)
        if context is not None:
            context += tuple(step.text for step in steps) + (ITEM,) * (tag.name == "each")
    # Another block may or may not change the context, so `../` cannot be followed out of it.
    contexts = (None,) if context is None else (*outer.contexts, context)
    return _Block(tag, contexts, parameters)


def _mentions_in(tag: _Tag, block: _Block, is_certain: bool) -> Iterator[Mention]:
    is_call = tag.has_arguments or tag.kind.endswith((">", "*")) or tag.name in _HELPERS
    is_printed = not tag.kind and (not is_call or tag.name in ("json", "media"))
    is_loop = tag.name == "each"
    for path in tag.paths[is_call:]:
        context, steps = _resolve(path, block)
        for step in steps:
            if context is not None:
                needs_value = is_certain and (is_printed or is_loop)
                yield Mention(step, needs_value, context, is_loop and step is steps[-1])
                context += (step.text,)


def _resolve(path: Span, block: _Block) -> tuple[_Context, list[Span]]:
    """The context in which a path starts, and its names from there."""
    source, start, end = path
    steps = [source.span(*each.span()) for each in _STEP.finditer(source.data, start, end)]
    if len(steps) > MAX_NESTING:
        raise Malformed.too_deep(path.first_line())
    names = [step.text for step in steps]
    if names[:1] == ["@root"]:
        return (), steps[1:]
    is_constant = _CONSTANT.fullmatch(source.data, start, end)
    if is_constant or re.search(r"[@\['\"]", path.text) or block.parameters & {*names[:1]}:
        return None, []
    levels = names.count("..")
    context = block.contexts[-1 - levels] if levels < len(block.contexts) else None
    return context, [step for step in steps if step.text not in ("..", "this")]


def _tags(body: Span, is_mustache: bool) -> Iterator[_Tag]:
    source, at, end = body
    while opening := _OPENING.search(source.data, at, end):
        start, at = opening.span()
        before = source.data[max(0, start - 2) : start]
        if not is_mustache and before.endswith(b"\\") and before != b"\\\\":
            continue
        kind = opening[0][2:].decode().lstrip("~").strip()
        opener = source.span(start, at)
        if kind.startswith("!"):
            ending = rb"--~?\}\}" if kind == "!--" and not is_mustache else rb"\}\}"
            at = _end_of(opener, ending, end, "comment")
        elif kind == "{{":
            at = _end_of(opener, rb"\{\{\{\{/[^{}]*+\}\}\}\}", end, "raw block")
        else:
            tag = (_mustache_tag if is_mustache else _handlebars_tag)(opener, kind, end)
            at = tag.span.end
            yield tag._replace(kind=kind.strip("{&"))


def _end_of(opener: Span, ending: bytes, end: int, what: str) -> int:
    found = re.compile(ending).search(opener.source.data, opener.end, end)
    if not found:
        raise template_error(opener, f"This {what} is never closed")
    return found.end()


def _mustache_tag(opener: Span, kind: str, end: int) -> _Tag:
    source = opener.source
    span = source.span(opener.start, _end_of(opener, rb"\}\}", end, "tag"))
    content = source.data[opener.end : span.end - 2]
    if b"{{" in content and kind != "=":
        raise template_error(opener, "This tag is never closed")
    start = span.end - 2 - len(content.lstrip())
    return _Tag(span, kind, [source.span(start, start + len(content.strip()))])


def _handlebars_tag(opener: Span, kind: str, end: int) -> _Tag:
    source, at = opener.source, opener.end
    words = []
    while word := _WORD.match(source.data, at, end):
        words.append(word)
        at = word.end()
    closer = "}}}" if kind == "{" else "}}"
    closing = re.compile(rb"\s*+%b~?\}\}" % (rb"\}" * (kind == "{"))).match(source.data, at, end)
    if kind == "=":
        raise template_error(opener, "Handlebars cannot change its delimiters")
    if not closing:
        stray = re.compile(rb"\s*+([^{][\x80-\xbf]*+)").match(source.data, at, end)
        if not stray:
            raise template_error(opener, f"This tag is never closed. Add {code(closer)}")
        token = source.span(*stray.span(1))
        raise template_error(
            token, f"Handlebars expects {code(closer)} here, not {code(token.text)}"
        )
    span = source.span(opener.start, closing.end())
    if not words and kind != "^":
        raise template_error(span, "This tag is empty")
    if sum({b"(": 1, b")": -1}.get(word[0].strip(), 0) for word in words):
        raise template_error(span, "The parentheses in this tag do not match")
    paths = [
        source.span(*word.span(word.lastgroup))
        for previous, word in zip([None, *words], words, strict=False)
        if word.lastgroup in ("path", "literal") and not (previous and previous["open"])
    ]
    parameters = b" ".join(word["parameters"] or b"" for word in words).decode().split()
    return _Tag(span, kind, paths, len(words) > 1 + bool(parameters), tuple(parameters))
