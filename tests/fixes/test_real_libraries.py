"""Generated Zod schemas and Pydantic models, fixed and then run with the real libraries."""

import json
import random
import subprocess

import pytest

from promptls import fixes
from promptls.analysis import Analysis, Settings
from promptls.analysis.fixing import fix
from promptls.text.edits import apply_edits
from promptls.text.source import Source
from support.faulty_schemas import Layout
from support.markers import PROJECT
from support.programs import node_project

SEEDS = range(60)
CONVERT = """
import { z } from "zod"
import { readFileSync } from "node:fs"
const convert = (text) => {
    let schema
    new Function("z", "defSchema", text.replace(/import.*/, ""))(z, (_, given) => (schema = given))
    return z.toJSONSchema(schema, { io: "input" })
}
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(convert)))
"""


def zod_script(rng, layout):
    fields, optional = [], []
    for name in "abc":
        start, *checks = rng.choice(
            [
                ["string()", "min(1)", "max(9)", "trim()"],
                ["url()", "max(9)"],
                ["looseObject({ x: z.string() })"],
                ["xor([z.string(), z.number()])"],
            ]
        )
        wrappers = ["optional()", "nullish()", "nullable()", f"describe({layout.scalar('Said')})"]
        wrappers = rng.sample(wrappers, rng.randrange(3))
        calls = [start, *rng.sample(checks, rng.randint(0, len(checks))), *wrappers]
        is_tall = rng.random() < layout.tallness
        gaps = [f"{layout.comment()}\n{layout.indent * 2}" if is_tall else "" for _ in calls]
        chain = "".join(f"{gap}.{call}" for gap, call in zip(gaps, calls, strict=True))
        fields.append(f"{layout.indent}{name}: z{chain},{layout.comment()}\n")
        optional += [name] * any(call.startswith(("optional", "nullish")) for call in calls)
    return f'import {{ z }} from "zod"\ndefSchema("A", z.object({{\n{"".join(fields)}}}))', optional


def pydantic_module(rng, layout):
    fields, optional = [], []
    for name in "abc":
        settings = ["min_length=1", "max_length=9", f"description={layout.scalar('Said')}"]
        settings = rng.sample(settings, rng.randrange(4))
        default = rng.choice([[], [], ["None"], ["default='x'"], ["default_factory=str"]])
        optional += [name] * len(default)
        arguments = ", ".join(default + settings)
        if rng.random() < layout.tallness:
            lines = (
                f"\n{layout.indent * 2}{each},{layout.comment()}" for each in default + settings
            )
            arguments = f"{''.join(lines)}\n{layout.indent}"
        kind = rng.choice(["str", "str | None"])
        field = rng.choice(
            [f"{kind} = Field({arguments})", f"Annotated[{kind}, Field({arguments})]"]
        )
        fields.append(f"{layout.comment(layout.indent)}\n{layout.indent}{name}: {field}\n")
    return (
        "from typing import Annotated\nfrom pydantic import BaseModel, Field\n"
        f"class Model(BaseModel):{layout.comment()}\n{''.join(fields)}"
        "def ask():\n from openai import AzureOpenAI\n"
        " AzureOpenAI().responses.create(text={'format':"
        " {'type': 'json_schema', 'name': 'a', 'schema': Model.model_json_schema()}})"
    ), optional


def zod_schemas(texts):
    command = ["node", "--input-type=module", "-e", CONVERT]
    given = json.dumps(texts).encode()
    return json.loads(subprocess.check_output(command, input=given, cwd=node_project()))


def pydantic_schemas(texts):
    for text in texts:
        names = {}
        exec(text, names)
        yield names["Model"].model_json_schema()


def admits_null(schema):
    return "null" in schema.get("type", ()) or any(map(admits_null, schema.get("anyOf", ())))


@pytest.mark.parametrize(
    ("name", "language", "generate", "run"),
    [
        ("a.genai.mjs", "javascript", zod_script, zod_schemas),
        ("a.py", "python", pydantic_module, pydantic_schemas),
    ],
)
def test_fixed_code_runs_and_gives_a_strict_schema(name, language, generate, run):
    path, partly_fixed, fixed = PROJECT / name, [], []
    for rng in map(random.Random, SEEDS):
        layout = Layout(rng, language)
        text, optional = generate(rng, layout)
        analysis = Analysis(overrides=Settings(provider="azure", strict=True))
        source = analysis.files.buffers[path] = Source(path, layout.saved(text))
        for finding in analysis.check(path).findings:
            edits = fixes.edits_for(finding)
            assert edits, f"{finding.message}\n{text}"
            partly_fixed.append(apply_edits(source, edits).text)
        report = fix(analysis, [path], unsafe=True).analysis.check(path)
        assert [each.message for each in report.findings] == [], report.source.text
        assert [each for each in layout.comments if each not in report.source.text] == []
        fixed.append((text, report.source.text, optional))

    assert len(list(run(partly_fixed))) > 2 * len(SEEDS)
    for (before, after, optional), schema in zip(fixed, run([f[1] for f in fixed]), strict=True):
        dumped = json.dumps(schema)
        assert schema["required"] == list("abc"), after
        assert all(admits_null(schema["properties"][each]) for each in optional), after
        assert "Length" not in dumped
        assert "oneOf" not in dumped
        assert dumped.count("At most 9") == before.count("max(9)") + before.count("max_length")
        assert dumped.count("Said") == before.count("Said")
