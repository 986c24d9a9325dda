"""Steps that the rewrites of several libraries share."""

from collections.abc import Callable, Hashable
from functools import cache

from promptls.model.finding import Anchor
from promptls.model.request import Rewrite, Sent
from promptls.model.schema import DEFINITION_KEYWORDS, map_subschemas, resolve_reference, walk
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown, is_complete
from promptls.schemas.api_call import OPENAI_PROVIDERS
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.text.limits import MAX_INLINED_DEPTH, MAX_INLINED_SCHEMAS

USE_PAIRS = "Use a list of objects with a key and a value"
# What a helper does when it closes an object. Each completes "`helper` …".
CLOSES_MAP = f"closes this map, so it can only come back empty. {USE_PAIRS}"
CLOSES_OBJECT = "closes this object, so no extra key can come back. List the keys you need"

# The values of `format` that frameworks keep for OpenAI's strict mode.
OPENAI_FORMATS = (
    *("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"),
)


@cache
def make_rewrite(helper: str, step: Callable[..., Traced | Sent], *options: Hashable) -> Rewrite:
    """Makes a rewrite of one step, which takes `options` after a `RewriteStep`'s arguments.

    Equal arguments give one object, so that a schema which many calls send is checked once.
    """

    def apply(schema: Traced, provider: str) -> Sent:
        report = RewriteFindings(helper)
        result = step(schema, report, provider, *options)
        if not isinstance(result, Sent):
            return report.sent(result)
        own = report.sent(result.schema)
        return result._replace(
            findings=[*own.findings, *result.findings],
            is_refused=own.is_refused or result.is_refused,
        )

    return Rewrite(helper, apply)


def runs_openai_api(provider: str) -> bool:
    return provider in OPENAI_PROVIDERS


def not_modelled(schema: Traced, report: RewriteFindings, target: str) -> Traced:
    """Returns an unknown, since the library's conversion for `target` is not modelled."""
    reason = f"its conversion for `{target}` is not modelled"
    report.cannot_tell(schema, reason)
    return schema.derived(Unknown(reason))


def each_node(schema: Traced, change: Callable[[Traced], Traced]) -> Traced:
    """`change` applied to every schema object, innermost first."""
    if not isinstance(schema.value, dict):
        return schema
    return change(map_subschemas(schema, lambda part: each_node(part, change)))


def map_children(holder: Traced, change: Callable[[Traced], Traced]) -> Traced:
    """Applies `change` to each member of an object, or to each item of a list."""
    if isinstance(holder.value, dict):
        return holder.changed({key: change(each) for key, each in holder.members().items()})
    if isinstance(holder.value, list):
        return holder.rebuilt([change(each) for each in holder.items()])
    return holder


def without(node: Traced, *keywords: str) -> Traced:
    is_changed = isinstance(node.value, dict) and not node.value.keys().isdisjoint(keywords)
    return node.changed({}, without=keywords) if is_changed else node


def only(node: Traced, *keywords: str) -> Traced:
    return without(node, *(each for each in node.members() if each not in keywords))


def renamed(node: Traced, old: str, new: str) -> Traced:
    return node.changed({new: node[old]}, without=[old]) if old in node.value else node


def const_as_enum(node: Traced, includes_null: bool = False) -> Traced:
    """Writes `const` as an `enum` of one value. Most libraries skip `const: null`."""
    const = node.get("const")
    if const is None or (const.value is None and not includes_null):
        return node
    return node.changed({"enum": const.derived([const])}, without=["const"])


def one_of_as_any_of(node: Traced) -> Traced:
    return node if "anyOf" in node.value else renamed(node, "oneOf", "anyOf")


def branches(node: Traced) -> list[Traced]:
    """The items of its `anyOf`, if it has one."""
    union = node.get("anyOf")
    return union.items() if union else []


def has_type(node: Traced, name: str) -> bool:
    """Whether its `type` is this one name. A list of types does not count."""
    return isinstance(node.value, dict) and node.value.get("type") == name


def has_non_string(values: Traced) -> bool:
    """Whether a list, such as an `enum`, certainly holds something other than a string."""
    return any(not isinstance(each.value, str | Unknown) for each in values.items())


def object_with_one_field(name: str, field: Json) -> JsonObject:
    """The closed object in which libraries wrap a root that is not an object."""
    return {
        "type": "object",
        "properties": {name: field},
        "required": [name],
        "additionalProperties": False,
    }


def non_null_branches(node: Traced) -> list[Traced]:
    return [each for each in branches(node) if each.value != {"type": "null"}]


def all_required(node: Traced) -> Traced:
    properties = node.value.get("properties")
    return node.changed({"required": list(properties)}) if isinstance(properties, dict) else node


def is_open_object(node: JsonObject) -> bool:
    """Whether it is meant to take keys that it does not list."""
    extra = node.get("additionalProperties")
    if extra is True or isinstance(extra, dict) or "patternProperties" in node:
        return True
    has_no_fields = node.get("type") == "object" and "properties" not in node
    return has_no_fields and extra is None and is_complete(node)


def has_open_object(schema: Traced) -> bool:
    return any(is_open_object(node) for _, node in walk(schema.value))


def closed(node: Traced, report: RewriteFindings) -> Traced:
    """Sets `additionalProperties: false` on an object, and warns if that changes its meaning."""
    if node.value.get("type") != "object" or node.value.get("additionalProperties") is False:
        return node
    if is_open_object(node.value) and not node.value.get("properties"):
        report.loses(node, CLOSES_MAP)
    elif is_open_object(node.value):
        report.loses(node.get("additionalProperties") or node, CLOSES_OBJECT)
    return node.changed({"additionalProperties": False})


def report_emptied_map(node: Traced, report: RewriteFindings) -> None:
    """Warns of a map, in a rewrite that drops `additionalProperties` or sets it to false."""
    others = node.get("additionalProperties")
    has_no_fields = not node.value.get("properties") and is_complete(node.value)
    if others and has_no_fields and (others.value is True or isinstance(others.value, dict)):
        how = "sends this map as an object with no keys, so it comes back empty"
        report.loses(others, f"{how}. {USE_PAIRS}", Anchor.KEY)


class InliningLimit:
    """Inlining references can make a schema grow exponentially, so each rewrite keeps count."""

    def __init__(self) -> None:
        self._visited = 0

    def is_passed(self, depth: int) -> bool:
        """Counts one more schema, at this depth."""
        self._visited += 1
        return depth > MAX_INLINED_DEPTH or self._visited > MAX_INLINED_SCHEMAS


def inlined(
    schema: Traced,
    on_limit: Callable[[Traced], Traced],
    on_cycle: Callable[[Traced, Traced], Traced],
    keeps_siblings: bool = False,
) -> Traced:
    """Replaces each reference by its target, and drops the definitions.

    `on_limit` gives what is sent for a part past the limits, and `on_cycle` for a recursive
    reference and its target. With `keeps_siblings`, the keywords beside a reference win.
    """
    visited = 0

    def visit(node: Traced, entered: tuple[str, ...], depth: int) -> Traced:
        nonlocal visited
        visited += 1
        if not isinstance(node.value, dict):
            return node
        if depth > MAX_INLINED_DEPTH or visited > MAX_INLINED_SCHEMAS:
            return on_limit(node)
        reference = node.value.get("$ref")
        found = resolve_reference(schema.value, reference) if isinstance(reference, str) else None
        if found is None or keeps_siblings:
            node = without(node, *DEFINITION_KEYWORDS)
            node = map_subschemas(node, lambda part: visit(part, entered, depth + 1))
        if found is None:
            return node
        if reference in entered:
            return on_cycle(node, schema.at(found[0]))
        target = visit(schema.at(found[0]), (*entered, str(reference)), depth + 1)
        siblings = without(node, "$ref").members() if keeps_siblings else {}
        return target.changed(siblings) if siblings and isinstance(target.value, dict) else target

    has_references = any("$ref" in node for _, node in walk(schema.value))
    return visit(schema, (), 0) if has_references else without(schema, *DEFINITION_KEYWORDS)


def with_root_inlined(schema: Traced) -> Traced:
    """The root of a recursive model is only a reference. This copies its target there."""
    name = str(schema.value.get("$ref")).removeprefix("#/$defs/")
    held = schema.get("$defs")
    target = held and held.get(name)
    if not target or not isinstance(target.value, dict):
        return schema
    return schema.changed(target.members(), without=["$ref"])
