"""Files as people really save them, and as they are while being typed."""

import ast
import random
import warnings

import pytest

from promptls.analysis import Analysis
from promptls.languages.python.closing import closers
from promptls.languages.python.parsing import parse
from promptls.text.source import Source
from support.markers import PROJECT, check

EXAMPLE = '''\
"""Extracts things. Größe 🙂"""
import enum
from typing import Annotated, Literal

from openai import AzureOpenAI
from pydantic import BaseModel, Field

PATTERN = "\\d+"  # An escape that Python warns of.


class Mood(str, enum.Enum):
    UP = "up"


class Reply(BaseModel):
    mood: Mood | None = None
    note: Annotated[str, Field(description="é", max_length=3)]
    children: list["Reply"] = []


def text(**more):
    return {"type": "string", **more}


TOOL = {"name": "f", "strict": True, "parameters": {"type": "object", "properties": {"a": text()}}}
TOOL["parameters"]["required"] = [name for name in TOOL["parameters"]["properties"]]


class Bot:
    def __init__(self):
        self.client = AzureOpenAI()

    def ask(self, question):
        try:
            with self.client.chat.completions.stream(
                messages=[{"role": "user", "content": f"{question!r}"}],
                response_format=Reply,
                tools=[{"type": "function", "function": TOOL}],
            ) as stream:
                return stream
        except OSError:
            return None
'''
FINDINGS = [
    ("open-object", '{"type": "object", "properties": {"a": text()}}'),
    ("unsupported-keyword", "max_length"),
]


def findings_in(data):
    analysis, path = Analysis(), PROJECT / "app.py"
    analysis.files.buffers[path] = Source(path, data)
    with warnings.catch_warnings(action="error"):
        findings = analysis.check(path).findings
    assert all(0 <= each.span.start <= each.span.end <= len(data) for each in findings)
    return sorted((each.rule, each.span.text) for each in findings)


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE,
        "\ufeff" + EXAMPLE,
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.replace("\n", "\r"),
        EXAMPLE.replace("    ", "\t"),
        EXAMPLE.replace("\nclass", "\n\fclass").replace("\nTOOL", "\n\fTOOL"),
        EXAMPLE.replace("things", "\u2028\x85\v\0"),
        "# -*- coding: latin-1 -*-\n" + EXAMPLE,
        EXAMPLE.replace("question!r", 'question["text"]'),
        EXAMPLE.replace('f"{question', 't"{question'),
        EXAMPLE.replace("def ask", "def ask[T: (int, str)]"),
        EXAMPLE.replace("from openai", "lazy from openai"),
        EXAMPLE.replace("except OSError", "except OSError, ValueError"),
    ],
    ids=range(13),
)
def test_the_way_a_file_is_saved_changes_nothing(text):
    assert findings_in(text.encode()) == FINDINGS


@pytest.mark.parametrize(
    "line",
    [
        "x = (",
        "def half(",
        "class Empty:",
        "if x ==:\n    y\nelse:\n    z",
        "x = 'open",
    ],
)
def test_a_broken_statement_hides_nothing_else(line):
    assert findings_in(EXAMPLE.replace("def text", f"{line}\ndef text").encode()) == FINDINGS


def test_a_broken_call_or_model_gets_one_note():
    check(
        """
        import openai, pydantic
        class Reply(pydantic.BaseModel):
        #     ^^^^^ unresolved-schema
            name:
            tags: dict
        openai.responses.parse(text_format=Reply)
        openai.responses.create(tools=[{"name" 1}])
        #<^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ unresolved-schema
        """,
        "app.py",
    )


@pytest.mark.parametrize(
    "junk",
    ["x = " + "(" * 50_000, "x = " + "-" * 50_000 + "1", "x = 1" + " + 1" * 50_000, "?\n" * 5000],
    ids=["brackets", "signs", "sums", "errors"],
)
def test_a_file_that_python_gives_up_on_is_never_an_error(junk):
    findings = findings_in(f"{EXAMPLE}{junk}\n".encode())
    assert findings == FINDINGS or [rule for rule, _ in findings] == ["unresolved-schema"]


@pytest.mark.parametrize(
    "cut",
    [
        'f(a={"type": "object", "',
        'f(a={"type": "object", "req": ["x',
        'f(a={"type":',
        "f(a=[{",
        'f(a="""text',
        "f(a={  # a note (",
        'def g():\n    try:\n        with f(a={"k": {**b',
    ],
)
def test_closers_finish_what_was_cut(cut):
    assert ast.parse(cut.encode() + closers(cut.encode())).body


def test_prefixes_and_random_edits():
    generator = random.Random(5)
    texts = [EXAMPLE[:end] for end in range(EXAMPLE.index("stream("), len(EXAMPLE), 3)]
    pieces = [*"\"'()[]{}:,=*|.\\#\n\t é", "None", "Reply", "TOOL", "lambda: ", "self", "..."]
    for _ in range(400):
        text = EXAMPLE
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(text))
            end = start + generator.choice([0, 1, 5, 30])
            text = text[:start] + generator.choice(["", *pieces]) + text[end:]
        texts.append(text)
    for text in texts:
        assert "syntax-error" not in dict(findings_in(text.encode()))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("around", ["{}", "TEXT = r'''\n{}'''\n"])
def test_a_large_file_that_is_parsed_in_pieces_has_the_same_tree(ending, around):
    functions = "".join(
        f'@mark\ndef größe{n}():\n    return "{"x" * 200}"\n\n\n' for n in range(700)
    )
    text = around.format(functions).replace("\n", ending)
    module = parse(Source.from_text(PROJECT / "large.py", text)).module
    whole = ast.dump(ast.parse(text), include_attributes=True)
    assert ast.dump(module, include_attributes=True) == whole
