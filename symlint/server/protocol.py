"""Answers to the messages that pygls would leave unanswered, so that no client waits for ever."""

from typing import Any

from lsprotocol import types
from pygls import exceptions
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    @property
    def has_shut_down(self) -> bool:
        return self._shutdown

    def refuse(self, request: object, error: exceptions.JsonRpcException) -> None:
        """`request` is its id. JSON-RPC wants null where that cannot be told."""
        identifier = request if isinstance(request, int | str) else None
        details = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": identifier, "error": details})

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls calls this on every object of a message, so the work waits for the outermost."""
        return data

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, dict) or message.get("jsonrpc") != self.VERSION:
            identifier = message.get("id") if isinstance(message, dict) else None
            self.refuse(identifier, exceptions.JsonRpcInvalidRequest())
            return
        method = message.get("method")
        try:
            if "method" in message:
                self._admit(method)
            structured = super().structure_message(message)
        except exceptions.JsonRpcException as error:
            if "id" in message and "method" in message:
                self.refuse(message["id"], error)
            elif isinstance(error, exceptions.JsonRpcInvalidParams):
                raise exceptions.JsonRpcInvalidParams(f"{method} has wrong parameters") from error
            return
        super().handle_message(structured)

    def _admit(self, method: object) -> None:
        if method in (types.EXIT, types.CANCEL_REQUEST):
            return
        if not isinstance(method, str) or self._shutdown:
            raise exceptions.JsonRpcInvalidRequest()
        if self._workspace is None and method != types.INITIALIZE:
            raise exceptions.JsonRpcServerNotInitialized()
        self._get_handler(method)
