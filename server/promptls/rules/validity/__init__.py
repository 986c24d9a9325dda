"""Mistakes in any schema, wherever it goes. These rules see the schema as its author means it."""

from collections.abc import Iterator

from promptls.model.finding import Finding
from promptls.rules.survey import Survey
from promptls.rules.validity import (
    bounds,
    keys,
    literals,
    malformed,
    patterns,
    references,
    required,
    unknowns,
)

RULES = (
    malformed.malformed_value,
    unknowns.unknown_value,
    keys.misspelt_keyword,
    keys.misplaced_property,
    keys.misplaced_keyword,
    keys.inapplicable_keyword,
    required.undeclared_required,
    patterns.invalid_pattern,
    bounds.contradictory_bounds,
    bounds.boolean_bound,
    literals.faulty_enum,
    literals.mismatched_const,
    literals.mismatched_default,
)


def check_whole(survey: Survey) -> Iterator[Finding]:
    if survey.non_objects or survey.irregular:
        yield from malformed.non_schemas(survey)
        yield from unknowns.unknown_schemas(survey)
        yield from keys.duplicate_keys(survey)
    if survey.references:
        yield from references.unresolved_references(survey)
        yield from references.reference_loops(survey)
