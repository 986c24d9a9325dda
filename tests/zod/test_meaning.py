"""What a Zod schema is taken to mean, and when it is left unknown."""

import random

import pytest

from promptls.model.values import Unknown, is_complete, is_known, unknowns
from support.markers import analyse, check
from support.zod_programs import meaning_of, programs

STRING = {"type": "string"}


def closed(required, **properties):
    listed = {"required": required} if required else {}
    return {"type": "object", "properties": properties, **listed, "additionalProperties": False}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("z.email().describe('Work')", {**STRING, "format": "email", "description": "Work"}),
        ("z.int().min(1).positive()", {"type": "integer", "minimum": 1}),
        ("z.string().regex(/^a$/gi)", {**STRING, "pattern": "(?i:^a$)"}),
        ("z.coerce.date()", {**STRING, "format": "date-time"}),
        ("z.string().transform(Number).pipe(z.number())", STRING),
        ("z.string().trim().pipe(z.email())", {**STRING, "format": "email"}),
        ("z.preprocess(String, z.string()).catch('').readonly().brand()", STRING),
        (
            "z.string().describe('Why').nullish()",
            {"anyOf": [STRING, {"type": "null"}], "description": "Why"},
        ),
        (
            "z.object({ a: z.string().optional(), b: z.string().default('x'), c: z.any() })",
            closed(["c"], a=STRING, b={**STRING, "default": "x"}, c={}),
        ),
        (
            "z.object({ a: z.string() }).and(z.object({ b: z.string() }))",
            closed(["a", "b"], a=STRING, b=STRING),
        ),
        ("z.record(z.enum(['a', 'b']), z.string())", closed(["a", "b"], a=STRING, b=STRING)),
        (
            "z.object({ get all() { return z.array(S) } })",
            closed(["all"], all={"type": "array", "items": {"$ref": "#"}}),
        ),
    ],
)
def test_meaning(source, expected):
    assert meaning_of(f"const S = {source}").value == expected


def test_parts_of_one_schema_make_another():
    source = """
        enum Size { Small, Large }
        const Mood = z.enum(["up", "down"])
        const Base = z.object({ mood: Mood, size: z.nativeEnum(Size), note: z.string().optional() })
        const { note, ...others } = Base.shape
        const S = z.object({
            ...others,
            note: note.unwrap(),
            best: z.literal(Mood.enum.up),
            any: z.enum([...Mood.options, "flat"]).describe(`Or ${Mood.options.join(", ")}`),
        })
    """
    assert meaning_of(source).value["properties"] == {
        "mood": {**STRING, "enum": ["up", "down"]},
        "size": {"type": "number", "enum": [0, 1]},
        "note": STRING,
        "best": {**STRING, "const": "up"},
        "any": {**STRING, "enum": ["up", "down", "flat"], "description": "Or up, down"},
    }


def test_zod_mini():
    source = """
        const Base = z.object({ a: z.optional(z.string().check(z.maxLength(3))) })
        const S = z.extend(Base, { b: z._default(z.string(), "x") })
    """
    expected = closed([], a={**STRING, "maxLength": 3}, b={**STRING, "default": "x"})
    assert meaning_of(source, "zod/mini").value == expected


@pytest.mark.parametrize(
    "line",
    [
        "import { z } from 'zod'",
        "import z from 'zod'",
        "import * as z from 'zod/v3'",
        "import { z as zod } from 'zod/v4'; const z = zod",
        "import { z } from 'npm:zod@3'",
        "import { z } from '@genaiscript/runtime'",
        "import { z } from 'genaiscript/runtime'",
        "const { z } = require('zod')",
        "const { z } = await import('zod')",
        "import { array, string } from 'zod'; const z = { array, string }",
    ],
)
def test_ways_to_import(line):
    [request] = check(f"{line}\ndefSchema('A', z.array(z.string()))").reading.requests
    assert request.schema.value == {"type": "array", "items": STRING}


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        ("z.string().openapi('A')", "the method `openapi` is not modelled in Zod 4"),
        ("z.templateLiteral(['a'])", "the function `templateLiteral` is not modelled in Zod 4"),
        ("z.email({ pattern: /a/ })", "this use of `email` is not modelled in Zod 4"),
        ("z.map(z.string(), z.string())", "JSON cannot hold what `z.map()` takes"),
        ("z.object({}).pick({ a: true })", "it is not known to have a field `a` to pick"),
        ("z.array()", "`array` lacks an argument"),
        ("'string'", "it is not a Zod schema"),
        ("z.string", "it is not a Zod schema"),
    ],
)
def test_what_is_not_modelled_is_unknown(field, reason):
    value = meaning_of(f"const S = z.object({{ a: {field}, b: z.string() }})").value
    assert [(at, each.reason) for at, each in unknowns(value)] == [(("properties", "a"), reason)]


def test_an_unknown_argument_hides_only_its_keyword():
    value = meaning_of("const S = z.string().min(1).max(process.env.N).describe(load())").value
    assert [at for at, _ in unknowns(value)] == [("maxLength",), ("description",)]
    assert value["minLength"] == 1


def test_an_unknown_spread_leaves_the_fields_incomplete():
    value = meaning_of("const S = z.object({ ...load(), a: z.string() }).omit({ b: true })").value
    assert value["properties"] == {"a": STRING}
    assert not is_complete(value["properties"])
    assert not is_known(value["required"])


def doubling(step, count=60):
    parts = [f"const A{i + 1} = {step.replace('@', f'A{i}')}" for i in range(count)]
    return "\n".join(["const A0 = z.object({ a: z.string() })", *parts, f"const S = A{count}"])


@pytest.mark.parametrize(
    "source",
    [
        doubling("z.object({ a: @, b: @ })", 30),
        doubling("z.union([@, @])", 30),
        doubling("z.union([@, z.object({})]).and(z.union([z.object({}), z.object({})]))", 30),
        doubling("z.array(@)", 200),
        "const S = z.string()" + ".optional()" * 200,
        "const S = z.lazy(() => S)",
        "const S = z.array(z.array(S))",
        "const more = (n) => z.object({ a: z.lazy(() => more(n + 1)) }); const S = more(0)",
    ],
    ids=lambda source: source[-40:],
)
def test_what_has_no_end_or_is_past_the_limits_is_unknown(source):
    assert not is_known(meaning_of(source).value)


def test_a_helper_that_inlines_recursion_gives_up_in_time():
    names = [f"A{index}" for index in range(14)]
    fields = ", ".join(f"{name}: z.lazy(() => {name})" for name in names)
    source = "".join(f"const {name} = z.object({{ {fields} }})\n" for name in names)
    report = analyse(
        "import { z } from 'zod/v3'\nimport { Output } from 'ai'\n"
        f"{source}Output.object({{ schema: A0 }})",
        "app.ts",
    )
    assert isinstance(report.reading.requests[0].sent("openai").schema.value, Unknown)


@pytest.mark.parametrize("major", [3, 4])
def test_damaged_chains_give_findings_within_the_file(major):
    chance = random.Random(major)
    strays = ["", "load()", "null", "-1", "NaN", "[]", "{}", "'x'", "S", "z", "/a/", "...all()"]
    uses = """
        import { Output } from "ai"
        import { zodResponseFormat } from "openai/helpers/zod"
        import { zodOutputFormat } from "@anthropic-ai/sdk/helpers/zod"
        Output.array({ element: S }); zodResponseFormat(S, "s"); zodOutputFormat(S)
    """
    for source in programs(major, 100):
        for _ in range(3):
            start = chance.choice([i for i, each in enumerate(source) if each in "(["]) + 1
            source = f"{source[:start]}{chance.choice(strays)}, {source[start:]}".replace("(,", "(")
        text = f"import * as z from 'zod/v{major}'\n{source}\n{uses}"
        report = analyse(text, "app.ts", also_providers=["anthropic", "gemini"])
        for finding in report.findings:
            assert 0 <= finding.span.start <= finding.span.end <= len(report.source.data)
