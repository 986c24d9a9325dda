"""The child's side of `worker.py`."""

import json
import os
import sys
from collections.abc import Callable

from promptls.model.values import JsonObject

Send = Callable[[JsonObject], None]


def serve(do: Callable[[JsonObject, Send], JsonObject]) -> None:
    """Do each job until the parent goes. A job may send messages before its result."""
    with os.fdopen(os.dup(1), "wb") as channel:
        os.dup2(2, 1)  # Whatever a library prints stays out of the channel.

        def send(message: JsonObject) -> None:
            channel.write(json.dumps(message).encode() + b"\n")
            channel.flush()

        for line in sys.stdin.buffer:
            send({"done": True, **do(json.loads(line), send)})
