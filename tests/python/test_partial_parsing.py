"""Parsing a file again after an edit gives what Python's own parser does."""

import ast
import random

import pytest

from promptls.languages.python.partial_parsing import parse_module
from promptls.languages.python.scopes import Scopes
from promptls.text.source import Source

STATEMENTS = [
    "import os",
    "größe = 1; b = 2",
    "a = 1; \\\nb = 2",
    "# A comment that ends in \\",
    "(\n    first\n)",
    'TEXT = """\nclass Fake:\n    pass\n"""',
    "@(\n    mark\n)\n# Between.\n@other\nclass Model(Base):\n    name: str = Field(\n  1)\n",
    "def ask(x):\n    return x\n    # Trailing.\n",
    "if a:\n    pass\nelse:\n    pass",
    "try: a\nfinally: b",
    "",
]
TYPED = [*"\"'()\\#;: \n\tx\f", '"""', "\n    y", "\nelse: z", "if a: ", "@mark\n", "\\\n"]


def outcome(parse, *arguments):
    try:
        return ast.dump(parse(*arguments), include_attributes=True)
    except SyntaxError as error:
        return error.msg, error.lineno


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_random_edits(tmp_path, ending):
    rng, path, valid = random.Random(ending), tmp_path / "app.py", 0
    for _ in range(150):
        text = "\n".join(rng.choices(STATEMENTS, k=6)).replace("\n", ending)
        parse_module(path, text.encode())
        for _ in range(20):
            start = rng.randint(0, len(text))
            typed = rng.choice(["", *TYPED]).replace("\n", ending)
            edited = text[:start] + typed + text[start + rng.choice([0, 0, 1, 4, 30]) :]
            expected = outcome(ast.parse, edited)
            assert outcome(parse_module, path, edited.encode()) == expected, (text, edited)
            if isinstance(expected, str):
                text, valid = edited, valid + 1
    assert valid > 500


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_backslash_that_joins_two_statements_is_an_error(tmp_path, ending):
    parse_module(tmp_path / "app.py", f"import a{ending}import b{ending}".encode())
    with pytest.raises(SyntaxError):
        parse_module(tmp_path / "app.py", f"import a\\{ending}import b{ending}".encode())


def test_two_versions_share_what_was_not_edited_and_both_stay_whole(tmp_path):
    old = Source(tmp_path / "app.py", b"a = 1\nb = 2\nc = a\n")
    before, after = Scopes(old), Scopes(old.edited(6, 7, "a"))
    shared = [
        one is other for one, other in zip(before.module.body, after.module.body, strict=True)
    ]
    assert shared == [True, False, True]
    for scopes, bindings in [(before, 1), (after, 2)]:
        assert {scopes.parents[each] for each in scopes.module.body} == {scopes.module}
        assert len(scopes.declared_in(scopes.module, "a").bindings) == bindings
