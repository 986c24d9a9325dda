"""Jinja2, read by its own parser.

The parser knows only line numbers. It is given each token's offset in place of its line, so that
every `lineno` in its nodes and errors is an offset in the file.
"""

import re
from collections.abc import Iterator
from functools import cache

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

from promptls.readers.templates import JINJA_IMPLICIT_NAMES, Mention, template_error
from promptls.text.source import Span
from promptls.text.wording import code, escape_controls

# Prompty's JavaScript runtime renders with Nunjucks, which accepts these as well.
_NUNJUCKS_ONLY = (
    rb"\{%-?\s*+(?:elseif|verbatim|asyncEach|asyncAll|ifAsync|switch)\b"
    rb"|\{[{%][^{}]*?(?:[=!]==|\br/)"
)


def mentions(body: Span) -> Iterator[Mention]:
    try:
        tree = _OffsetParser(body).parse_or_explain()
    except RecursionError:
        raise template_error(body, "The template is nested too deeply for Jinja2") from None
    if tree is None:
        return
    everything = list(_walk(tree))
    # Scopes are not followed: a name that the template defines anywhere is never an input.
    defined = {name for node, _ in everything for name in _defined_by(node)}
    defined |= JINJA_IMPLICIT_NAMES | _environment().globals.keys()
    found = (
        Mention(body.source.span(node.lineno, node.lineno + len(node.name.encode())), needs_value)
        for node, needs_value in everything
        if isinstance(node, nodes.Name) and node.name not in defined
    )
    yield from sorted(found, key=lambda each: each.span.start)


@cache
def _environment() -> Environment:
    return Environment(keep_trailing_newline=True)


class _OffsetParser(Parser):
    def __init__(self, body: Span) -> None:
        super().__init__(_environment(), "")
        self._body = body
        self._token_ends: dict[int, int] = {}
        self._last_opening = body.start
        # The offset of the keyword of each statement that has begun and not ended.
        self._open_statements: list[int] = []

    def parse_or_explain(self) -> nodes.Template | None:
        """None for a template that may be right for Nunjucks. Raises `Malformed`."""
        source, start, end = self._body
        try:
            self.stream = TokenStream(self.environment.lexer.wrap(self._tokens()), None, None)
            return self.parse()
        except TemplateSyntaxError as error:
            if re.compile(_NUNJUCKS_ONLY).search(source.data, start, end):
                return None
            raise self._explain(error) from None
        except ValueError:  # Python refuses to read a number of thousands of digits.
            raise template_error(
                self._token(self._last_opening), "A number here is too long"
            ) from None

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        self._open_statements.append(self.stream.current.lineno)
        statement = super().parse_statement()
        self._open_statements.pop()
        return statement

    def _tokens(self) -> Iterator[tuple[int, str, str]]:
        source, at, end = self._body
        # The lexer would make each line ending one character, and so shift the offsets.
        data = source.data.replace(b"\r\n", b" \n").replace(b"\r", b"\n")
        try:
            for _, kind, text in self.environment.lexer.tokeniter(data[at:end].decode(), None):
                start = data.find(text.encode(), at)
                at = self._token_ends[start] = start + len(text.encode())
                if kind.endswith("_begin"):
                    self._last_opening = start
                yield start, kind, text
        except TemplateSyntaxError as error:
            is_unclosed = str(error.message).startswith("Missing end")
            raise TemplateSyntaxError(
                str(error.message), self._last_opening if is_unclosed else at
            ) from None

    def _explain(self, error: TemplateSyntaxError) -> Exception:
        at, said = error.lineno, re.sub(r" at \d+$", "", str(error.message))
        if said.startswith("Unexpected end of template") and self._open_statements:
            keyword = self._token(self._open_statements[-1])
            ending = code(f"{{% end{keyword.text} %}}")
            return template_error(
                keyword, f"This {code(keyword.text)} is never closed. Add {ending}"
            )
        if said.startswith("unexpected end of template"):
            return template_error(self._token(self._last_opening), "This tag is never closed")
        return template_error(
            self._token(at), f"Jinja2 cannot read this: {escape_controls(said).rstrip('.')}"
        )

    def _token(self, start: int) -> Span:
        source = self._body.source
        character = source.data[start : start + 4].decode(errors="ignore")[:1]
        return source.span(start, self._token_ends.get(start, start + len(character.encode())))


def _walk(tree: nodes.Node) -> Iterator[tuple[nodes.Node, bool]]:
    """Each node, and whether every rendering needs its value."""
    pending = [(tree, True)]
    while pending:
        node, is_needed = pending.pop()
        yield node, is_needed
        has_default = isinstance(node, nodes.Filter) and node.name in ("default", "d")
        is_optional = has_default or isinstance(
            node, nodes.If | nodes.CondExpr | nodes.Or | nodes.And | nodes.Test | nodes.Macro
        )
        pending += ((child, is_needed and not is_optional) for child in node.iter_child_nodes())


def _defined_by(node: nodes.Node) -> list[str]:
    match node:
        case nodes.Name(ctx="store" | "param") | nodes.Macro():
            return [node.name]
        case nodes.Import():
            return [node.target]
        case nodes.FromImport():
            return [name if isinstance(name, str) else name[1] for name in node.names]
    return []
