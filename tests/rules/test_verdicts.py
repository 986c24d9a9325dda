import json
from pathlib import Path

import pytest

from support.markers import analyse

LINES = (Path(__file__).parent / "verdicts" / "verdicts.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


def cases(verdict):
    chosen = [case for case in CASES if case["verdict"] == verdict]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def findings(case):
    text = json.dumps(case["definition"], indent=2)
    return analyse(text, "case.json", provider=case["provider"]).findings


@cases("reject")
def test_a_rejection_is_found_at_its_pointer(case):
    enough = {"error"} if case["confidence"] == "high" else {"error", "warning"}
    assert case["pointer"] in [each.pointer for each in findings(case) if each.severity in enough]


@cases("accept")
def test_an_accepted_definition_has_no_error(case):
    assert [each.message for each in findings(case) if each.severity == "error"] == []
