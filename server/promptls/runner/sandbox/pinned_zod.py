"""The Zod of a project that has none, fetched once into the user's cache."""

import asyncio
import os
from asyncio.subprocess import STDOUT
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from promptls.runner.sandbox.deno import deno_path, deno_variables
from promptls.runner.sandbox.processes import start_process
from promptls.runner.script_errors import ScriptError

VERSION = "4.6.7"
_FETCH_SECONDS = 120


async def pinned_zod() -> Path:
    from platformdirs import user_cache_path

    package = user_cache_path("promptls") / f"zod-{VERSION}" / "node_modules" / "zod"
    if not package.exists():
        try:
            await _fetch(package)
        except OSError as error:
            raise _unavailable(str(error) or "the registry did not answer") from None
    return package


async def _fetch(package: Path) -> None:
    """Runs no code, and runs outside the project, whose `.npmrc` could name another registry."""
    package.parent.mkdir(parents=True, exist_ok=True)
    command = [deno_path(), "cache", "--quiet", "--no-config", "--no-lock"]
    command += "--node-modules-dir=none", f"npm:zod@{VERSION}"
    with TemporaryDirectory(dir=package.parents[1], ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        async with start_process(
            command, folder, os.environ | deno_variables(folder), stderr=STDOUT
        ) as deno:
            output, _ = await asyncio.wait_for(deno.communicate(), _FETCH_SECONDS)
        fetched = next(folder.glob(f"npm/**/zod/{VERSION}"), None)
        if deno.returncode or not fetched:
            raise _unavailable(" ".join(output.decode(errors="replace").split()))
        with suppress(OSError):  # Another run may have got there first.
            fetched.rename(package)


def _unavailable(reason: str) -> ScriptError:
    return ScriptError(
        f"Zod is not installed in the project, and fetching it failed ({reason}). "
        "Try again when online, or run `npm install zod`"
    )
