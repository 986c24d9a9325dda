"""Reading the client's messages.

pygls's own reader changes threads for each line of a header, and hangs on a header in lower case.
"""

import asyncio
import logging
from contextlib import suppress
from typing import BinaryIO, cast

from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter

from promptls.lsp.protocol import Protocol
from promptls.lsp.server import Server


def serve(server: Server, incoming: BinaryIO, outgoing: BinaryIO) -> None:
    """Returns once the client has said `exit`, or is gone."""
    server.protocol.set_writer(StdoutWriter(outgoing))
    with suppress(BrokenPipeError, KeyboardInterrupt, SystemExit):
        asyncio.run(_handle_messages(server, incoming))


async def _handle_messages(server: Server, incoming: BinaryIO) -> None:
    protocol, loop = cast(Protocol, server.protocol), asyncio.get_running_loop()
    while body := await loop.run_in_executor(server.thread_pool, _read_message, incoming):
        try:
            protocol.receive(body)
        except Exception as error:
            logging.exception("Unable to handle message")
            server.report_server_error(error, JsonRpcException)
        # A handler starts in the loop's next round, and its reply is sent in the one after. Both
        # must come before the next message, which may edit the document.
        await asyncio.sleep(0)
        await asyncio.sleep(0)


def _read_message(incoming: BinaryIO) -> bytes:
    """The body of the next message. Empty at the end of the stream."""
    length = 0
    while line := incoming.readline():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length and line.isspace():
            return incoming.read(length)
    return b""
