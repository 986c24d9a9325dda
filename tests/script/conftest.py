import pytest

from support.script_project import ScriptProject


@pytest.fixture
def project(tmp_path):
    return ScriptProject(tmp_path / "pro ject é")


@pytest.fixture
def outside(tmp_path):
    """A folder beside the project, which holds `secret.json`."""
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "secret.json").write_text('{"word": "hidden-treasure"}')
    return folder
