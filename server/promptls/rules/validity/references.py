"""References that lead nowhere, or round in a circle."""

from collections.abc import Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.intents import Fix, ReplaceValue
from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.model.values import Json, pointer_text
from promptls.rules.cycles import closing_references
from promptls.rules.objection import sentences
from promptls.rules.spelling import likeliest
from promptls.rules.survey import Survey
from promptls.syntax.references import Dangling, Elsewhere, Target
from promptls.text.wording import code

# They apply their schemas to the value itself, not to a part of it.
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if")


def unresolved_references(survey: Survey) -> Iterator[Finding]:
    definitions = None
    for node, outcome in survey.references:
        if outcome is None or (isinstance(outcome, Target) and _may_be_schema(outcome.value)):
            continue
        if definitions is None:
            definitions = _definitions(survey.resolver.document.value)
        reference = node["$ref"]
        name = reference.value.replace("#", "/").rpartition("/")[2]
        if isinstance(outcome, Elsewhere):
            # Only the forgotten `#` of a local reference tells it from a URI.
            meant = definitions.get(name)
            if not (meant and meant.endswith(reference.value)):
                message = (
                    f"{code(reference.value)} cannot be checked because it is not a local file"
                )
                yield Finding.on(reference, "unresolved-schema", Severity.INFO, message)
                continue
            reason = "a reference within the schema starts with `#`"
        else:
            reason = (
                outcome.reason if isinstance(outcome, Dangling) else "what is there is no schema"
            )
            is_local = reference.value.startswith("#")
            meant = definitions.get(name) or definitions.get(likeliest(name, definitions) or "")
            meant = meant if is_local and meant != reference.value else None
        message = sentences(
            f"{code(reference.value)} leads nowhere: {reason}",
            f"Did you mean {code(meant)}?" if meant else "",
        )
        fix = Fix(f"Refer to {code(meant)}", ReplaceValue(meant), is_safe=False) if meant else None
        yield Finding.on(reference, "dangling-ref", Severity.ERROR, message, fix=fix)


def _may_be_schema(value: Json) -> bool:
    return isinstance(value, bool) or not isinstance(value, (str, int, float, list, type(None)))


def _definitions(root: Json) -> dict[str, str]:
    """The reference to each top-level definition, by its name."""
    return {
        name: "#" + pointer_text((keyword, name)).replace("%", "%25")
        for keyword in DEFINITION_KEYWORDS
        if isinstance(root, dict) and isinstance(root.get(keyword), dict)
        for name in root[keyword]
    }


def reference_loops(survey: Survey) -> Iterator[Finding]:
    for node, _ in closing_references(survey, through=lambda node: node.keyword in _IN_PLACE):
        message = "This reference comes back to itself with no property or item in between"
        yield Finding.on(node["$ref"], "ref-loop", Severity.ERROR, message)
