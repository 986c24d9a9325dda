"""One fault, written in any notation and layout, is fixed to the same schema as in plain JSON."""

import json
import random
import re
import subprocess
from collections import Counter

import pytest
import yaml
from jsonschema import Draft202012Validator

from promptls import fixes
from promptls.analysis import Analysis, Settings
from promptls.analysis.fixing import fix
from promptls.model.finding import Severity
from promptls.text.edits import apply_edits
from promptls.text.source import Source
from support.faulty_schemas import Layout, faulty_schema, sample_data
from support.markers import PROJECT
from support.programs import node_project

SEEDS = range(60)
PYTHON_CALL = (
    "from openai import AzureOpenAI\nAzureOpenAI().chat.completions.create(response_format="
)
EVALUATE = """
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"))
const evaluate = (text) => require("vm").runInNewContext(text, { script: (o) => o.responseFormat })
console.log(JSON.stringify(texts.map(evaluate)))
"""


def written(definition, language, layout):
    if language == "json":
        name, text = "a.json", layout.braces(definition)
    elif language == "yaml" and layout.rng.random() < 0.3:
        front_matter = layout.block({"responseFormat": definition})
        name, text = "a.genai.md", f"---\n{front_matter}\n---\nHello"
    elif language == "yaml":
        name, text = "a.yaml", layout.block(definition) + "\n# The end."
    elif language == "javascript":
        name, text = "a.genai.mjs", f"script({layout.braces({'responseFormat': definition})})"
    else:
        response_format = layout.braces({"type": "json_schema", "json_schema": definition})
        name, text = "a.py", f"{PYTHON_CALL}{response_format})"
    return Source(PROJECT / name, layout.saved(text))


def parsed(sources, language):
    """The definition in each file, according to a real parser."""
    texts = [source.text for source in sources]
    if language == "javascript":
        node_project()
        command = ["node", "-e", EVALUATE]
        return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))
    return [
        {"json": json.loads, "yaml": from_yaml, "python": from_python}[language](t) for t in texts
    ]


def from_yaml(text):
    document = next(yaml.load_all(text, yaml.CSafeLoader))
    return document.get("responseFormat", document)


def from_python(text):
    expression = text.partition("response_format=")[2]
    return json.loads(json.dumps(eval(f"({expression}")))["json_schema"]


def analysis_of(source):
    analysis = Analysis(overrides=Settings(provider="azure"))
    analysis.files.buffers[source.path] = source
    return analysis


def findings_in(source):
    return analysis_of(source).check(source.path).findings


def versions(source):
    """The file after each of its fixes alone, and after all of them."""
    findings = sorted(findings_in(source), key=lambda each: (each.rule, each.span.start))
    for finding in findings:
        if finding.fix:
            edits = fixes.edits_for(finding)
            assert edits, f"{finding.message}\n{source.text}"
            yield finding, apply_edits(source, edits)
    change = fix(analysis_of(source), [source.path], unsafe=True).changes.get(source.path)
    if change:
        assert apply_edits(source, change.edits).content == change.after.content
        yield None, change.after


def definition_for(seed):
    rng = random.Random(seed)
    return {"name": rng.choice(["a", "a b"]), "strict": True, "schema": faulty_schema(rng)}


def in_plain_json(seed):
    return Source.from_text(PROJECT / "a.json", json.dumps(definition_for(seed)))


def canonical(value):
    """The order in which fixes add their names and sentences depends on the layout."""
    if not isinstance(value, dict):
        return [canonical(each) for each in value] if isinstance(value, list) else value
    result = {key: canonical(each) for key, each in value.items()}
    if isinstance(result.get("description"), str):
        result["description"] = sorted(result["description"].split())
    return result | ({"required": sorted(result["required"])} if "required" in result else {})


@pytest.mark.parametrize("language", ["json", "yaml", "javascript", "python"])
def test_every_layout_is_fixed_alike(language):
    sources, expected = [], []
    for seed in SEEDS:
        layout = Layout(random.Random(seed), language)
        source = written(definition_for(seed), language, layout)
        for (_, after), (_, plain) in zip(
            versions(source), versions(in_plain_json(seed)), strict=True
        ):
            assert [each for each in layout.comments if each not in after.text] == []
            assert after.has_bom == source.has_bom
            assert set(re.findall(r"\r?\n", after.text)) <= {layout.newline}
            assert not re.search(r"(?m)[^-][ \t]\r?$", after.text.replace("\n\n", "\n")), after.text
            assert layout.indent != "\t" or "\n " not in after.text or "\t" not in source.text
            sources.append(after)
            expected.append(json.loads(plain.text))
    assert len(sources) > 5 * len(SEEDS)
    for source, actual, wanted in zip(sources, parsed(sources, language), expected, strict=True):
        assert canonical(actual) == canonical(wanted), source.text


def test_a_fix_removes_its_finding_and_adds_no_error_that_was_not_hidden():
    # These make a schema unreadable in part, and so hide what else is wrong there.
    hiding = {"invalid-type", "invalid-keyword-value"}
    for seed in SEEDS:
        source = in_plain_json(seed)
        before = Counter(each.rule for each in findings_in(source))
        for finding, after in versions(source):
            findings = findings_in(after)
            if finding is None:
                assert [each.message for each in findings] == [], after.text
                continue
            assert sum(each.rule == finding.rule for each in findings) < before[finding.rule]
            errors = Counter(each.rule for each in findings if each.severity is Severity.ERROR)
            assert finding.rule in hiding or not errors - before, after.text


def test_a_safe_fix_does_not_change_which_data_is_valid():
    verdicts = Counter()
    for seed in range(300):
        rng, schema = random.Random(seed), definition_for(seed)["schema"]
        if not Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema):
            continue
        source = in_plain_json(seed)
        for change in fix(analysis_of(source), [source.path]).changes.values():
            after = Draft202012Validator(json.loads(change.after.text)["schema"])
            for data in (sample_data(rng, schema) for _ in range(30)):
                is_valid = Draft202012Validator(schema).is_valid(data)
                assert after.is_valid(data) == is_valid
                verdicts[is_valid] += 1
    assert min(verdicts[True], verdicts[False]) > 50
