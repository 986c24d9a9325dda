"""The language server. Handlers convert, ask analysis once and convert back.

Only this package knows LSP, and only `documents` knows position encodings.
"""

import os
import sys
import warnings

from promptls.lsp import actions, commands, features, gc_policy, lenses, lifecycle, transport
from promptls.lsp.protocol import keep_log_short
from promptls.lsp.server import Server


def create_server() -> Server:
    server = Server()
    for part in (lifecycle, features, lenses, actions, commands):
        part.register(server)
    return server


def serve() -> int:
    # Whatever a library prints must not land in the protocol's stream.
    protocol_output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    keep_log_short()
    # Parsing the user's code warns. `catch_warnings` cannot hide that while two threads parse.
    warnings.simplefilter("ignore")
    server = create_server()
    gc_policy.start()
    # While a project is read on a second thread, each system call waits this long for its turn.
    sys.setswitchinterval(0.0002)
    transport.serve(server, sys.stdin.buffer, protocol_output)
    return 0 if server.was_shut_down else 1
