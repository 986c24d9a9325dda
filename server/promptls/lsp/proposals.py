"""Files that a run proposed and did not write: where their text is, and applying one."""

from collections.abc import Mapping
from pathlib import Path

from lsprotocol import types

from promptls.lsp.editor_edits import replace_in_editor
from promptls.lsp.file_digests import current_digest, digest, is_unsaved
from promptls.lsp.progress import without_links
from promptls.lsp.server import Server
from promptls.model.values import JsonObject
from promptls.text.writing import NotWritten, replace_file

_REPLACE = types.MessageActionItem("Replace it")


def find_proposals(outcome: JsonObject, unsaved: Mapping[str, str]) -> list[JsonObject]:
    """The proposals for a run's record. `before` is a digest that shows later changes."""
    if not outcome["proposals"]:
        return []
    from promptls.runner.output.staging import CHANGED_DURING_RUN  # The runner is slow to import.

    def recorded(proposal: JsonObject) -> JsonObject:
        name, obstacle = proposal["path"], proposal["obstacle"]
        if obstacle == CHANGED_DURING_RUN:  # The user may still choose to replace it.
            return proposal | {"obstacle": None, "before": None, "outdated": True}
        return proposal | {"before": None if obstacle else digest(Path(name), unsaved.get(name))}

    return [*map(recorded, outcome["proposals"])]


def describe_proposal(server: Server, record: JsonObject, proposal: JsonObject) -> JsonObject:
    from promptls.runner.output.staging import obstacle_to_writing  # The runner is slow to import.

    path = Path(proposal["path"])
    # This is checked again, since a folder may have become a link after the run.
    forbidden = obstacle_to_writing(path, Path(record["project"]))
    proposed = None if forbidden or not proposal["copy"] else digest(Path(proposal["copy"]))
    if not proposed:
        note = forbidden or "its text is no longer kept"
    else:
        note = "applied" if proposed == current_digest(server, path) else proposal["obstacle"]
    return {
        "path": str(path),
        "proposed": proposal["copy"] if proposed else None,
        "exists": bool(proposed) and path.is_file(),
        # Why there is nothing to apply.
        "note": note,
    }


async def apply_proposal(
    server: Server, record: JsonObject, name: object, unsaved: Mapping[str, str]
) -> JsonObject:
    """A file with unsaved changes is changed in the editor, and any other on disk."""
    proposal = next((each for each in record.get("proposals", ()) if each["path"] == name), None)
    if proposal is None:
        return {"applied": False, "message": "The run proposed no such file"}
    path, editor_text = Path(proposal["path"]), unsaved.get(proposal["path"])
    try:
        _check_applicable(server, record, proposal)
        on_disk, version = digest(path), server.documents.versions.get(path)
        await _confirm_if_changed(server, proposal, digest(path, editor_text))
        _check_applicable(server, record, proposal)  # The user may have taken long to answer.
        content = Path(proposal["copy"]).read_bytes()
        if server.documents.versions.get(path) != version:
            raise NotWritten("it has just been edited")
        if editor_text is not None and is_unsaved(path, editor_text):
            text = content.decode("utf-8-sig")
            await replace_in_editor(server, path, text, "Apply the proposed file")
            return {"applied": True, "message": f"Changed {path.name}, which is not saved yet"}
        replace_file(path, content, lambda: digest(path) == on_disk)
    except (NotWritten, OSError, UnicodeDecodeError) as error:
        return {"applied": False, "message": f"{path.name} was not written: {error}"}
    return {"applied": True, "message": f"Wrote {path.name}"}


def _check_applicable(server: Server, record: JsonObject, proposal: JsonObject) -> None:
    if (note := describe_proposal(server, record, proposal)["note"]) not in (None, "applied"):
        raise NotWritten(note)


async def _confirm_if_changed(server: Server, proposal: JsonObject, now: str | None) -> None:
    is_as_run_saw = now == proposal["before"] and not proposal.get("outdated")
    if is_as_run_saw or now == digest(Path(proposal["copy"])):
        return
    question = without_links(f"{Path(proposal['path']).name} has changed since the run began.")
    asked = types.ShowMessageRequestParams(types.MessageType.Warning, question, [_REPLACE])
    if not await server.window_show_message_request_async(asked):
        raise NotWritten("it has changed since the run began")
