"""The value that a file gives to one of a prompt's inputs."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from promptls.readers.prompt_inputs import PromptInputs
from promptls.runner.document_text import Warn, document_text, read_bytes
from promptls.runner.engine.shared import LoadedPrompt
from promptls.runner.images import data_address
from promptls.runner.remedies import Remedy
from promptls.runner.script_errors import ScriptError
from promptls.runner.source import RunError
from promptls.text.files import UnreadableFile, absolute
from promptls.text.source import Source
from promptls.text.wording import code, with_line_feeds


async def read_var_files(
    prompt: LoadedPrompt, files: Mapping[str, Path], warn: Warn
) -> dict[str, str]:
    """Each input's value, by its name. Raises RunError."""
    if not files:
        return {}
    # A long PDF must not hold up the replies of other rows.
    return await asyncio.to_thread(_values, files, prompt.inputs, prompt.unsaved, warn)


def _values(
    files: Mapping[str, Path], inputs: PromptInputs, unsaved: Mapping[Path, Source], warn: Warn
) -> dict[str, str]:
    values = {}
    for name, path in files.items():
        declared = inputs.find(name)
        try:
            buffer = unsaved.get(absolute(path))
            content = buffer.content if buffer else read_bytes(path)
            if declared and declared.is_image:
                values[name] = data_address(content, "")
            else:
                values[name] = with_line_feeds(document_text(path, content, warn))
        except (UnreadableFile, ScriptError) as error:
            message = f"{code(path.name)} cannot be read. {error}"
            raise RunError(message, remedies=[Remedy("set_input")]) from None
    return values
