"""Where promptls departs from pygls's handling of messages."""

import logging
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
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
        """Called for every object in a message. A malformed request still gets an answer."""
        if "method" not in data and "id" not in data:
            return data
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and "id" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise


def keep_log_short() -> None:
    """A traceback is for a fault of ours. Editors cancel finished requests all the time."""
    handler = logging.StreamHandler()
    handler.addFilter(_shortened)
    logging.basicConfig(level=logging.ERROR, format="%(message)s", handlers=[handler])


def _shortened(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], JsonRpcException):
        record.msg, record.args, record.exc_info = f"Refused a message: {error}", None, None
    return not str(record.msg).startswith("Unable to deserialize")  # It is then refused too.
