"""Code around a call that reads its own state, as real agents do, leaves the schema checked."""

import pytest

from promptls.readers.code.wrappers.outcomes import outcome_of
from support.scenarios import check_folder, outline, write

HEAD = """
import { generateObject } from "ai"
import { azure } from "@ai-sdk/azure"
import { z } from "zod"
import { next } from "elsewhere"
"""


def test_main_loop_whose_variables_decide_each_other(tmp_path):
    names = [f"state{index}" for index in range(8)]
    declared = "\n".join(f"let {name} = {{ action: 'a' }}" for name in names)
    updates = "\n".join(
        f"const old{name} = {other}; if (old{name}.action === next()) {name} = next()"
        for name, other in zip(names, names[1:] + names[:1], strict=True)
    )
    code = f"""{HEAD}
    export async function run() {{
      {declared}
      while (next()) {{ {updates} }}
      const schema = state0.action === "a" ? z.object({{ a: z.string() }}) : z.object({{}})
      return generateObject({{ model: azure("m"), schema }})
    }}"""
    write(tmp_path, {"app.ts": code})
    assert outline(check_folder(tmp_path))[0] == ["app checked azure"] * 2


def test_field_that_a_method_sets_from_itself(tmp_path):
    code = f"""{HEAD}
    class Registry {{
      models = [azure("m")]
      remove(id) {{ this.models = this.models.filter((each) => each.id !== id) }}
    }}
    export function one(id) {{ const registry = new Registry(); registry.remove(id) }}
    export function two(id) {{ const registry = new Registry(); registry.remove(id) }}
    const [model] = new Registry().models
    generateObject({{ model, schema: z.object({{ a: z.string() }}) }})
    """
    write(tmp_path, {"app.ts": code})
    [listed] = outline(check_folder(tmp_path))[0]
    assert listed.startswith("app checked")


def test_constructions_that_tell_nothing_do_not_use_up_the_call_paths(tmp_path, monkeypatch):
    monkeypatch.setattr("promptls.readers.code.wrappers.path_limit.MAX_CALL_PATHS", 10)
    monkeypatch.setattr("promptls.readers.code.wrappers.path_limit.MAX_CALL_PATHS_AFTERWARDS", 10)
    code = f"""{HEAD}
    class Service {{
      schema = z.object({{ a: z.string() }})
      run() {{ return generateObject({{ model: azure("m"), schema: this.schema }}) }}
    }}
    class Special extends Service {{ schema = z.object({{ b: z.string() }}) }}
    {"new Service(); " * 20}
    """
    write(tmp_path, {"app.ts": code})
    assert outline(check_folder(tmp_path)) == (["app checked azure"] * 2, [])


def test_settings_that_many_conditions_read_are_worked_out_once(tmp_path):
    getters = "\n".join(
        f"function get{i + 1}(root) {{ let value = root; "
        f"if (get{i}(root) === next()) value = next(); "
        "return value + value + value + value }"
        for i in range(10)
    )
    code = f"""{HEAD}
    const get0 = (root) => root.name
    {getters}
    const options = {{ ...(get10(next()) && {{ seed: 1 }}) }}
    generateObject({{ ...options, model: azure("m"), schema: z.object({{ a: z.string() }}) }})
    """
    write(tmp_path, {"app.ts": code})
    assert outline(check_folder(tmp_path))[0] == ["app checked azure"]


def test_a_project_past_its_steps_names_each_call_that_was_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr("promptls.readers.code.wrappers.path_limit.MAX_PROJECT_STEPS", 10)
    calls = "\n".join(f"ask(z.object({{ a{index}: z.string() }}))" for index in range(30))
    wrapper = 'const ask = (schema) => generateObject({ model: azure("m"), schema })'
    write(tmp_path, {"app.ts": f"{HEAD}\n{wrapper}\n{calls}"})
    listed = outline(check_folder(tmp_path))[0]
    assert listed == ["app checked azure"] * 19 + ["app unchecked"] * 11


def test_a_fault_on_one_call_leaves_the_others_checked(tmp_path, monkeypatch):
    def outcome_or_fault(program, sender, callers):
        if sender.site.span.source.path.stem == "odd":
            raise ValueError("odd")
        return outcome_of(program, sender, callers)

    monkeypatch.setattr("promptls.readers.code.wrappers.search.outcome_of", outcome_or_fault)
    code = HEAD + 'generateObject({ model: azure("m"), schema: z.object({ a: z.string() }) })'
    write(tmp_path, {"app.ts": code, "odd.ts": code})
    with pytest.warns(RuntimeWarning, match="odd"):
        assert outline(check_folder(tmp_path))[0] == ["app checked azure", "odd unchecked"]
    with pytest.raises(RuntimeWarning):
        check_folder(tmp_path)
