"""LangChain and LangGraph, as applications write them."""

import pytest
from promptls.model.finding import Severity
from promptls.model.request import Delivery
from promptls.model.values import is_known
from support.markers import analyse, check

PYTHON = """//- app.py
from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain_anthropic import ChatAnthropic
from langchain_core.output_parsers import PydanticOutputParser
from langchain_core.tools import BaseTool, StructuredTool, tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
class Bill(BaseModel):
    cents: dict[str, int]
"""
TYPESCRIPT = """//- app.ts
import { StructuredTool, tool } from "@langchain/core/tools"
import { ChatOpenAI } from "@langchain/openai"
import { z } from "zod"
const Bill = z.object({ note: z.string().optional() })
const model = new ChatOpenAI({ model: "gpt-4.1" })
"""
SEND_BILL = 'ChatOpenAI(model="gpt-4.1").with_structured_output(Bill)\n'


def requests(text):
    return analyse(text).reading.requests


def severities(text, **settings):
    return [each.severity for each in analyse(text, **settings).findings]


def test_a_fault_is_found_on_its_token_through_a_factory_and_a_wrapper():
    check("""
        //- app.py
        from langchain_openai import ChatOpenAI
        from pydantic import BaseModel
        class Bill(BaseModel):
            cents: dict[str, int]
        #          ^^^^^^^^^^^^^^ unsupported-map
        def ask(model, schema):
            return model.with_retry().with_structured_output(schema).invoke("Hi")
        ask(ChatOpenAI(model="gpt-4.1"), Bill)
    """)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (SEND_BILL, [Severity.ERROR]),
        ('init_chat_model("openai:gpt-4.1").with_structured_output(Bill)', [Severity.ERROR]),
        ('ChatAnthropic(model="claude-sonnet-4-6").with_structured_output(Bill)', []),
        ("def ask(model): model.with_structured_output(Bill)", [Severity.WARNING]),
        ("def ask(name): init_chat_model(name).with_structured_output(Bill)", [Severity.WARNING]),
        (
            "def ask(url): ChatOpenAI(model='a', base_url=url).with_structured_output(Bill)",
            [Severity.WARNING],
        ),
        (
            "def ask(how): ChatOpenAI(model='gpt-5').with_structured_output(Bill, method=how)",
            [Severity.WARNING],
        ),
    ],
)
def test_a_fault_is_an_error_only_if_it_is_certain(code, expected):
    assert severities(PYTHON + code) == expected


def test_a_setting_chooses_the_class_of_an_unseen_model():
    code = PYTHON + "def ask(model): model.with_structured_output(Bill)"
    assert severities(code, provider="openai") == [Severity.ERROR]
    assert severities(code, provider="anthropic") == []


@pytest.mark.parametrize(
    ("file", "text", "is_strict"),
    [
        ("requirements.txt", "langchain_openai==0.1.23", False),
        ("requirements.txt", "langchain-openai>=0.1", True),
        ("requirements.txt", "langchain-openai~=0.2", True),
        ("requirements.txt", "langchain-openai-tools==0.1.0", True),
        ("pyproject.toml", 'langchain-openai = "^0.2.1"', False),
        ("pyproject.toml", 'dependencies = ["langchain-openai>=0.2,<0.3"]', False),
        ("pyproject.toml", 'dependencies = ["langchain-openai>=0.2", "tqdm==0.1.0"]', True),
        ("requirements.txt", "langchain==0.2.1\nlangchain-openai", False),
        ("requirements.txt", "langchain==0.3.27\nlangchain-openai", True),
        ("Pipfile", 'langchain-openai = "==0.1.7"', False),
        ("setup.py", 'setup(install_requires=["langchain-openai==0.1.7"])', False),
        ("uv.lock", 'name = "langchain-openai"\nversion = "0.2.14"', False),
        ("uv.lock", 'name = "langchain-openai"\nversion = "0.3.0"', True),
    ],
)
def test_an_older_release_sends_a_tool_by_default(file, text, is_strict):
    [request] = requests(f"{PYTHON}{SEND_BILL}//- {file}\n{text}\n")
    assert (request.delivery is Delivery.STRICT) == is_strict


@pytest.mark.parametrize(("release", "expected"), [("^0.3.1", []), ("^1.0.0", [Severity.ERROR])])
def test_an_older_npm_release_sends_a_tool_by_default(release, expected):
    manifest = f'//- package.json\n{{"dependencies": {{"@langchain/openai": "{release}"}}}}\n'
    assert severities(f"{TYPESCRIPT}model.withStructuredOutput(Bill)\n{manifest}") == expected


@pytest.mark.parametrize(
    "code",
    [
        PYTHON + '@tool\ndef pay(cents: int):\n    "Pay."',
        PYTHON + 'StructuredTool.from_function(print, name="pay", args_schema=Bill)',
        PYTHON + 'class Pay(BaseTool):\n    name: str = "pay"\n    args_schema: type = Bill',
        PYTHON + 'class Pay(BaseTool):\n    name: str = "pay"\n    def _run(self, cents: int): ...',
        PYTHON + '@tool\ndef pay(cents: int):\n    "Pay."\ncreate_agent("openai:gpt-5", [pay])',
        PYTHON + "class Own(BaseTool):\n    def _run(self, **given): ...\n"
        'class Pay(Own):\n    name: str = "pay"\n    args_schema: type = Bill\nPay()',
        TYPESCRIPT + 'tool(async () => "", { name: "pay", schema: Bill })',
        TYPESCRIPT + 'class Pay extends StructuredTool { name = "pay"; schema = Bill }',
        TYPESCRIPT + 'model.withConfig({ tools: [{ name: "pay", schema: Bill }] })',
    ],
    ids=lambda code: code.splitlines()[-1].strip(),
)
def test_a_tool_is_checked_once_whether_or_not_it_is_seen_to_be_bound(code):
    [request] = requests(code)
    assert request.label == "pay"
    assert is_known(request.schema.value)


def test_strict_tools_empty_a_dictionary():
    check("""
        //- app.py
        from langchain_core.tools import tool
        from langchain_openai import ChatOpenAI
        @tool
        def pay(cents: dict[str, int]):
        #              ^^^^^^^^^^^^^^ meaning-lost
            "Pay."
        ChatOpenAI(model="gpt-4.1").bind_tools([pay], strict=True)
    """)


def test_a_parser_puts_its_schema_in_the_prompt():
    [request] = requests(PYTHON + "PydanticOutputParser(pydantic_object=Bill)")
    assert request.delivery is Delivery.PROMPT


@pytest.mark.parametrize(
    "code",
    [
        PYTHON + "import store\nChatOpenAI().with_structured_output(store.load())",
        PYTHON + "import store\nChatOpenAI().bind_tools(store.load())",
        PYTHON + "from langchain.chains import create_tagging_chain\ncreate_tagging_chain({}, 1)",
        TYPESCRIPT + "model.withStructuredOutput(await load())",
    ],
    ids=lambda code: code.splitlines()[-1],
)
def test_what_cannot_be_seen_is_listed_as_unchecked(code):
    [request] = requests(code)
    assert not is_known(request.schema.value)


def test_a_schema_is_found_in_a_registry_that_is_merged_into_the_output():
    check("""
        //- app.ts
        import { ChatOpenAI } from "@langchain/openai"
        import { z } from "zod"
        const pay = z.object({ note: z.string().optional() })
        //                                     ^^^^^^^^^^^ optional-property
        class Registry {
          actions = {}
          constructor(list) { for (const each of list) this.add(each) }
          add(action) { this.actions[action.name] = action }
          remove(name) { delete this.actions[name] }
          run(name) { this.actions[name].run().isDone = true }
          output() {
            let schema = z.object({})
            for (const each of Object.values(this.actions)) {
              schema = schema.extend({ [each.name]: each.schema })
            }
            return schema
          }
        }
        const registry = new Registry([{ name: "pay", schema: pay, run: () => ({}) }])
        new ChatOpenAI({ model: "gpt-4.1" }).withStructuredOutput(registry.output())
    """)


@pytest.mark.parametrize(
    ("code", "count"),
    [
        (PYTHON + 'ChatOpenAI(model="gpt-4.1").stream("Hi", tools=[Bill])', 1),
        (PYTHON + 'ChatOpenAI().invoke("Hi", response_format={"type": "json_object"})', 0),
        (PYTHON + 'ChatOpenAI(model_kwargs={"response_format": {"type": "json_object"}})', 0),
        (PYTHON + 'create_agent("openai:gpt-4.1").invoke({"tools": [Bill]})', 0),
        (TYPESCRIPT + 'model.invoke("Hi", { tools: [{ name: "pay", schema: Bill }] })', 1),
    ],
)
def test_the_options_of_one_invocation_are_read(code, count):
    assert [each.provider for each in requests(code)] == ["openai"] * count


@pytest.mark.parametrize("use", ["", 'ChatOpenAI(model="gpt-4.1").bind_tools([made])'])
def test_a_decorator_that_is_applied_by_hand_defines_one_tool(use):
    code = 'def pay(cents: int): ...\nmade = tool("settle", description="Pay.")(pay)\n'
    [request] = requests(PYTHON + code + use)
    assert (request.label, list(request.schema.value["properties"])) == ("settle", ["cents"])


@pytest.mark.parametrize(
    "code",
    [
        "ChatOpenAI().bind_functions([Bill])",
        "from trustcall import create_extractor\ncreate_extractor(ChatOpenAI(), tools=[Bill])",
    ],
)
def test_older_and_neighbouring_ways_to_bind_tools_are_listed(code):
    [request] = requests(PYTHON + code)
    assert not is_known(request.schema.value)


MIDDLEWARE = """from langchain.agents.middleware import ModelRequest, wrap_model_call
from langchain.agents.structured_output import ProviderStrategy
class Pair(BaseModel):
    point: tuple[int, int]
@wrap_model_call
def choose({parameter}, handler):
    return handler(request.override({options}))
"""


@pytest.mark.parametrize("parameter", ["request", "request: ModelRequest"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("response_format=ProviderStrategy(Pair, strict=True)", [Severity.WARNING]),
        (
            "model=ChatOpenAI(model='gpt-5'), response_format=ProviderStrategy(Pair, strict=True)",
            [Severity.ERROR],
        ),
        ("response_format=ProviderStrategy(request.state['schema'])", [Severity.INFO]),
        ("response_format=None, tools=request.tools[:3]", []),
        ("tools=[*request.tools, Pair]", [Severity.WARNING]),
    ],
)
def test_a_format_that_a_middleware_sets_is_checked(parameter, options, expected):
    assert severities(PYTHON + MIDDLEWARE.format(parameter=parameter, options=options)) == expected


@pytest.mark.parametrize("model", ["'openai/gpt-5'", "settings.model"])
def test_a_provider_behind_litellm_is_a_guess(model):
    code = f"""{PYTHON}from langchain_litellm import ChatLiteLLM
def locate(point: tuple[int, int]): ...
ChatLiteLLM(model={model}).bind_tools([locate])
"""
    assert severities(code) == [Severity.WARNING]
    assert severities(code, provider="openai") == [Severity.ERROR]


def test_a_name_that_no_known_provider_is_seen_to_get_is_only_a_warning():
    defined = f'{PYTHON}@tool("Done Tool")\ndef done(answer: str):\n    "Finish."\n'
    assert severities(defined) == [Severity.WARNING]
    assert severities(f"{defined}ChatOpenAI().bind_tools([done])") == [Severity.ERROR]


@pytest.mark.parametrize(
    "code",
    [
        "//- app.py\nload_model().with_structured_output(load_schema())",
        "//- app.py\nload_model().bind_tools(load_tools(), strict=True)",
        "//- app.ts\nloadModel().withStructuredOutput(loadSchema())",
        "//- app.ts\nloadModel().bindTools(loadTools())",
    ],
)
def test_an_unknown_schema_for_an_unknown_model_gets_a_note(code):
    assert severities(code) == [Severity.INFO]


def test_a_strategy_is_checked_once_whether_an_agent_or_a_middleware_gets_it():
    code = f"""{TYPESCRIPT}
import {{ createAgent, createMiddleware, providerStrategy }} from "langchain"
const responseFormat = providerStrategy(z.object({{ point: z.tuple([z.number()]) }}))
"""
    hook = "(request, handler) => handler({ ...request, responseFormat })"
    [guessed] = requests(f"{code}createMiddleware({{ wrapModelCall: {hook} }})")
    [certain] = requests(f"{code}createAgent({{ model, responseFormat }})")
    assert (guessed.provider, certain.provider) == (None, "openai")
    assert list(guessed.schema.value["properties"]) == ["point"]


@pytest.mark.parametrize(
    "call",
    [
        "bind(response_format=Bill)",
        "bind(tools=[Bill], response_format='json')",
        "invoke('Hi', tools=[{'type': 'web_search'}], response_format=Bill)",
    ],
)
def test_options_for_an_unknown_model_are_checked_where_langchain_is_imported(call):
    [request] = requests(f"{PYTHON}def ask(llm):\n    llm.{call}")
    assert (request.provider, list(request.schema.value["properties"])) == (None, ["cents"])


@pytest.mark.parametrize(
    "call",
    [
        "stream('Hi', response_format='mp3', model='tts-1')",
        "bind(response_format={'type': 'csv'})",
        "invoke(command, tools=[{'name': 'claw hammer', 'price': 3}])",
        "override(response_format='xml')",
        "bind_tools(['pen', 'brush'])",
    ],
)
def test_an_unknown_object_that_gets_other_data_is_no_model(call):
    assert not severities(f"{PYTHON}def use(thing):\n    thing.{call}")


@pytest.mark.parametrize("method", ["bind_tools(TOOLS)", "bind(tools=TOOLS)"])
def test_a_tool_in_another_providers_shape_is_checked_on_an_unknown_model(method):
    tools = "TOOLS = [{'toolSpec': {'name': 'a', 'inputSchema': {'json': {'type': 'objekt'}}}}]"
    assert Severity.ERROR in severities(f"{PYTHON}{tools}\ndef ask(llm):\n    llm.{method}")


def test_the_older_litellm_class_sends_a_format_as_a_plain_tool():
    code = f"{PYTHON}from langchain_community.chat_models import ChatLiteLLM\n"
    [request] = requests(f"{code}ChatLiteLLM(model='openai/gpt-5').with_structured_output(Bill)")
    assert request.delivery is Delivery.GUIDANCE


@pytest.mark.parametrize("key", ["function_declarations", "functionDeclarations"])
def test_tools_in_geminis_own_shape_get_a_note(key):
    tools = [{key: [{"name": "a", "parameters": {"type": "OBJECT"}}]}]
    assert severities(f"{PYTHON}load_model().bind_tools({tools})") == [Severity.INFO]
