"""Disables an imported module's `script()` calls, whose options must not reach the importer."""

from pathlib import Path

from promptls.model.finding import Malformed
from promptls.readers.prompt_kinds import SCRIPT, kind_of
from promptls.runner.sandbox.fields import Fields
from promptls.text.files import Files, Loader
from promptls.text.source import Source

# It does nothing with its argument, and is as long as `script`, so that no column moves.
_DO_NOTHING = b"Object"


def without_options(call: Fields) -> str:
    """The module's text with those calls disabled.

    A call inside a helper's function stays, since it sets options for whoever calls that.
    """
    from promptls.languages.javascript.parsing import field
    from promptls.readers.genaiscript.script import Script

    source = Source.from_text(Path(call.text("name")).absolute(), call.text("text"))
    try:
        script = Script(source, _NoImports(Files()))
    except Malformed:
        return source.text
    data = bytearray(source.data)
    for node in script.global_calls("script"):
        around = script.file.code.ancestors(node) or ()
        is_in_function = any(each.child_by_field_name("parameters") for each in around) or any(
            each.type == "arrow_function" for each in around
        )
        name = field(node, "function")
        if name.text == b"script" and (kind_of(source.path) == SCRIPT or not is_in_function):
            data[name.start_byte : name.end_byte] = _DO_NOTHING
    return data.decode()


class _NoImports(Loader):
    """The text comes from the script, which must not steer promptls to other files."""

    def find(self, path: Path) -> Source | None:
        return None
