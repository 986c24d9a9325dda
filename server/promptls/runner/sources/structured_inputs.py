"""Inputs with no declared type, which a template uses as lists or objects.

Such an input arrives as text. A loop over that would give its characters, or nothing.
"""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from promptls.model.finding import Malformed
from promptls.model.values import JsonObject, is_too_deep
from promptls.readers.templates import handlebars
from promptls.text.source import Source

_MAPPING_METHODS = ("items", "keys", "values", "get")
_LIST_FILTERS = ("join", "map", "select", "selectattr", "reject", "rejectattr", "dictsort", "sum")
_START = r"\{\{[~{&]?\s*+"
_INPUT = r"(?:@root\.|\.\./)*+([\w-]++)"


class StructuredUses(NamedTuple):
    # Names that the template loops over, and so must be lists or objects.
    looped: set[str]
    # Names that are lists or objects if their text is such JSON, and otherwise stay text.
    likely: set[str]


def parse_structured(job: JsonObject) -> list[str]:
    """Parses the job's `untyped` values in place. Gives the names of those that are not JSON."""
    if not job["untyped"]:
        return []
    if job["language"] == "jinja2":
        looped, likely = _jinja_uses(job["text"])
    else:
        looped, likely = _handlebars_uses(job["text"], job.get("partials", {}))
    values, mistyped = job["values"], []
    for name in job["untyped"]:
        if name not in looped | likely:
            continue
        if (parsed := _list_or_object(values[name])) is not None:
            values[name] = parsed
        elif name in looped and name in job["placeholders"]:
            values[name] = [values[name]]
        elif name in looped and values[name]:
            mistyped.append(name)
    return mistyped


def _list_or_object(text: str) -> object:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, list | dict) and not is_too_deep(value) else None


def _jinja_uses(text: str) -> StructuredUses:
    from jinja2 import Environment, nodes

    def names(found: Iterable[nodes.Node | None]) -> set[str]:
        return {each.name for each in found if isinstance(each, nodes.Name)} - defined

    def unfiltered(node: nodes.Node | None) -> nodes.Node | None:
        return unfiltered(node.node) if isinstance(node, nodes.Filter) else node

    tree = Environment().parse(text)
    defined = {each.name for each in tree.find_all(nodes.Name) if each.ctx != "load"}
    loops = [each.iter for each in tree.find_all(nodes.For)]
    # `doc.strip()` calls a method of text, while `doc.title` reads a field.
    called = {id(each.node) for each in tree.find_all(nodes.Call)}
    with_fields = [
        each.node
        for each in tree.find_all(nodes.Getattr)
        if id(each) not in called or each.attr in _MAPPING_METHODS
    ]
    indexed = [e.node for e in tree.find_all(nodes.Getitem) if not isinstance(e.arg, nodes.Slice)]
    filtered = [e for e in tree.find_all(nodes.Filter) if e.name in _LIST_FILTERS]
    sliced = [each.node for each in loops if isinstance(each, nodes.Getitem)]
    likely = [*map(unfiltered, [*loops, *filtered]), *with_fields, *indexed, *sliced]
    return StructuredUses(names(loops), names(likely))


def _handlebars_uses(template: str, partials: Mapping[str, str]) -> StructuredUses:
    """Also for Mustache, whose section is a loop for a list and a test for text."""
    text = "\n".join([template, *partials.values()])

    def names(pattern: str) -> set[str]:
        return set(re.findall(_START + pattern, text))

    printed = names(rf"{_INPUT}\s*+~?\}}")
    sections = names(rf"[#^]\s*+(?:with\s++)?{_INPUT}\s*+(?:~?\}}|as\s)") - printed
    with_fields = names(rf"(?:#?\w++\s++)?{_INPUT}\.")
    # Inside a block or a partial, a loop may be over a field that only shares an input's name.
    in_any_loop = names(rf"#each\s++{_INPUT}") - printed
    return StructuredUses(_looped_inputs(template, partials), sections | with_fields | in_any_loop)


def _looped_inputs(template: str, partials: Mapping[str, str]) -> set[str]:
    # A partial with no arguments reads its names from the place where it is included.
    for name, partial in partials.items():
        template = partial.join(re.split(rf"\{{\{{~?>\s*+{re.escape(name)}\s*+~?\}}\}}", template))
    source = Source.from_text(Path(), template)
    try:
        mentions = [*handlebars.mentions(source.span(0, len(source.data)))]
    except Malformed:  # The renderer will say what is wrong.
        return set()
    return {each.span.text for each in mentions if each.is_looped and not each.parents}
