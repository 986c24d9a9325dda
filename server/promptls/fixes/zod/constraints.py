"""Moves a constraint from the schema that is sent into its description.

The program may rely on the check, so it becomes a refinement, which no converter sends.
"""

import re

from promptls.fixes import javascript
from promptls.fixes.code_literals import append_to_string_edit
from promptls.fixes.comments import comments_in
from promptls.fixes.containers import holder_of
from promptls.fixes.descriptions import description_owner, sentence, sentence_suffix
from promptls.fixes.plan import Declined
from promptls.fixes.zod.calls import (
    append_call,
    calls_on_same_value,
    decline_zod_mini,
    describe_call,
    last_call,
    link_of,
    method_span,
    rename_constructor,
    style_at,
    syntax_of,
)
from promptls.languages.javascript.parsing import field, parts, text
from promptls.languages.javascript.values import External
from promptls.model.traced import Traced
from promptls.schemas.zod.origins import call_span, is_constructor
from promptls.text.edits import Edit
from promptls.text.source import Span

# For each check: its operator, and its fixed limit if it takes none as an argument.
_COMPARISONS = {
    **dict.fromkeys(("min", "gte"), (">=", None)),
    **dict.fromkeys(("max", "lte"), ("<=", None)),
    "gt": (">", None),
    "lt": ("<", None),
    "length": ("===", None),
    "nonempty": (">", "0"),
    "positive": (">", "0"),
    "nonnegative": (">=", "0"),
    "negative": ("<", "0"),
    "nonpositive": ("<=", "0"),
}
_MESSAGE_OPTIONS = {"message", "error", "abort"}
_TAKING_A_VALUE = ("regex", "startsWith", "endsWith", "includes", "multipleOf", "step")
# The names of these formats leave out the text to look for, which only their pattern holds.
_SUBSTRING_FORMATS = ("starts_with", "ends_with", "includes")


def moved_to_description(constraint: Traced) -> list[Edit]:
    written, schema = syntax_of(constraint), constraint.parent
    link = written.link
    if schema is None or any(javascript.takes_parameter(each.use) for each in link.arguments or ()):
        raise Declined
    # A refined schema of Zod 3 has none of the other checks, and OpenAI's helpers throw on it.
    if written.major == 3:
        raise Declined
    decline_zod_mini(link)
    # `z.url({ normalize: true })` rewrites the value, which a refinement cannot do.
    if link.name in ("url", "httpUrl") and "normalize" in call_span(link).text:
        raise Declined
    caused = {key: part.value for key, part in schema.members().items() if link_of(part) is link}
    # `z.url()` also sets the type, so `z.string()` replaces it. `.int()` has no such replacement.
    is_format = is_constructor(link) and "type" in caused and "string" in caused["type"]
    if not is_format and (is_constructor(link) or "type" in caused or link.name in ("int", "safe")):
        raise Declined
    caused.pop("type", None)
    if "format" in caused:
        caused.pop("format" if caused["format"] in _SUBSTRING_FORMATS else "pattern", None)
    addition = " ".join(sentence(keyword, value) for keyword, value in caused.items())
    refinement = _refinement(link, str(constraint.step), addition)
    span, start = _plain_string(link) if is_format else (method_span(link), "")
    change, owner = Edit(span, start + refinement), description_owner(schema)
    if description := owner.get("description"):
        return [change, _append_to_description(description, addition, link, owner)]
    last = last_call(link.span)
    return [change, append_call(last, describe_call(last, addition))]


def _refinement(check: External, keyword: str, default_message: str) -> str:
    operator, limit = _COMPARISONS.get(check.name, ("", None))
    arguments = [each.use for each in check.arguments or ()]
    takes_value = check.name in _TAKING_A_VALUE or (bool(operator) and limit is None)
    message = _message(arguments[takes_value:]) or style_at(check.span).scalar(default_message)
    # Zod's versions count characters differently, so the refinement calls Zod for a string's
    # length.
    is_comparable = operator and not keyword.endswith("Length") and not _is_set(check)
    if is_comparable and not comments_in(call_span(check)):
        measure = ".length" if keyword.endswith("Items") else ""
        before, after = "", f"{measure} {operator} {limit or javascript.operand(arguments[0])}"
    else:
        before, after = f"{_schema_with_only(check)}.safeParse(", ").success"
    name = javascript.unused_name(before + after)
    return f".refine(({name}) => {before}{name}{after}, {message})"


def _is_set(check: External) -> bool:
    return any(link.name == "set" for link in check.chain())


def _message(options: list[Span]) -> str | None:
    """The check's own error message, as `.refine()` takes it."""
    if not options:
        return None
    node = javascript.node_at(options[0])
    if node.type in ("string", "template_string"):
        return options[0].text
    keys = {text(field(each, "key")) for each in parts(node)} if node.type == "object" else None
    if keys is not None and keys.isdisjoint(_MESSAGE_OPTIONS):
        return None
    # A function would be given another kind of issue than it was written for.
    if keys is None or not keys <= _MESSAGE_OPTIONS or re.search("=>|function", options[0].text):
        raise Declined
    return options[0].text


def _schema_with_only(check: External) -> str:
    """A schema with this check alone, or else the constant that the check is added to."""
    source = check.span.source
    first = next(link for link in check.chain() if link.arguments is not None)
    call = "" if first is check else method_span(check).text
    receiver = field(field(javascript.node_at(check.span), "function"), "object")
    if call and receiver.type == "identifier":
        return text(receiver) + call
    is_same_type = calls_on_same_value(check)[-1:] == [first] and first.name not in (
        "object",
        "set",
    )
    if not is_same_type or not check.span.holds(first.span):
        raise Declined
    # A chain may have a line break or a comment after its `z`.
    head = source.span(first.span.start, first.name_span.end)
    name = head.text
    for comment in comments_in(head):
        name = name.replace(comment.text, "")
    return "".join(name.split()) + source.span(head.end, first.span.end).text + call


def _append_to_description(
    description: Traced, addition: str, check: External, owner: Traced
) -> Edit:
    if not isinstance(description.value, str):
        raise Declined
    suffix, link = sentence_suffix(description.value, addition), link_of(description)
    place = link.span if link else description.origin.use
    # If the check is in a shared constant, its other users would lose it silently.
    chains = (last_call(check.span), owner.origin.span)
    if not any(chain.holds(place) and chain.holds(check.span) for chain in chains):
        raise Declined
    if link is None:
        return holder_of(description).append_to_string(
            description.origin, description.value, suffix
        )[0]
    if link.name != "describe" or not link.arguments:
        raise Declined
    argument = link.arguments[0].use
    return append_to_string_edit(
        argument, javascript.closing_quote(argument), suffix, style_at(argument)
    )


def _plain_string(constructor: External) -> Edit:
    """`z.string()` in place of `z.url()` or `z.iso.date()`."""
    namespace, (source, start, end) = constructor.target, constructor.span
    first = namespace if namespace and namespace.name == "iso" else constructor
    name = rename_constructor(first, "string").span
    if name.source is not source or name.start < start:
        raise Declined
    return Edit(source.span(name.start, end), "string()")
