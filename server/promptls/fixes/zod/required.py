"""Makes an optional field required, with `null` for a missing value.

A function that the field's value goes through was not written for `null`, so it must not get it.
"""

from itertools import takewhile

from promptls.fixes import javascript
from promptls.fixes.plan import Declined
from promptls.fixes.style import parenthesized
from promptls.fixes.zod.calls import (
    WRAPPING_METHODS,
    append_call,
    calls_around,
    calls_on_same_value,
    decline_zod_mini,
    describe_call,
    remove_call,
    rename_constructor,
    replace_method,
    syntax_of,
)
from promptls.languages.javascript.parsing import field, text
from promptls.languages.javascript.values import External, Literal
from promptls.model.traced import Traced
from promptls.schemas.zod.checks import REWRITES
from promptls.schemas.zod.origins import is_constructor
from promptls.text.edits import Edit

_OPTIONAL = ("optional", "exactOptional", "nullish", "default", "prefault")
_REFINING = ("refine", "superRefine", "refinement", "check", "with", "overwrite")
# These hand the value to a function, or to another schema.
_PASSING_VALUE_ON = (*_REFINING, "transform", "preprocess", "pipe", "codec", "and", "intersection")


def required_and_nullable(property_: Traced) -> list[Edit]:
    written, origin = syntax_of(property_), property_.origin
    cause = written.optional
    if cause is None or cause.name not in _OPTIONAL:
        raise Declined
    links = calls_on_same_value(cause)
    optional = [link for link in links if link.name in _OPTIONAL]
    is_nullable = any(
        link.name == "nullable" for link in (*calls_on_same_value(written.link), *links)
    )
    # Two options of a discriminated union cannot both take `null`, so a tag only becomes required.
    adds_null = not is_nullable and not _is_discriminator(property_)
    is_null_new = adds_null and all(link.name != "nullish" for link in optional)
    if is_null_new and any(link.name in _PASSING_VALUE_ON for link in calls_around(property_)):
        raise Declined
    is_private = javascript.names_private_constant(origin.use, origin.span)
    own_text = origin.span if is_private else origin.use
    if not all(own_text.holds(each.span) for each in optional):
        return [_unwrapped_at_use(property_, optional, adds_null)]
    if any(map(is_constructor, optional[1:])) or _is_optional_before_transform(cause):
        raise Declined
    others = [*map(remove_call, optional[1:])]
    if not adds_null and not is_constructor(cause):
        return [remove_call(cause), *others]
    if _is_discriminator(property_):
        raise Declined
    if is_null_new and _is_passed_on(cause, written.link):
        return [*_nullable_without_passing_null(cause, optional, written.link), *others]
    return [_made_nullable(cause), *others]


def _is_discriminator(property_: Traced) -> bool:
    unions = (link for link in calls_around(property_) if link.name == "discriminatedUnion")
    tags = (argument.value for link in unions for argument in (link.arguments or ())[:1])
    return any(isinstance(tag, Literal) and tag.value == property_.step for tag in tags)


def _nullable_without_passing_null(
    cause: External, optional: list[External], last: External
) -> list[Edit]:
    if is_constructor(cause):
        raise Declined
    later = _calls_after(cause, last)
    if any(link.name == "transform" for link in later):
        return [_made_nullable(cause), _null_as_missing(cause, optional)]
    # Put `.nullable()` last, so that the refinements never get `null`.
    if any(link.name in WRAPPING_METHODS for link in later):
        raise Declined
    return [remove_call(cause), append_call(last.span, ".nullable()")]


def _is_optional_before_transform(cause: External) -> bool:
    """If so, the field would stay optional, and its inner default would start to apply."""
    earlier = (link.name for link in reversed(cause.chain()))
    same_input = list(takewhile(lambda name: name != "array", earlier))
    return "transform" in same_input and any(
        name in _OPTIONAL for name in same_input[same_input.index("transform") :]
    )


def _calls_after(cause: External, last: External) -> list[External]:
    chain = last.chain()
    return chain[chain.index(cause) + 1 :] if cause in chain else chain


def _is_passed_on(cause: External, last: External) -> bool:
    """Whether a later call passes the value to a function or to another schema.

    Declines if that call is in another chain, as in `z.nullable(a.optional().refine(f))`.
    """
    is_passed_on = any(link.name in _PASSING_VALUE_ON for link in _calls_after(cause, last))
    is_one_chain = cause in last.chain() and last.span.holds(cause.span)
    if not is_one_chain and (is_passed_on or _is_passed_on_in_same_chain(cause)):
        raise Declined
    return is_passed_on


def _is_passed_on_in_same_chain(cause: External) -> bool:
    node = javascript.node_at(cause.span)
    while node.parent and node.parent.type in ("member_expression", "call_expression"):
        node = node.parent
        if node.type == "member_expression" and text(field(node, "property")) in _PASSING_VALUE_ON:
            return True
    return False


def _made_nullable(cause: External) -> Edit:
    if not is_constructor(cause):
        return replace_method(cause, "nullable")
    if len(cause.arguments or ()) != 1:
        raise Declined
    return rename_constructor(cause, "nullable")


def _null_as_missing(cause: External, optional: list[External]) -> Edit:
    """Adds a transform that turns `null` into what later calls got for a missing value."""
    earlier = {link.name for link in cause.chain()}
    # The schema inside one of these may itself be optional, or may give `null`.
    if not earlier.isdisjoint(("transform", "pipe", "or", "union", "lazy")):
        raise Declined
    missing = "undefined"
    if default := next((link for link in optional if link.name in ("default", "prefault")), None):
        # Zod 3 and `prefault` parse the default, so a step such as `.trim()` may change it.
        if not default.arguments or not earlier.isdisjoint((*REWRITES, "overwrite")):
            raise Declined
        value, use = default.arguments[0].value, default.arguments[0].use
        # Zod calls a default that is a function, and copies one that is a constant object.
        is_written_out = javascript.node_at(use).type in ("array", "object")
        if not is_written_out and not isinstance(value, Literal):
            raise Declined
        missing = javascript.operand(use)
    name = javascript.unused_name(missing)
    return append_call(cause.span, f".transform(({name}) => {name} ?? {missing})")


def _unwrapped_at_use(property_: Traced, optional: list[External], adds_null: bool) -> Edit:
    """Unwraps a shared constant where it is used, so that its other users see no change."""
    cause, chain = optional[0], syntax_of(property_).link.chain()
    if len(optional) > 1 or cause.name not in ("optional", "nullish") or cause not in chain:
        raise Declined
    after = chain[chain.index(cause) + 1 :]
    if any(link.name != "describe" for link in after):
        raise Declined
    use = property_.origin.use
    decline_zod_mini(cause)
    calls = ".unwrap()" + (".nullable()" if adds_null and cause.name != "nullish" else "")
    if after:  # The description belongs to the wrapper that goes.
        calls += describe_call(use, property_.value.get("description"))
    shorthand_key = f"{use.text}: " if property_.origin.key == use else ""
    return Edit(use, shorthand_key + parenthesized(use.text) + calls)
