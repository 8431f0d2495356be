"""What each input to the REPL does."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

import click

from analyzer.authoring import drafts, reference
from analyzer.cli import options
from analyzer.cli.repl.session import Session
from analyzer.datalog import QueryResult
from analyzer.errors import InputError, counted, did_you_mean
from analyzer.report import instruction, proofs, tables

SHOWN_ROWS = 40

# Each has a method of `Shell`, `do_NAME`.
COMMANDS = {
    "why": ("ATOM", "Prove it, or show where each rule fails; `why --full ATOM` folds nothing"),
    "show": ("MNEMONIC", "Pseudocode, forms and properties"),
    "list": ("[TEXT]", "The public relations, or all whose name or meaning has TEXT"),
    "doc": ("RELATION", "Its columns, meaning, examples and rules"),
    "more": ("", "The rest of the last answer"),
    "isa": ("[NAME]", "Switch to another instruction set, and drop the kernel"),
    "kernel": ("FILE", "Ask about this assembly file, on its target"),
    "load": ("FILE", "Add a rule file"),
    "unload": ("FILE", "Drop a rule file"),
    "reload": ("", "Read the rule files, overlays and kernel again"),
    "rules": ("", "What has been defined here"),
    "undo": ("", "Drop the last definition"),
    "forget": ("RELATION", "Drop each input that defines it"),
    "save": ("FILE", "Write the definitions to a new rule file"),
    "help": ("", "This list"),
    "quit": ("", "Leave; so does Ctrl-D"),
}

_INTRODUCTION = """\
A query lists its answers:      writes_scc(I), !reads_scc(I)
A rule defines a relation:      carries(I) :- writes_scc(I), reads_scc(I).
Tab completes, an unfinished input goes on over lines, and Ctrl-C stops one input.
"""
_COMMAND = re.compile(r"[:.]?([a-z]+)(?:\s+(?![\s(=<>!+*%,])(.*))?", re.DOTALL)


def split_command(text: str) -> tuple[str, str] | None:
    """A command and its argument. `show(X)` is a query, though."""
    found = _COMMAND.fullmatch(text.strip())
    name = found and {"exit": "quit"}.get(found[1], found[1])
    return (name, found[2] or "") if found and name in COMMANDS else None


def is_complete(text: str) -> bool:
    """A blank line ends any input, so that a slip in one is reported."""
    command = split_command(text)
    if command and command[0] != "why":
        return True
    return drafts.is_complete(text) or ("\n" in text and not text.rpartition("\n")[2].strip())


class Shell:
    def __init__(self, session: Session, format: str, is_interactive: bool) -> None:
        self.session = session
        self.is_over = False
        self._format = format
        self._shown_rows = SHOWN_ROWS if is_interactive and format == "table" else None
        self._rest = QueryResult()

    def run(self, text: str) -> None:
        text = text.strip()
        if command := split_command("help" if text == "?" else text):
            name, argument = command
            wanted = COMMANDS[name][0]
            if bool(argument) != bool(wanted) and not wanted.startswith("["):
                raise InputError(f"write: {name} {wanted}".strip())
            method: Callable[[str], None] = getattr(self, f"do_{name}")
            method(argument)
        elif (word := _COMMAND.fullmatch(text)) and text[0] != "." and "(" not in text and "=" not in text:
            declaration = self.session.program.visible.get(word[1])
            hint = f"; to list it, write {reference.signature(declaration)}" if declaration else ""
            raise InputError(
                f"no such command: {word[1]}{hint or did_you_mean(word[1], COMMANDS) or '; try help'}"
            )
        elif drafts.is_definition(text, self.session.isa.database.program):
            for line in self.session.define(text).declarations:
                click.echo(line, err=True)
        elif not drafts.is_blank(text):
            self._query(text.removeprefix("?-").lstrip())

    def _query(self, text: str) -> None:
        isa = self.session.isa
        rows = isa.query(text)
        options.warn(*isa.doubts(text, is_empty=not rows))
        shown = rows[: self._shown_rows]
        click.echo(tables.render(shown, rows.columns, self._format))
        self._rest = rows
        if self._shown_rows and rows.columns:
            rest = f"; `more` shows the last {len(rows) - len(shown):,}" * (len(rows) > len(shown))
            click.echo(f"({counted(len(rows), 'row')}{rest})")
        del rows[: len(shown)]

    def do_more(self, _: str) -> None:
        click.echo(
            tables.render(self._rest, self._rest.columns, self._format) if self._rest else "no more rows"
        )
        self._rest = QueryResult()

    def do_why(self, text: str) -> None:
        isa, atom = self.session.isa, text.removeprefix("--full").lstrip()
        answer = isa.why(atom)
        options.warn(*isa.doubts(atom, is_empty=not answer.holds))
        click.echo(proofs.render(answer, isa.describe, full=atom != text))

    def do_show(self, name: str) -> None:
        isa = self.session.isa
        click.echo(instruction.render(instruction.describe(isa, isa.mnemonic(name.strip('"')))))

    def do_list(self, text: str) -> None:
        relations = self.session.program.visible.values()
        click.echo(
            reference.listing(
                each
                for each in relations
                if (
                    text.lower() in f"{each.name} {each.doc.text}".lower()
                    if text
                    else reference.is_listed(each)
                )
            )
            or f"no relation mentions {text}"
        )

    def do_doc(self, name: str) -> None:
        program = self.session.program
        click.echo(reference.entry(program, program.declaration(program.key(name))))

    def do_isa(self, name: str) -> None:
        if name:
            self.session.reload(self.session.source._replace(isa=name), None)
        click.echo(f"{self.session.isa.name}: {len(self.session.isa.mnemonics):,} instructions")

    def do_kernel(self, name: str) -> None:
        """The target of the session serves only for code that names none."""
        source, path = self.session.source, str(_path(name))
        try:
            self.session.reload(source._replace(isa=None), path)
        except InputError:
            self.session.reload(source._replace(isa=self.session.isa.name), path)

    def do_load(self, name: str) -> None:
        source, path = self.session.source, _path(name)
        self.session.reload(source._replace(rules=(*self._files_but(path), str(path))), self.session.kernel)

    def do_unload(self, name: str) -> None:
        source, kept = self.session.source, self._files_but(_path(name))
        if len(kept) == len(source.rules):
            raise InputError(f"{name} is not loaded{did_you_mean(name, kept)}")
        self.session.reload(source._replace(rules=kept), self.session.kernel)

    def do_reload(self, _: str) -> None:
        self.session.reload(self.session.source, self.session.kernel)

    def do_rules(self, _: str) -> None:
        files = "".join(f"// loaded: {name}\n" for name in self.session.source.rules)
        click.echo((files + self.session.text()).rstrip() or "nothing is defined")

    def do_undo(self, _: str) -> None:
        click.echo(f"dropped {self.session.undo().text}", err=True)

    def do_forget(self, name: str) -> None:
        click.echo(f"dropped {counted(self.session.forget(name), 'input')}", err=True)

    def do_save(self, name: str) -> None:
        self.session.save(_path(name))

    def do_help(self, _: str) -> None:
        click.echo(_INTRODUCTION)
        for name, (argument, meaning) in COMMANDS.items():
            click.echo(f"{f'{name} {argument}':<18}{meaning}")

    def do_quit(self, _: str) -> None:
        self.is_over = True

    def _files_but(self, path: Path) -> list[str]:
        return [
            name for name in self.session.source.rules if os.path.realpath(name) != os.path.realpath(path)
        ]


def _path(name: str) -> Path:
    if "\0" in name:
        raise InputError("a file's name cannot hold a null character")
    return Path(os.path.expanduser(name.strip("\"'")))  # noqa: PTH111 - Path's raises on an unknown user.
