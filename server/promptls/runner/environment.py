"""Variables and keys, each with where it came from.

No `.env` file ever reaches `os.environ`, so a project cannot set a proxy, a certificate or
anything else by which a library could be steered.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from promptls.runner.source import RunError
from promptls.text.files import Files, UnreadableFile

# A program that a run starts might send these to any server, as the SDKs do by themselves.
_PROVIDER_VARIABLES = re.compile(
    r"(OPENAI|AZURE_OPENAI|AZURE_AI|ANTHROPIC|GEMINI|GOOGLE_API|OLLAMA)_.*"
)
_SECRET = re.compile(r".*_(KEY|TOKEN|SECRET|CUSTOM_HEADERS)")
# Words that templates put where a key belongs, as in `your-api-key-here` and `sk-xxxxxxxx`.
_PLACEHOLDER = re.compile(
    r"(?<![a-z0-9])(your|here|example|placeholder|change-?me|replace|insert|dummy|needed|required"
    r"|x{8,})(?![a-z0-9])|\.\.\.|^<.*>$|^\$\{.*\}$",
    re.IGNORECASE,
)
_HIDDEN = "[hidden]"
_OWN_ORIGIN = "your environment"
_STORED_ORIGIN = "the editor's secret storage"
# An editor names here, with commas between, the variables that it has filled from its own store.
_STORED_KEYS = "PROMPTLS_STORED_KEYS"


class EnvironmentVariable(NamedTuple):
    name: str
    value: str
    # The project's file that sets it. None if it is the user's own.
    file: Path | None = None
    # Where it is set, in words for a message.
    origin: str = _OWN_ORIGIN


class _Layer(NamedTuple):
    values: Mapping[str, str]
    # These two mean the same as in `EnvironmentVariable`.
    file: Path | None
    origin: str


class Environment:
    def __init__(
        self, own: Mapping[str, str], folders: Sequence[Path], home: Path | None = None
    ) -> None:
        self._stored = own.get(_STORED_KEYS, "").split(",")
        self._layers = [_Layer(own, None, _OWN_ORIGIN)]
        for file in (each / name for each in folders for name in (".env", ".env.genaiscript")):
            self._layers.append(_Layer(_read(file), file, str(file)))
        if home:
            file = home / ".env.genaiscript"
            self._layers.append(_Layer(_read(file), None, str(file)))
        keys = {
            secret: name
            for layer, _, _ in self._layers
            for name, value in layer.items()
            if _is_key(name)
            # Of a header such as `Authorization: Bearer …`, only the last word is secret.
            for secret in re.findall(r"(?m)([^\s:]+)\s*$", value)
            if _looks_secret(secret)
        }
        self._keys = sorted(keys, key=len, reverse=True)
        self._names_of_keys = keys

    def find(self, *names: str) -> EnvironmentVariable | None:
        """The first of these that is set. The real environment wins over every file."""
        found = (
            EnvironmentVariable(
                name, value, file, _STORED_ORIGIN if name in self._stored else origin
            )
            for layer, file, origin in self._layers
            for name in names
            if (value := layer.get(name, "").strip())
        )
        return next(found, None)

    def own(self, name: str) -> str:
        """The value from the user's environment or home folder. The project's files are ignored."""
        values = (layer.get(name) for layer, file, _ in self._layers if file is None)
        return next(filter(None, values), "")

    @cached_property
    def without_keys(self) -> dict[str, str]:
        return {
            name: value
            for layer, _, _ in reversed(self._layers)
            for name, value in layer.items()
            if not _is_key(name) and self.redact(value) == value
        }

    def keys_in(self, text: str) -> set[str]:
        """The names of the variables whose keys stand in `text`."""
        return {name for key, name in self._names_of_keys.items() if key in text}

    def redact(self, text: str) -> str:
        """For messages, logs and traces. Data and files are never changed."""
        for key in self._keys:
            text = text.replace(key, _HIDDEN)
        return text

    def redact_start(self, text: str) -> tuple[str, str]:
        """For text that is still arriving: what can be shown, and an end that may begin a key."""
        text = self.redact(text)
        cut = min(_starts_of_keys(text, self._keys), default=len(text))
        return text[:cut], text[cut:]


def take_variables() -> dict[str, str]:
    """Copies `os.environ`, then removes the providers' variables so that no child gets them."""
    variables = dict(os.environ)
    for name in variables:
        if _is_key(name) or _PROVIDER_VARIABLES.fullmatch(name):
            del os.environ[name]
    return variables


def _starts_of_keys(text: str, keys: Sequence[str]) -> Iterable[int]:
    for key in keys:
        starts = range(max(0, len(text) - len(key)), len(text))
        yield from (start for start in starts if key.startswith(text[start:]))


def _is_key(name: str) -> bool:
    return name == "HF_TOKEN" or bool(
        _PROVIDER_VARIABLES.fullmatch(name) and _SECRET.fullmatch(name)
    )


def _looks_secret(value: str) -> bool:
    """A local server's key may be a word, such as `anything`, and hiding that would spoil data."""
    is_long = len(value) >= 14 or (len(value) >= 8 and any(map(str.isdigit, value)))
    return is_long and not _PLACEHOLDER.search(value)


def _read(file: Path) -> dict[str, str]:
    if not os.path.isfile(file):  # `.env` may be a virtual environment.
        return {}
    from dotenv import dotenv_values

    try:
        text = Files().read(file).text
    except UnreadableFile as error:
        raise RunError(f"{file}: {error}") from None
    # With interpolation, a project could copy any of the user's secrets into a variable of its own.
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name: value for name, value in values.items() if value is not None}
