"""Starts Deno, confined."""

import os
from asyncio.subprocess import STDOUT, Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from deno import find_deno_bin  # type: ignore[import-untyped]

from promptls.runner.sandbox.broker import Broker
from promptls.runner.sandbox.permissions import Permissions, real_path
from promptls.runner.sandbox.processes import start_process
from promptls.runner.source import RunError
from promptls.text.limits import MAX_SCRIPT_HEAP_BYTES, MAX_SCRIPT_MEMORY_BYTES

PRELUDE = Path(__file__).with_name("prelude")

_FLAGS = (
    "--no-prompt",
    # Nothing in the project configures Deno.
    "--no-config",
    "--no-lock",
    # An import can carry data out in its address, and reads packages without permission.
    "--no-remote",
    "--no-npm",
    "--cached-only",
    "--node-modules-dir=none",
    # Modules are found and told apart as Node.js and TypeScript do it.
    "--sloppy-imports",
    "--unstable-detect-cjs",
    # The cache is thrown away.
    "--no-code-cache",
    "--quiet",
    f"--v8-flags=--max-old-space-size={MAX_SCRIPT_HEAP_BYTES >> 20},--stack-trace-limit=30",
)
_NETWORK_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


class Deno(NamedTuple):
    process: Process
    broker: Broker
    # A folder that the script may read, and that goes when the run ends.
    scratch: Path


def deno_path() -> str:
    return str(find_deno_bin())


def deno_variables(cache: Path) -> dict[str, str]:
    """Deno's variables. Web storage needs no permission, so `cache` must be thrown away."""
    return {
        "DENO_DIR": str(cache),
        "DENO_NO_UPDATE_CHECK": "1",
        "DENO_TLS_CA_STORE": "system,mozilla",
        "NO_COLOR": "1",
    }


@asynccontextmanager
async def launch(permissions: Permissions) -> AsyncIterator[Deno]:
    async with AsyncExitStack() as stack:
        try:
            deno = await _start(permissions, stack)
        except OSError as error:
            raise RunError(f"Deno, which runs scripts, could not be started: {error}") from None
        yield deno


async def _start(permissions: Permissions, stack: AsyncExitStack) -> Deno:
    temporary = TemporaryDirectory(prefix="promptls-", ignore_cleanup_errors=True)
    folder = real_path(Path(stack.enter_context(temporary)))
    scratch = folder / "scratch"
    scratch.mkdir()
    permissions.allow_read(scratch)
    permissions.allow_read(PRELUDE)
    broker = Broker(permissions)
    address = await stack.enter_async_context(broker.listening(folder))
    variables = _inherited(permissions) | deno_variables(folder / "deno")
    process = start_process(
        [deno_path(), "run", *_FLAGS, str(PRELUDE / "main.js")],
        permissions.project,
        variables | {"DENO_PERMISSION_BROKER_PATH": address},
        stderr=STDOUT,
        memory_limit=MAX_SCRIPT_MEMORY_BYTES,
    )
    return Deno(await stack.enter_async_context(process), broker, scratch)


def _inherited(permissions: Permissions) -> dict[str, str]:
    """The user's variables that Deno itself needs. The script cannot read them."""
    # Without a path, a program that may not be started would be reported as missing.
    names = ["SYSTEMROOT", "TZ", "PATH", "PATHEXT"]
    if permissions.grants_any("net"):
        names += _NETWORK_VARIABLES
    if permissions.grants("run"):
        names.append("HOME")
    return {name: value for name, value in os.environ.items() if name.upper() in names}
