"""What promptls says will be sent is what the real packages build."""

import os
import warnings

from promptls.analysis import Analysis
from promptls.model.finding import Severity
from promptls.model.schema import walk
from promptls.model.values import is_known
from python import real
from python.generated_models import Module

SEEDS = int(os.environ.get("PROMPTLS_SEEDS", 120))
CALLS = """
from anthropic import Anthropic
from google.genai import Client
from openai import OpenAI

def chat():
    OpenAI().chat.completions.parse(model="m", messages=[], response_format=Root)

def raw():
    format = {"type": "json_schema", "name": "n", "schema": Root.model_json_schema()}
    OpenAI().responses.create(model="m", input="", text={"format": format})

def claude():
    Anthropic().messages.parse(model="m", max_tokens=9, messages=[], output_format=Root)

def gemini():
    models = Client(vertexai=False).models
    models.generate_content(model="m", contents="-", config={"response_schema": Root})
"""
SCHEMA_IN_BODY = {
    "chat": lambda body: body["response_format"]["json_schema"]["schema"],
    "raw": lambda body: body["text"]["format"]["schema"],
    "claude": lambda body: body["output_config"]["format"]["schema"],
    "gemini": lambda body: real.respelled(body["generationConfig"]["responseSchema"]),
}


def field_order(schema):
    return {at: list(node.get("properties", ())) for at, node in walk(schema)}


def compare(path):
    """Whether the module was fully worked out."""
    module = real.load(path)
    requests = Analysis().read(path).reading.requests
    if not is_known(requests[0].schema.value):
        return False
    with warnings.catch_warnings(action="ignore"):
        assert requests[0].schema.value == module.Root.model_json_schema()
    for request, (name, schema_in) in zip(requests, SCHEMA_IN_BODY.items(), strict=True):
        sent = request.sent(request.provider)
        body = real.body_of(getattr(module, name))
        errors = [each.message for each in sent.findings if each.severity is Severity.ERROR]
        assert isinstance(body, Exception) == sent.is_refused, (name, body, errors)
        if not sent.is_refused:
            assert sent.schema.value == schema_in(body), name
            assert field_order(sent.schema.value) == field_order(schema_in(body))
    return True


def test_generated_models(tmp_path, subtests):
    resolved = 0
    for seed in range(SEEDS):
        path = tmp_path / f"generated_{seed}.py"
        path.write_text(Module(seed).text + CALLS, encoding="utf-8")
        with subtests.test(seed=seed):
            resolved += compare(path)
    assert resolved > 0.9 * SEEDS
