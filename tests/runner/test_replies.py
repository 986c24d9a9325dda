"""Finding data in a reply: wrapping is tolerated, and nothing is invented."""

import json
import random
from pathlib import Path

import pytest
import pytest_asyncio

from promptls.model.request import Delivery, Request, Role
from promptls.runner.conversation import Conversation, Fence
from promptls.runner.engine.replies import fences
from promptls.runner.engine.replies.validation import ReplyValidation
from promptls.runner.sources.script.schemas import traced_from_script
from promptls.runner.validation.client import Validator
from promptls.text.source import Source

pytestmark = pytest.mark.asyncio(loop_scope="module")

SITE = Source(Path("a.genai.mjs"), b"").span(0, 0)
RECORD = {"type": "object", "properties": {"a": {"type": "integer"}}}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def judge():
    validator = Validator()

    def judge(text, response=None, named=(), reply_format="text"):
        def request(name, schema):
            return Request(
                Role.NAMED, Delivery.PROMPT, traced_from_script(schema, SITE), SITE, None, name
            )

        conversation = Conversation(
            [],
            SITE,
            response=None if response is None else request("result", response),
            reply_format=reply_format,
            named_schemas=[request(name, RECORD) for name in named],
        )
        return ReplyValidation(text, conversation, validator, lambda name: None).run()

    yield judge
    await validator.worker.stop()


@pytest.mark.parametrize(
    "reply",
    [
        '{"a": 1}',
        '\ufeff {"a": 1}\r\n',
        'Sure!\r\n\r\n```json\r\n{"a": 1}\r\n```\r\nAnything else?',
        '```\n{"a": 1}\n```',
        '```JSON\n{"a": 1}\n```',
        "~~~yml\na: 1\n~~~",
        '1. The data:\n   ```json\n   {"a": 1}\n   ```',
        '```json\n{"a": 1}',
        '```json\n{"a": 1}```',
        '```json {"a": 1}```',
        'Here it is [1]: {"a": 1}, as asked.',
        '[A link](https://example.com)\n{"a": 1}',
        '{"a": 1}\n\n[1] An atlas\n[2]: https://example.com',
        '<think>Perhaps {"a": 2}?</think>\n{"a": 1}',
        '```sh\nls\n```\n```json\n{"a": 1}\n```',
    ],
)
async def test_wrapping_is_tolerated(judge, reply):
    for verdict in await judge(reply, RECORD), await judge(reply, named="A"):
        assert (verdict.failures, verdict.data.value) == ([], {"a": 1})


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sorry, I cannot help",
        "Sorry: I cannot help",
        "I cannot, as [1] explains",
        "I cannot.\n\n[1] The policy",
        "First I need:\n[ ] your consent",
        '{"a": 1',
        '{"items": [{"a": 1}, {"a"',
        '[{"a": 1}, {"a": 2}',
        'Well: {items: [{"a": 1}]}',
        '{"a": 1}, {"a": 2}]',
        '{"a": 1}\n{"a": 2}',
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\ud83d"}',
        "[" * 100_000,
        "[" * 500 + "]" * 500,
        "```yaml\na: 1",
        '<think>Perhaps {"a": 2}',
    ],
    ids=lambda reply: reply[:30],
)
async def test_nothing_is_made_of_a_refusal_or_a_fragment(judge, reply):
    assert (await judge(reply, {"properties": {"a": {}}})).failures


@pytest.mark.parametrize(
    "reply", ["Sorry: I cannot", "Sorry, no", "Answer:\na: 1", "Sorry:\n- I cannot"]
)
async def test_prose_is_not_taken_for_yaml(judge, reply):
    assert (await judge(reply, RECORD, reply_format="yaml")).failures


@pytest.mark.parametrize(
    "reply",
    [
        "a: 1",
        "Here it is:\n\na: 1",
        "Sure, here you go!\r\n---\na: 1",
        "Here:\n```yaml\na: 1\n```",
        "```\na: 1\n```",
        '{"a":1}',
    ],
)
async def test_yaml_is_read_when_it_is_asked_for(judge, reply):
    assert (await judge(reply, RECORD, reply_format="yaml")).data.value == {"a": 1}


async def test_a_list_may_come_as_inline_code(judge):
    assert (await judge("`[1, 2]`", {"type": "array"})).data.value == [1, 2]


async def test_yaml_may_start_with_a_key_that_the_schema_does_not_list(judge):
    assert (await judge("b: 2\na: 1", RECORD, reply_format="yaml")).data.value == {"b": 2, "a": 1}


@pytest.mark.parametrize(
    "opening", ["json schema=A", "JSON  schema=A", 'yml schema="A"', "schema=A", "json schema = A"]
)
async def test_a_tagged_fence_is_validated_however_it_is_spelled(judge, opening):
    verdict = await judge(f'```{opening}\n{{"a": "x"}}\n```', named="AB")
    assert [failure.path for failure in verdict.failures] == [("a",)]


async def test_a_reply_must_answer_to_a_schema_that_exists(judge):
    for reply in "No data.", '```json\n{"a": 1}\n```', '```json schema=C\n{"a": 1}\n```':
        (failure,) = (await judge(reply, named="AB")).failures
        assert "`schema=A` or `schema=B`" in failure.message


@pytest.mark.parametrize(
    ("above", "info", "name"),
    [
        ("File ./a.json:", "json", "./a.json"),
        ("File ./a.json:\n", "json", "./a.json"),
        ("FILE: my notes.txt", "", "my notes.txt"),
        ("**File `src/a.ts`:**", "ts", "src/a.ts"),
        ("", 'json file="a b.json"', "a b.json"),
        ("File contents are as follows:", "", None),
        ("File ./a.json:\n\n\n", "", None),
    ],
)
async def test_a_label_names_a_file(judge, above, info, name):
    assert list((await judge(f"{above}\n```{info}\nx\n```")).files) == ([name] if name else [])


async def test_a_file_beside_the_answer_is_not_taken_for_it(judge):
    verdict = await judge('File b.json:\n```json\n[]\n```\n```json\n{"a": 1}\n```', RECORD)
    assert (verdict.failures, verdict.data.value, list(verdict.files)) == ([], {"a": 1}, ["b.json"])


async def test_a_file_may_hold_fences_of_its_own(judge):
    content = "# Title\n\n```sh\nls\n```\n\nThe end.\n"
    for marks in "````", "```":
        verdict = await judge(f"File a.md:\n{marks}markdown\n{content}{marks}\nDone.")
        assert verdict.files == {"a.md": content}


async def test_a_file_whose_end_is_unclear_is_not_taken(judge):
    for reply in "File a.md:\n```md\nRun\n```\nls\n```\nand wait.\n```", "File a.txt:\n```\nHalf":
        verdict = await judge(reply)
        assert verdict.failures
        assert verdict.files == {}


async def test_any_fence_is_read_back_as_it_was_written():
    rng = random.Random(1)
    lines = ["", "a", "  b", "``", "~~~", "x ```", "é\u2028😀", "File a:", "\t"]
    for _ in range(500):
        written = [
            Fence(
                rng.choice(["json", "yaml", ""]),
                "\n".join(rng.choices(lines, k=rng.randint(1, 4))),
                {"schema": "A"},
                "File ./a.json:",
            )
            for _ in range(rng.randint(0, 3))
        ]
        text = "".join(
            f"{f.label}\n````{f.language} schema=A\n{f.content}\n````\n" for f in written
        )
        parts = fences.split(text.replace("\n", rng.choice(["\n", "\r\n"])))
        assert [part for part in parts if isinstance(part, Fence)] == written


async def test_a_garbled_reply_gives_failures_or_data_that_it_really_holds(judge):
    rng = random.Random(2)
    pieces = ["```", "~~~", "json", "yaml", " schema=A", " file=", "File a:", "\n", "\n", "\r", " "]
    pieces += ["{", "}", "[", "]", '"', ":", "&x", "*x", "\0", "\ud800", '{"a": 1}', "a: 1"]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 12)))
        schemas = rng.choice([{"response": RECORD | {"required": ["a"]}}, {"named": "A"}, {}])
        verdict = await judge(text, reply_format=rng.choice(["text", "yaml"]), **schemas)
        if "response" in schemas and not verdict.failures:
            assert verdict.data.value["a"] == 1
            assert "1" in text


async def test_no_prefix_of_a_json_reply_passes_for_data(judge):
    whole = json.dumps({"a": 1, "rows": [{"a": 2}, {"a": 3}], "note": '{"a": 4}'}, indent=1)
    for start in "", "Here:\n", "```json\n":
        for length in range(len(whole)):
            assert (await judge(start + whole[:length], RECORD)).failures
