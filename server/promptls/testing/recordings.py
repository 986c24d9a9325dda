"""Replies that are kept beside the cases, each under a digest of the whole request.

The file holds no request, and so no input, address or key. Its order depends on nothing but its
content, so that recording again changes only the lines of the replies that are new.
"""

import asyncio
import json
import os
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar, get_args

from promptls.model.values import JsonObject
from promptls.providers.models import ALIASES
from promptls.runner.conversation import ModelOptions, ToolCall, Usage
from promptls.runner.engine.shared import LoadedPrompt
from promptls.runner.json_text import json_text
from promptls.runner.models.adaptation import adapt
from promptls.runner.models.choice import Model, ModelChooser
from promptls.runner.models.exchange import Finish, ModelRequest, Reply
from promptls.runner.source import RunError
from promptls.text.wording import code, listed
from promptls.text.writing import NotWritten, replace_file

T = TypeVar("T")
ENDING = ".recording.json"
# Increase this whenever an older promptls would misread the file.
_FORMAT = 1


class _Key(NamedTuple):
    prompt: str
    model: str
    request: str
    # The round of `--repeat`, and the count of this same request within that run. Both start at 1.
    repeat: int
    occurrence: int


class _Entry(NamedTuple):
    # The first case that made the request. It helps a reader of the file, and is never matched.
    case: str
    reply: Reply


class RecordingFile:
    """Raises RunError if the file cannot be used."""

    def __init__(self, path: Path, is_recording: bool) -> None:
        self.path = path
        self.is_recording = is_recording
        if path.is_symlink():
            raise RunError(f"{path} is a link. A recording must be a file of its own")
        if is_recording and not os.access(path if path.exists() else path.parent, os.W_OK):
            raise RunError(f"{path} cannot be written, so no model was asked")
        # `defaults` maps an alias, such as `large`, to the model that it meant when recording.
        self.entries, self.defaults = _parse(path, _content(path))
        self.added: dict[_Key, _Entry] = {}
        self.added_defaults: dict[str, str] = {}
        # The prompt, model and request of each key that a case has looked up.
        self.used: set[tuple[str, ...]] = set()
        # Cases that make the same request at once must get the one reply that is kept.
        self.locks: dict[_Key, asyncio.Lock] = defaultdict(asyncio.Lock)

    def save(self, complete_prompts: Collection[str]) -> None:
        """Writes the new replies, and drops the unused ones of each prompt whose cases all ran."""
        before = _content(self.path)  # Another command may have recorded meanwhile.
        entries, defaults = _parse(self.path, before)
        # Replies of a prompt and model that did not run in full may still be needed, so they stay.
        covered = {used[:2] for used in self.used if used[0] in complete_prompts}
        kept = {k: e for k, e in entries.items() if k[:2] not in covered or k[:3] in self.used}
        if not self.added and kept == entries and self.added_defaults.items() <= defaults.items():
            return
        ordered = sorted((kept | self.added).items(), key=lambda each: (each[1].case, each[0]))
        document = {
            "format": _FORMAT,
            "defaults": dict(sorted((defaults | self.added_defaults).items())),
            "replies": [_to_json(key, entry) for key, entry in ordered],
        }
        try:
            content = f"{json_text(document)}\n".encode()
            replace_file(self.path, content, lambda: _content(self.path) == before)
        except NotWritten as fault:
            raise RunError(f"{self.path} was not written: {fault}") from None


class CaseRecording:
    """The `ReplyStore` of one run of one case."""

    def __init__(self, file: RecordingFile, prompt: LoadedPrompt, case: str, repeat: int) -> None:
        self.may_ask = file.is_recording
        self._file = file
        self._prompt = prompt.source.path.name
        self._environment = prompt.clients.environment
        self._case = case
        self._repeat = repeat
        self._occurrences: Counter[str] = Counter()

    def choose(self, chooser: ModelChooser, options: ModelOptions) -> Model:
        """Records or replays which model an alias means.

        That depends on which API keys are set, and a replay in CI has none.
        """
        name = chooser.name_for(options)
        if not self.may_ask:
            recorded = self._file.defaults.get(name)
            return chooser.choose(options._replace(own_model=recorded) if recorded else options)
        model = chooser.choose(options)
        own = options.own_model or options.model or "large"
        # After `--record --model ID`, a prompt that names no model replays with no flag.
        for each in (name, own) if own in ALIASES else (name,):
            if ":" not in each:
                self._file.added_defaults.setdefault(each, str(model))
        return model

    async def reply(self, request: ModelRequest, ask: Callable[[], Awaitable[Reply]]) -> Reply:
        file, digest = self._file, _digest(request)
        self._occurrences[digest] += 1
        occurrence = self._occurrences[digest]
        key = _Key(self._prompt, str(request.model), digest, self._repeat, occurrence)
        file.used.add(key[:3])
        async with file.locks[key]:
            if entry := file.entries.get(key) or file.added.get(key):
                return entry.reply
            if not self.may_ask:
                raise RunError(f"The request was not recorded: {self._why_missing(key)}")
            reply = await ask()
            if names := self._environment.keys_in(json.dumps(reply)):
                holds = f"The reply holds the key in {listed(sorted(names))}"
                raise RunError(f"{holds}, so it is not recorded. Take it out of the case's inputs")
            file.added[key] = _Entry(self._case, reply)
            return reply

    def _why_missing(self, key: _Key) -> str:
        name, entries = code(self._file.path.name), self._file.entries
        models = sorted({each.model for each in entries if each.prompt == key.prompt})
        if not models:
            cause = f"{name} has no replies for this prompt"
        elif key.model not in models:
            cause = f"{name} has replies from {listed(models)}, and none from {key.model}"
        elif key._replace(repeat=1) in entries:
            cause = f"{name} was made with a lower `--repeat`"
        else:
            cause = "the case is new, or its inputs, the prompt or the schema have changed"
        return f"{cause}. Run `promptls test --record`"


def _digest(request: ModelRequest) -> str:
    """Hashes the body for the provider's usual API, so that the endpoint cannot change it."""
    adapted, wire, _ = adapt(request, None, ())
    # Git may check out the same files with other line endings.
    body = json.dumps(wire.body(adapted)).replace(r"\r\n", r"\n")
    return sha256(body.encode()).hexdigest()[:32]


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError as error:
        raise RunError(f"{path} cannot be read: {error.strerror}") from None


def _to_json(key: _Key, entry: _Entry) -> JsonObject:
    text, finish, calls, usage, reason = entry.reply
    saved = {"case": entry.case, **key._asdict(), "text": text, "finish": finish, "reason": reason}
    saved |= {"tool_calls": [call._asdict() for call in calls]}
    saved |= {"input_tokens": usage.input, "output_tokens": usage.output}
    # A field that has its usual value is left out.
    usual = {"repeat": 1, "occurrence": 1, "finish": "stop", "tool_calls": []}
    usual["reason"] = "" if finish == "incomplete" else reason
    return {name: value for name, value in saved.items() if usual.get(name) != value}


def _parse(path: Path, content: bytes | None) -> tuple[dict[_Key, _Entry], dict[str, str]]:
    if content is None:
        return {}, {}
    try:
        document = json.loads(content)
        if document["format"] != _FORMAT:
            advice = "Upgrade promptls, or delete it and record again"
            raise RunError(f"{path} has the format {document['format']}, not {_FORMAT}. {advice}")
        defaults = {name: _require_type(model, str) for name, model in document["defaults"].items()}
        return dict(map(_from_json, document["replies"])), defaults
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        advice = "If a merge has left conflicts in it, resolve them, or delete it and record again"
        raise RunError(f"{path} is not a recording, or is damaged. {advice}") from None


def _from_json(saved: JsonObject) -> tuple[_Key, _Entry]:
    prompt, model, request, case, text = (
        _require_type(saved[name], str) for name in ("prompt", "model", "request", "case", "text")
    )
    repeat, occurrence = (
        _require_type(saved.get(name, 1), int) for name in ("repeat", "occurrence")
    )
    usage = Usage(
        _require_type(saved["input_tokens"], int), _require_type(saved["output_tokens"], int)
    )
    calls = [ToolCall(**call) for call in saved.get("tool_calls", ())]
    if (finish := saved.get("finish", "stop")) not in get_args(Finish):
        raise ValueError(finish)
    reply = Reply(text, finish, calls, usage, _require_type(saved.get("reason", ""), str))
    return _Key(prompt, model, request, repeat, occurrence), _Entry(case, reply)


def _require_type(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value
