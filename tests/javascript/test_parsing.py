import random
from pathlib import Path

import pytest

from promptls.languages.front_matter import split_front_matter
from promptls.languages.genai_markdown import CodeBlock, split_script
from promptls.languages.javascript.closing import closers
from promptls.languages.javascript.parsing import parse
from promptls.text.source import Source


def source_of(text, name="test.ts"):
    return Source.from_text(Path(name), text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('f({ a: ["b', '"]})'),
        ("f('a\\'", "')"),
        ('f("a\\', '\\")'),
        ("f(`a ${g({ b: `c", "`})}`)"),
        ("f(`\\${ ' (", "`)"),
        ("f( // (", "\n)"),
        ("f( /* ( */ /* [", "*/)"),
        ("f(/[(/]'/, (a) / (b", "))"),
        ("f(/a(", "/)"),
        ("f(<p>it's\n</p>, {", "})"),
        ("f(a)]", ""),
    ],
)
def test_closers(text, expected):
    assert closers(text.encode()).decode() == expected


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("a()\nf({ b: , })\nc()", ["f({ b: , })"]),
        ("run(() => {\n  a()\n  f({ b: , })\n})", ["f({ b: , })"]),
        ("$`C:\\users`; type A = import('a').B[]; f(`\\x`)", []),
    ],
)
def test_only_the_statement_with_the_error_is_broken(text, broken):
    assert [span.text for span in parse(source_of(text)).broken_statements] == broken


def test_parsing_again_after_edits_gives_the_tree_of_a_first_parse():
    generator = random.Random(1)
    lines = [f'const é{i} = f({{ a: "😀", b: [{i}] }})\r\n' for i in range(30)]
    first = parse(source_of("".join(lines), "edited.ts"))
    before = str(first.root)
    for step in range(100):
        start = generator.randrange(len(lines))
        lines[start : start + generator.randrange(2)] = generator.sample(
            lines, generator.randrange(3)
        )
        again, fresh = (
            parse(source_of("".join(lines), name)) for name in ("edited.ts", f"{step}.ts")
        )
        assert str(again.root) == str(fresh.root)
        assert [n.byte_range for n in again.tokens("b")] == [
            n.byte_range for n in fresh.tokens("b")
        ]
    assert (str(first.root), first.root.has_changes) == (before, False)


@pytest.mark.parametrize(
    ("text", "yaml", "body"),
    [
        ("---\na: x --- y\n---\nbody\n---\n", "a: x --- y\n", "body\n---\n"),
        ("\r\n--- \r\na: 1\r\n---", "a: 1\r\n", ""),
        ("---\n---\nbody", "", "body"),
        ("---\na: 1\n", None, "---\na: 1\n"),
        ("# Title\n---\na\n---\n", None, "# Title\n---\na\n---\n"),
    ],
)
def test_front_matter(text, yaml, body):
    front_matter, rest = split_front_matter(source_of(text))
    assert (front_matter and front_matter.text, rest.text) == (yaml, body)


def test_front_matter_after_comments():
    front_matter, _ = split_front_matter(source_of("# a\n\n---\nb: 1\n---\n"), after_comments=True)
    assert front_matter.text == "b: 1\n"


def test_markdown_scripts_are_split_into_prose_and_code():
    text = (
        'A ${f({ a: "}" })} \\${b}\n```js genai\ncode()\n```\n'
        "````md\n```js genai\n${quoted}\n```\n````\n~~~ts genai\nopen("
    )
    blocks = split_script(source_of(text, "a.genai.md")).blocks
    assert [
        each.span.text if isinstance(each, CodeBlock) else [e.text for e in each.expressions]
        for each in blocks
    ] == [['f({ a: "}" })'], "code()\n", ["quoted"], "open("]
