"""What can be told of text that need not parse, in any of the languages."""

import re
from collections.abc import Iterable

from promptls.languages import file_names
from promptls.languages.documents import parse_documents
from promptls.model.finding import Malformed
from promptls.text.source import Source

# A string (the last one may be open), or one character of structure.
_JSON_TOKEN = rb'"(?:[^"\\\n]|\\.)*+"?|[][{}:]'


def outer_keys(source: Source) -> set[str]:
    """The keys of the outermost objects of a JSON or YAML file."""
    if file_names.is_yaml(source) and not re.match(rb"\s*[\[{]", source.data):
        keys = re.findall(rb"""(?m)^(?:- )?["']?([\w$]+)["']?:""", source.data)
        return {key.decode() for key in keys}
    found, depth, previous = set(), 0, b""
    for token in re.findall(_JSON_TOKEN, source.data):
        depth += (token == b"{") - (token == b"}")
        if token == b":" and depth == 1:
            found.add(previous.strip(b'"').decode(errors="replace"))
        previous = token
    return found


def closers(source: Source) -> bytes:
    """What to append to a file that was cut short, so that it parses."""
    if file_names.is_python(source):
        from promptls.languages.python import closing

        return closing.closers(source.data)
    if file_names.is_javascript(source) or file_names.is_markdown(source):
        from promptls.languages.genai_markdown import code_in_place
        from promptls.languages.javascript.closing import closers as javascript_closers

        code = code_in_place(source) if file_names.is_markdown(source) else source.data
        return javascript_closers(code)
    return closing_brackets(source.data)


def closing_brackets(data: bytes) -> bytes:
    """What closes the objects and lists that JSON, or text much like it, leaves open."""
    still_open = open_brackets(re.findall(_JSON_TOKEN, data))
    return still_open[::-1].translate(bytes.maketrans(b"[{", b"]}"))


def open_brackets(tokens: Iterable[bytes]) -> bytes:
    """The brackets among the tokens that are never closed, the outermost first."""
    pending: list[bytes] = []
    for token in tokens:
        if token in (b"(", b"[", b"{"):
            pending.append(token)
        elif token in (b")", b"]", b"}") and pending:
            pending.pop()
    return b"".join(pending)


def syntax_errors(source: Source) -> int:
    """How many parts of the file do not parse."""
    if file_names.is_python(source):
        from promptls.languages.python.parsing import parse

        return len(parse(source).broken_statements)
    errors = 0
    if file_names.is_javascript(source) or file_names.is_markdown(source):
        from promptls.languages.javascript import parsing

        errors = len(parsing.parse(source).broken_statements)
    try:
        if file_names.is_json(source) or file_names.is_yaml(source):
            parse_documents(source)
        elif front_matter := file_names.yaml_in(source):
            from promptls.languages.yaml_document import parse_yaml

            parse_yaml(front_matter)
    except Malformed:
        errors += 1
    return errors
