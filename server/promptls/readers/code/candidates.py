"""Which files may send a schema, going by the words that a call or a request must spell.

Words in comments count too, which costs time but changes no result. This module imports no parser,
so a project that uses no model costs little more than reading it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from promptls.frameworks.library import Evidence, Library, libraries, names_of
from promptls.languages.expression import Language
from promptls.languages.words import WordIndex

GEMINI_KEYS = ("generationConfig", "generation_config")
FORMAT_WORDS = ("response_format", "json_schema", *GEMINI_KEYS)
# A file may hold a request body if it has all the words of one of these groups.
BODY_WORDS = (
    *(("model", "messages"), ("model", "input"), ("model", "prompt", "format")),
    ("contents", "tools"),
)
# The options under which libraries, supported or not, take a response format or tools.
FORMAT_OPTION_KEYS = (
    *("response_format", "responseFormat", "response_model", "response_schema", "responseSchema"),
    *("output_type", "outputType", "output_schema", "outputSchema", "output_cls", "result_type"),
    *("output_pydantic", "structuredOutput", *GEMINI_KEYS),
)
TOOL_OPTION_KEYS = ("tools", "inputSchema", "args_schema", "toolConfig")
ASSIGNED_KEYS = (*FORMAT_OPTION_KEYS, "tools")
# Likewise for tool literals: in an event of OpenAI's Realtime API, or on their own.
_TOOL_WORDS = (
    *(("tools", "session", "update"), ("tools", "response", "create"), ("tools", "realtime")),
    *(("function", "parameters", "properties"), ("input_schema", "properties")),
)
COMMENT_WORD = "promptls"


class Candidate(NamedTuple):
    """What to look for in one file."""

    # The declared calls, such as `messages.create`. `messages.` stands for an alias of that part.
    names: frozenset[str] = frozenset()
    may_have_body: bool = False
    may_use_unsupported_library: bool = False
    may_have_comment: bool = False
    may_assign: bool = False


@cache
def expected_words(language: Language) -> frozenset[str]:
    """The words that are looked for in every project."""
    packages = (package for each in libraries() for package in each.packages(language))
    texts = (*call_names(language, libraries()), *packages, *_type_names(libraries()))
    texts += tuple(sends.keywords for each in libraries() for sends in each.sends)
    words = re.findall(r"\w+", " ".join(texts))
    others = (*FORMAT_WORDS, *FORMAT_OPTION_KEYS, *TOOL_OPTION_KEYS, COMMENT_WORD)
    together = (word for each in (*BODY_WORDS, *_TOOL_WORDS) for word in each)
    return frozenset((*words, *others, *together))


def in_index(index: WordIndex, language: Language) -> dict[Path, Candidate]:
    """The files that may send a schema, each with what to look for in it."""
    in_use = [e for e in libraries() if any(map(index.files_with_package, e.packages(language)))]
    names = _call_names_by_file(index, language, in_use)
    words = [[each] for each in (*FORMAT_WORDS, *_type_names(in_use))]
    bodies = _union(map(index.files_with_all, (*words, *BODY_WORDS, *_TOOL_WORDS)))
    packages = [
        package
        for each in in_use
        if each.is_partly_read or not each.sends
        for package in each.packages(language)
    ]
    unsupported = _union(map(index.files_with_package, packages))
    if unsupported:
        unsupported |= _union(map(index.files_with, (*FORMAT_OPTION_KEYS, *TOOL_OPTION_KEYS)))
        unsupported |= index.files_with_all(("output", "schema"))
    comments = index.files_with(COMMENT_WORD)
    assigning = _union(map(index.files_with, ASSIGNED_KEYS if in_use else ()))
    kinds = bodies, unsupported, comments, assigning
    return {
        path: Candidate(frozenset(names[path]), *(path in each for each in kinds))
        for path in sorted(set(names).union(*kinds), key=str)
    }


def _call_names_by_file(
    index: WordIndex, language: Language, in_use: list[Library]
) -> defaultdict[Path, set[str]]:
    """For each file, the declared calls whose words it holds."""
    names: defaultdict[Path, set[str]] = defaultdict(set)
    for library in libraries():
        for sends in library.sends if library in in_use else ():
            with_keyword = _union(map(index.files_with, sends.keywords.split()))
            for name in names_of(sends, language) if with_keyword else ():
                for path in index.files_with_all(name.split(".")) & with_keyword:
                    names[path].add(name)
        without_keywords = library._replace(sends=tuple(e for e in library.sends if not e.keywords))
        for name in call_names(
            language, [without_keywords], only_distinctive=library not in in_use
        ):
            for path in index.files_with_all(name.split(".")):
                names[path].add(name)
            for package in library.packages(language) if "." in name else ():
                part = name.partition(".")[0]
                for path in index.files_with(part) & index.files_with_package(package):
                    names[path].add(f"{part}.")
    return names


def call_names(
    language: Language, among: Iterable[Library], only_distinctive: bool = False
) -> list[str]:
    """`only_distinctive` keeps the names that count even where the library is not imported."""
    calls = (sends for library in among for sends in library.sends)
    kept = (each for each in calls if each.evidence is Evidence.NAME or not only_distinctive)
    return [name for each in kept for name in names_of(each, language)]


def imports_library(data: bytes, language: Language) -> bool:
    """Searches the text without parsing, and so works on a notebook's JSON too."""
    packages = (p for each in libraries() if each.sends for p in each.packages(language))
    names = "|".join(re.escape(each).replace(r"\*", r"[\w-]*") for each in packages)
    pattern = rf"(?:\b|\\n)(?:from|import|require)\b[\s(]*[\"']?(?:{names})(?![\w-])"
    return bool(re.search(pattern.encode(), data))


def whole_word(word: bytes) -> bytes:
    r"""A pattern like `\bword\b`. It starts with the word itself, which `re` finds far sooner."""
    return rb"%b(?<!\w%b)\b" % (word, word)


def _type_names(among: Iterable[Library]) -> list[str]:
    return [literal.type_name for each in among for literal in each.typed_literals]


def _union(sets: Iterable[set[Path]]) -> set[Path]:
    return set[Path]().union(*sets)
