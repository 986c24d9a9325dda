"""Places and fixes in the JSON of a `.prompt.yml` file, however YAML writes the string."""

import json
import random

import pytest
import yaml

from support.fixing import fixed_text
from support.markers import analyse

STYLES = ["|", ">", "'", '"']


def some_definition(rng):
    def some_object(depth):
        names = rng.sample(["a", "é😀", "it's", 'q"q', "b c", "x\\y"], rng.randint(1, 3))
        text = {"type": "string", "description": "One  two ' \" # three\n", "maxLength": 9}
        kinds = [text, {"type": "strng"}, {"type": "integer"}]
        fields = {name: some_object(0) if depth else rng.choice(kinds) for name in names}
        return {"type": "object", "properties": fields, "required": names[1:]}

    return {"name": "a name", "strict": True, "schema": some_object(rng.randint(0, 1))}


def some_files(style):
    """The same JSON as a file of its own, and in a string."""
    rng = random.Random(style)
    for _ in range(40):
        ensure_ascii, indent = rng.random() < 0.3, rng.choice([None, 2])
        text = json.dumps(some_definition(rng), indent=indent, ensure_ascii=ensure_ascii)
        layout = {"width": rng.choice([20, 1000]), "allow_unicode": style != '"' or indent is None}
        string = yaml.dump({"jsonSchema": text}, default_style=style, **layout)
        file = f"# é\nresponseFormat: json_schema\n{string}name: after\n"
        yield text, file.replace("\n", rng.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("style", STYLES)
def test_findings_mark_the_same_tokens(style):
    def plain(text):
        return "".join(filter(str.isalnum, text.replace("\\n", "")))

    for text, file in some_files(style):
        ours, alone = analyse(file, "a.prompt.yml").findings, analyse(text, "a.json").findings
        assert [each.message for each in ours] == [each.message for each in alone]
        for inside, outside in zip(ours, alone, strict=True):
            token = inside.subject.origin.span.text
            quote = file.partition("jsonSchema")[2].split()[1][0].strip("|>")
            read = yaml.safe_load(quote + token + quote) if quote else " ".join(token.split())
            assert plain(read) == plain(outside.subject.origin.span.text), file
            assert read[0] + read[-1] in ('""', "{}", "[]") or read.isdigit(), file


@pytest.mark.parametrize("style", STYLES)
def test_fixes_give_the_same_definition(style):
    for text, file in some_files(style):
        fixed = fixed_text(file, "a.prompt.yml")
        assert not analyse(fixed, "a.prompt.yml").findings, file
        document = yaml.safe_load(fixed)
        assert json.loads(document["jsonSchema"]) == json.loads(fixed_text(text, "a.json")), file
        assert document["name"] == "after"


@pytest.mark.parametrize(
    "string", ['|- # note\n  {"name": x}', '&a >\n  {"name":\n\n   x}', '"{\\x22name\\": \\\n  x}"']
)
def test_syntax_error_is_on_its_character(string):
    [finding] = analyse(
        f"responseFormat: json_schema\njsonSchema: {string}\n", "a.prompt.yml"
    ).findings
    assert (finding.rule, finding.span.text) == ("syntax-error", "x")
