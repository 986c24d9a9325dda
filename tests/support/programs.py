"""The real programs that tests drive, installed on first use."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROMPTLS = [sys.executable, "-m", "promptls"]


def unavailable(reason):
    """Skips the test, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def _install(what, *command, cwd=ROOT):
    if not shutil.which(command[0]):
        unavailable(f"{what} cannot be installed without {command[0]}")
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        unavailable(f"{what} could not be installed: {done.stderr[-1000:]}")


@functools.cache
def conda_program(name, package=None):
    """The path of a program from conda-forge."""
    prefix = ROOT / ".tools" / name
    program = prefix / "bin" / name
    if not program.exists():
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
        _install(name, *create, "--override-channels", "--channel", "conda-forge", package or name)
    return program


@functools.cache
def debian_program(name):
    """The path of a program on PATH, which root can install from Debian's package."""
    if not shutil.which(name):
        _install(name, "apt-get", "update", "-qq")
        _install(name, "apt-get", "install", "-qq", "--yes", name)
    return Path(shutil.which(name))


@functools.cache
def _put_node_on_path():
    """The SDKs that tests compare with need Node.js 22."""
    if shutil.which("node"):
        version = subprocess.check_output(["node", "--version"], text=True)
        if int(version.lstrip("v").split(".")[0]) >= 22:
            return
    folder = conda_program("node", "nodejs=22").parent
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


@functools.cache
def node_project(folder=ROOT / "tests" / "node"):
    """`folder`, with the packages of its lock file installed and `node` on PATH."""
    _put_node_on_path()
    installed = folder / "node_modules" / ".package-lock.json"
    lock = folder / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        _install(f"The packages of {folder.name}", "npm", "ci", cwd=folder)
    return folder


def promptls(*arguments, **options):
    """Runs the command line as a user does."""
    command = [*PROMPTLS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)
