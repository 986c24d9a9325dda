"""The cases in the `tests` option of a script. They are read from its text, without running it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from promptls.model.traced import Traced
from promptls.model.values import is_known
from promptls.readers.genaiscript.script import Script
from promptls.readers.reading_builder import non_null, one_or_many
from promptls.runner.json_text import as_text
from promptls.testing.cases import Case, Comparison, Skipped, TextCheck
from promptls.text.files import Loader
from promptls.text.source import Source
from promptls.text.wording import code

_INPUTS = ("vars", "files")
_DESCRIPTIONS = ("name", "description")
# The assertions that compare text, and whether each ignores case. Each also has a `not-` form.
_ASSERTIONS: dict[str, tuple[Comparison, bool]] = {
    "equals": ("be", False),
    "contains": ("contain", False),
    "icontains": ("contain", True),
    "starts-with": ("start with", False),
}
_WRITE_IT_OUT = "Write it out, or move it to a `.cases.yaml` file"


def cases_in(source: Source, loader: Loader, project: Path) -> list[Case]:
    """Raises `Malformed`."""
    if b"tests" not in source.data and b"import" not in source.data:
        return []
    tests = Script(source, loader).option("tests")
    folders = [project, source.path.parent]
    return [_case(number, test, folders) for number, test in enumerate(one_or_many(tests), 1)]


def _case(number: int, test: Traced, folders: Sequence[Path]) -> Case:
    names = (test.value.get(key) for key in _DESCRIPTIONS if isinstance(test.value, dict))
    name = next((each for each in names if isinstance(each, str)), f"test {number}")
    case = Case(name, test.origin.span.first_line())
    if reason := _why_it_cannot_run(test):
        return case._replace(skipped=[Skipped(f"The test {reason}", case.span)], can_run=False)
    found = [each for key, member in test.members().items() for each in _checks(key, member)]
    return case._replace(
        vars=test.value.get("vars") or {},
        files=[each.value for each in one_or_many(test.get("files"))],
        folders=folders,
        text_checks=[each for each in found if isinstance(each, TextCheck)],
        skipped=[each for each in found if isinstance(each, Skipped)],
    )


def _why_it_cannot_run(test: Traced) -> str:
    if isinstance(test.value, str):
        return f"is in another file, which is not read. {_WRITE_IT_OUT}"
    has_known_keys = isinstance(test.value, dict) and getattr(test.value, "rest", None) is None
    if not has_known_keys or not all(is_known(test.value.get(key)) for key in _INPUTS):
        return f"is not known without running the script. {_WRITE_IT_OUT}"
    if non_null(test, "workspaceFiles"):
        return "has `workspaceFiles`, which promptls does not support. Use `files`"
    if not isinstance(test.value.get("vars"), dict | None):
        return "has `vars` that are not an object"
    if not all(isinstance(each.value, str) for each in one_or_many(test.get("files"))):
        return "has `files` that are not names"
    return ""


def _checks(key: str, member: Traced) -> Iterator[TextCheck | Skipped]:
    if key in (*_INPUTS, *_DESCRIPTIONS):
        return
    for entry in one_or_many(member):
        span = entry.origin.span.first_line()
        if not is_known(entry.value):
            yield Skipped(f"{code(key)} is not known without running the script", span)
        elif key in ("keywords", "forbidden"):
            yield TextCheck("contain", as_text(entry.value), span, is_negated=key == "forbidden")
        elif key == "asserts" and isinstance(entry.value, dict):
            yield _assertion(entry)
        else:
            yield Skipped(f"{code(key)} is not checked: promptls does not support it", span)


def _assertion(entry: Traced) -> TextCheck | Skipped:
    kind, expected = str(entry.value.get("type")), entry.value.get("value")
    span, plain = entry.origin.span.first_line(), kind.removeprefix("not-")
    if plain not in _ASSERTIONS or not isinstance(expected, str) or "transform" in entry.value:
        return Skipped(f"The assertion {code(kind)} is not run: only plain text is compared", span)
    comparison, ignores_case = _ASSERTIONS[plain]
    return TextCheck(comparison, expected, span, ignores_case, is_negated=plain != kind)
