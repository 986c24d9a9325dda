"""Formats, and the parts of regular expressions, that a provider lacks."""

import re
from collections.abc import Iterator
from functools import lru_cache

from promptls.model.intents import Fix, ReplaceValue
from promptls.providers.profiles import Feature, Limit, Profile, Support
from promptls.providers.profiles.keywords import FORMATS
from promptls.rules.node import Node, NodeShape, rule
from promptls.rules.objection import Objection
from promptls.rules.spelling import closest_among_few
from promptls.rules.strict.constraints import (
    INTO_DESCRIPTION,
    keyword_objection,
    move_to_description,
)
from promptls.text.wording import code

# An escape, a class, the opening of a lookaround or a counted quantifier.
_TOKEN = r"\\[pP]\{|\\k<|\\.|\[(?:\\.|[^\\\]])*\]?|\(\?<?[=!]|\{[0-9]+(?:,[0-9]*)?\}"


def _may_be_string(shape: NodeShape) -> bool:
    """Any format passes on a number."""
    return "string" in shape.types or shape.lacks("type")


@rule(when=lambda shape: shape.has("format") and _may_be_string(shape) and shape.targets.profiles)
def unsupported_format(node: Node) -> Iterator[Objection]:
    name = node.value["format"]
    restrictions = node.shape.targets.restrictions(lambda profile: profile.format(name))
    if not restrictions:
        return
    if all(
        restriction.fact is restriction.profile.keyword("format") for restriction in restrictions
    ):
        yield keyword_objection(node, "format", restrictions, "`format`")
        return
    advice, fix = INTO_DESCRIPTION, move_to_description("format")
    meant = None if name in FORMATS else closest_among_few(name, FORMATS, similarity=0.85)
    if meant and all(_has_format(restriction.profile, meant) for restriction in restrictions):
        advice = f"Did you mean {code(meant)}?"
        fix = Fix(f"Write {code(meant)}", ReplaceValue(meant), is_safe=False)
    what = f"the format {code(name)}"
    yield Objection("unsupported-format", node["format"], restrictions, what, advice, fix=fix)


def _has_format(profile: Profile, name: str) -> bool:
    return profile.format(name).support in (Support.SUPPORTED, Support.DOUBTFUL)


@rule(when=lambda shape: shape.has("pattern") and shape.targets.profiles)
def unsupported_pattern(node: Node) -> Iterator[Objection]:
    targets = node.shape.targets
    features, repetitions = _read(node.value["pattern"])
    faults = [(str(each), targets.constraint_restrictions(each)) for each in features]
    if excess := targets.exceeded(Limit.REPETITIONS, repetitions):
        faults.append((f"more than {excess[0]} {Limit.REPETITIONS}", excess[1]))
    for what, restrictions in faults:
        if restrictions:
            advice, fix = "Do without it, or state the rule in the description", None
            if what == Feature.UNANCHORED_PATTERN:
                advice = "Start it with `^` and end it with `$`"
            elif what == Feature.SHORTHAND_CLASS:
                advice = "Spell the characters out, as in `[0-9]`"
            else:
                fix = move_to_description("pattern")
            yield Objection(
                "unsupported-pattern", node["pattern"], restrictions, what, advice, fix=fix
            )


@lru_cache(maxsize=512)
def _read(pattern: str) -> tuple[tuple[Feature, ...], int]:
    """The features that a pattern uses, and its highest count of repetitions."""
    features, repetitions = [], 0
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        if token[0] == "(":
            features.append(Feature.LOOKAROUND)
        elif token[0] == "{":
            repetitions = max(repetitions, *(int(n[:18]) for n in re.findall("[0-9]+", token)))
        elif any(each in (r"\p{", r"\P{") for each in re.findall(r"\\.\{?", token)):
            features.append(Feature.UNICODE_PROPERTY)
        elif token[:2] in (r"\b", r"\B"):
            features.append(Feature.WORD_BOUNDARY)
        elif re.match(r"\\([1-9]|k<)", token):
            features.append(Feature.BACKREFERENCE)
        elif any(each[1] in "dDwWsS" for each in re.findall(r"\\.", token)):
            features.append(Feature.SHORTHAND_CLASS)
    if not (pattern.startswith("^") and pattern.endswith("$")):
        features.append(Feature.UNANCHORED_PATTERN)
    return tuple(dict.fromkeys(features)), repetitions
