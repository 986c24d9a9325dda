"""Generated schemas and templates, with the formats' own packages as oracles."""

import asyncio
import json
import random

import prompty
import pytest
import yaml
from dotpromptz import DataArgument, Dotprompt, picoschema_to_json_schema
from prompty.providers.anthropic import executor as anthropic
from prompty.providers.openai import executor as openai

from support.markers import analyse

SCALARS = ("string", "integer", "float", "number", "boolean")
VALUES = {"word": 'é <b> & "😀"', "total": 3, "flag": False, "things": ["x", "y"], "o": {"k": "v"}}


def file_of(header, body="Hello\n", **style):
    return f"---\n{yaml.safe_dump(header, sort_keys=False, **style)}---\n{body}"


def some_property(rng, depth):
    kind = rng.choice([*SCALARS, *(("array", "object", "union") * 2 if depth else ())])
    extras = {"description": "Its é", "required": rng.random() < 0.7, "nullable": True}
    extras |= {"enumValues": ["a", "b"]} if kind == "string" else {}
    entry = {"kind": kind} | {key: each for key, each in extras.items() if rng.random() < 0.4}
    if kind == "array":
        entry["items"] = some_property(rng, depth - 1)
    elif kind == "object":
        entry["properties"] = some_properties(rng, depth - 1)
    elif kind == "union":
        entry["anyOf"] = [{"kind": each} for each in rng.sample(SCALARS, 2)]
    return entry


def some_properties(rng, depth):
    entries = {f"p{n}": some_property(rng, depth) for n in range(rng.randint(1, 3))}
    return entries if rng.random() < 0.5 else [{"name": k, **v} for k, v in entries.items()]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_prompty_schemas(provider, tmp_path):
    rng = random.Random(provider)
    for _ in range(100):
        tool = {"name": "t", "kind": "function", "parameters": some_properties(rng, 2)}
        tool["strict"] = provider == "openai" and rng.random() < 0.5
        header = {"model": {"id": "m", "provider": provider}, "tools": [tool]}
        text = file_of(header | {"outputs": some_properties(rng, 2)})
        (tmp_path / "a.prompty").write_text(text)
        agent = prompty.load(tmp_path / "a.prompty")
        if provider == "openai":
            parameters = openai._tools_to_wire(agent)[0]["function"]["parameters"]
            reply = openai._output_schema_to_wire(agent)["json_schema"]["schema"]
        else:
            parameters = anthropic._tools_to_wire(agent)[0]["input_schema"]
            reply = anthropic._output_schema_to_wire(agent)["format"]["schema"]
        reading = analyse(text, "a.prompty").reading
        assert [each.schema.value for each in reading.requests] == [parameters, reply], text
        assert not reading.findings


def some_picoschema(rng, depth):
    def scalar():
        name = rng.choice(["string", "number", "integer", "boolean", "any"])
        return name + rng.choice(["", ", a, b", ",tight", ","])

    schema = {}
    for n in range(rng.randint(1, 4)):
        key, note = f"f{n}" + rng.choice(["", "?"]), rng.choice(["", ", a note", ", a (b) c"])
        kind = rng.choice(["scalar", "enum", *(("array", "object", "bare") if depth else ())])
        if kind == "scalar":
            schema[key] = scalar()
        elif kind == "enum":
            schema[f"{key}(enum{note})"] = rng.sample(["A", "B", 3, None], 2)
        elif kind == "array":
            schema[f"{key}(array{note})"] = rng.choice([scalar(), some_picoschema(rng, depth - 1)])
        else:
            key += f"(object{note})" if kind == "object" else ""
            schema[key] = some_picoschema(rng, depth - 1)
    return schema | ({"(*)": scalar()} if rng.random() < 0.2 else {})


def test_picoschemas():
    rng = random.Random(6)
    others = ["string, a word", {"type": "number"}, {"properties": {"a": {"type": "string"}}}]
    for written in [*others, *(some_picoschema(rng, 2) for _ in range(200))]:
        text = file_of(
            {"output": {"schema": written}}, default_flow_style=rng.choice([None, False])
        )
        reading = analyse(text, "a.prompt").reading
        assert reading.requests[0].schema.value == asyncio.run(picoschema_to_json_schema(written))
        assert not reading.findings, text


COMMON = ["Some text.\n", "{{word}}\n", "{{o.k}} {{total}}\n", "a --- b\n", "user: not alone\n"]
PROMPTY_ROLES = ["system:\nS\n", "# User:\n\nU\n\n", " assistant :\nA\n", 'user[name="Bo"]:\nB\n']
PIECES = {
    "jinja2": [
        *PROMPTY_ROLES,
        "{% for each in things %}\nuser:\n{{ each | upper }}\n{% endfor %}\n",
        "{% if flag %}\nassistant:\n{% endif %}\n{{ o | tojson }}{{ o.absent }}\n",
        "{% if absent %}{{absent}}{% endif %}{{ absent | default('none') }}\n",
    ],
    "mustache": [
        *PROMPTY_ROLES,
        "{{#things}}\nuser:\n{{.}} {{total}}\n{{/things}}\n",
        "{{^flag}}{{{word}}}{{/flag}}{{#absent}}never{{/absent}} {{things.1}}\n",
    ],
    "handlebars": [
        *('{{role "system"}}\nS\n', "{{role 'user'}}U\n", '{{~role "model"}} M\n', "{{history}}H"),
        '{{#each things}}{{role "user"}}{{@index}} {{this}}{{/each}}',
        "{{json o indent=2}} {{#if absent}}never{{else}}{{flag}}{{/if}}\n",
        "{{#ifEquals total 3}}three{{/ifEquals}}{{#unless absent}}!{{/unless}}\n",
    ],
}


def some_bodies(language):
    rng = random.Random(language)
    pieces = COMMON + PIECES[language]
    return ["".join(rng.sample(pieces, len(pieces))) for _ in range(4)]


@pytest.mark.parametrize("language", ["jinja2", "mustache"])
def test_prompty_messages(language, run, folder):
    inputs = [{"name": name, "kind": "string", "default": each} for name, each in VALUES.items()]
    header = {"inputs": inputs, "template": {"format": language, "parser": "prompty"}}
    for body in some_bodies(language):
        ours = run("a.prompty", file_of(header, body)).messages
        theirs = prompty.prepare(prompty.load(folder / "a.prompty"))
        assert ours == [(each.role, each.text) for each in theirs], body


def test_dotprompt_messages(run):
    for body in some_bodies("handlebars"):
        text = file_of({"input": {"default": VALUES}}, body)
        theirs = asyncio.run(Dotprompt().render(text, DataArgument())).messages
        roles = [each.role.value.replace("model", "assistant") for each in theirs]
        texts = ["".join(part.text for part in each.content) for each in theirs]
        assert run("a.prompt", text).messages == list(zip(roles, texts, strict=True)), body


def test_v2_request_is_promptys_own(run, folder):
    text = file_of({"model": "gpt-4.1", "outputs": some_properties(random.Random(1), 1)})
    sent = run("a.prompty", text).data["response_format"]
    expected = openai._output_schema_to_wire(prompty.load(folder / "a.prompty"))
    assert sent == json.loads(json.dumps(expected))
