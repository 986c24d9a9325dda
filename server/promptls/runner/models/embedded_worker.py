"""The process that downloads, loads and runs the embedded model. `embedded.py` is its other end."""

import json
import os
import time
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.utils.tqdm import tqdm
from mistralrs import ChatCompletionRequest, Runner, Which

from promptls.model.values import JsonObject
from promptls.runner.worker_child import Send, serve
from promptls.schemas.strict import without_unlisted_keys
from promptls.text.wording import code

# Weights, settings and tokenizers: nothing that can hold code.
_FILES = ["*.safetensors", "*.json", "*.jinja", "tokenizer.model"]
# A small model may never stop by itself.
_DEFAULT_MAX_TOKENS = 1024
# With free white space a model can fill its reply with it. Keywords that the decoder lacks are
# left to validation.
_DECODER_OPTIONS = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "lenient": True,
}
_BAR_WIDTH = 20

_runners: dict[str, Runner] = {}


def _handle_job(body: JsonObject, send: Send) -> JsonObject:
    name = body["model"]
    # These libraries raise many kinds of error, and each is worth no more than its message.
    try:
        if name not in _runners:
            folder = _folder(name, send)
            send({"progress": f"Loading {name}"})
            which: Any = Which.Plain(model_id=folder)
            _runners[name] = Runner(which, token_source="none")
    except Exception as error:
        advice = "Give a folder, or a Hugging Face id, of a chat model in safetensors"
        cause = " ".join(str(error).split())[:300]
        return {"unusable": f"The model {code(name)} could not be loaded. {advice}. {cause}"}
    try:
        return _generate(_runners[name], body, send)
    except (ValueError, RuntimeError) as error:
        return {"fault": f"The embedded model failed: {error}"}


def _folder(name: str, send: Send) -> str:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve())

    class Bar(tqdm):
        shown_at = 0.0

        def __init__(self, *arguments: Any, **options: Any) -> None:
            options |= {"disable": False, "file": null}
            super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]

        def display(self, *_: object, **__: object) -> None:
            is_under_way = self.unit == "B" and 1e6 < self.n < (self.total or 0)
            if is_under_way and time.monotonic() > Bar.shown_at + 0.5:
                Bar.shown_at = time.monotonic()
                bar = ("█" * int(_BAR_WIDTH * self.n / self.total)).ljust(_BAR_WIDTH, "░")
                sizes = f"{self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB"
                send({"progress": f"Downloading {name} {bar} {sizes}"})

    with open(os.devnull, "w", encoding="utf-8") as null:
        return snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*", tqdm_class=Bar)


def _generate(runner: Runner, body: JsonObject, send: Send) -> JsonObject:
    grammar = None
    if wanted := body.get("response_format"):
        schema = wanted.get("json_schema", {}).get("schema", {"type": "object"})
        grammar = json.dumps({**without_unlisted_keys(schema), "x-guidance": _DECODER_OPTIONS})
    request = ChatCompletionRequest(
        model="default",
        messages=body["messages"],
        max_tokens=body.get("max_tokens", _DEFAULT_MAX_TOKENS),
        temperature=body.get("temperature"),
        top_p=body.get("top_p"),
        grammar=grammar,
        grammar_type="json_schema" if grammar else None,
        stream=True,
    )
    finish, usage = None, [0, 0]
    chunks: Any = runner.send_chat_completion_request(request)
    for chunk in chunks:
        choice = chunk.choices[0]
        if choice.delta.content:
            send({"text": choice.delta.content})
        finish = choice.finish_reason or finish
        if chunk.usage:
            usage = [chunk.usage.prompt_tokens, chunk.usage.completion_tokens]
    if finish not in ("stop", "length"):
        raise RuntimeError(f"it ended with {finish}")
    return {"finish": finish, "usage": usage}


if __name__ == "__main__":
    serve(_handle_job)
