"""Replies from an earlier run, or from a file, in place of a model."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, get_args

from promptls.model.values import JsonObject
from promptls.runner.conversation import Conversation, Message, ToolCall
from promptls.runner.json_text import first_difference
from promptls.runner.models.exchange import Finish, Reply
from promptls.runner.output.journal import read_journal
from promptls.runner.output.run_folder import MANIFEST, read_manifest
from promptls.runner.source import RunError
from promptls.text.files import Files, UnreadableFile
from promptls.text.wording import code

_RECORD_AGAIN = "Record it again with `--out`"


class RecordedReply(NamedTuple):
    reply: Reply
    # The fingerprint of the messages that tools and chat participants had added before this reply.
    # Folders from 0.1 lack it.
    script_fingerprint: str | None = None


class Recording(NamedTuple):
    """The replies of one conversation."""

    # A hash of its first messages, since conversations that overlap may start in any order.
    fingerprint: str
    model: str | None
    turns: list[RecordedReply]
    # Tells apart conversations with the same messages, such as one for each of several models.
    variant: str = ""
    # The text of its first messages, only to show what has changed. Older folders lack it.
    prompt: str = ""

    @classmethod
    def start(cls, conversation: Conversation, redact: Callable[[str], str]) -> "Recording":
        """A recording that has no model and no reply yet."""
        options, response = conversation.options, conversation.response
        settings = [options.model, options.own_model, options.temperature, options.seed]
        variant = _digest([*settings, options.effort, response and response.schema.value])
        prompt = "\n".join(message.text for message in conversation.messages)
        return cls(fingerprint(conversation.messages), None, [], variant, redact(prompt))

    def to_json(self) -> JsonObject:
        replies = [
            {
                "text": reply.text,
                "finish": reply.finish,
                "tool_calls": [list(call[:3]) for call in reply.tool_calls],
                "heard": script_fingerprint,
            }
            for reply, script_fingerprint in self.turns
        ]
        facts = {name: value for name, value in self._asdict().items() if name != "turns"}
        return facts | {"replies": replies}


def fingerprint(messages: Sequence[Message]) -> str:
    """Saved run folders hold it, so it must never change."""
    return _digest([(message.role, message.text, message.images) for message in messages])


def _digest(content: object) -> str:
    return sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]


class Replay:
    def __init__(self, path: Path) -> None:
        self._path = path.parent if path.name == MANIFEST else path
        self._only_reply: str | None = None
        self._unused: dict[str, list[Recording]] = defaultdict(list)
        self._variants: dict[str, set[str]] = defaultdict(set)
        try:
            if self._path.is_dir():
                for recording in map(_recording, _saved_conversations(self._path)):
                    self._unused[recording.fingerprint].append(recording)
                    self._variants[recording.fingerprint].add(recording.variant)
            else:
                self._only_reply = Files().read(path).text
        except UnreadableFile as error:
            raise RunError(f"{path} cannot be replayed: {error}") from None
        except (LookupError, TypeError):
            raise RunError(f"{self._path / MANIFEST} is damaged. Record the run again") from None

    def take(self, wanted: Recording, conversation: Conversation) -> Recording:
        """The conversation that began with the same messages. A single file serves them all."""
        if self._only_reply is not None:
            return wanted._replace(turns=[RecordedReply(Reply(self._only_reply))])
        same = self._unused[wanted.fingerprint]
        if not same:
            raise self.changed(conversation, self._difference(wanted.prompt))
        found = next((each for each in same if each.variant == wanted.variant), same[0])
        # Where these messages went with only one schema and model, those are free to change.
        if found.variant != wanted.variant and len(self._variants[wanted.fingerprint]) > 1:
            difference = "its messages went with several schemas or models, but not with this one"
            raise self.changed(conversation, difference)
        same.remove(found)
        return found

    def changed(self, conversation: Conversation, difference: str) -> RunError:
        name = f"The prompt {code(conversation.label)}" if conversation.label else "The prompt"
        message = f"{name} is not one that {self._path} recorded: {difference}. {_RECORD_AGAIN}"
        return RunError.at(conversation.site, message)

    def exhausted(self) -> RunError:
        return RunError(f"The prompt needs more replies than {self._path} has. {_RECORD_AGAIN}")

    def _difference(self, prompt: str) -> str:
        """The first line that the most similar recording does not have."""
        lines = [line for line in prompt.split("\n") if line.strip()]
        recorded = (each.prompt for same in self._unused.values() for each in same)
        distinct = set(lines)
        closest = max(recorded, key=lambda each: len(distinct & set(each.split("\n"))), default="")
        old_lines = [line for line in closest.split("\n") if line.strip()]
        if not old_lines:
            return f"it says {_excerpt(' '.join(lines), 0, 200)}"
        for new, old in zip_longest(lines, old_lines, fillvalue=""):
            if new != old:
                start = max(0, first_difference(new, old) - 30)
                return f"it has {_excerpt(new, start)} where that has {_excerpt(old, start)}"
        return "its images, roles or blank lines differ"


def _excerpt(text: str, start: int, length: int = 70) -> str:
    shown = ("…" if start else "") + text[start : start + length]
    return json.dumps(shown + ("…" if len(text) > start + length else ""), ensure_ascii=False)


def _saved_conversations(folder: Path) -> list[JsonObject]:
    """A batch keeps them with its rows. Of a row that was asked again, the last try counts."""
    manifest = read_manifest(folder)
    if "batch" not in manifest:
        return list(manifest["conversations"])
    by_row = {entry["number"]: entry["conversations"] for _, entry in read_journal(folder)}
    return [each for conversations in by_row.values() for each in conversations]


def _recording(saved: JsonObject) -> Recording:
    turns = [
        RecordedReply(
            Reply(each["text"], each["finish"], [ToolCall(*call) for call in each["tool_calls"]]),
            each.get("heard"),
        )
        for each in saved["replies"]
    ]
    for reply, _ in turns:
        texts = [saved["model"], reply.text, *(t for call in reply.tool_calls for t in call[:3])]
        if reply.finish not in get_args(Finish) or not all(isinstance(t, str) for t in texts):
            raise TypeError
    variant, prompt = str(saved.get("variant", "")), str(saved.get("prompt", ""))
    return Recording(saved["fingerprint"], saved["model"], turns, variant, prompt)
