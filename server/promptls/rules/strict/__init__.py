"""What providers refuse or ignore. These rules see the schema as it is sent.

Each one finds a keyword or a feature, and asks the audience who minds.
"""

from collections.abc import Iterator

from promptls.rules.objection import Objection
from promptls.rules.strict import (
    arrays,
    constraints,
    limits,
    literals,
    objects,
    property_names,
    reasoning,
    recursion,
    references,
    required,
    root,
    strings,
    types,
    unions,
)
from promptls.rules.survey import Survey

RULES = (
    constraints.unsupported_keyword,
    constraints.conditional_keyword,
    strings.unsupported_format,
    strings.unsupported_pattern,
    objects.open_object,
    objects.empty_object,
    required.unmatched_required,
    property_names.invalid_property_name,
    reasoning.reasoning_property,
    types.missing_type,
    types.type_list,
    arrays.missing_items,
    arrays.items_list,
    unions.any_of_sibling,
    unions.unsupported_all_of,
    literals.unsupported_literal,
    literals.case_in_enum,
    literals.enum_beside_type_list,
    references.ref_siblings,
    references.mixed_definitions,
    references.malformed_id,
)


def check_whole(survey: Survey) -> Iterator[Objection]:
    yield from root.invalid_root(survey.root)
    yield from limits.exceeded_limits(survey)
    if survey.non_objects:
        yield from types.true_schemas(survey)
    if survey.references:
        yield from references.unsupported_targets(survey)
        yield from recursion.unsupported_recursion(survey)
