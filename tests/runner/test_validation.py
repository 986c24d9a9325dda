"""The validator agrees with the specification, explains itself, and always ends."""

import json
import random
from pathlib import Path

import jsonschema_rs
import pytest
import pytest_asyncio

from promptls.runner.failures import describe
from promptls.runner.source import RunError
from promptls.runner.sources.script.schemas import traced_from_script
from promptls.runner.validation.client import Validator
from promptls.text.source import Source
from support.model_server import ModelServer

pytestmark = pytest.mark.asyncio(loop_scope="module")

SITE = Source(Path("a.genai.mjs"), b"").span(0, 0)
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def errors():
    validator = Validator()

    async def errors(schema, data):
        validated = await validator.validate(traced_from_script(schema, SITE), data)
        return [describe(failure) for failure in validated.failures]

    yield errors
    await validator.worker.stop()


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"format": "date"}, "2024-02-29", "2023-02-29"),
        ({"format": "date-time"}, "2024-01-01T00:00:00Z", "noon"),
        ({"format": "date-time"}, "1998-12-31T15:59:60-08:00", "2024-01-01T00:00:00Z\n"),
        ({"format": "time"}, "23:59:60Z", "22:59:60Z"),
        ({"format": "duration"}, "PT1H0.5S", "P1T2H"),
        (
            {"format": "uuid"},
            "2eb8aa08-AA98-11ea-b4aa-73b441d16380",
            "2eb8aa08-aa98-11ea-b4aa-73b4_1d16380",
        ),
        ({"format": "hostname"}, "xn--bcher-kva.example", "example.com\n"),
        ({"format": "email"}, "a@[127.0.0.1]", "a@[127.0.0.300]"),
        ({"format": "email"}, "a.b@example.com", "a b@"),
        ({"format": "uri"}, "https://example.com/a", "no scheme"),
        ({"format": "iri"}, "https://é.example/ü", "no scheme"),
        ({"format": "made-up", "example": 1, "type": "string"}, "a", 1),
        ({"$schema": DRAFT_2020, "prefixItems": [{"type": "string"}]}, ["a"], [1]),
        ({"items": [{"type": "string"}], "additionalItems": False}, ["a"], ["a", "b"]),
        ({"dependencies": {"a": ["b"]}}, {"a": 1, "b": 1}, {"a": 1}),
        ({"pattern": r"^\p{L}+$"}, "é", "1"),
        ({"pattern": r"^(?<digit>\d)$"}, "3", "٣"),
        ({"pattern": "^a$"}, "a", "a\n"),
        ({"pattern": r"^[\w-.]$"}, "-", "/"),
        (
            {"patternProperties": {r"^\p{L}$": {}}, "additionalProperties": False},
            {"é": 1},
            {"1": 1},
        ),
        ({"$schema": DRAFT_7, "pattern": r"^\d$", "items": {"$ref": "#"}}, ["3"], ["٣"]),
        ({"multipleOf": 0.01}, 19.99, 19.999),
        ({"minimum": 0, "maximum": 1}, 0.5, float("nan")),
        ({"uniqueItems": True}, [1, True, [0], [False]], [{"a": 1}, {"a": 1.0}]),
        ({"uniqueItems": True}, [{"a": n} for n in range(20_000)], [{}, {}]),
    ],
)
async def test_keywords_mean_what_the_specification_says(errors, schema, valid, invalid):
    assert await errors(schema, valid) == []
    assert await errors(schema, invalid)


def tagged(kind, **properties):
    return {"type": "object", "properties": {"kind": {"const": kind}, **properties}}


@pytest.mark.parametrize(
    ("schema", "data", "said"),
    [
        ({"type": ["string", "null"]}, True, "$: must be a string or null (found true)"),
        ({"items": {"enum": ["S", None]}}, ["M"], '$[0]: must be "S" or null (found "M")'),
        (
            {"additionalProperties": False},
            {"a b": 1},
            '$["a b"]: is not a listed property (found 1)',
        ),
        ({"anyOf": [{"type": "null"}, {"minimum": 2}]}, 1, "$: must be at least 2 (found 1)"),
        (
            {"oneOf": [tagged(1), tagged(2, n={"type": "number"})]},
            {"kind": 2, "n": ""},
            '$.n: must be a number (found "")',
        ),
        (
            {"anyOf": [tagged(1), tagged(2)]},
            {"kind": 3},
            "$: fits none of the alternatives: `kind` must be 1; or `kind` must be 2"
            ' (found {"kind": 3})',
        ),
    ],
)
async def test_an_error_says_where_and_what_in_jsons_terms(errors, schema, data, said):
    assert await errors(schema, data) == [said]


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"type": "objekt"}, "objekt"),
        ({"required": "a"}, "must be an array"),
        ({"$ref": "#/$defs/gone"}, "leads nowhere"),
        ({"$ref": "#"}, "loop"),
        ({"pattern": "("}, "malformed"),
    ],
)
async def test_a_broken_schema_is_the_authors_error_and_not_the_datas(errors, schema, said):
    with pytest.raises(RunError) as raised:
        await errors(schema, "a")
    assert said in raised.value.failures[0].message


async def test_data_may_be_as_deep_as_the_limit(errors):
    schema = {"anyOf": [{"type": "array", "items": {"allOf": [{"$ref": "#"}]}}, {"type": "null"}]}
    assert await errors(schema, json.loads("[" * 120 + "]" * 120)) == []
    assert "nested deeper" in (await errors(schema, json.loads("[" * 200 + "]" * 200)))[0]


async def test_no_schema_is_fetched(errors, tmp_path):
    (tmp_path / "any.json").write_text("{}")
    with ModelServer() as server:
        server.verify_request = lambda *_: server.requests.append("a connection")
        for address in f"{server.url}/any.json", (tmp_path / "any.json").as_uri():
            with pytest.raises(RunError):
                await errors({"$ref": address}, 1)
    assert server.requests == []


async def test_a_catastrophic_pattern_is_stopped_and_named(errors):
    with pytest.raises(RunError, match="Validation was stopped") as raised:
        await errors({"pattern": "^(a+)+$"}, "a" * 60 + "!")
    assert "`^(a+)+$`" in raised.value.failures[0].message
    assert await errors({"type": "string"}, "it still works") == []


def random_data(rng, depth=2):
    kind = rng.choice(["scalar"] * 2 + ["list", "object"] * bool(depth))
    if kind == "list":
        return [random_data(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind == "object":
        return {key: random_data(rng, depth - 1) for key in rng.sample("abé", rng.randint(0, 3))}
    return rng.choice(
        [None, True, False, 0, 1, 1.0, 0.3, 19.99, -4, "", "a", "é😀", "٣", "3", "a\n"]
    )


def random_schema(rng, depth=2):
    def inner():
        return random_schema(rng, depth - 1) if depth else rng.random() < 0.7

    makers = {
        "type": lambda: rng.choice(["string", "integer", "number", "array", "object", "null"]),
        "const": lambda: random_data(rng, 1),
        "pattern": lambda: rng.choice([r"^\d$", r"\p{L}", "^a$", r"^\w*$"]),
        "multipleOf": lambda: rng.choice([0.1, 0.01, 2]),
        "uniqueItems": lambda: True,
        "required": lambda: rng.sample("ab", 1),
        "properties": lambda: {"a": inner()},
        "patternProperties": lambda: {r"\p{Ll}": inner()},
        **dict.fromkeys(["minimum", "maxLength", "minItems"], lambda: rng.randint(0, 2)),
        **dict.fromkeys(["items", "additionalProperties", "not", "contains"], inner),
        **dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], lambda: [inner(), inner()]),
    }
    return {keyword: makers[keyword]() for keyword in rng.sample(list(makers), rng.randint(1, 3))}


async def test_verdicts_agree_with_an_independent_validator(errors):
    rng = random.Random(6)
    for _ in range(200):
        schema = random_schema(rng)
        oracle = jsonschema_rs.Draft202012Validator(schema)
        for data in (random_data(rng) for _ in range(10)):
            assert (not await errors(schema, data)) == oracle.is_valid(data), (schema, data)
