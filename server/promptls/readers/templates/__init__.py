"""The template of a prompt file: whether it parses, and which inputs it reads.

Each language has a module with a function `mentions`, which raises `Malformed`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from promptls.model.finding import Finding, Malformed, Severity
from promptls.model.intents import Fix, ReplaceValue
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.text.source import Span
from promptls.text.wording import closest, code

INVALID_TEMPLATE = "invalid-template"
# A step of `Mention.parents` that goes from a list to its items.
ITEM = "[]"
# Jinja2 defines these inside loops, macros and blocks, so they are not inputs.
JINJA_IMPLICIT_NAMES = frozenset({"loop", "caller", "varargs", "kwargs", "self", "super"})


class Mention(NamedTuple):
    """A name that a template reads."""

    span: Span
    # Whether it is printed or looped over. One that is only tested may well have no value.
    needs_value: bool
    # The way from the inputs to the object that should have this name. Empty for an input.
    parents: tuple[str, ...] = ()
    # Whether `{{#each}}` loops over it.
    is_looped: bool = False


class Template(NamedTuple):
    mentions: Sequence[Mention] = ()
    findings: Sequence[Finding] = ()


def read_template(find_mentions: Callable[[], Iterable[Mention]], inputs: Json) -> Template:
    """`inputs` is the JSON Schema of the inputs that the file declares."""
    try:
        mentions = list(find_mentions())
    except Malformed as error:
        return Template(findings=[error.finding])
    return Template(mentions, _unknown_inputs(mentions, inputs))


def template_error(span: Span, message: str) -> Malformed:
    return Malformed(span.first_line(), message, INVALID_TEMPLATE)


def _unknown_inputs(mentions: Iterable[Mention], inputs: Json) -> list[Finding]:
    findings = []
    guesses: dict[tuple[str, ...], str | None] = {}
    for span, _, parents, _ in mentions:
        name, schema = span.text, _schema_at(inputs, parents)
        declared = schema.get("properties")
        if not isinstance(declared, dict) or not declared or name in declared:
            continue
        if (*parents, name) not in guesses:
            guesses[*parents, name] = closest(name, declared, similarity=0.66)
        meant = guesses[*parents, name]
        what = "a declared input"
        if parents:
            what = f"a field of {code('.'.join(parents).replace(f'.{ITEM}', ITEM))}"
        message = f"{code(name)} is not {what}"
        if meant:
            # The YAML writer replaces a bare word without adding quotes, which is what a template
            # needs.
            word = Traced(name, Origin(span, Notation.YAML))
            fix = Fix(f"Change to {code(meant)}", ReplaceValue(meant), is_safe=False)
            message += f". Did you mean {code(meant)}?"
            findings.append(Finding("unknown-input", Severity.WARNING, message, span, word, fix))
        elif schema.get("additionalProperties") is False:
            findings.append(Finding("unknown-input", Severity.WARNING, message, span))
    return findings


def _schema_at(schema: Json, steps: Iterable[str]) -> Mapping[str, Json]:
    for step in steps:
        for key in ["items"] if step == ITEM else ["properties", step]:
            schema = schema.get(key) if isinstance(schema, dict) else None
    return schema if isinstance(schema, dict) else {}
