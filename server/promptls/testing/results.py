"""How the cases ended, one by one and for each model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from promptls.runner.conversation import Failure, Usage
from promptls.runner.failures import path_text
from promptls.runner.remedies import Remedy
from promptls.testing.cases import Case
from promptls.testing.scoring import Mismatch

_MAX_WRONG_FIELDS = 5


class CaseStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"  # The reply is invalid, refused or wrong.
    SKIPPED = "skipped"  # Nothing that it expects could be checked.
    ERROR = "error"  # It got no reply, which says nothing about the prompt.


class CaseResult(NamedTuple):
    prompt: Path
    case: Case
    # As it is given in `--model`, or else the model that the prompt chose.
    model: str
    # The round of `--repeat`, counted from one.
    repeat: int
    status: CaseStatus
    mismatches: Sequence[Mismatch] = ()
    is_valid: bool = False
    repairs: int = 0
    usage: Usage = Usage()
    seconds: float = 0.0
    trace: Path | None = None
    remedies: Sequence[Remedy] = ()


class ModelSummary(NamedTuple):
    model: str
    runs: int
    valid_at_first_try: int
    # This includes the runs that needed no repair.
    valid_after_repair: int
    # The runs that passed.
    right: int
    failed: int
    skipped: int
    errors: int
    # How many runs got each field wrong, the commonest first.
    wrong_fields: dict[str, int]
    usage: Usage
    # Added up over the runs, which overlap.
    seconds: float


class TestReport(NamedTuple):
    results: Sequence[CaseResult]
    # What kept cases from being run.
    problems: Sequence[Failure]
    # The share of its runs that each prompt must pass with each model.
    min_pass: float
    # How many new replies each recording has got.
    recorded: dict[Path, int]
    seconds: float

    @property
    def counts(self) -> Counter[CaseStatus]:
        return Counter(each.status for each in self.results)

    @property
    def skipped_checks(self) -> int:
        return sum(len(each.case.skipped) for each in self.results)

    @property
    def status(self) -> CaseStatus:
        counts = self.counts
        is_any_checked = counts[CaseStatus.PASSED] or counts[CaseStatus.FAILED]
        if self.problems or counts[CaseStatus.ERROR] or not is_any_checked:
            return CaseStatus.ERROR
        return CaseStatus.FAILED if self.below_min_pass() else CaseStatus.PASSED

    def below_min_pass(self) -> list[tuple[Path, str, float]]:
        """Each prompt and model below `min_pass`, with the share of its runs that passed."""
        passes = defaultdict(list)
        for each in self.results:
            if each.status in (CaseStatus.PASSED, CaseStatus.FAILED):
                passes[each.prompt, each.model].append(each.status is CaseStatus.PASSED)
        rates = ((*key, sum(runs) / len(runs)) for key, runs in passes.items())
        return [each for each in rates if each[2] < self.min_pass]

    def summaries(self) -> list[ModelSummary]:
        by_model = defaultdict(list)
        for each in self.results:
            by_model[each.model].append(each)
        return [_summary(model, results) for model, results in by_model.items()]


def _summary(model: str, results: Sequence[CaseResult]) -> ModelSummary:
    counts = Counter(each.status for each in results)
    valid = [each for each in results if each.is_valid]
    wrong = Counter(field for each in valid for field in _fields(each.mismatches))
    return ModelSummary(
        model,
        runs=len(results),
        valid_at_first_try=sum(not each.repairs for each in valid),
        valid_after_repair=len(valid),
        right=counts[CaseStatus.PASSED],
        failed=counts[CaseStatus.FAILED],
        skipped=counts[CaseStatus.SKIPPED],
        errors=counts[CaseStatus.ERROR],
        wrong_fields=dict(wrong.most_common(_MAX_WRONG_FIELDS)),
        usage=reduce(Usage.plus, (each.usage for each in results), Usage()),
        seconds=sum(each.seconds for each in results),
    )


def _fields(mismatches: Iterable[Mismatch]) -> Iterable[str]:
    """The items of a list count as one field, as in `$.lines[*].price`."""
    return dict.fromkeys(
        "$" + "".join("[*]" if isinstance(s, int) else path_text((s,))[1:] for s in each.path)
        for each in mismatches
        if each.path
    )
