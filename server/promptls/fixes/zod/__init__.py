"""Writes fixes in Zod schemas."""

from promptls.fixes.plan import Declined, FixPlan, insertion
from promptls.fixes.style import match_at
from promptls.fixes.zod.calls import calls_around, rename_constructor, replace_method, syntax_of
from promptls.fixes.zod.constraints import moved_to_description
from promptls.fixes.zod.required import required_and_nullable
from promptls.model import intents
from promptls.model.traced import Traced
from promptls.schemas.zod.origins import is_constructor
from promptls.text.edits import Edit

_UNKNOWN_KEY_METHODS = ("passthrough", "loose", "strip", "catchall")


def write(plan: FixPlan, intent: intents.Intent, subject: Traced) -> None:
    match intent:
        case intents.RequireAsNullable():
            plan.edits += required_and_nullable(subject)
        case intents.CloseObject():
            plan.edits.append(_closed(subject))
        case intents.MoveToDescription():
            plan.edits += moved_to_description(subject)
        case intents.RenameKey("anyOf"):
            plan.edits += _plain_union(subject)
        case _:
            raise Declined


def _closed(subject: Traced) -> Edit:
    # The two sides of an intersection would refuse each other's keys.
    if any(each.name in ("and", "intersection") for each in calls_around(subject)):
        raise Declined
    is_keyword = syntax_of(subject).is_keyword
    cause = subject if is_keyword else subject.get("additionalProperties") or subject["type"]
    link = syntax_of(cause).link
    # `.strip()` would undo an earlier `.strict()`.
    link = next((each for each in syntax_of(subject).link.chain() if each.name == "strip"), link)
    if link.name in _UNKNOWN_KEY_METHODS and not is_constructor(link):
        return replace_method(link, "strict")
    if link.name == "looseObject" or (link.name == "object" and syntax_of(cause).major == 4):
        return rename_constructor(link, "strictObject")
    if link.name != "object":
        raise Declined
    return insertion(link.span, link.span.end, ".strict()")


def _plain_union(subject: Traced) -> list[Edit]:
    link = syntax_of(subject).link
    # The options of a discriminated union must have a discriminator themselves.
    if any(
        each.name == "discriminatedUnion" and each is not link for each in calls_around(subject)
    ):
        raise Declined
    arguments = link.arguments or ()
    if link.name == "xor":
        return [rename_constructor(link, "union")]
    if link.name != "discriminatedUnion" or not link.span.holds(arguments[1].use):
        raise Declined
    tag, options = arguments[0].use, arguments[1].use
    end = tag.end + len(match_at(rb"\s*,\s*", tag.source, tag.end))
    if end == tag.end or end > options.start:
        raise Declined
    return [rename_constructor(link, "union"), Edit(tag.source.span(tag.start, end), "")]
