"""Finds, while the editor is idle, the closed files that send the schemas of open ones."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from promptls.analysis.discovery import discover, is_in_skipped_folder
from promptls.analysis.workspace import Workspace

# Between two files, so that a keystroke never waits behind more than one.
_REST_SECONDS = 0.001


class Indexer:
    def __init__(self, workspace: Workspace, on_done: Callable[[], None]) -> None:
        self._workspace = workspace
        self._on_done = on_done
        self._roots: set[Path] = set()
        self._queue: deque[Path] = deque()

    def cover(self, roots: Iterable[Path]) -> None:
        loop = asyncio.get_running_loop()

        def search(root: Path) -> None:
            found = list(discover(root))
            with suppress(RuntimeError):  # The server has stopped meanwhile.
                loop.call_soon_threadsafe(self._enqueue, found)

        for root in set(roots) - self._roots:
            self._roots.add(root)
            threading.Thread(target=search, args=(root,), daemon=True).start()

    def revisit(self, paths: Iterable[Path]) -> None:
        if self._roots:
            self._enqueue([path for path in paths if not is_in_skipped_folder(path)])

    def _enqueue(self, paths: list[Path]) -> None:
        if paths and not self._queue:
            asyncio.get_running_loop().call_later(_REST_SECONDS, self._visit_next)
        self._queue += paths

    def _visit_next(self) -> None:
        path = self._queue.popleft()
        if self._queue:
            asyncio.get_running_loop().call_later(_REST_SECONDS, self._visit_next)
        self._workspace.note_schemas_of(path)
        if not self._queue:
            self._on_done()
