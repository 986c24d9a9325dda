"""`${file:…}` and `${env:…}`. The environment is not read here."""

import re
from collections.abc import Callable
from pathlib import Path

from promptls.languages.documents import parse_document
from promptls.model.finding import Malformed
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.readers.reading_builder import ReadingBuilder
from promptls.text.files import Loader, absolute
from promptls.text.limits import MAX_EXPANDED_VALUES, MAX_NESTING
from promptls.text.source import Source
from promptls.text.wording import code, with_line_feeds

_REFERENCE = r"(?is)\$\{(env|file):(.*)\}"


class EnvironmentValue(Unknown):
    __slots__ = ("fallback", "name", "written")

    def __init__(self, written: Traced, reference: str) -> None:
        super().__init__("it comes from the environment")
        self.written = written
        self.name, _, self.fallback = reference.partition(":")


class ReferenceExpander:
    def __init__(
        self, loader: Loader, may_read: Callable[[Path], bool], builder: ReadingBuilder
    ) -> None:
        self._loader = loader
        self._may_read = may_read
        self._builder = builder
        self._budget = MAX_EXPANDED_VALUES
        # Each reference to a file, and where it leads.
        self.followed: list[tuple[Traced, Path]] = []

    def expanded(self, written: Traced, depth: int = 1) -> Traced:
        """Raises `Malformed` if the files nest or multiply past the limits."""
        self._budget -= 1
        if depth > MAX_NESTING or self._budget < 0:
            start = (self.followed[0][0] if self.followed else written).origin.span
            message = "The files that `${file:}` brings in refer to themselves, or are too large"
            raise Malformed(start.first_line(), message, "too-large")
        if isinstance(written.value, str):
            return self._reference(written, depth)
        if isinstance(written.value, list):
            items = written.items()
            after = [self.expanded(item, depth + 1) for item in items]
            return written if after == items else written.rebuilt(after)
        changes = {
            key: changed
            for key, member in written.members().items()
            if (changed := self.expanded(member, depth + 1)) is not member
        }
        return written.changed(changes) if changes else written

    def _reference(self, written: Traced, depth: int) -> Traced:
        reference = written.value.startswith("${") and re.fullmatch(_REFERENCE, written.value)
        if not reference:
            return written
        if reference[1].lower() == "env":
            return written.derived(EnvironmentValue(written, reference[2]))
        name = reference[2]
        path = absolute(written.origin.span.source.path.parent / name.replace("\0", ""))
        if not self._may_read(path):
            return written.derived(Unknown("its file is outside the project, or may hold keys"))
        self.followed.append((written, path))
        source = self._loader.find(path)
        if source is None:
            message = f"{code(name)} is missing, or is not a text file in UTF-8"
            self._builder.error(written, "unreadable-file", message)
            return written.derived(None)
        if path.suffix not in (".json", ".yml", ".yaml"):
            return written.derived(source.derive(_text))
        try:
            return self.expanded(parse_document(source), depth + 1)
        except Malformed as error:
            if error.finding.span.source is not source or error.finding.rule == "too-large":
                raise
            self._builder.found.append(error.finding)
            return written.derived(None)


def _text(source: Source) -> str:
    return with_line_feeds(source.text)
