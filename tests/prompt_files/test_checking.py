import os

import pytest

from promptls.analysis import Analysis, preview
from promptls.analysis.completion import complete
from promptls.analysis.cursor import Cursor
from promptls.text.edits import apply_edits
from support.fixing import check_fix
from support.markers import analyse, check, cursor, project


def test_prompty_v2_mistakes():
    check(
        """
        //- a.prompty
        ---
        model:
          id: gpt-4.1
          parameters:
            response_format: { type: json_object }
        #   ^^^^^^^^^^^^^^^ ignored-option
        inputs:
          question: { type: string }
        #             ^^^^ helper-throws
        outputs:
          - { name: a, type: string }
        #              ^^^^ helper-throws
          - { name: b, kind: strng }
        #                    ^^^^^ invalid-type
          - { name: c, kind: string, maxLength: 3, enum: [x] }
        #                            ^^^^^^^^^ meaning-lost
        #                                          ^^^^ misspelt-keyword
          - { name: d, kind: object }
        #              ^^^^ meaning-lost
          - { name: e, kind: union, oneOf: [{ kind: string }, { kind: integer }] }
        #                           ^^^^^ helper-throws
          - { name: f, kind: array }
        #                    ^^^^^ helper-throws
          - { name: f, kind: string, enumValues: [x, x] }
        #           ^ duplicate-key
        #                                            ^ duplicate-enum-value
        ---
        """
    )


def test_prompty_v1_is_checked_inline_and_through_files():
    check(
        """
        //- a.prompty
        ---
        model:
          configuration: { type: azure_openai, azure_deployment: "${env:DEPLOYMENT}" }
          parameters:
            response_format: ${file:format.json}
            tools:
              - type: function
                function: { name: a b, parameters: "${file:missing.json}" }
        #                         ^^^ invalid-name
        #                                          ^^^^^^^^^^^^^^^^^^^^^^ unreadable-file
        ---
        //- format.json
        {"type": "json_schema", "json_schema": {"name": "a", "strict": true, "schema": {
          "type": "object", "required": ["a"], "additionalProperties": false,
          "properties": {"a": "${file:part.yml}"}}}}
        //- part.yml
        { type: string, maxLength: 3 }
        #               ^^^^^^^^^ unsupported-keyword
        """
    )


@pytest.mark.parametrize(
    ("header", "rule"),
    [
        ("model: {api: chat}\noutputs: {a: {type: string}}", "ignored-option"),
        (
            "model: {options: {additionalProperties: {response_format: '${file:a.json}'}}}",
            "invalid-option",
        ),
        ("model: {parameters: {response_format: '${env:FORMAT}'}}", "unresolved-schema"),
        ("model: {parameters: {response_format: '${file:loop.json}'}}", "too-large"),
        ("model: [a]", "invalid-option"),
    ],
)
def test_prompty_settings(header, rule):
    text = f'---\n{header}\n---\n//- a.json\n{{}}\n//- loop.json\n["${{file:loop.json}}"]'
    assert [each.rule for each in analyse(text, "a.prompty").findings] == [rule]


@pytest.mark.parametrize("name", ["../secret.json", ".env.json", "link.json", "{outside}"])
def test_analysis_reads_nothing_private(name, folder):
    for path in (folder.parent / "secret.json", folder / ".env.json"):
        path.write_text(
            '{"type": "json_schema", "json_schema": {"name": "sk secret", "schema": 1}}'
        )
    os.symlink(folder.parent / "secret.json", folder / "link.json")
    name = name.format(outside=folder.parent / "secret.json")
    path = folder / "a.prompty"
    path.write_text(f"---\nmodel:\n  parameters:\n    response_format: ${{file:{name}}}\n---\n")
    report = Analysis().check(path)
    assert [each.rule for each in report.findings] == ["unresolved-schema"]
    assert list(report.loader.seen) == [path]


def test_picoschema_mistakes():
    check(
        """
        //- a.prompt
        # A licence may come first.
        ---
        input:
          schema:
            names: string[], who
        #          ^^^^^^^^ invalid-picoschema
        output:
          schema:
            é: "int, how many"
        #       ^^^ invalid-picoschema
            b?(list): string
        #      ^^^^ invalid-picoschema
            c: [x, y]
        #      ^^^^^^ invalid-picoschema
            d(enum): x
        #            ^ invalid-picoschema
            e: Address, registered in code
        #      ^^^^^^^^^^^^^^^^^^^^^^^^^^^ unresolved-schema
            f:
        #   ^ invalid-picoschema
            f?: string
        #   ^^ duplicate-key
        ---
        """
    )


def test_field_named_type_turns_picoschema_off():
    report = analyse("---\noutput:\n  schema:\n    type: string\n    size: number\n---", "a.prompt")
    assert [(each.rule, each.span.text) for each in report.findings] == [("meaning-lost", "type")]


def test_dotprompt_is_held_to_strict_mode_only_on_request():
    text = "---\noutput:\n  schema:\n    why?: string\n---\n"
    assert not analyse(text, "a.prompt").findings
    [finding] = analyse(text, "a.prompt", strict=True).findings
    assert (finding.rule, finding.span.text) == ("optional-property", "why?")


def test_prompt_yaml_mistakes():
    check(
        """
        //- a.prompt.yml
        responseFormat: json-schema
        #               ^^^^^^^^^^^ invalid-option
        jsonSchema: { name: a b, schema: { type: object } }
        #<^^^^^^^^ invalid-option
        #                   ^^^ invalid-name
        messages:
          - { role: usr, content: Hello }
        #           ^^^ invalid-option
        testData: [one]
        #          ^^^ invalid-option
        """
    )
    check("responseFormat: json_schema\n#               ^^^^^^^^^^^ missing-schema", "a.prompt.yml")


def test_fixes():
    check_fix(
        "---\noutputs:\n  - name: a\n    type: strng\n    enum: [x]\n---\nHi\n",
        "---\noutputs:\n  - name: a\n    kind: string\n    enumValues: [x]\n---\nHi\n",
        "a.prompty",
    )
    check_fix(
        "---\noutput:\n  schema:\n    a: Int, a count\n    b(arary, some): str, one\n---\n",
        "---\noutput:\n  schema:\n    a: integer, a count\n    b(array, some): string, one\n---\n",
        "a.prompt",
    )
    definition = """jsonSchema: '{"name": "a", "schema": {"type": "object"}}'\n"""
    check_fix(definition, f"{definition}responseFormat: json_schema\n", "a.prompt.yml")


@pytest.mark.parametrize("name", ["a.prompty", "a.prompt"])
@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", None),
        ("Only a body\n---\n", None),
        ("---\n---\nBody", None),
        ("---\ndescription: |\n  a\n  ---\n  b\nname: a --- b\n---\nBody\n---\n", None),
        ("---\nname: a\nBody", "not closed"),
        ("---\nmodel:\n  id:\xa0a\n  provider: b\n---\n", "no-break space"),
        ("---\n- a\n---\n", "must be a YAML mapping"),
        ("---\nmodel:\n\tid: a\n---\n", "a tab cannot indent"),
    ],
)
def test_front_matter(name, text, problem):
    report = analyse(text, name)
    assert [problem in each.message for each in report.findings] == [True] * bool(problem)
    assert bool(report.reading.runnable) == (problem is None)


def test_no_and_on_are_words():
    [request] = analyse(
        "---\noutput:\n  schema:\n    on(enum): [no, off]\n---", "a.prompt"
    ).reading[0]
    assert request.schema.value["properties"] == {"on": {"enum": ["no", "off"]}}


def at_cursor(text, name):
    analysis, first = project(text, name)
    path, offset = cursor(text, name)
    return analysis, first, Cursor(analysis.files.read(path), offset)


IN_JSON = '{"name": "a", "schema": {"type": "object", "properties": {"a": {"type": "$0"}}}}'


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        (
            "a.prompty",
            "---\noutputs:\n  - name: m$0ood\n    kind: float\n---",
            "mood = number | null",
        ),
        (
            "a.prompt",
            "---\noutput:\n  sch$0ema:\n    tags?(array): string\n---",
            "tags?: Array<string>",
        ),
        ("a.prompt.yml", f"jsonSchema: >\n  {IN_JSON.replace('$0', 'str$0ing')}", "a = string"),
        (
            "a.prompty",
            "---\nmodel:\n  parameters:\n    response_format: ${file:$0f.yml}\n---\n"
            "//- f.yml\njson_schema: {name: Size, schema: {type: number}}",
            "Size = number",
        ),
    ],
)
def test_hover(name, text, code):
    analysis, path, place = at_cursor(text, name)
    assert code in preview.hover([analysis.check(path)], place).code


@pytest.mark.parametrize(
    ("name", "text", "label", "line"),
    [
        ("a.prompty", "---\noutputs:\n  - name: a\n    kind: $0\n---", "union", "kind: union"),
        ("a.prompty", "---\noutputs:\n  a: { kind: fl$0 }\n---", "float", "{ kind: float }"),
        ("a.prompty", "---\ninputs:\n  - name: a\n    kind: t$0\n---", "thread", "kind: thread"),
        (
            "a.prompty",
            "---\noutputs:\n  - name: a\n    kind: array\n    i$0\n---",
            "items",
            "items: ",
        ),
        ("a.prompt", "# c\n---\noutput:\n  schema:\n    a?: in$0, n\n---", "integer", "integer, n"),
        ("a.prompt", "---\noutput:\n  schema:\n    a(array, b): $0\n---", "null", ': "null"'),
        ("a.prompt", "---\ninput:\n  schema:\n    a?(e$0\n---", "enum", "a?(enum"),
        ("a.prompt", "---\noutput:\n  format: $0\n---", "json", "format: json"),
        ("a.prompt", "---\noutput:\n  schema:\n    type: array\n    $0\n---", "items", "items: "),
        ("a.prompt.yml", "responseFormat: j$0\n", "json_object", "responseFormat: json_object"),
        ("a.prompt.yml", f"jsonSchema: |\n  {IN_JSON}\n", "number", '"number"'),
        ("a.prompt.yml", f"jsonSchema: '{IN_JSON}'\n", "number", '"number"'),
    ],
)
def test_completion(name, text, label, line):
    analysis, _, place = at_cursor(text, name)
    [edit] = [each.edit for each in complete(analysis, place) if each.label == label]
    assert line in apply_edits(place.source, [edit]).text
