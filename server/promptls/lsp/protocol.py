"""Where promptls departs from pygls's handling of messages."""

import logging
from io import BufferedReader
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def _register_builtin_features(self) -> None:
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in (
            # pygls ends lines at characters where LSP does not, and copies a document per edit.
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.TEXT_DOCUMENT_DID_CLOSE,
            # It passes on neither a command's progress token nor its cancellation.
            types.WORKSPACE_EXECUTE_COMMAND,
        ):
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls calls this for every object in a message, and would take some for messages."""
        return data

    def handle_message(self, message: Any) -> None:
        """A malformed request still gets an answer."""
        if not isinstance(message, dict) or "jsonrpc" not in message:
            raise JsonRpcInvalidRequest
        try:
            structured = super().structure_message(message)
        except JsonRpcException as error:
            if "method" in message and "id" in message:
                self._send_response(message["id"], error=error.to_response_error())
            raise
        super().handle_message(structured)


class Input(BufferedReader):
    """Header names ignore case, but pygls knows one spelling, and hangs on any other."""

    def readline(self, size: int | None = -1, /) -> bytes:
        return super().readline(size).title()


def keep_log_short() -> None:
    """A traceback is for a fault of ours. Editors cancel finished requests all the time."""
    handler = logging.StreamHandler()
    handler.addFilter(_shortened)
    logging.basicConfig(level=logging.ERROR, format="%(message)s", handlers=[handler])


def _shortened(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], JsonRpcException):
        record.msg, record.args, record.exc_info = f"Refused a message: {error}", None, None
    return not str(record.msg).startswith("Unable to deserialize")  # It is then refused too.
