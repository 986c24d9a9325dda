"""What a `promptls run` printed, and what the loopback model was sent."""

import json
from typing import NamedTuple


class Ran(NamedTuple):
    exit: int
    stdout: str
    stderr: str
    requests: list

    @property
    def data(self):
        assert self.exit == 0, self.stderr
        return json.loads(self.stdout)

    @property
    def events(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def messages(self):
        """Of a dry run."""
        return [(each["role"], each["content"]) for each in self.data["messages"]]
