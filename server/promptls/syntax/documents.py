"""A whole JSON or YAML file, told apart by its name."""

from promptls.model.traced import Traced
from promptls.syntax import json_document
from promptls.text.source import Source


def is_yaml(source: Source) -> bool:
    return source.path.name.lower().endswith((".yaml", ".yml"))


def parse_document(source: Source) -> Traced:
    """Raises `Malformed`."""
    return source.derive(_parse)


def outer_keys(source: Source) -> set[str]:
    """A sketch of a file that may not parse."""
    if is_yaml(source):
        from promptls.syntax import yaml_document

        return yaml_document.outer_keys(source.data)
    return json_document.outer_keys(source.data)


def _parse(source: Source) -> Traced:
    if is_yaml(source):
        from promptls.syntax.yaml_document import parse_yaml

        return parse_yaml(source.span(0, len(source.data)))
    return json_document.parse_json(source)
