"""Builds a conversation's messages from the parts of a prompt."""

from collections.abc import Callable, Sequence
from itertools import count, groupby
from pathlib import PurePosixPath
from typing import cast

from promptls.model.values import Json
from promptls.runner import globs
from promptls.runner.conversation import Image, Message, MessageRole
from promptls.runner.images import data_address
from promptls.runner.remedies import Remedy
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.script_errors import ScriptError
from promptls.runner.sources.script import blocks
from promptls.runner.sources.script.tables import sliced
from promptls.runner.sources.script.templates import interpolate
from promptls.runner.sources.script.workspace import IMAGE_TYPES, ScriptWorkspace
from promptls.runner.sources.script.writers import yaml_text
from promptls.text.wording import code, listed, with_line_feeds

_ROLES = ("user", "system", "assistant")
# Options that only make an image smaller, and so can be passed over.
_SHRINKING_OPTIONS = ("maxWidth", "maxHeight", "scale", "autoCrop", "greyscale", "mime")


class Messages:
    def __init__(
        self, workspace: ScriptWorkspace, permissions: Permissions, log: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._permissions = permissions
        self._log = log
        self._pieces: list[Message] = []
        self._blocks: set[str] = set()
        self._names: set[str] = set()

    def built(self) -> list[Message]:
        """One system message first, then one message for each run of pieces with the same role."""
        messages = []
        ordered = sorted(self._pieces, key=lambda piece: piece.role != "system")
        for role, run in groupby(ordered, key=lambda piece: piece.role):
            pieces = list(run)
            text = "\n".join(piece.text for piece in pieces if not piece.images)
            images = [image for piece in pieces for image in piece.images]
            if images or text.strip():
                messages.append(Message(role, text, images))
        return messages

    def add_text(self, text: str, options: Fields) -> None:
        role = options.choice("role", _ROLES, "assistant" if options.flag("assistant") else "user")
        text = blocks.shortened(with_line_feeds(text), options)
        self._pieces.append(Message(cast(MessageRole, role), text))

    def add_template(self, part: Fields, options: Fields) -> None:
        """An object or a file in `${…}` is replaced by a name, and added as a block below."""
        values = part.items("values")
        names = [self._name_for(value) for value in values]
        self.add_text(interpolate(part.texts("strings"), names), options)
        plain = Fields(options.value | {"maxTokens": None})
        for name, value in zip(names, values, strict=True):
            if _are_files(value):
                for file in value if isinstance(value, list) else [value]:
                    self._add_body(name, file, plain)
            elif not isinstance(value, str):
                self._add_block(blocks.data_block(name, value, plain))

    def add_definition(self, part: Fields, options: Fields) -> None:
        name = part.text("name", "")
        self._names.add(name)
        bodies = [body for body in part.items("bodies") if _is_wanted(body, options)]
        if not bodies and not options.flag("ignoreEmpty"):
            subject = f"The `def` of {code(name)}" if name else "`fence`"
            filters = [code(key) for key in ("glob", "endsWith") if options.get(key)]
            raise nothing_to_add(subject, filters)
        for body in bodies:
            self._add_body(name, body, options)

    def add_data(self, part: Fields, options: Fields) -> None:
        name = part.text("name")
        self._names.add(name)
        if "data" in part.value:
            self._add_block(blocks.data_block(name, part.get("data"), options))

    def add_schema(self, name: str, schema: Json, options: Fields) -> None:
        self._add_block(blocks.schema_block(name, schema, options))

    def add_images(self, part: Fields, options: Fields) -> None:
        files = sliced(part.inner_list("images"), options)
        if not files and not options.flag("ignoreEmpty"):
            raise nothing_to_add("`defImages`")
        if ignored := [code(key) for key in _SHRINKING_OPTIONS if options.get(key)]:
            self._log(f"Images are sent as they are, without {listed(ignored)}")
        for file in files:
            self._add_image(file, options)

    def _name_for(self, value: Json) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, dict) and _are_files(value):
            return cast(str, value["filename"])
        stem = "FILES" if _are_files(value) else "DATA"
        name = next(n for i in count() if (n := f"{stem}{i or ''}") not in self._names)
        self._names.add(name)
        return name

    def _add_block(self, text: str) -> None:
        if text not in self._blocks:
            self._blocks.add(text)
            self._pieces.append(Message("user", text))

    def _add_body(self, name: str, body: Json, options: Fields) -> None:
        if _are_files(body):
            self._add_file(name, Fields(body), options)
            return
        text, language = body_text(body)
        if text.strip():
            self._add_block(
                blocks.text_block(name, text, "", options.with_defaults({"language": language}))
            )

    def _add_file(self, name: str, file: Fields, options: Fields) -> None:
        filename = file.text("filename")
        if PurePosixPath(filename).suffix.lower() in IMAGE_TYPES:
            self._pieces.append(Message("user", f'<{name} file="{filename}">(attached)</{name}>'))
            self._add_image(file, options)
            return
        if file.get("encoding") == "base64":
            raise ScriptError(f"{code(filename)} is neither text nor an image")
        is_read = file.get("content") is not None
        text = file.text("content") if is_read else self._workspace.text(filename)
        self._add_block(blocks.text_block(name, text, filename, options))

    def _add_image(self, file: Fields, options: Fields) -> None:
        detail = options.choice("detail", ("low", "high", "auto"), "") or None
        self._pieces.append(Message("user", "", [Image(self._address_of(file), detail)]))

    def _address_of(self, image: Fields) -> str:
        name = image.text("filename", "")
        if name.startswith("data:image/"):
            return name
        if name.startswith(("https://", "http://")) and image.get("content") is None:
            # The provider would fetch it, and an address can carry data out.
            self._permissions.check_net(name)
            return name
        return data_address(self._workspace.bytes_of(image), name)


def body_text(body: Json) -> tuple[str, str]:
    """The text and language of whatever a script or a tool gives for the model to read."""
    match body:
        case str():
            return body, ""
        case {"exitCode": 0, "stdout": str(output)} if output:
            return output, ""
        case {"fences": [{"content": str(content), "language": str(language)}]}:
            return content, language
        case {"text": str(text), "finishReason": _}:
            return text, ""
        case {"content": str(content), "language": str(language)}:
            return content, language
        case {"content": str(content)} if body.keys() <= {"content", "type", "filename"}:
            return content, ""
    return yaml_text(body).removesuffix("\n"), "yaml" if isinstance(body, dict | list) else ""


def nothing_to_add(subject: str, filters: Sequence[str] = ()) -> ScriptError:
    fitting = f" that fits its {listed(filters)}" if filters else ""
    advice = f"Give the run an input file{fitting}, or set `ignoreEmpty: true`"
    return ScriptError(f"{subject} has nothing to add. {advice}", [Remedy("set_input")])


def _is_wanted(body: Json, options: Fields) -> bool:
    """Whether it is text that is not blank, or a file that passes `endsWith` and `glob`."""
    if not _are_files(body):
        return not isinstance(body, str) or bool(body.strip())
    filename = Fields(body).text("filename")
    endings, patterns = options.texts("endsWith"), options.texts("glob")
    if endings and not filename.endswith(tuple(endings)):
        return False
    return not patterns or globs.matches(filename, patterns)


def _are_files(value: Json) -> bool:
    """Whether it is one or more files, and not data that has a `filename` among its keys."""
    files = value if isinstance(value, list) else [value]
    return bool(files) and all(
        isinstance(file, dict)
        and isinstance(file.get("filename"), str)
        and (isinstance(file.get("content"), str) or file.keys() <= {"filename", "type", "size"})
        for file in files
    )
