"""The protocol's side of the server. It keeps the open texts, and hands all work on them to two processes.

One finds what is wrong. The other answers questions, which so never wait for a long check.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from analyzer.editor.language import ERROR, RUN_EXAMPLES, SOURCE, Examples, Report, examples_command
from analyzer.editor.project import Document, Snapshot
from analyzer.editor.settings import Settings
from analyzer.editor.text import Text
from analyzer.editor.worker import Job, JobError, Worker
from analyzer.errors import InputError
from analyzer.knowledge.folders import is_shipped
from analyzer.support.cache import digest

_BY_SUFFIX = {
    ".dl": "rules",
    ".pseudo": "pseudocode",
    **dict.fromkeys((".tsv", ".csv"), "tables"),
    **dict.fromkeys((".s", ".asm", ".amdgcn", ".isa"), "assembly"),
}
# For any other file, what the editor calls its language decides.
_BY_LANGUAGE = {
    "rules": "datalog|souffle|rules",
    "pseudocode": "pseudo",
    "assembly": "asm|assembly|amdg|^gas$",
}
_WATCHED = "**/{*.dl,*.pseudo,*.tsv,*.csv,*.s,*.S,*.asm,*.inc,pyproject.toml}"
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """pygls would end lines at form feeds and the like, where editors do not, and misplace the edit."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A request that makes no sense still gets its answer."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """The client is told of a refusal, so its log needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


class Server(LanguageServer):
    def __init__(self, defaults: Settings, version: str) -> None:
        super().__init__(SOURCE, version, protocol_cls=_Protocol)
        self._defaults = self._settings = defaults.updated({}, Path.cwd())
        self._initial: Any = None
        self._documents: dict[str, Document] = {}  # By URI.
        self._checks: dict[str, asyncio.Task[Report]] = {}  # The last of each document.
        self._trials: set[asyncio.Task[Any]] = set()
        self._checker, self._answerer = Worker(), Worker()
        self._was_shut_down = False
        self._register()

    def serve(self) -> bool:
        """On standard input and output. Gives whether the client asked it to shut down."""
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
        try:
            # pygls closes the stream, which the command still flushes.
            self.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
        finally:
            self._checker.stop()
            self._answerer.stop()
        return self._was_shut_down

    def _register(self) -> None:
        def on(method: str, handler: Callable[[Any], Any], options: object = None) -> None:
            self.feature(method, options)(lambda params: handler(params))

        def asks(
            method: str, name: str, arguments: Callable[[Any], Iterable[Any]], options: object = None
        ) -> None:
            async def handler(params: Any) -> Any:
                return await self._ask(params.text_document.uri, name, *arguments(params))

            self.feature(method, options)(handler)

        def position(params: Any) -> list[Any]:
            return [params.position]

        on(types.INITIALIZE, lambda params: setattr(self, "_initial", params.initialization_options))
        on(types.INITIALIZED, lambda _: self._start())
        on(types.SHUTDOWN, lambda _: setattr(self, "_was_shut_down", True))
        on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        on(types.TEXT_DOCUMENT_DID_SAVE, lambda params: self._saved([params.text_document.uri]))
        on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        on(
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            lambda params: self._saved(e.uri for e in params.changes),
        )
        on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, lambda params: self._configure(params.settings))
        asks(types.TEXT_DOCUMENT_HOVER, "hover", position)
        triggers = types.CompletionOptions(trigger_characters=[".", '"', "@", "$"])
        asks(types.TEXT_DOCUMENT_COMPLETION, "completion", position, triggers)
        asks(types.TEXT_DOCUMENT_DEFINITION, "definition", position)
        asks(
            types.TEXT_DOCUMENT_REFERENCES,
            "references",
            lambda p: [p.position, p.context.include_declaration],
        )
        asks(types.TEXT_DOCUMENT_PREPARE_RENAME, "prepare_rename", position)
        asks(types.TEXT_DOCUMENT_RENAME, "rename", lambda params: [params.position, params.new_name])
        asks(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, "symbols", lambda _: [])
        asks(types.TEXT_DOCUMENT_CODE_LENS, "lenses", lambda _: [])

        @self.feature(types.TEXT_DOCUMENT_CODE_ACTION)
        async def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
            return await self._actions(params)

        @self.command(RUN_EXAMPLES)
        async def run_examples(uri: str) -> dict[str, Any]:
            return await self._run_examples(uri)

    def _start(self) -> None:
        self._configure({})
        workspace = self.client_capabilities.workspace
        if (
            workspace
            and workspace.did_change_watched_files
            and workspace.did_change_watched_files.dynamic_registration
        ):
            watched = {"watchers": [{"globPattern": _WATCHED}]}
            request = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watched)
            self.client_register_capability(types.RegistrationParams([request]))

    def _configure(self, given: Any) -> None:
        root = Path(next(iter(self._folders), Path.cwd()))
        try:
            self._settings = self._defaults.updated(self._initial, root).updated(given, root)
        except InputError as error:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"{SOURCE}: {error}"))
        self._check_again(self._documents)

    @property
    def _folders(self) -> list[str]:
        uris = [*self.workspace.folders, self.workspace.root_uri or ""]
        return [os.path.realpath(path) for path in map(to_fs_path, uris) if path]

    @property
    def _encoding(self) -> str:
        encoding = self.workspace.position_encoding or "utf-16"
        return str(getattr(encoding, "value", encoding))

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = to_fs_path(item.uri)
        named = (kind for kind, words in _BY_LANGUAGE.items() if re.search(words, item.language_id.lower()))
        if language := _BY_SUFFIX.get(Path(path or item.uri).suffix.lower()) or next(named, None):
            if not path or "\0" in path:
                suffix = next(suffix for suffix, kind in _BY_SUFFIX.items() if kind == language)
                path = str(Path(next(iter(self._folders), "."), f"untitled-{digest(item.uri)[:8]}{suffix}"))
            self._edited(Document(item.uri, os.path.realpath(path), language, item.text, item.version))

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            raw = document.raw
            for change in params.content_changes:
                range = getattr(change, "range", None)
                raw = Text(raw, self._encoding).edited(range, change.text) if range else change.text
            if is_shipped(Path(document.path)) and document.language != "rules":
                self._forget()
            self._edited(document._replace(raw=raw, version=params.text_document.version))

    def _edited(self, document: Document) -> None:
        self._documents[document.uri] = document
        self._check_again([document.uri, *self._affected_by(document)])

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._documents.pop(params.text_document.uri, None):
            self._checks.pop(document.uri).cancel()
            if is_shipped(Path(document.path)):
                self._forget()
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))
            self._check_again(self._affected_by(document))

    def _saved(self, uris: Iterable[str]) -> None:
        """Any file may have changed on the disk, for a client that does not watch them."""
        if any(is_shipped(Path(os.path.realpath(to_fs_path(uri) or "."))) for uri in uris):
            self._forget()
        self._check_again(self._documents)

    def _forget(self) -> None:
        """The tool takes its own files to stay as they are."""
        self._checker.forget()
        self._answerer.forget()

    def _affected_by(self, document: Document) -> list[str]:
        name = Path(document.path).name
        return [
            uri
            for uri, each in self._documents.items()
            if document.language != "assembly" or name in each.raw or Path(each.path).name in document.raw
        ]

    def _check_again(self, uris: Iterable[str]) -> None:
        """These go first. What was under way is dropped, and started again behind them."""
        unfinished = [uri for uri, task in self._checks.items() if not task.done()]
        for task in (*self._checks.values(), *self._trials):
            task.cancel()
        for uri in dict.fromkeys([*uris, *unfinished]):
            self._checks[uri] = asyncio.create_task(self._check(self._documents[uri]))

    async def _check(self, document: Document) -> Report:
        try:
            report: Report = await self._checker.run(self._job(document, "report"))
        except JobError as error:
            report = Report([types.Diagnostic(_TOP, f"not checked: {error}", ERROR, source=SOURCE)])
        self._publish(document, report.diagnostics)
        return report

    def _publish(self, document: Document, diagnostics: Iterable[types.Diagnostic]) -> None:
        params = types.PublishDiagnosticsParams(document.uri, list(diagnostics), document.version)
        self.text_document_publish_diagnostics(params)

    def _job(self, document: Document, method: str, *arguments: Any) -> Job:
        documents = {each.path: each for each in (*self._documents.values(), document)}
        snapshot = Snapshot(documents, self._settings, self._folders, self._encoding)
        return Job(snapshot, document.path, method, arguments)

    async def _ask(self, uri: str, method: str, *arguments: Any) -> Any:
        if not (document := self._documents.get(uri)):
            return None
        try:
            return await self._answerer.run(self._job(document, method, *arguments))
        except JobError as error:
            if "rename" in method:
                raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
            # The diagnostics show the cause, and a message at each key would only annoy.
            self.window_log_message(types.LogMessageParams(types.MessageType.Warning, f"{method}: {error}"))
            return None

    async def _report(self, uri: str) -> Report | None:
        """That of the text as it is now. None if it is edited meanwhile."""
        document = self._documents.get(uri)
        while document and self._documents.get(uri) is document:
            await asyncio.wait([task := self._checks[uri]])
            if not task.cancelled():
                return task.result() if self._documents.get(uri) is document else None
        return None

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (report := await self._report(params.text_document.uri)):
            return []
        first, last = params.range.start.line, params.range.end.line
        actions = [
            action
            for action in report.actions
            if any(first <= each.range.start.line <= last for each in action.diagnostics or ())
        ]
        if report.has_examples:
            command = examples_command(params.text_document.uri)
            actions.append(types.CodeAction(command.title, types.CodeActionKind.Source, command=command))
        kinds = tuple(params.context.only or [""])
        return [each for each in actions if each.kind and each.kind.startswith(kinds)]

    async def _run_examples(self, uri: str) -> dict[str, Any]:
        """Failures join the file's diagnostics, until it is checked again."""
        report = await self._report(uri)
        examples: Examples | None = None
        message = "the examples were not run: the file is not open, or there was an edit meanwhile"
        if report:
            document = self._documents[uri]
            self._trials.add(
                trial := asyncio.create_task(self._checker.run(self._job(document, "run_examples")))
            )
            try:
                await asyncio.wait([trial])
                with contextlib.suppress(asyncio.CancelledError):
                    examples = trial.result()
            except JobError as error:
                message = f"the examples were not run: {error}"
            finally:
                self._trials.discard(trial)
                trial.cancel()
        if report and examples:
            self._publish(document, [*report.diagnostics, *examples.failures])
            message = f"{examples.passed:,} passed, {len(examples.failures):,} failed"
            message = message if examples.passed or examples.failures else "there are no examples to run"
        is_good = bool(examples and examples.passed and not examples.failures)
        kind = types.MessageType.Info if is_good else types.MessageType.Warning
        self.window_show_message(types.ShowMessageParams(kind, message))
        failures = (
            [{"line": e.range.start.line + 1, "message": e.message} for e in examples.failures]
            if examples
            else []
        )
        return {"passed": examples.passed if examples else 0, "failures": failures, "message": message}
