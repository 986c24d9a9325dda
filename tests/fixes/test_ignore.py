import pytest

from support.fixing import with_ignore
from support.markers import check

RULE = "invalid-type"
COMMENT = f"promptls: ignore[{RULE}]"
BAD = 'anyOf: [{ type: "x" }]'
YAML = "type: object\nproperties:\n  a:\n"
PYTHON = 'from openai import OpenAI\nOpenAI().responses.create(tools=[{"type": "function", '
PYTHON += '"name": "f", "parameters":\n'


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.genai.mjs", f'defSchema("A", {{\r\n«\t// {COMMENT}\r\n»\t{BAD},\r\n}})'),
        ("a.genai.mjs", f'«// {COMMENT}\n»defSchema("A", {{ {BAD} }})'),
        ("a.genai.mjs", f'// promptls: ignore[a«, {RULE}»]\ndefSchema("A", {{ {BAD} }})'),
        ("a.genai.mjs", f'defSchema("A", {{ {BAD} }}) // promptls: ignore[a«, {RULE}» ]'),
        ("a.genai.mjs", f'// @ts-ignore\ndefSchema("A", {{ {BAD} }})« // {COMMENT}»\n'),
        ("a.genai.mjs", f'defSchema("A", {{ title: `a\nb`, {BAD} }})« // {COMMENT}»\n'),
        ("a.genai.mjs", f'/* a\n*/ defSchema("A", {{ {BAD} }})« // {COMMENT}»'),
        ("a.genai.md", f'Hi\n```js genai\n«// {COMMENT}\n»defSchema("A", {{ {BAD} }})\n```\n'),
        ("a.genai.md", f"---\nresponseSchema:\n«  # {COMMENT}\n»  {BAD}\n---\n"),
        ("a.schema.yaml", f"{YAML}«    # {COMMENT}\n»    type: x\n"),
        ("a.schema.yaml", f"{YAML}    title: |\n      é\n«    # {COMMENT}\n»    type: x\n"),
        ("a.schema.yaml", f"{YAML}    {{title: 'a\n     b', type: x}}«  # {COMMENT}»\n"),
        ("a.py", f'{PYTHON}«  # {COMMENT}\n»  {{"type": "x"}}}}])'),
        ("a.py", f'{PYTHON}{{"title": """a\nb""", "type": "x"}}}}])«  # {COMMENT}»\n'),
        ("a.py", f'{PYTHON}{{"type": \\\n"x"}}}}])«  # {COMMENT}»\n'),
    ],
)
def test_the_comment_goes_where_it_is_valid(name, marked):
    before, _, rest = marked.partition("«")
    added, _, after = rest.partition("»")
    assert with_ignore(before + after, RULE, name) == before + added + after


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.schema.json", '{"type": "object", "properties": {"a": {"type": "x"}}}'),
        ("a.genai.mjs", '$`Use\n${defSchema("A", { anyOf: [{ type: "x" }] })} for\nthis`'),
        ("a.genai.md", 'Use ${defSchema("A", { anyOf: [{ type: "x" }] })}.'),
        (
            "a.tsx",
            'import OpenAI from "openai"\nconst page = <p>\n{new OpenAI().responses.create({ tools:'
            ' [{ type: "function", name: "f", parameters: { anyOf: [{ type: "x" }] } }] })}\n</p>',
        ),
    ],
)
def test_no_comment_is_put_into_text(name, text):
    assert with_ignore(text, RULE, name) is None


def test_comment_after_code_that_starts_with_a_star_silences_its_own_line_alone():
    check(
        """
        //- a.yaml
        type: array
        x-text: &text {type: string}
        items: {anyOf: [
          *text,  # promptls: ignore[invalid-type]
          {type: strnig}]}
          #      ^^^^^^ invalid-type
        """
    )
