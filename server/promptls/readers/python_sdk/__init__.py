"""Schemas in calls to the Python SDKs of Azure, OpenAI, Anthropic and Google.

A file that sends no schema gives an empty reading, and most are told apart without being parsed.
"""

from promptls.model.request import Reading
from promptls.readers.python_sdk.markers import may_send_schema
from promptls.text.files import Loader
from promptls.text.source import Source


def read(source: Source, loader: Loader) -> Reading:
    if not may_send_schema(source.data):
        return Reading()
    from promptls.readers.python_sdk.file import File

    return File(source, loader).read()
