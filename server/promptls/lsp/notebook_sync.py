"""The messages of LSP's notebook synchronisation."""

from lsprotocol import types

from promptls.lsp.documents import path_of
from promptls.lsp.notebooks import OpenNotebook
from promptls.lsp.server import Server


def register(server: Server) -> None:
    server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)(did_close)


def did_open(server: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    if path := path_of(params.notebook_document.uri):
        cells = types.NotebookCellArrayChange(0, 0, params.notebook_document.cells)
        notebook = server.documents.notebooks[path] = OpenNotebook(path)
        notebook.restructure(
            types.NotebookDocumentCellChangeStructure(cells, params.cell_text_documents)
        )
        server.project.open_files[path] = notebook.source()
        server.diagnostics.after_disk_change()


def did_change(server: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    path, changes = path_of(params.notebook_document.uri), params.change.cells
    notebook = server.documents.notebooks.get(path) if path else None
    # Running a cell changes only its `data`.
    if notebook is None or changes is None or not (changes.structure or changes.text_content):
        return
    if changes.structure:
        notebook.restructure(changes.structure)
    for content in changes.text_content or ():
        if cell := notebook.documents.get(content.document.uri):
            cell.text = server.documents.changed(cell.text, content.changes)
            cell.version = content.document.version
    server.project.replace(notebook.source())
    server.diagnostics.after_edit(notebook.path)


def did_close(server: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    path = path_of(params.notebook_document.uri)
    if path and server.documents.notebooks.pop(path, None):
        server.project.close(path)
        server.diagnostics.after_close(path)
