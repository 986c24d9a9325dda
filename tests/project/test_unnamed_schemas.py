"""Some hosts take a schema with no `{name, schema}` around it, and OpenAI does not."""

import pytest

from support.scenarios import check_folder, outline

BAD_TYPE = "app error invalid-type"


@pytest.mark.parametrize(
    ("address", "model", "kind", "key", "expected"),
    [
        ("https://api.cohere.com/v2/chat", "command-a", "json_object", "json_schema", []),
        ("https://api.cohere.com/v1/chat", "command-a", "json_object", "schema", []),
        ("/run", "@cf/meta/llama", "json_schema", "json_schema", ["app warning missing-schema"]),
        ("/run", "gpt-4.1", "json_schema", "json_schema", ["app error missing-schema"]),
        (
            "https://api.openai.com/v1",
            "",
            "json_schema",
            "json_schema",
            ["app error missing-schema"],
        ),
    ],
)
def test_the_schema_is_checked_and_its_place_is_an_error_only_where_that_is_certain(
    tmp_path, address, model, kind, key, expected
):
    response_format = {"type": kind, key: {"type": "object", "properties": {"a": {"type": "text"}}}}
    body = {"model": model, "messages": [], "response_format": response_format}
    (tmp_path / "app.py").write_text(f"import requests\nrequests.post({address!r}, json={body})\n")
    _, found = outline(check_folder(tmp_path))
    assert sorted(finding for finding, _ in found) == [BAD_TYPE, *expected]


def test_a_posted_format_with_no_schema_at_all_is_an_error(tmp_path):
    response_format = {"type": "json_schema", "json_schema": {"name": "reply"}}
    body = {"model": "gpt-4.1", "messages": [], "response_format": response_format}
    (tmp_path / "app.py").write_text(f"import requests\nrequests.post(url, json={body})\n")
    _, found = outline(check_folder(tmp_path))
    assert [finding for finding, _ in found] == ["app error missing-schema"]


@pytest.mark.parametrize(
    ("address", "model", "severity"),
    [
        ("https://api.perplexity.ai/chat/completions", "", "warning"),
        ("/run", "sonar-pro", "warning"),
        ("/run", "gpt-4.1", "error"),
        ("https://api.openai.com/v1", "", "error"),
    ],
)
def test_a_format_needs_a_name_only_on_a_known_provider(tmp_path, address, model, severity):
    response_format = {"type": "json_schema", "json_schema": {"schema": {"type": "object"}}}
    body = {"model": model, "messages": [], "response_format": response_format}
    (tmp_path / "app.py").write_text(f"import requests\nrequests.post({address!r}, json={body})\n")
    _, found = outline(check_folder(tmp_path))
    assert [finding for finding, _ in found] == [f"app {severity} missing-name"]
