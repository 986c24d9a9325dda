"""The editor's open documents: their URIs, versions and text."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from promptls.analysis.cursor import Cursor
from promptls.analysis.workspace import Workspace
from promptls.text.files import absolute
from promptls.text.source import ColumnUnit, Position, Source, Span


def path_of(uri: str) -> Path | None:
    """None for a document that is not a file."""
    path = to_fs_path(uri)
    return absolute(path) if path else None


class Documents:
    def __init__(self, workspace: Workspace) -> None:
        self.unit: ColumnUnit = "utf-16"
        self.versions: dict[Path, int] = {}
        self._workspace = workspace
        # Clients encode a path in different ways, and each must get its own spelling back.
        self._uris: dict[Path, str] = {}

    def uri_of(self, path: Path) -> str:
        return self._uris.get(path) or path.as_uri()

    def source_of(self, uri: str) -> Source | None:
        path = path_of(uri)
        return self._workspace.analysis.files.find(path) if path else None

    def open(self, path: Path, document: types.TextDocumentItem) -> None:
        self._uris[path] = document.uri
        self.versions[path] = document.version
        self._workspace.open_files[path] = Source.from_text(path, document.text)

    def change(
        self, path: Path, version: int, changes: Iterable[types.TextDocumentContentChangeEvent]
    ) -> None:
        source = self._workspace.open_files[path]
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                _, start, end = self.span(source, change.range)
                source = source.edited(start, end, change.text)
            else:
                source = Source.from_text(path, change.text)
        self.versions[path] = version
        self._workspace.replace(source)

    def close(self, path: Path) -> None:
        self.versions.pop(path, None)
        self._workspace.close(path)

    def cursor(self, source: Source, position: types.Position) -> Cursor:
        column = max(0, position.character - self._hidden_width(source, position.line))
        return Cursor(source, source.offset(Position(position.line, column), self.unit))

    def span(self, source: Source, extent: types.Range) -> Span:
        start, end = (self.cursor(source, each).offset for each in (extent.start, extent.end))
        return source.span(start, max(start, end))

    def range(self, span: Span) -> types.Range:
        return types.Range(*(self._position(span.source, at) for at in (span.start, span.end)))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri_of(span.source.path), self.range(span))

    def _position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset, self.unit)
        return types.Position(line, column + self._hidden_width(source, line))

    def _hidden_width(self, source: Source, line: int) -> int:
        """Editors drop a file's byte order mark, but one that sends it counts it too."""
        if line == 0 and source.has_bom and source.path in self.versions:
            return 3 if self.unit == "utf-8" else 1
        return 0
