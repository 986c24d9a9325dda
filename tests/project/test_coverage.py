"""Nothing passes in silence: `list`, the summary, `sent-to` and the flags that go with them."""

import json

import pytest

from support.programs import promptls
from support.scenarios import LANGUAGES, MODELS, SCENARIOS, check_folder, outline, write

every_language = pytest.mark.parametrize("language", LANGUAGES)

APP = """\
import dspy
from elsewhere import Address, load
from openai import OpenAI
from pydantic import BaseModel

class Whole(BaseModel):
    title: str

class Part(BaseModel):
    home: Address
    work: Address

def handle(client, rules):
    OpenAI().responses.parse(model="m", text_format=Whole)
    OpenAI().responses.parse(model="m", text_format=Part)
    OpenAI().responses.parse(model="m", text_format=load())
    OpenAI().responses.create(model="m", input=rules)
    client.chat.completions.parse(model="m", messages=[], response_format=Whole)
    dspy.LM("m", response_format=Whole)
"""


@pytest.fixture
def app(tmp_path):
    write(tmp_path, {"app.py": APP})
    return lambda *arguments: promptls(*arguments, cwd=tmp_path)


def comment(language, text):
    return f"{'#' if language == 'python' else '//'} promptls: {text}"


def with_line_above(files, name, start, line):
    lines = files[name].splitlines()
    [index] = [i for i, each in enumerate(lines) if start in each]
    return files | {name: "\n".join([*lines[:index], line, *lines[index:], ""])}


def test_list_has_a_line_for_each_schema(app):
    done = app("list")
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "app.py:14: checked Whole, OpenAI, to openai, strict",
        "app.py:15: partly Part, OpenAI, to openai, strict: the type `Address` is not modelled",
        "app.py:16: unchecked OpenAI, to openai: `load()` is known only when the code runs",
        "app.py:18: checked Whole, OpenAI, to openai or azure (a guess), strict",
        "app.py:19: unchecked DSPy: promptls does not read DSPy",
        "5 schemas: 2 checked, 1 checked in part and 2 unchecked.",
    ]


def test_list_says_where_no_providers_rules_apply(tmp_path):
    code = """from openai import OpenAI
client = OpenAI(base_url="https://llm.example/v1")
client.responses.create(tools=[{"type": "function", "name": "ping", "parameters": {}}])"""
    write(tmp_path, {"app.py": code})
    assert "for validity only" in promptls("list", cwd=tmp_path).stdout
    assert "validity" not in promptls("list", "--provider=azure", cwd=tmp_path).stdout


def test_list_as_json(app):
    schemas = json.loads(app("list", "--output-format=json").stdout)["schemas"]
    assert [each["status"] for each in schemas] == [
        *("checked", "partly", "unchecked", "checked", "unchecked")
    ]
    assert schemas[3:] == [
        {
            "file": "app.py",
            "line": 18,
            "name": "Whole",
            "library": "OpenAI",
            "providers": ["openai", "azure"],
            "guessed": True,
            "strict": True,
            "status": "checked",
            "reason": None,
        },
        {
            "file": "app.py",
            "line": 19,
            "name": None,
            "library": "DSPy",
            "providers": [],
            "guessed": False,
            "strict": None,
            "status": "unchecked",
            "reason": "promptls does not read DSPy",
        },
    ]


def test_provider_flag_settles_a_guess_and_nothing_else(app):
    schemas = json.loads(app("list", "--provider=azure", "--output-format=json").stdout)["schemas"]
    assert [(schemas[i]["providers"], schemas[i]["guessed"]) for i in (0, 3)] == [
        (["openai"], False),
        (["azure"], False),
    ]


def test_summary_counts_each_unchecked_schema_once_even_if_its_notes_are_off(app):
    assert app("check", "--ignore=unresolved-schema").stdout.splitlines() == [
        "Checked 2 of 5 schemas in 1 file: nothing wrong in those.",
        "3 schemas went unchecked, in whole or in part. `promptls list` says why.",
    ]
    summary = json.loads(app("check", "--output-format=json").stdout)["summary"]
    assert summary == {"files": 1, "schemas": 5, "unresolved": 3}


@every_language
def test_error_on_unchecked_fails_until_a_comment_accepts_the_gap(language, tmp_path):
    files = SCENARIOS["schema that only running would tell"].files(language)
    write(tmp_path, files)
    assert promptls("check", cwd=tmp_path).returncode == 0
    assert promptls("check", "--error-on-unchecked", cwd=tmp_path).returncode == 1
    ignore = comment(language, "ignore[unresolved-schema]")
    write(tmp_path, with_line_above(files, next(iter(files)), "ask(load())", ignore))
    done = promptls("check", "--error-on-unchecked", "--error-on-warning", cwd=tmp_path)
    assert done.returncode == 0
    assert "1 schema went unchecked" in done.stdout


@every_language
def test_add_ignores_silences_the_finding_where_the_schema_is_written(language, tmp_path):
    files = SCENARIOS["wrappers across files"].files(language)
    write(tmp_path, files)
    preview = promptls("check", "--add-ignores", "--diff", cwd=tmp_path)
    assert preview.stderr == "Would silence 1 finding in 1 file.\n"
    done = promptls("check", "--add-ignores", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (
        0,
        "Added ignore comments for 1 finding.",
    )
    line = "    " * (language == "python") + comment(language, "ignore[unsupported-keyword]")
    expected = with_line_above(files, MODELS[language], "80", line)
    assert {name: (tmp_path / name).read_text() for name in files} == expected
    assert promptls("check", "--error-on-warning", MODELS[language], cwd=tmp_path).returncode == 0


@every_language
@pytest.mark.parametrize(
    ("stem", "start"), [("app", '"Hello"'), ("llm", "responses.parse"), ("llm", " ask(")]
)
def test_sent_to_on_a_call_or_a_wrapper_names_the_providers(stem, start, language, tmp_path):
    files = SCENARIOS["wrappers across files"].files(language)
    name = MODELS[language].replace("models", stem)
    line = comment(language, "sent-to[openai, mistral]")
    write(tmp_path, with_line_above(files, name, start, line))
    assert outline(check_folder(tmp_path)) == (["app checked mistral openai"], [])


@every_language
@pytest.mark.parametrize(
    ("names", "listed", "found"),
    [
        ("azure", ["models checked azure"], "models error unsupported-keyword"),
        ("azur", [], "models warning invalid-option"),
    ],
)
def test_sent_to_on_a_schema_has_it_checked_with_no_call(names, listed, found, language, tmp_path):
    name = MODELS[language]
    files = {name: SCENARIOS["wrappers across files"].files(language)[name]}
    write(tmp_path, with_line_above(files, name, "Ticket", comment(language, f"sent-to[{names}]")))
    uses, findings = outline(check_folder(tmp_path))
    assert (uses, [each for each, _ in findings]) == (listed, [found])


@every_language
def test_types_and_strict_cover_only_the_schemas_that_are_sent(language, tmp_path):
    write(tmp_path, SCENARIOS["wrappers across files"].files(language))
    types = promptls("types", MODELS[language], cwd=tmp_path).stdout
    assert "title: string" in types
    assert "body" not in types
    output = json.loads(promptls("check", "--strict", "--output-format=json", cwd=tmp_path).stdout)
    assert len(output["findings"]) == 1


def test_schema_that_one_tool_takes_from_another_is_checked(tmp_path):
    code = """
        import { azure } from "@ai-sdk/azure"
        import { generateText, tool } from "ai"
        import { z } from "zod"

        const search = tool({ inputSchema: z.object({ query: z.string() }) })
        const quick = tool({ description: search.description, inputSchema: search.inputSchema })
        generateText({ model: azure("m"), tools: { quick, copy: { ...search } } })
    """
    write(tmp_path, {"app.ts": code})
    assert outline(check_folder(tmp_path)) == (["app checked azure"] * 2, [])


def test_tools_of_a_live_session_are_checked(tmp_path):
    code = """from google import genai
tools = [{"function_declarations": [{"name": "a", "parameters": {"type": "object"}}]}]
genai.Client().aio.live.connect(model="m", config={"tools": tools})
"""
    write(tmp_path, {"app.py": code})
    assert outline(check_folder(tmp_path))[0] == ["app checked gemini"]


MAPPED = "from pydantic import BaseModel\nclass T(BaseModel):\n    counts: dict[str, int]\n"
RECORD = (
    'import { z } from "zod"\nconst T = z.object({ counts: z.record(z.string(), z.number()) })\n'
)


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": f"{MAPPED}import mylib\n# promptls: sent-to[openai]\nmylib.go(shape=T)\n"},
        {"a.ts": f'{RECORD}import go from "mylib"\n// promptls: sent-to[openai]\ngo({{ T }})\n'},
        {
            "a.py": f"{MAPPED}from ollama import ask\nask(text_format=T)\n",
            "ollama.py": "import openai\ndef ask(**o):\n    openai.OpenAI().responses.parse(**o)\n",
        },
    ],
    ids=["python", "typescript", "module named like a library"],
)
def test_a_schema_is_checked_where_a_library_is_not_what_it_seems(tmp_path, files):
    write(tmp_path, files)
    assert "error[unsupported-map]" in promptls("check", cwd=tmp_path).stdout


def test_converted_schema_is_followed_to_a_caller_whose_object_is_unknown(tmp_path):
    code = """
        import OpenAI from "openai"
        import { z } from "zod"

        export class Service {
          ask(input: { schema: z.ZodType }) {
            const format = { type: "json_schema", name: "a", schema: z.toJSONSchema(input.schema) }
            return new OpenAI().responses.create({ model: "m", text: { format } })
          }
        }
        new Service().ask({ schema: z.object({ a: z.string() }) })
        export const run = (given) => given.service.ask({ schema: z.object({ b: z.string() }) })
    """
    write(tmp_path, {"app.ts": code})
    assert outline(check_folder(tmp_path))[0] == ["app checked openai"] * 2


def test_strict_mode_that_a_library_turns_on_is_told(tmp_path):
    code = """from pydantic_ai import Agent
def find(city: str): ...
Agent("openai:gpt-4.1", tools=[find])
"""
    (tmp_path / "app.py").write_text(code)
    assert "to openai, strict" in promptls("list", cwd=tmp_path).stdout
    assert "No schema is sent in strict mode" not in promptls("check", cwd=tmp_path).stdout


def test_unseen_tools_of_one_call_count_once_and_each_needs_its_own_comment(tmp_path):
    code = """import openai
openai.OpenAI().responses.create(tools=[
    first(),  # promptls: ignore[unresolved-schema]
    second(),
])
"""
    write(tmp_path, {"app.py": code})
    done = promptls("check", "--error-on-unchecked", cwd=tmp_path)
    assert (done.returncode, "1 schema went unchecked" in done.stdout) == (1, True)


def test_a_data_file_is_not_told_to_hold_a_comment(tmp_path):
    tool = {"name": "a", "inputSchema": {"type": "object", "properties": {}}}
    write(tmp_path, {"tools.json": json.dumps({"tools": [tool]})})
    output = promptls("check", "--strict", cwd=tmp_path).stdout
    assert "name it with the `provider` setting\n" in output


def listed_and_checked(folder, code):
    write(folder, {"app.py": code})
    [use] = json.loads(promptls("list", "--output-format=json", cwd=folder).stdout)["schemas"]
    return use, promptls("check", cwd=folder).returncode


@pytest.mark.parametrize(
    ("client", "model", "provider", "is_guessed"),
    [
        ('OpenAI(base_url=os.environ["URL"])', "deepseek-chat", "deepseek", True),
        ('OpenAI(base_url=os.environ["URL"])', "mistral-large-latest", "mistral", True),
        ('OpenAI(base_url=os.environ["URL"])', "claude-sonnet-5", "anthropic", True),
        ('OpenAI(base_url=os.environ["URL"])', "gemini-3-pro", "gemini", True),
        ("OpenAI()", "deepseek-chat", "deepseek", True),
        ("load()", "deepseek-chat", "deepseek", True),
        ('OpenAI(base_url="https://api.deepseek.com")', "deepseek-chat", "deepseek", False),
    ],
)
def test_a_model_id_does_not_settle_an_unknown_address(
    tmp_path, client, model, provider, is_guessed
):
    use, status = listed_and_checked(
        tmp_path,
        f"""
import os
from openai import OpenAI
schema = {{"type": "object", "properties": {{"a": {{"type": "string"}}}}}}
given = {{"type": "json_schema", "json_schema": {{"name": "a", "strict": True, "schema": schema}}}}
{client}.chat.completions.create(model="{model}", messages=[], response_format=given)
""",
    )
    assert (use["providers"], use["guessed"]) == ([provider], is_guessed)
    assert status == (0 if is_guessed else 1)


def test_a_tool_in_coheres_own_format_is_unchecked(tmp_path):
    use, _ = listed_and_checked(
        tmp_path,
        """
import boto3, json
tool = {"name": "find", "parameter_definitions": {"city": {"type": "str"}}}
body = json.dumps({"message": "Hi", "tools": [tool]})
boto3.client("bedrock-runtime").invoke_model(modelId="cohere.command-r-v1:0", body=body)
""",
    )
    assert (use["name"], use["status"], "Cohere" in use["reason"]) == ("find", "unchecked", True)


@pytest.mark.parametrize(
    ("model", "is_guessed"),
    [
        ('model=os.environ["MODEL"]', True),
        ('model=load() or "gemini-3-pro"', True),
        ('name="child"', True),
        ('model="gemini-3-pro"', False),
        ('model=Gemini(model=os.environ["MODEL"])', False),
    ],
)
def test_gemini_is_a_guess_for_an_agent_whose_model_is_unknown(tmp_path, model, is_guessed):
    use, status = listed_and_checked(
        tmp_path,
        f"""
import os
from google.adk import Agent
from google.adk.models import Gemini
from pydantic import BaseModel, Field
class Bill(BaseModel):
    total: int = Field(gt=0)
Agent({model}, output_schema=Bill)
""",
    )
    assert (use["providers"], use["guessed"]) == (["gemini"], is_guessed)
    assert status == (0 if is_guessed else 1)
