"""Calls of the OpenAI, Azure, Anthropic, Google and Vercel SDKs in JavaScript and TypeScript.

A schema counts only where it is sent: in a call, in an SDK's helper, or in a definition that
spells out an API's format. Any other file gives an empty reading.
"""

from promptls.model.request import Reading
from promptls.readers.javascript_sdk.application import Application
from promptls.readers.wire import collect
from promptls.text.files import Loader
from promptls.text.source import Source


def read(source: Source, loader: Loader) -> Reading:
    application = Application(source, loader)
    reading = collect(application.read())
    if not reading.requests and not reading.findings:
        return Reading()
    return reading._replace(
        referent=application.file.referent, garbled=application.file.code.garbled
    )
