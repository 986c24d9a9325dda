import json
import random

import pytest

from promptls import fixes
from promptls.analysis.fixing import fix, make_strict
from promptls.text.edits import Edit, apply_edits, compose
from promptls.text.source import Source
from support.markers import PROJECT, project


@pytest.fixture
def rounds(monkeypatch):
    """The number of fixes that each round made."""
    counts, edits_for_many = [], fixes.edits_for_many

    def counting(findings):
        edits, count = edits_for_many(findings)
        counts.append(count)
        return edits, count

    monkeypatch.setattr(fixes, "edits_for_many", counting)
    return counts


def test_thousands_of_findings_in_one_object_take_few_rounds(rounds):
    field = {"type": "string", "minLength": 1, "maxLength": 9}
    properties = {f"p{index}": field for index in range(2000)}
    schema = {"type": "object", "properties": properties, "required": []}
    analysis, path = project(json.dumps(schema, indent=1), "a.schema.json", strict=True)
    after = json.loads(fix(analysis, [path], unsafe=True).changes[path].after.text)
    assert after["required"] == list(properties)
    assert all(each.keys() == {"type", "description"} for each in after["properties"].values())
    assert len(rounds) <= 4


def test_make_strict_changes_one_schema_and_no_buffer():
    text = 'defSchema("A", { type: "object", properties: {} })\n'
    analysis, path = project(text + text.replace("A", "B"))
    second = analysis.check(path).reading.requests[1]
    change = make_strict(analysis, path, second).changes[path]
    assert change.after.text == text + (
        'defSchema("B", { type: "object", properties: {}, additionalProperties: false })\n'
    )
    assert "".join(edit.text for edit in change.edits) == ", additionalProperties: false"
    assert analysis.files.buffers[path] is change.before


def test_a_round_that_would_break_the_file_is_not_made(monkeypatch):
    monkeypatch.setattr(fixes, "edits_for_many", lambda found: ([Edit(next(found).span, "}")], 1))
    analysis, path = project('defSchema("A", { type: "strng" })')
    fixed = fix(analysis, [path])
    assert (fixed.changes, fixed.fixes_made) == ({}, 0)
    assert fixed.analysis.files.buffers[path] is analysis.files.buffers[path]


def test_two_rounds_of_edits_compose():
    def random_edits(rng, source):
        places = [len(source.text[:index].encode()) for index in range(len(source.text) + 1)]
        edges = sorted(rng.choices(places, k=6))
        texts = rng.choices(["", "x", "é😀"], k=3)
        return [Edit(source.span(*edges[2 * i : 2 * i + 2]), text) for i, text in enumerate(texts)]

    source = Source.from_text(PROJECT / "a.txt", "añb😀cdefghij")
    for rng in map(random.Random, range(300)):
        between = apply_edits(source, first := random_edits(rng, source))
        result = apply_edits(between, second := random_edits(rng, between))
        assert apply_edits(source, compose(source, first, second, result)).data == result.data
