"""Where promptls departs from pygls's handling of messages."""

import json
import logging

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def _refuse(self, request_id: object, error: JsonRpcException) -> None:
        """pygls's own reply would leave out an `id` that is null."""
        details = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": details})

    def _register_builtin_features(self) -> None:
        super()._register_builtin_features()  # type: ignore[no-untyped-call]
        for method in (
            # pygls ends lines at characters where LSP does not, and copies a document per edit.
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.TEXT_DOCUMENT_DID_CLOSE,
            types.NOTEBOOK_DOCUMENT_DID_OPEN,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE,
            # It passes on neither a command's progress token nor its cancellation.
            types.WORKSPACE_EXECUTE_COMMAND,
        ):
            del self.fm.builtin_features[method]

    def receive(self, body: bytes) -> None:
        """Handles one message. A malformed request still gets an answer."""
        try:
            message = json.loads(body)
        except (ValueError, RecursionError) as error:
            self._refuse(None, JsonRpcParseError(f"The message is not JSON: {error}"))
            return
        if not isinstance(message, dict) or message.get("jsonrpc") != self.VERSION:
            request_id = message.get("id") if isinstance(message, dict) else None
            self._refuse(request_id, JsonRpcInvalidRequest("The message is not JSON-RPC 2.0"))
            return
        if "method" in message and (refusal := self._out_of_order(message["method"])):
            if "id" in message:  # A notification is dropped.
                self._refuse(message["id"], refusal)
            return
        try:
            structured = self.structure_message(message)
        except JsonRpcException as error:
            if "method" in message and "id" in message:
                self._refuse(message["id"], error)
            raise
        self.handle_message(structured)

    def _out_of_order(self, method: str) -> JsonRpcException | None:
        if method == types.EXIT:
            return None
        if self._shutdown:
            return JsonRpcInvalidRequest("The server has been shut down")
        if self._workspace is None:
            return None if method == types.INITIALIZE else JsonRpcServerNotInitialized()
        is_repeated = method == types.INITIALIZE
        return JsonRpcInvalidRequest("The server is already initialized") if is_repeated else None


def keep_log_short() -> None:
    """A traceback is for a fault of ours. Editors cancel finished requests all the time."""
    handler = logging.StreamHandler()
    handler.addFilter(_shortened)
    logging.basicConfig(level=logging.ERROR, format="%(message)s", handlers=[handler])


def _shortened(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], JsonRpcException):
        record.msg, record.args, record.exc_info = f"Refused a message: {error}", None, None
    return not str(record.msg).startswith("Unable to deserialize")  # The refusal is logged.
