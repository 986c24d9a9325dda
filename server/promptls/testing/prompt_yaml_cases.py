"""The cases of a `.prompt.yml` file: each row of `testData`, with every evaluator."""

import re
from collections.abc import Iterator

from promptls.model.traced import Traced
from promptls.readers.prompt_yaml import document_of
from promptls.readers.reading_builder import non_null, one_or_many
from promptls.runner.json_text import as_text
from promptls.runner.sources.prompt_yaml import VARIABLE, row_label
from promptls.testing.cases import Case, Comparison, Skipped, TextCheck
from promptls.text.source import Source
from promptls.text.wording import code

# As in `gh models eval`, an evaluator uses only the first of these that it has, and only `equals`
# is case-sensitive.
_COMPARISONS: dict[str, Comparison] = {
    "equals": "be",
    "contains": "contain",
    "startsWith": "start with",
    "endsWith": "end with",
}


def cases_in(source: Source) -> list[Case]:
    """Raises `Malformed`."""
    document = document_of(source)
    rows, evaluators = (one_or_many(document.get(key)) for key in ("testData", "evaluators"))
    return [_case(number, row, evaluators) for number, row in enumerate(rows, 1)]


def _case(number: int, row: Traced, evaluators: list[Traced]) -> Case:
    values = row.value if isinstance(row.value, dict) else {}  # The run will refuse the file.
    found = [each for evaluator in evaluators for each in _checks(evaluator, row)]
    if "expected" in values and not evaluators:
        advice = 'Add one such as `string: {contains: "{{expected}}"}`'
        message = f"`expected` is not compared, as there are no `evaluators`. {advice}"
        found.append(Skipped(message, row.origin.span.source.line(0)))
    return Case(
        row_label(number, values),
        row.origin.span.first_line(),
        values,
        ignorable_vars=values.keys(),
        text_checks=[each for each in found if isinstance(each, TextCheck)],
        skipped=[each for each in found if isinstance(each, Skipped)],
    )


def _checks(evaluator: Traced, row: Traced) -> Iterator[TextCheck | Skipped]:
    name, string = non_null(evaluator, "name"), non_null(evaluator, "string")
    title = f"The evaluator {code(str(name.value))}" if name else "An evaluator"
    span = evaluator.origin.span.first_line()
    if string is None:
        yield Skipped(f"{title} is not run: only `string` evaluators are", span)
        return
    keys = [key for key in _COMPARISONS if non_null(string, key)]
    if not keys:
        yield Skipped(f"{title} has no `equals`, `contains`, `startsWith` or `endsWith`", span)
        return
    for key in string.members():
        if key != keys[0]:
            yield Skipped(f"{title} is run with {code(keys[0])} alone, not {code(key)}", span)
    template, values = as_text(string[keys[0]].value), row.members()
    row_span = row.origin.span.first_line()
    if missing := [each for each in VARIABLE.findall(template) if each not in values]:
        yield Skipped(f"{title} is not run: the row has no {code(missing[0])}", row_span)
    elif expected := re.sub(VARIABLE, lambda tag: as_text(values[tag[1]].value), template):
        check = TextCheck(_COMPARISONS[keys[0]], expected, row_span, keys[0] != "equals")
        yield check._replace(name=str(name.value) if name else None)
    else:
        yield Skipped(f"{title} is not run: it has no text to look for", row_span)
