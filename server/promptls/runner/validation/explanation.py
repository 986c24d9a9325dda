"""Errors of validation as short sentences in JSON's terms, which a model can act on."""

from collections.abc import Iterable, Iterator

from jsonschema import ValidationError

from promptls.runner.json_text import brief
from promptls.text.wording import listed

# Each takes the value of its keyword.
_REQUIREMENTS = {
    "const": "must be {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have a length of at least {}",
    "maxLength": "must have a length of at most {}",
    "minItems": "must have at least {} item(s)",
    "maxItems": "must have at most {} item(s)",
    "minProperties": "must have at least {} key(s)",
    "maxProperties": "must have at most {} key(s)",
    "format": "must have the format {}",
    "contains": "must have an item that fits {}",
    "not": "must not fit {}",
}
# A model that left out the zone cannot tell from the format's name what is wrong.
_EXAMPLES = {"date-time": "2030-01-31T09:30:00Z", "time": "09:30:00Z", "duration": "P1DT2H"}
_MOST_CHOICES = 30


def innermost(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """The errors, with each union's replaced by those of the branch that was clearly meant."""
    for error in errors:
        branches = list(_by_branch(error).values())
        if len(branches) > 1:
            branches = [each for each in branches if not any(map(_is_wrong_type, each))]
        if len(branches) > 1:
            branches = [each for each in branches if not any(map(_is_wrong_tag, each))]
        if len(branches) == 1:
            yield from innermost(branches[0])
        else:
            yield error


def explain(error: ValidationError) -> str:
    keyword, asked = str(error.validator), error.validator_value
    if error.validator is None:
        return "is not allowed here"
    if keyword == "format" and asked in _EXAMPLES:
        return f"must have the format {brief(asked)}, as in {brief(_EXAMPLES[str(asked)])}"
    if keyword in _REQUIREMENTS:
        return _REQUIREMENTS[keyword].format(brief(asked))
    if keyword == "pattern":
        return f"must match /{asked}/"
    if keyword == "type":
        return f"must be {_types([error])}"
    if keyword == "enum" and isinstance(asked, list) and asked:
        more = ["…"] if len(asked) > _MOST_CHOICES else []
        return f"must be {listed([*map(brief, asked[:_MOST_CHOICES]), *more], 'or')}"
    if keyword in ("anyOf", "oneOf"):
        return _explain_union(error)
    return error.message if len(error.message) < 200 else f"breaks `{keyword}`"


def _explain_union(error: ValidationError) -> str:
    firsts = [errors[0] for errors in _by_branch(error).values()]
    if not firsts:
        return "must fit only one of the alternatives, but fits several"
    if all(map(_is_wrong_type, firsts)):
        return f"must be {_types(firsts)}"
    reasons = [
        " ".join([*(f"`{step}`" for step in list(each.relative_path)[-1:]), explain(each)])
        for each in firsts[:5]
    ]
    return f"fits none of the alternatives: {'; or '.join(dict.fromkeys(reasons))}"[:500]


def _types(errors: list[ValidationError]) -> str:
    asked = [error.validator_value for error in errors]
    names = [str(name) for each in asked for name in (each if isinstance(each, list) else [each])]
    articles = {"null": "", "object": "an ", "array": "an ", "integer": "an "}
    return listed([articles.get(name, "a ") + name for name in dict.fromkeys(names)], "or")


def _by_branch(error: ValidationError) -> dict[object, list[ValidationError]]:
    branches: dict[object, list[ValidationError]] = {}
    for inner in error.context or ():
        # The error of a branch that is `false` has no path.
        branches.setdefault(next(iter(inner.relative_schema_path), None), []).append(inner)
    return branches


def _is_wrong_type(error: ValidationError) -> bool:
    return error.validator == "type" and not error.relative_path


def _is_wrong_tag(error: ValidationError) -> bool:
    """Whether it is the property that tells the branches apart that does not fit."""
    asked = error.validator_value
    is_single = error.validator == "enum" and isinstance(asked, list) and len(asked) == 1
    return len(error.relative_path) == 1 and (is_single or error.validator == "const")
