"""Waiting for another process, on a machine that may be busy."""

import time

PATIENCE_SECONDS = 90


def eventually(ask):
    """The first true answer of `ask`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := ask()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.05)
    return answer
