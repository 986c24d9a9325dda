"""A test case, in whichever format it was written."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.text.source import Span

Comparison = Literal["be", "contain", "start with", "end with"]


class TextCheck(NamedTuple):
    """Something that the text of the reply must, or must not, do."""

    comparison: Comparison
    expected: str
    span: Span
    ignores_case: bool = True
    is_negated: bool = False
    # The name that the file gives to it, if any.
    name: str | None = None


class Skipped(NamedTuple):
    """An evaluator or assertion that promptls cannot run."""

    message: str
    span: Span


class Case(NamedTuple):
    name: str
    span: Span
    vars: Mapping[str, Json] = {}
    # Names in `vars` that are no error if the prompt has no such input, such as `expected`.
    ignorable_vars: Collection[str] = ()
    var_files: Mapping[str, Path] = {}
    # Names and globs for `env.files`, and the folders in which they are looked for, in order.
    files: Sequence[str] = ()
    folders: Sequence[Path] = ()
    expect: Traced | None = None
    expect_schema: Traced | None = None
    text_checks: Sequence[TextCheck] = ()
    skipped: Sequence[Skipped] = ()
    # False if its inputs cannot be given to the prompt. `skipped` then says why.
    can_run: bool = True

    @property
    def is_unchecked(self) -> bool:
        """True if the case has checks, and promptls can run none of them."""
        return bool(self.skipped) and not (self.expect or self.expect_schema or self.text_checks)
