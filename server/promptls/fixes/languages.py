"""The languages that a file holds, told by its name."""

from promptls.model.finding import Malformed
from promptls.syntax.documents import is_yaml, parse_document
from promptls.syntax.front_matter import split_front_matter
from promptls.text.source import Source, Span


def is_json(source: Source) -> bool:
    return _is_named(source, ".json")


def is_python(source: Source) -> bool:
    return _is_named(source, ".py")


def is_javascript(source: Source) -> bool:
    return _is_named(source, ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


def is_markdown(source: Source) -> bool:
    return _is_named(source, ".md")


def yaml_in(source: Source) -> Span | None:
    """All of a YAML file, or the front matter of a prompt."""
    if is_yaml(source):
        return source.span(0, len(source.data))
    if _is_named(source, ".md", ".prompty", ".prompt"):
        return split_front_matter(source, after_comments=_is_named(source, ".prompt"))[0]
    return None


def syntax_errors(source: Source) -> int:
    """How many parts of the file do not parse."""
    if is_python(source):
        from promptls.syntax.python import tree

        return len(tree.parse(source).garbled)
    errors = 0
    if is_javascript(source) or is_markdown(source):
        from promptls.syntax.javascript import parsing

        errors = len(parsing.parse(source).garbled)
    try:
        if is_json(source) or is_yaml(source):
            parse_document(source)
        elif front_matter := yaml_in(source):
            from promptls.syntax.yaml_document import parse_yaml

            parse_yaml(front_matter)
    except Malformed:
        errors += 1
    return errors


def _is_named(source: Source, *suffixes: str) -> bool:
    return source.path.name.lower().endswith(suffixes)
