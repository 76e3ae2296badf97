"""What the server does on each message: it keeps the open texts, and checks them in rounds."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls import exceptions
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from symlint.engine.run import NO_PROFILE
from symlint.engine.session import Abandoned, Session
from symlint.errors import SymlintError
from symlint.project.lookup import Overrides
from symlint.report.view import prose
from symlint.server import actions
from symlint.server.diagnostics import diagnostics
from symlint.server.documents import Document
from symlint.server.linter import Linter, Report
from symlint.server.protocol import Protocol
from symlint.server.worker import Worker
from symlint.version import VERSION

T = TypeVar("T")

# Some editors watch no files, and none watches an installed torch. So an idle server looks by
# itself, less and less often.
_SECONDS_TO_LOOK = (1, 8)
_WATCHED = ("**/*.{py,toml,json}", "**/.gitignore")


@dataclass(slots=True)
class _Buffer:
    document: Document
    published: list[types.Diagnostic] | None = None
    """None while the editor is owed an answer, even the same one again."""
    last_parsed: Report | None = None
    complaints: frozenset[str] = frozenset()


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, overrides: Overrides) -> None:
        # With whole texts, a message that is lost leaves nothing wrong behind.
        super().__init__("symlint", VERSION, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self._session = Session()
        self._linter = Linter(overrides, self._session)
        self._worker = Worker(self._session)
        self._buffers: dict[str, _Buffer] = {}
        """By URI, the last edited first."""
        self._edition = 0
        """Counts the changes to the open texts. Work that started before one is dropped."""
        self._is_due = asyncio.Event()
        self._notices: set[str] = set()
        kinds = [actions.QUICK_FIX, actions.FIX_ALL]
        offered = types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True)
        handlers: list[tuple[str, Any, Any]] = [
            (types.INITIALIZED, self._start, None),
            (types.TEXT_DOCUMENT_DID_OPEN, self._open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._change, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._save, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._close, None),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._look, None),
            (types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._look, None),
            (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._look, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._list, offered),
            (types.CODE_ACTION_RESOLVE, self._resolve, None),
        ]
        for method, handler, options in handlers:
            self.feature(method, options)(partial(handler))  # pygls sets attributes on it.

    def serve(self) -> int:
        """The exit status that the protocol asks for."""
        logging.getLogger("pygls").setLevel(logging.CRITICAL)  # It logs each refused request.
        self.start_io()
        return 0 if self.protocol.has_shut_down else 1

    def report_server_error(self, error: Exception, source: object) -> None:
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError | RecursionError):
            self.protocol.refuse(None, exceptions.JsonRpcParseError(f"not JSON: {error}"))
        elif source is not exceptions.FeatureRequestError:  # A request has had its answer.
            self._log(f"a message was dropped: {error}", types.MessageType.Error)

    # The editor's notifications.

    def _start(self, _: object) -> None:
        self._rounds = asyncio.ensure_future(self._check_for_ever())
        if self._client_can("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [types.FileSystemWatcher(glob) for glob in _WATCHED]
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            registration = types.Registration("symlint", method, options)
            self.client_register_capability(types.RegistrationParams([registration]))

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = to_fs_path(item.uri)
        is_python = item.language_id == "python" or item.uri.endswith(".py")
        # A stub is never run, and the command line passes over it too.
        if path and is_python and not path.endswith(".pyi"):
            codec = self.workspace.position_codec
            self._put(_Buffer(Document(item.uri, Path(path), item.version, item.text, codec)))

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._buffers.get(params.text_document.uri):
            changes, version = params.content_changes, params.text_document.version
            text = changes[-1].text if changes else buffer.document.text
            buffer.document = replace(buffer.document, text=text, version=version)
            self._put(buffer)

    def _put(self, buffer: _Buffer) -> None:
        buffer.published = None
        self._buffers.pop(buffer.document.uri, None)
        self._buffers = {buffer.document.uri: buffer, **self._buffers}
        self._edition += 1
        self._is_due.set()

    def _save(self, params: types.DidSaveTextDocumentParams) -> None:
        if buffer := self._buffers.get(params.text_document.uri):
            self._put(buffer)
        self._is_due.set()

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if self._buffers.pop(uri := params.text_document.uri, None):
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._edition += 1
            self._is_due.set()

    def _look(self, _: object) -> None:
        self._is_due.set()

    # Diagnostics.

    async def _check_for_ever(self) -> None:
        shortest, longest = _SECONDS_TO_LOOK
        seconds = shortest
        while not self.protocol.has_shut_down:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._is_due.wait(), seconds)
            seconds = shortest if self._is_due.is_set() else min(2 * seconds, longest)
            self._is_due.clear()
            try:
                await self._round()
            except Abandoned:
                pass
            except Exception as error:
                self._notify(f"symlint failed. This is a bug in symlint: {error!r}")
            await self._worker.run(self._session.tidy, is_current=lambda: True)

    async def _round(self) -> None:
        """The cache tells which of the open files a change has touched."""
        run, buffers = self._runner(), list(self._buffers.values())
        await run(self._refresher())
        for buffer in buffers:
            self._publish(buffer, await run(partial(self._linter.check, buffer.document)))

    def _publish(self, buffer: _Buffer, report: Report) -> None:
        document, result = report.document, report.result
        complaints = {report.error, *(f"{f.path}: {f.message}" for f in result.failures)} - {""}
        for complaint in complaints.difference(*(b.complaints for b in self._buffers.values())):
            self._show(complaint, types.MessageType.Error)
        buffer.complaints = frozenset(complaints)
        for notice in result.notices:
            self._notify(notice)
        if report.parses:
            buffer.last_parsed = report
        if (shown := diagnostics(report, buffer.last_parsed)) != buffer.published:
            buffer.published = shown
            params = types.PublishDiagnosticsParams(document.uri, shown, document.version)
            self.text_document_publish_diagnostics(params)

    # Code actions.

    async def _list(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (buffer := self._buffers.get(params.text_document.uri)):
            return []
        lazily = self._client_can("text_document.code_action.resolve_support.properties") or ()
        is_lazy = "edit" in lazily and self._client_can("text_document.code_action.data_support")

        def listed(report: Report) -> list[types.CodeAction]:
            found = []
            for offer in actions.offers(report):
                if actions.is_asked_for(offer, params):
                    found.append(action := actions.action(offer, report))
                    action.edit = None if is_lazy else self._edit(offer, report)
            return found

        return await self._answer(buffer.document, listed)

    async def _resolve(self, action: types.CodeAction) -> types.CodeAction:
        match action.data:
            case {"uri": str(uri), "version": int(version), "key": str(key)}:
                buffer = self._buffers.get(uri)
            case _:
                raise exceptions.JsonRpcInvalidParams("this is not an action of symlint's")
        if not buffer or buffer.document.version != version:
            raise _outdated()

        def edit(report: Report) -> types.WorkspaceEdit:
            if offer := next((each for each in actions.offers(report) if each.key == key), None):
                return self._edit(offer, report)
            raise _outdated()

        action.edit = await self._answer(buffer.document, edit)
        return action

    def _edit(self, offer: actions.Offer, report: Report) -> types.WorkspaceEdit:
        document, edits = report.document, actions.edits(offer, report, self._linter)
        if not self._client_can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={document.uri: edits})
        name = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(name, edits)])

    async def _answer(self, document: Document, use: Callable[[Report], T]) -> T:
        """From a check of its own, which starts again if another file is edited meanwhile."""

        def work(refresh: Callable[[], None]) -> T:
            refresh()
            return use(self._linter.check(document))

        while (buffer := self._buffers.get(document.uri)) and buffer.document is document:
            try:
                answer: T = await self._runner()(partial(work, self._refresher()))
            except Abandoned:
                if self.protocol.has_shut_down:
                    break
            except SymlintError as error:
                failed = types.LSPErrorCodes.RequestFailed
                raise exceptions.JsonRpcException(prose(str(error)), failed) from error
            else:
                return answer
        raise _outdated()

    # Helpers.

    def _runner(self) -> Callable[[Callable[[], Any]], Any]:
        """Runs work for as long as the open texts stay as they are now."""
        edition = self._edition
        return partial(
            self._worker.run,
            is_current=lambda: self._edition == edition and not self.protocol.has_shut_down,
        )

    def _refresher(self) -> Callable[[], None]:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        paths = map(to_fs_path, uris or filter(None, [self.workspace.root_uri]))
        documents = [buffer.document for buffer in self._buffers.values()]
        return partial(self._linter.refresh, documents, [Path(path) for path in paths if path])

    def _client_can(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    def _notify(self, notice: str) -> None:
        """Once. Most Python has no compiler's profile, and that is not worth an interruption."""
        if notice not in self._notices:
            self._notices.add(notice)
            is_minor = notice.startswith((NO_PROFILE, "passed over"))
            (self._log if is_minor else self._show)(notice, types.MessageType.Warning)

    def _show(self, text: str, level: types.MessageType) -> None:
        self.window_show_message(types.ShowMessageParams(level, f"symlint: {prose(text)}"))

    def _log(self, text: str, level: types.MessageType) -> None:
        self.window_log_message(types.LogMessageParams(level, prose(text)))


def _outdated() -> exceptions.JsonRpcException:
    return exceptions.JsonRpcContentModified("the code has changed meanwhile")
