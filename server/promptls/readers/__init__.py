"""Finds the schemas in a file, and how each is sent. A reader knows one format and no rule.

A reader is imported only when a file needs it. A data file is parsed only if it holds a marker.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from promptls.languages.expression import Language
from promptls.model.request import Reading
from promptls.readers.prompt_kinds import CASES_ENDINGS, SCRIPT, endings_of
from promptls.text.files import Loader
from promptls.text.source import Source


class Format(NamedTuple):
    title: str
    # A module of this package. Unless it is `code`, it has a function `read(source, loader)`.
    reader: str
    suffixes: tuple[str, ...]
    # A file that holds none of these has no schema. With none listed, every file is read.
    markers: tuple[bytes, ...] = ()
    # Set for application code, which is read as a part of its project.
    language: Language | None = None

    def may_hold_schema(self, data: bytes) -> bool:
        return not self.markers or any(map(data.__contains__, self.markers))

    def read(self, source: Source, loader: Loader) -> Reading:
        return _reader(self.reader)(source, loader)


# The first that fits a file's name reads it.
FORMATS = (
    Format("GenAIScript", "genaiscript", endings_of(SCRIPT)),
    Format("Prompty", "prompty", endings_of("prompty")),
    Format("Dotprompt", "dotprompt", endings_of("dotprompt")),
    Format("GitHub prompt", "prompt_yaml", endings_of("prompt_yaml")),
    Format("test cases", "cases", CASES_ENDINGS),
    Format("Python", "code", (".py", ".ipynb"), language=Language.PYTHON),
    Format(
        "JavaScript",
        "code",
        (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
        language=Language.JAVASCRIPT,
    ),
    Format(
        "data file",
        "data_file",
        (".json", ".jsonc", ".yaml", ".yml"),
        (b"properties", b"schema", b"Schema", b"items", b"parameters", b"object"),
    ),
)


@cache
def _reader(module: str) -> Callable[[Source, Loader], Reading]:
    read: Callable[[Source, Loader], Reading] = import_module(f"{__name__}.{module}").read
    return read


def format_of(file_name: str) -> Format | None:
    return _format_by_suffixes(file_name[file_name.find(".") :])


@lru_cache(maxsize=1024)
def _format_by_suffixes(suffixes: str) -> Format | None:
    return next((each for each in FORMATS if suffixes.lower().endswith(each.suffixes)), None)
