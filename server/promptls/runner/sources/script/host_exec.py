"""`host.exec`."""

import asyncio
import os
import shlex
import shutil
from contextlib import suppress

from promptls.model.values import JsonObject
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.sandbox.processes import start_process
from promptls.runner.script_errors import ScriptError
from promptls.text.limits import MAX_SCRIPT_OUTPUT_BYTES
from promptls.text.wording import code

_DEFAULT_MILLISECONDS = 5 * 60 * 1000


async def execute(call: Fields, permissions: Permissions) -> JsonObject:
    """Runs a program with no shell. One that fails, or runs out of time, gives `failed`."""
    program, *arguments = _words(call)
    options = call.inner("options")
    permissions.check_run(program)
    folder = permissions.project / options.text("cwd", ".")
    # Looked up on the user's PATH, and not on one that the script passes.
    found = shutil.which(permissions.project / program if os.path.dirname(program) else program)
    if found is None:
        raise ScriptError(f"The program {code(program)} was not found")
    own_variables = options.text_map("env")
    if own_variables:
        # A variable such as LD_PRELOAD makes one program run another.
        permissions.check_all("run", "set a program's variables")
    variables = ({} if options.flag("isolateEnv") else dict(os.environ)) | own_variables
    seconds = (options.number("timeout") or _DEFAULT_MILLISECONDS) / 1000
    try:
        async with (
            asyncio.timeout(seconds),
            start_process([found, *arguments], folder, variables) as run,
        ):
            assert run.stdin and run.stdout and run.stderr, "it has pipes"  # noqa: PT018
            with suppress(ConnectionError):
                run.stdin.write(options.text("stdin", "").encode())
                run.stdin.close()
            stdout, stderr = await asyncio.gather(_read(run.stdout), _read(run.stderr))
            status = await run.wait()
    except TimeoutError:
        stdout, stderr, status = "", f"Stopped after {seconds:g} seconds", 124
    except (OSError, ValueError) as error:
        raise ScriptError(f"{code(program)} could not be started: {error}") from None
    return {"stdout": stdout, "stderr": stderr, "exitCode": status, "failed": status != 0}


def _words(call: Fields) -> list[str]:
    command = call.text("command")
    if call.get("args") is not None:
        return [command, *call.texts("args")]
    # On Windows a backslash is part of a path, and escapes nothing.
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command) or [""]
    except ValueError as error:
        raise ScriptError(f"The command {code(command)} is not valid: {error}") from None


async def _read(stream: asyncio.StreamReader) -> str:
    try:
        await stream.readexactly(MAX_SCRIPT_OUTPUT_BYTES + 1)
    except asyncio.IncompleteReadError as end:
        return end.partial.decode(errors="replace").removesuffix("\n").removesuffix("\r")
    raise ScriptError(
        f"The program printed more than the limit of {MAX_SCRIPT_OUTPUT_BYTES >> 20} MiB"
    )
