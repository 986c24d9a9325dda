"""Generated files of any size, with the mix of keywords that real schemas have."""

import json
import random
from pathlib import Path
from typing import Any

_SCALARS: list[dict[str, Any]] = [
    {"type": "string"},
    {"type": "integer"},
    {"type": ["number", "null"]},
    {"type": "boolean"},
    {"type": "string", "enum": ["low", "high"]},
    {"type": "array", "items": {"type": "string"}},
]
_ZOD_FIELDS = [
    "z.string()",
    "z.number().int()",
    "z.boolean().optional()",
    'z.enum(["low", "high"])',
    "z.array(z.string())",
    "Address.nullable()",
]
_PYTHON_FIELDS = ["str", "int", "float | None", "list[str]", 'Literal["low", "high"]']


def schema(properties: int, seed: int = 0) -> dict[str, Any]:
    """Objects of ten described properties each, nested as deep as it takes."""
    rng = random.Random(seed)

    def build(count: int) -> dict[str, Any]:
        if count == 1:
            return {**rng.choice(_SCALARS), "description": f"Field {rng.random():.6f} of it."}
        shares = [count // 10 + (index < count % 10) for index in range(min(count, 10))]
        members = {f"field{index}": build(share) for index, share in enumerate(shares)}
        closed = {"required": list(members), "additionalProperties": False}
        return {"type": "object", "properties": members, **closed}

    return build(properties)


def definition(lines: int) -> str:
    """A strict definition of at least so many lines."""
    properties = lines // 12
    while True:
        text = json.dumps({"name": "a", "strict": True, "schema": schema(properties)}, indent=2)
        if text.count("\n") >= lines:
            return text
        properties += 1 + properties // 100


def write_schemas(folder: Path, count: int) -> list[str]:
    """About 3 kB each."""
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.json").write_text(json.dumps(schema(15, number), indent=2))
    return [f"{number}.json" for number in range(count)]


def write_script(folder: Path, schemas: int) -> Path:
    """A hundred lines a schema: twelve fields, a prompt that uses it, and ordinary code."""
    (folder / "shapes.mts").write_text(
        'import { z } from "zod"\n'
        "export const Address = z.object({ street: z.string(), town: z.string() })\n"
    )
    rng = random.Random(schemas)
    lines = ['import { z } from "zod"', 'import { Address } from "./shapes.mts"']
    for number in range(schemas):
        lines += [f"const Record{number} = z.object({{"]
        lines += [f'    f{i}: {rng.choice(_ZOD_FIELDS)}.describe("Field {i}."),' for i in range(12)]
        lines += ["})", f"const answer{number} = await runPrompt((ctx) => {{"]
        lines += [
            f"    ctx.$`Fill in record {number}.`",
            f"}}, {{ responseSchema: Record{number} }})",
        ]
        lines += ordinary_typescript(number, functions=12).splitlines()[:83]
        lines += ["}"]
    path = folder / f"records{schemas}.genai.mts"
    path.write_text("\n".join([*lines, 'defSchema("NOTE", { type: "array", title: "Notes" })', ""]))
    return path


def ordinary_typescript(number: int, functions: int) -> str:
    return "".join(
        f"function total{number}_{index}(rows: Array<{{ price: number }}>) {{\n"
        "    let sum = 0\n"
        "    for (const row of rows) {\n"
        f"        sum += row.price * {index}\n"
        "    }\n"
        "    return `${sum} in all`\n"
        "}\n"
        for index in range(functions)
    )


def pydantic_module(models: int, last_line: str) -> str:
    rng = random.Random(models)
    lines = ["from typing import Literal", "from pydantic import BaseModel, Field"]
    for number in range(models):
        lines += [f"class Record{number}(BaseModel):"]
        lines += [
            f'    f{i}: {rng.choice(_PYTHON_FIELDS)} = Field(description="Field {i}.")'
            for i in range(8)
        ]
    lines += ["class Report(BaseModel):", *(f"    r{n}: Record{n}" for n in range(models))]
    return "\n".join([*lines, last_line, ""])


PYDANTIC_CALL = (
    "from openai import OpenAI\n"
    'OpenAI().responses.parse(model="gpt-4.1", input="Hi", text_format=Report)'
)
ZOD_CALL = """\
import OpenAI from "openai"
import { zodResponseFormat } from "openai/helpers/zod"
import { z } from "zod"
const Report = z.object({ title: z.string(), tags: z.array(z.string()) })
await new OpenAI().chat.completions.parse({ response_format: zodResponseFormat(Report, "report") })
"""


def write_tree(folder: Path, files: int, with_schemas: int) -> list[Path]:
    """Source files of about 4 kB, half of them Python. Returns those that send a schema."""
    ordinary_python = "def total(rows):\n    return sum(row.price for row in rows)\n\n\n" * 65
    senders = []
    for number in range(files):
        is_python = number // 100 % 2
        path = folder / f"part{number // 50}" / f"module{number}.{'py' if is_python else 'ts'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = ordinary_python if is_python else ordinary_typescript(number, functions=24)
        if number % (files // with_schemas) == 0:
            text = (pydantic_module(2, PYDANTIC_CALL) if is_python else ZOD_CALL) + text
            senders.append(path)
        path.write_text(text)
    return senders
