import os
from textwrap import dedent
from unittest import mock

import pytest

from promptls.cli import main
from support.model_server import ModelServer
from support.ran import Ran


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def run(folder, capfd):
    """Runs a file in this process: a dry run, unless the loopback model is given `answers`."""

    def run(name, text, *flags, answers=(), **variables):
        with ModelServer(*answers) as server:
            if text is not None:
                text = dedent(text).removeprefix("\n").replace("$SERVER", server.url)
                (folder / name).write_bytes(text.encode())
            environment = server.environment(HOME=str(folder.parent), **variables)
            environment = {name: value for name, value in environment.items() if value is not None}
            with mock.patch.dict(os.environ, environment, clear=True):
                status = main(["run", name, *flags, *([] if answers else ["--dry-run"])])
        return Ran(status, *capfd.readouterr(), server.requests)

    return run
