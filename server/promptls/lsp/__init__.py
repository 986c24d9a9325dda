"""The language server. Handlers convert, ask analysis once and convert back.

Only this package knows LSP, and only `documents` knows position encodings.
"""

import gc
import os
import sys
from io import FileIO

from promptls.lsp import actions, commands, features, lifecycle
from promptls.lsp.protocol import Input, keep_log_short
from promptls.lsp.server import Server

# Evaluated code is full of cycles, which hold whole syntax trees. Swept about once a keystroke, and
# in full every few, they never build up into a pause or into memory.
_COLLECTION_THRESHOLDS = (5_000, 1, 1)


def create_server() -> Server:
    server = Server()
    for part in (lifecycle, features, actions, commands):
        part.register(server)
    return server


def serve() -> int:
    # Whatever a library prints must not land in the protocol's stream.
    protocol_output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    keep_log_short()
    server = create_server()
    gc.freeze()  # Or a keystroke would now and then wait for a sweep of all that pygls imports.
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    gc.enable()
    server.start_io(Input(FileIO(sys.stdin.fileno(), closefd=False)), protocol_output)
    return 0 if server.was_shut_down else 1
