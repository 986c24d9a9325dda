"""The summary of a run. The server words it, so that every client shows the same."""

from collections.abc import Iterator

from promptls.model.values import JsonObject
from promptls.text.wording import counted

_VERDICTS = {"valid": "Valid", "invalid": "Invalid", "refused": "Refused", "error": "Failed"}
_TEST_VERDICTS = {"valid": "Passed", "invalid": "Failed", "error": "Could not test"}


def summary_of(record: JsonObject) -> JsonObject:
    outcome = record["outcome"]
    is_valid = outcome["status"] == "valid"
    # "The reply is valid" above the data would only repeat the verdict.
    is_obvious = is_valid and record["line"] is None and bool(outcome.get("text"))
    failed = [each for each in outcome["conversations"] if each["status"] != "valid"]
    return {
        "verdict": verdict(record),
        "tone": "warning" if is_valid and _caveat(record) else outcome["status"],
        "summary": None if is_obvious else outcome["message"],
        # A run that failed already lists these among its errors.
        "failedPrompts": [
            {"message": f"{_name(each)}: {each['message']}", "location": each["location"]}
            for each in (failed if is_valid else ())
        ],
        "replies": [*_replies(outcome)],
    }


def verdict(record: JsonObject) -> str:
    outcome = record["outcome"]
    status, provider = outcome["status"], outcome.get("verdicts", {}).get("provider")
    if record["test"]:
        word = _TEST_VERDICTS[status]
    elif (provider, status) in (("accepted", "valid"), ("rejected", "refused")):
        word = provider.capitalize()
    elif status == "valid" and not (outcome["type"] or {"data", "rows"} & outcome.keys()):
        word = "Done"  # Nothing was validated.
    else:
        word = _VERDICTS[status]
    return word + _caveat(record) if status == "valid" else word


def _caveat(record: JsonObject) -> str:
    """What a plain "Valid" would hide."""
    outcome = record["outcome"]
    if failed := outcome["conversation_counts"]["failed"]:
        return f", but {counted(failed, 'inner prompt')} failed"
    if skipped := outcome.get("counts", {}).get("skipped_checks"):
        return f", with {counted(skipped, 'check')} skipped"
    if warnings := outcome["warnings"]:
        return f", with {counted(len(warnings), 'warning')}"
    # A prompt's notes say that something was left out. Those of **Try** are no caveat.
    notes = outcome["notes"] if record["line"] is None else ()
    return f", with {counted(len(notes), 'note')}" if notes else ""


def _replies(outcome: JsonObject) -> Iterator[JsonObject]:
    """Every reply, unless the only one is the result itself."""
    conversations, total = outcome["conversations"], outcome["conversation_counts"]["total"]
    is_valid = outcome["status"] == "valid"
    for conversation in conversations:
        rounds = conversation["rounds"]
        if total == len(rounds) == 1 and rounds[0]["reply"] == outcome.get("text"):
            return
        for number, each in enumerate(rounds, 1):
            failures = each["failures"]
            has_failed = number == len(rounds) and conversation["status"] != "valid"
            title = [
                _name(conversation) if total > 1 or conversation["label"] else None,
                f"Reply {number}",
                counted(len(failures), "error") if failures else None,
                conversation["status"] if has_failed and not failures else None,
            ]
            yield {
                "title": " · ".join(filter(None, title)),
                "text": each["reply"],
                # The last errors of a run that failed are shown with its verdict.
                "failures": [] if has_failed and not is_valid else failures,
                "open": has_failed or (is_valid and bool(failures)),
            }
    if left_out := total - len(conversations):
        more = counted(left_out, "more conversation")
        yield {"title": more, "text": "The trace has them all.", "failures": [], "open": False}


def _name(conversation: JsonObject) -> str:
    return str(conversation["label"] or f"Prompt {conversation['number']}")
