"""The terminal side of the REPL: completion, history and inputs of several lines."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from analyzer.cli.repl.commands import COMMANDS, is_complete
from analyzer.cli.repl.session import Session
from analyzer.errors import AnalyzerError
from analyzer.isa.targets import all_targets
from analyzer.support import cache

_FILE_ARGUMENT = re.compile(r"\s*:?(?:load|unload|save|kernel)\s+(.*)")
_WORD_ARGUMENT = re.compile(r"\s*:?(show|isa|doc|forget)\s+(\S*)")
_OPEN_STRING = re.compile(r'(?P<before>(?:[^"]|"[^"]*")*)"(?P<word>[^"]*)')
_OPEN_ATOM = re.compile(r"(\w+)\(([^()]*)$")


class Names(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        if found := _FILE_ARGUMENT.fullmatch(text):
            yield from PathCompleter(expanduser=True).get_completions(Document(found[1]), complete_event)
            return
        with contextlib.suppress(AnalyzerError):
            word, choices = self._choices(text)
            for choice, hint in sorted(choices):
                if choice.lower().startswith(word.lower()):
                    yield Completion(choice, -len(word), choice.rstrip('("'), hint)

    def _choices(self, text: str) -> tuple[str, Iterable[tuple[str, str]]]:
        """The word under the cursor, and what may stand there, each with a hint."""
        isa = self._session.isa
        relations = self._session.program.visible
        if found := _WORD_ARGUMENT.fullmatch(text):
            names: Iterable[str] = isa.mnemonics if found[1] == "show" else relations
            if found[1] == "isa":
                names = [name for each in all_targets(isa.knowledge) for name in (each.name, *each.aliases)]
            return found[2], ((name, "") for name in names)
        if found := _OPEN_STRING.fullmatch(text):
            return found["word"], ((f'{value}"', "") for value in self._strings(found["before"]))
        word = re.split(r"\W", text)[-1]
        choices = [(f"{name}(", str(each).removeprefix(name)) for name, each in relations.items()]
        if word == text.lstrip():
            choices += [(name, meaning) for name, (_, meaning) in COMMANDS.items()]
        return word, choices

    def _strings(self, before: str) -> Iterable[str]:
        """The values of the column that is being typed; elsewhere, mnemonics."""
        isa = self._session.isa
        found = _OPEN_ATOM.search(re.sub(r'"[^"]*"', "_", before))
        declaration = isa.database.program.visible.get(found[1]) if found else None
        if found and declaration and (index := found[2].count(",")) < len(declaration.columns):
            lineage = isa.database.program.lineages[declaration.columns[index].type]
            if lineage[0] == "symbol" and "Instruction" not in lineage:
                return {str(row[index]) for row in isa.database.rows(declaration.name)}
        return isa.mnemonics


def inputs(session: Session) -> Iterator[str]:
    keys = KeyBindings()

    @keys.add("enter")
    def accept_or_go_on(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if is_complete(buffer.text):
            buffer.validate_and_handle()
        else:
            buffer.insert_text("\n")

    prompt: PromptSession[str] = PromptSession(
        history=_history(),
        completer=Names(session),
        complete_while_typing=False,
        complete_in_thread=False,
        multiline=True,
        key_bindings=keys,
        prompt_continuation=lambda width, _line, _wraps: "... ".rjust(width),
    )
    while True:
        try:
            yield prompt.prompt(f"{session.isa.name}> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _history() -> History:
    path = cache.folder() / "repl-history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("a").close()
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
