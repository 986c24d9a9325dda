"""Random wrappers hand on a schema, a client and a mode. Running them tells what is sent."""

import random

import pytest

from promptls.analysis.coverage import schema_uses
from promptls.languages.words import WordIndex
from support.scenarios import LANGUAGES, check_folder, findings_of, write

PARAMETERS = ("shape", "sdk", "mode")
CONSTANTS = (("M0", "M1", "M2", "M3", "M4"), ("azure", "plain"), ('"a"', '"b"'))
HEADS = {
    "python": """
from openai import AzureOpenAI, OpenAI
from pydantic import BaseModel, Field
azure, plain = AzureOpenAI(), OpenAI()
def f0(shape, sdk, mode):
    sdk.responses.parse(model="m", input="", text_format=shape)
""",
    "typescript": """
import { AzureOpenAI, OpenAI } from "openai"
import { zodTextFormat } from "openai/helpers/zod"
import { z } from "zod"
const azure = new AzureOpenAI(), plain = new OpenAI()
function f0(shape, sdk, mode) {
  sdk.responses.parse({ model: "m", input: "", text: { format: zodTextFormat(shape, "a") } })
}
""",
}
TEMPLATES = {
    "python": {
        "model": "class M{0}(BaseModel): a: str = Field(max_length=8{0})",
        "function": "def f{0}(shape, sdk, mode):\n    {1}",
        "branch": "if mode == {0}: {1}",
    },
    "typescript": {
        "model": "const M{0} = z.object({{ a: z.string().max(8{0}) }})",
        "function": "function f{0}(shape, sdk, mode) {{\n    {1}\n}}",
        "branch": "if (mode === {0}) {1}",
    },
}


def random_call(chance, below, forwarding):
    arguments = [
        name if chance.random() < forwarding else chance.choice(values)
        for name, values in zip(PARAMETERS, CONSTANTS, strict=True)
    ]
    mode = chance.choice(CONSTANTS[2]) if chance.random() < forwarding / 2 else None
    return mode, chance.randrange(max(0, below - 3), below), arguments


def random_program(chance):
    """The calls of each function, and last those of the module."""
    bodies = [
        [random_call(chance, i, 0.8) for _ in range(chance.randint(1, 3))] for i in range(1, 7)
    ]
    return [[], *bodies, [random_call(chance, 7, 0) for _ in range(6)]]


def sent_by(program, function, values):
    if function == 0:
        yield values["shape"], values["sdk"]
    for mode, callee, arguments in program[function]:
        if mode in (None, values.get("mode")):
            given = (values.get(each, each) for each in arguments)
            yield from sent_by(program, callee, dict(zip(PARAMETERS, given, strict=True)))


def source_of(program, language):
    templates = TEMPLATES[language]

    def statement(mode, callee, arguments):
        call = f"f{callee}({', '.join(arguments)});"
        return templates["branch"].format(mode, call) if mode else call

    lines = [HEADS[language], *(templates["model"].format(index) for index in range(5))]
    for index, calls in enumerate(program[1:-1], start=1):
        body = "\n    ".join(statement(*each) for each in calls)
        lines.append(templates["function"].format(index, body))
    return "\n".join([*lines, *(statement(*each) for each in program[-1]), ""])


def results(folder):
    reports = check_folder(folder)
    rejected = [each for each in findings_of(reports) if each.rule == "unsupported-keyword"]
    lines = {each.span.source.line(each.span.line).text for each in rejected}
    models = {name for name in CONSTANTS[0] for line in lines if name in line}
    return models, sorted((use.site.line, sorted(use.providers)) for use in schema_uses(reports))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("seed", range(6))
def test_all_that_azure_gets_is_found_and_shortcuts_change_nothing(
    seed, language, tmp_path, monkeypatch
):
    program = random_program(random.Random(seed))
    write(tmp_path, {"app.py" if language == "python" else "app.ts": source_of(program, language)})
    models, listed = results(tmp_path)
    assert models >= {shape for shape, sdk in sent_by(program, 7, {}) if sdk == "azure"}

    monkeypatch.setattr(WordIndex, "shortcuts_are_off", True)
    assert results(tmp_path) == (models, listed)
