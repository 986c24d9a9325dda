"""Values that break the meta-schema."""

import json
import re
from collections.abc import Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.intents import Fix, Remove, ReplaceValue
from promptls.model.origin import Notation
from promptls.model.schema import TYPE_NAMES
from promptls.model.traced import Traced
from promptls.model.values import Json, is_known
from promptls.providers.profiles.keywords import FORMATS, KEYWORDS
from promptls.rules.meta_schema import ValueKind, kind_of
from promptls.rules.node import Node, rule
from promptls.rules.objection import sentences
from promptls.rules.schema_walk import SchemaWalk
from promptls.rules.spelling import closest_among_few
from promptls.rules.validity.literals import shown
from promptls.text.wording import code, listed

# Other languages' names for the types.
_TYPE_ALIASES = {
    **dict.fromkeys(("int32", "int64"), "integer"),
    **dict.fromkeys(("str", "text"), "string"),
    **dict.fromkeys(("float", "double", "decimal"), "number"),
    **dict.fromkeys(("int", "long"), "integer"),
    **dict.fromkeys(("dict", "map", "record"), "object"),
    **dict.fromkeys(("list", "tuple"), "array"),
    **dict.fromkeys(("none", "nil"), "null"),
    "bool": "boolean",
}


@rule(when=lambda shape: shape.unsure)
def malformed_value(node: Node) -> Iterator[Finding]:
    for keyword in node.shape.unsure:
        member = node[keyword]
        if not is_known(member.value):
            continue
        if keyword == "type" and member.value != []:
            yield from _invalid_types(member)
        elif keyword == "required" and isinstance(member.value, list):
            yield from _invalid_names(member)
        else:
            yield _invalid_value(node, keyword)


def _invalid_value(node: Node, keyword: str) -> Finding:
    member, draft = node[keyword], node.shape.draft
    kind = kind_of(keyword, draft)
    fix = _fix_for_string(member.value, keyword, kind)
    advice = fix.title if fix else _advice(member, keyword)
    message = sentences(
        f"{code(keyword)} must be {kind.description}, not {_describe_value(member)}", advice
    )
    return Finding.on(member, "invalid-keyword-value", _severity(keyword, draft), message, fix=fix)


def _severity(keyword: str, draft: int) -> Severity:
    """Only a warning if the schema's draft does not have this keyword yet."""
    is_newer = keyword in KEYWORDS and KEYWORDS[keyword].since > draft
    return Severity.WARNING if is_newer else Severity.ERROR


def _fix_for_string(value: Json, keyword: str, kind: ValueKind) -> Fix | None:
    """For a number or boolean in quotes, and for one name where a list belongs."""
    if not isinstance(value, str):
        return None
    if re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", value):
        better = json.loads(value)
    elif keyword == "required" and re.fullmatch(r"[\w-]+", value):
        better = [value]
    else:
        return None
    fix = Fix(f"Write {shown(better)}", ReplaceValue(better), is_safe=True)
    return fix if kind.fits(better) else None


def _advice(member: Traced, keyword: str) -> str:
    value = member.value
    if keyword == "required" and isinstance(value, bool):
        return "To require a property, name it in the `required` list of the object that holds it"
    if keyword == "items" and isinstance(value, list) and value:
        return "In draft 2020-12, a tuple's schemas go in `prefixItems`"
    if keyword == "$ref" and value is None and member.origin.notation is Notation.YAML:
        return "In YAML, `#` starts a comment: put the reference in quotes"
    if value is None:
        return "Leave it out"
    return _as_schema(value) if KEYWORDS[keyword].kind == "schema" else ""


def _invalid_names(required: Traced) -> Iterator[Finding]:
    seen = set()
    for item in required.items():
        if not isinstance(item.value, str):
            message = f"`required` holds property names, not {_describe_value(item)}"
            yield Finding.on(item, "invalid-keyword-value", Severity.ERROR, message)
        elif item.value in seen:
            yield _repeated(item, "required")
        else:
            seen.add(item.value)


def _invalid_types(declared: Traced) -> Iterator[Finding]:
    seen = set()
    for item in declared.items() or [declared]:
        if item.value not in TYPE_NAMES:
            yield _invalid_type(item)
        elif item.value in seen:
            yield _repeated(item, "type")
        else:
            seen.add(item.value)


def _repeated(item: Traced, keyword: str) -> Finding:
    message = f"`{keyword}` names {code(item.value)} twice"
    fix = Fix("Remove the repeat", Remove(), is_safe=True)
    return Finding.on(item, "invalid-keyword-value", Severity.ERROR, message, fix=fix)


def _invalid_type(item: Traced) -> Finding:
    value, meant = item.value, None
    # A YAML key with nothing after it is unfinished, not a way to say null.
    if value is None and item.origin.span.text.strip(": \t\r\n") in ("", "type"):
        message = sentences("`type` has no value", _other_type_advice(""))
    elif value is None:
        message, meant = 'The null type is the string `"null"`. Put it in quotes', "null"
    elif isinstance(value, str):
        meant = _meant_type(value)
        advice = f"Did you mean {code(meant)}?" if meant else _other_type_advice(value)
        message = sentences(f"{code(value)} is not a type", advice)
    else:
        message = f"`type` must be the name of a type, not {_describe_value(item)}"
    # `strings` may as well mean a list of them.
    is_safe = str(value).lower() != f"{meant}s"
    fix = Fix(f'Write `"{meant}"`', ReplaceValue(meant), is_safe) if meant else None
    return Finding.on(item, "invalid-type", Severity.ERROR, message, fix=fix)


def _meant_type(name: str) -> str | None:
    """None for `string[]` or `string|null`, which say more than the type that they resemble."""
    word = name.strip().lower()
    if not word.isalnum() or any(each in word and len(word) > len(each) + 1 for each in TYPE_NAMES):
        return None
    return _TYPE_ALIASES.get(word) or closest_among_few(word, TYPE_NAMES, 0.7)


def _other_type_advice(name: str) -> str:
    if name.endswith("[]"):
        return 'Write `type: "array"`, with the type of its items under `items`'
    if "|" in name or name.endswith("?"):
        return 'For a choice of types write a list, such as `["string", "null"]`'
    if meant := closest_among_few(name, FORMATS, 0.9):
        return f'Write `type: "string"` with `format: "{meant}"`'
    return f"Write {listed([code(each) for each in TYPE_NAMES], 'or')}"


def non_schemas(walk: SchemaWalk) -> Iterator[Finding]:
    for node in walk.non_objects:
        if node.value is True or not is_known(node.value):
            continue
        advice = _as_schema(node.value)
        is_keyword = node.keyword == "properties" and node.name in KEYWORDS
        if is_keyword and (node.name == "type" or not advice):
            advice = f"If `{node.name}` is meant as a keyword, move it out of `properties`"
        message = sentences(
            f"A schema must be an object, not {_describe_value(node.traced)}", advice
        )
        severity = _severity(node.keyword, node.shape.draft)
        yield Finding.on(node.traced, "not-a-schema", severity, message)


def _as_schema(value: Json) -> str:
    return f'Write `{{"type": "{value}"}}`' if value in TYPE_NAMES else ""


def _describe_value(part: Traced) -> str:
    value = part.value
    if isinstance(value, list):
        return "a list" if value else "an empty list"
    return "an object" if isinstance(value, dict) else shown(value)
