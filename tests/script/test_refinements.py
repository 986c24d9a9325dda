"""Data is valid only if the live Zod schema agrees, with the checks that JSON Schema lacks."""

import pytest

from support.model_server import ModelServer, Reply

PAIR = """import { z, cast } from "@genaiscript/runtime"
const even = z.number().refine((n) => n % 2 === 0, "must be even")
const Pair = z.object({ n: even })
"""
ODD, EVEN = '{"n": 1}', '{"n": 2}'


@pytest.mark.parametrize(
    ("package", "use"),
    [
        ("zod", "script({ responseSchema: Pair })"),
        ("zod3", "script({ responseSchema: { n: even } }); script({ title: 'Twice' })"),
        ("zod", "script({ responseFormat: { name: 'pair', schema: Pair } })"),
        ("zod", "defSchema('PAIR', { type: 'object', properties: { n: even } })"),
    ],
)
def test_a_refinement_is_repaired_like_any_other_error(project, package, use):
    project.install_zod(package)
    with ModelServer(ODD, EVEN) as server:
        ran = project.run(f"{PAIR}{use}; $`Go`", env=server.environment())
    assert (ran.outcome["data"], ran.outcome["repairs"]) == ({"n": 2}, 1)
    assert "$.n: must be even (found 1)" in server.requests[1].texts("user")[-1]


def test_data_that_stays_refused_is_no_result(project):
    project.install_zod()
    with ModelServer(f'{{"value": [{ODD}]}}') as server:
        text = PAIR + "show(await cast('One', Pair, { multiple: true }))"
        ran = project.run(text, env=server.environment())
    assert (ran.code, ran.place) == (1, ("main.genai.mjs", 3))
    assert "$[0].n: must be even" in ran.shown[0]["error"]


def test_a_tool_is_not_called_with_arguments_that_a_refinement_refuses(project):
    project.install_zod()
    text = PAIR + "defTool('halve', 'Halves.', Pair, ({ n }) => n / 2); $`Go`"
    with ModelServer(Reply(tool_calls=[("halve", ODD), ("halve", EVEN)]), "Done.") as server:
        project.run(text, env=server.environment())
    refused, half = server.requests[1].texts("tool")
    assert ("must be even" in refused, half) == (True, "1")


def test_types_that_json_lacks_are_no_fault_but_a_transform_that_throws_is(project):
    project.install_zod()
    text = PAIR + (
        "const code = z.string().transform((text) => JSON.parse(text))\n"
        "script({ responseSchema: z.object({ at: z.date(), code }) }); $`Go`"
    )
    reply = '{{"at": "2030-01-01T00:00:00Z", "code": "{}"}}'
    with ModelServer(reply.format("oops"), reply.format("1")) as server:
        outcome = project.run(text, env=server.environment()).outcome
    assert (outcome["data"]["code"], outcome["repairs"]) == ("1", 1)


def test_a_scripts_own_validation_runs_refinements_too(project):
    project.install_zod()
    project.write("odd.json", ODD)
    text = """
show(parsers.validateJSON(Pair, { n: 1 }).schemaError, parsers.validateJSON(even, 2).pathValid)
show(await workspace.readJSON("odd.json", { schema: Pair, defaultValue: "none" }))
"""
    assert project.show(PAIR + text) == ["$.n: must be even", True, "none"]
