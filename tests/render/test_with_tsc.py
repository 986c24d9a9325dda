"""Generated schemas, rendered and then judged by the real compiler."""

import json
import random
import re
import subprocess
from typing import NamedTuple

import pytest
from jsonschema import Draft202012Validator

from promptls.model.values import Unknown
from promptls.render.typescript import render_type
from support.programs import node_project

KEYWORDS = """
    abstract accessor any arguments as assert asserts async await bigint boolean class const declare
    default defer enum eval extends false from function get global globalThis import in infer
    interface intrinsic is keyof let module namespace never new null number object of out override
    package readonly require satisfies set static string symbol this type typeof undefined unique
    unknown using void yield
"""
WORDS = [*KEYWORDS.split(), "Array", "Record", "Event", "Object", "a b", "a-b", "", "1", "é", "😀"]
TEXTS = [
    *["@ts-ignore", "@ts-nocheck", " /@ts-expect-error", "a\n@ts-expect-error", "*/ }", "\\", '"'],
    *["a\u2028}", "b\u2029}", "c\r}", "d\x85}", "\ud800", '/ <reference path="missing.ts" />'],
]
SCALARS = {"string": "text", "number": 1.5, "integer": 3, "boolean": True, "null": None}
WRONG = "wrong"


class Case(NamedTuple):
    schema: dict
    valid: object
    # The same data with one value of a kind that the schema forbids there.
    invalid: object


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.definitions = {}

    def case(self, depth):
        leaves = [self.scalar, self.enum]
        branches = [self.object, self.array, self.tuple, self.map, self.union, self.intersection]
        branches += [self.nullable, self.reference, self.recursion]
        case = self.random.choice(branches if depth > 0 else leaves)(depth - 1)
        if self.random.random() < 0.4:
            case.schema["description"] = self.random.choice(TEXTS)
        return case

    def scalar(self, _):
        kind = self.random.choice(list(SCALARS))
        return Case({"type": kind, "default": self.random.choice(TEXTS)}, SCALARS[kind], [WRONG])

    def enum(self, _):
        values = self.random.sample([*TEXTS, -2, 1e21, False, None, [1], {"a b": 1}], 3)
        return Case(self.random.choice([{"enum": values}, {"const": values[0]}]), values[0], WRONG)

    def object(self, depth):
        parts = {name: self.case(depth) for name in self.random.sample(WORDS, 3)}
        first, second, _ = parts
        schema = {"type": "object", "properties": {k: part.schema for k, part in parts.items()}}
        schema["required"] = [first]
        valid = {name: parts[name].valid for name in (first, second)}
        if self.random.random() < 0.4:
            other = self.case(depth)
            schema["additionalProperties"], valid["other"] = other.schema, other.valid
        return Case(
            schema, valid, self.random.choice([{}, valid | {second: parts[second].invalid}])
        )

    def array(self, depth):
        item = self.case(depth)
        return Case({"type": "array", "items": item.schema}, [item.valid], [item.invalid])

    def tuple(self, depth):
        first, second, rest = (self.case(depth) for _ in range(3))
        schema = {"type": "array", "prefixItems": [first.schema, second.schema]}
        schema |= {"items": rest.schema, "minItems": self.random.randrange(3)}
        valid = [first.valid, second.valid, rest.valid]
        length = self.random.randint(schema["minItems"], 3)
        return Case(schema, valid[:length], [*valid[:2], rest.invalid])

    def map(self, depth):
        value = self.case(depth)
        schema = self.random.choice(
            [
                {"additionalProperties": value.schema},
                {"additionalProperties": value.schema, "propertyNames": {"enum": ["k", "l"]}},
                {"patternProperties": {"^k": value.schema}, "additionalProperties": False},
            ]
        )
        return Case({"type": "object"} | schema, {"k": value.valid}, {"k": value.invalid})

    def holder(self, name, part, **more):
        properties = {name: part.schema, **more}
        return {"type": "object", "properties": properties, "required": list(properties)}

    def union(self, depth):
        left, right = self.case(depth), self.case(depth)
        branches = [
            self.holder("v", each, tag={"const": i}) for i, each in enumerate([left, right])
        ]
        branches[0]["description"] = self.random.choice(["", *TEXTS])
        schema = {self.random.choice(["anyOf", "oneOf"]): branches}
        return Case(schema, {"tag": 1, "v": right.valid}, {"tag": 0, "v": left.invalid})

    def intersection(self, depth):
        left, right = self.case(depth), self.case(depth)
        schema = {"allOf": [self.holder("l", left), self.holder("r", right)]}
        valid = {"l": left.valid, "r": right.valid}
        return Case(schema, valid, valid | {"r": right.invalid})

    def nullable(self, depth):
        inner = self.case(depth)
        valid = self.random.choice([None, inner.valid])
        return Case({"anyOf": [inner.schema, {"type": "null"}]}, valid, inner.invalid)

    def define(self, schema):
        name = self.random.choice([word for word in WORDS if word not in self.definitions])
        self.definitions[name] = schema
        return {"$ref": f"#/$defs/{name}"}

    def reference(self, depth):
        inner = self.case(depth)
        return inner._replace(schema=self.define(inner.schema))

    def recursion(self, _):
        branches = [{"type": "number"}]
        itself = self.define({"anyOf": branches})
        branches.append({"type": "object", "additionalProperties": itself})
        item = self.random.choice(
            [itself, {"anyOf": [{"type": "array", "items": itself}, *branches]}]
        )
        branches.append({"type": "array", "prefixItems": [item], "items": item})
        return Case(dict(itself), {"a": [1, [{"b": 2}]]}, {"a": [1, [{"b": WRONG}]]})


def nonsense(rng, depth):
    """Anything, with a leaning towards keywords and towards references that form loops."""
    if depth == 0 or rng.random() < 0.15:
        leaves = [None, True, False, -1, 2, 10**400, float("inf"), Unknown("x"), {}, []]
        return rng.choice([*leaves, *TEXTS, *SCALARS, "object", "array"])
    inner = lambda: nonsense(rng, depth - 1)  # noqa: E731
    shapes = {
        "$ref": lambda: rng.choice(["#", "#/$defs/a", "#/$defs/b", "#/anyOf/0", "#nowhere"]),
        "type": lambda: rng.sample([*SCALARS, "object", "array"], rng.randint(1, 3)),
        "required": lambda: ["a"],
    }
    for keyword in ("anyOf", "allOf", "oneOf", "prefixItems", "enum"):
        shapes[keyword] = lambda: [inner(), inner()]
    for keyword in ("properties", "patternProperties", "$defs"):
        shapes[keyword] = lambda: {"a": inner(), "b": inner()}
    others = "items additionalProperties propertyNames const not description minItems maxItems"
    keywords = rng.sample([*shapes, *others.split(), "nullable", "title"], 4)
    return {k: shapes[k]() if k in shapes and rng.random() < 0.9 else inner() for k in keywords}


@pytest.fixture
def compile_all(tmp_path):
    def compile_all(files):
        """The lines with errors, by file name."""
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        options = {"strict": True, "noEmit": True, "types": [], "lib": ["es2022", "dom"]}
        (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
        tsc = node_project() / "node_modules" / "typescript" / "bin" / "tsc"
        done = subprocess.run(["node", tsc], cwd=tmp_path, capture_output=True, encoding="utf-8")
        errors = {name: {} for name in files}
        for name, line, message in re.findall(r"(?m)^(\S+)\((\d+),\d+\): (.*)", done.stdout):
            errors[name][int(line)] = message
        assert any(errors.values()), done.stdout + done.stderr
        return errors

    return compile_all


def test_output_compiles_and_tells_valid_data_from_wrongly_typed_data(compile_all):
    files = {}
    for seed in range(300):
        generator = Generator(seed)
        schema, valid, invalid = generator.case(depth=seed % 4)
        schema["$defs"] = generator.definitions
        validator = Draft202012Validator(schema)
        assert validator.is_valid(valid)
        assert not validator.is_valid(invalid)
        files[f"case{seed}.ts"] = (
            f"const invalid: T = {json.dumps(invalid)}\nconst valid: T = {json.dumps(valid)}\n"
            + render_type("T", schema, exported=True)
        )
    for seed in range(1000):
        rng = random.Random(seed)
        files[f"nonsense{seed}.ts"] = render_type(
            rng.choice(WORDS), nonsense(rng, 3), exported=True
        )
    wide = {"allOf": [{"anyOf": [{"required": [f"{k}{i}"]} for k in "ab"]} for i in range(20)]}
    files["wide.ts"] = render_type("T", wide, exported=True)

    for name, errors in compile_all(files).items():
        assert list(errors) == ([1] if name.startswith("case") else []), f"{errors}\n{files[name]}"
