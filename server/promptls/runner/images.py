"""Turns an image into the `data:` URL that a model is sent."""

from base64 import b64encode

from promptls.runner.script_errors import ScriptError
from promptls.text.wording import code

_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def data_address(content: bytes, name: str) -> str:
    kind = next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), "")
    if not kind:
        subject = code(name) if name else "The data"
        raise ScriptError(f"{subject} is not a PNG, JPEG, GIF or WebP image")
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
