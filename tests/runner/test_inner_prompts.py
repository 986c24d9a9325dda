"""An inner prompt that fails is never passed over in silence."""

import pytest

from support.model_server import Fault, Reply
from support.scripts import CITY, LYON

ASK = CITY + 'const result = await runPrompt("Which?", { responseSchema: city, maxDataRepairs: 0 })'
BAD = '{"name": "Lyon", "size": "big"}'


@pytest.mark.parametrize(
    ("answer", "status", "said"),
    [
        (LYON, 0, "The script finished"),
        (BAD, 1, "a.genai.mjs:5:"),
        (Reply(refusal="No."), 1, "refused: 1 inner prompt failed: The model refused"),
        (Fault(400), 2, "HTTP 400"),
    ],
)
def test_a_script_with_no_final_request_ends_as_its_worst_prompt(project, answer, status, said):
    script = f'{ASK}; await runPrompt("Next."); await workspace.writeText("a.txt", "")'
    ran = project.run(script, answer, "Fine.", flags=["--apply-edits"])
    assert (ran.exit, ran.stdout) == (status, "")
    assert said in ran.stderr
    assert (project.folder / "a.txt").exists() == (status == 0)


def test_a_valid_final_reply_still_mentions_the_prompt_that_failed(project):
    ran = project.run(f"{ASK}\n$`Go on.`", BAD, "Done.")
    assert (ran.exit, ran.stdout) == (0, "Done.\n")
    assert "1 inner prompt failed: The reply has 1 error" in ran.stderr


@pytest.mark.parametrize(
    ("then", "status", "said"),
    [("throw result.error", 1, "invalid: 1 inner prompt"), ("result.json.name", 2, "TypeError")],
)
def test_a_script_that_stops_over_invalid_data_shows_what_was_wrong(project, then, status, said):
    ran = project.run(f"{ASK}\n{then}", BAD)
    assert ran.exit == status
    assert said in ran.stderr
    assert ran.stderr.count("$.size: must be an integer") == 1
