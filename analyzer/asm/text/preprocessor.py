"""The assembler's front half: comments, `.include`, `.macro`, `.if` and `.rept`."""

from __future__ import annotations

import itertools
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from analyzer.asm.expressions import NAME, Symbols
from analyzer.asm.model import Line, record
from analyzer.asm.text.includes import Finder
from analyzer.asm.text.macros import MAX_LINE_LENGTH, Macro, define_macro, split_arguments, substitute
from analyzer.errors import InputError, LimitError, Location, printable
from analyzer.support.files import decode

MAX_NESTING = 100
MAX_MACRO_CALLS = 250_000
MAX_EXPANDED_LINES = 1_000_000
MAX_EXPANDED_CHARACTERS = 64 * 2**20

_STRING = r'"(?:[^"\\\n]|\\.)*"'
# A quote that is never closed takes in the rest of its line, so that no line is searched twice.
_BLOCK_COMMENT = re.compile(rf"//.*|;.*|'\"'|{_STRING}?|/\*(?s:.*?)(?:\*/|\Z)")
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z|//|;)")
_CODE = re.compile(rf"""(?:[^;/"']+|{_STRING}?|'\\?.'|/(?!/)|')*+""")
_HEAD = re.compile(rf"\s*({NAME}|\d+|{_STRING})\s*(:(?!:)|=(?!=))?\s*")
_DIRECTIVE = re.compile(rf"\s*(?:(?:{NAME}|\d+)\s*:\s*)*(\.\w+)(?![\w.$])\s*")
_C_DIRECTIVE = re.compile(r"#\s*(?:(?:el)?if(?:n?def)?|else|endif|define|undef|include|error)\b")
# In any other file than a `.S`, `#` starts a comment, and "# if it is odd" is one.
_SURE_C_DIRECTIVE = re.compile(
    r"#(?:(?:el)?if(?:n?def)?|else|endif|define|undef|include|error)\b"
    r"|#\s*(?:include\s*[<\"]|(?:el)?ifn?def\s+\w+$|if\s+(?:[01]$|!?defined\b)|endif$|define\s+[A-Z_][A-Z_\d]+\b)"
)
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    ".if": operator.ne,
    ".ifne": operator.ne,
    ".ifeq": operator.eq,
    ".ifgt": operator.gt,
    ".ifge": operator.ge,
    ".iflt": operator.lt,
    ".ifle": operator.le,
}
_TEXT_TESTS = {".ifdef", ".ifndef", ".ifnotdef", ".ifb", ".ifnb", ".ifc", ".ifnc", ".ifeqs", ".ifnes"}
_IFS = {*_COMPARISONS, *_TEXT_TESTS}
_REPEATS = {".rept", ".rep", ".irp", ".irpc"}
# Blocks that are not assembly. Each `.NAME` lasts until `.end_NAME`.
_RAW_BLOCKS = {".amdgpu_metadata", ".amdgpu_pal_metadata", ".amd_amdgpu_hsa_metadata"}


Expansion = tuple[Location, ...]


class Origin(NamedTuple):
    """Where a statement comes from, as Instruction holds it."""

    location: Location
    comment: str
    expansion: Expansion

    def error(self, error: InputError, text: str = "") -> InputError:
        """The same error, placed here."""
        if error.location:
            return error
        inside = f"\n    in the macro at {self.expansion[-1]}" if self.expansion else ""
        shown = printable(text.strip()[:100])
        return error.at(self.location).with_detail(f"\n    {shown}{inside}" if shown else inside)


class Receiver(Protocol):
    """The assembler's back half."""

    symbols: Symbols

    def instruction(self, text: str, location: Location, comment: str, expansion: Expansion) -> None: ...
    def label(self, name: str, origin: Origin) -> None: ...
    def assign(self, name: str, text: str) -> None: ...
    def directive(self, name: str, text: str, origin: Origin) -> None: ...
    def unread(self, kind: str, text: str, origin: Origin) -> None: ...
    def embed(self, data: bytes, text: str, origin: Origin) -> None: ...
    def metadata(self, lines: Sequence[Line]) -> None: ...
    def integer(self, text: str) -> int: ...
    def is_defined(self, name: str) -> bool: ...


@dataclass
class _Frame:
    lines: Iterator[Line]
    call: Origin | None  # Set inside a macro.
    is_macro: bool = False
    open_ifs: list[Origin] = field(default_factory=list)


def source_lines(text: str, name: str) -> list[Line]:
    """The lines that hold anything but a comment."""
    text = without_block_comments(text, name)
    lines = []
    for number, line in enumerate(text.split("\n"), start=1):
        comment = ""
        if ";" in line or "//" in line:
            found = _CODE.match(line)
            end = found.end() if found else 0
            line, comment = line[:end], line[end:].lstrip(";/").strip()
        line = line.rstrip()
        if line:
            lines.append(record(Line, (line, comment, record(Location, (name, number, 0, "", 0)))))
            if len(line) > MAX_LINE_LENGTH:
                raise LimitError(f"the line has more than {MAX_LINE_LENGTH:,} characters", lines[-1].location)
    return lines


def without_block_comments(text: str, name: str) -> str:
    """A waiver at the end of a line stays, as a line comment."""

    def blank(found: re.Match[str]) -> str:
        if not found[0].startswith("/*"):
            return found[0]
        if len(found[0]) < 4 or not found[0].endswith("*/"):
            raise InputError(
                "this /* is never closed", Location(name, text.count("\n", 0, found.start()) + 1)
            )
        if "\n" not in found[0] and "waiv" in found[0].lower() and _LINE_END.match(text, found.end()):
            return f" // {found[0][2:-2]}"
        return " " + "\n" * found[0].count("\n")

    return _BLOCK_COMMENT.sub(blank, text) if "/*" in text else text


class Preprocessor:
    def __init__(self, receiver: Receiver, include_dirs: Sequence[Path], finder: Finder) -> None:
        self._receiver = receiver
        self._include_dirs = include_dirs
        self._finder = finder
        self._frames: list[_Frame] = []
        self._macros: dict[str, Macro] = {}
        self._mnemonics: set[str] = set()  # First words known to start an instruction: the fast path.
        self._directives: set[str] = set()  # The same for those that are the receiver's.
        self._calls: dict[str, int] = {}
        self._call_count = 0
        self._is_alternate = False
        self._lines_left = MAX_EXPANDED_LINES
        self._characters_left = MAX_EXPANDED_CHARACTERS
        self._included: dict[tuple[str, ...], list[Line]] = {}

    def run(self, lines: Sequence[Line]) -> None:
        frames = self._frames
        frames.append(_Frame(iter(lines), None))
        instruction, mnemonics = self._receiver.instruction, self._mnemonics
        directive, directives, macros = self._receiver.directive, self._directives, self._macros
        while frames:
            frame = frames[-1]
            call = frame.call
            expansion: Expansion = ()
            for text, comment, location in frame.lines:
                if call is not None:
                    comment = f"{call.comment}; {comment}".strip("; ")
                    location, expansion = call.location, (*call.expansion, location)
                try:
                    stripped = text.lstrip()
                    word, _, rest = stripped.partition(" ")
                    if word in mnemonics and rest[:1] not in ":= \t":
                        instruction(stripped, location, comment, expansion)
                        continue
                    origin = record(Origin, (location, comment, expansion))
                    if word in directives and word not in macros and rest[:1] not in ":= \t":
                        directive(word, rest.rstrip(), origin)
                        continue
                    self._statement(text, origin)
                except InputError as error:
                    raise Origin(location, comment, expansion).error(error, text) from None
                if not frames or frames[-1] is not frame:
                    break
            else:
                if frame.open_ifs:
                    raise frame.open_ifs[-1].error(InputError("this .if has no .endif"))
                frames.pop()

    def _statement(self, text: str, origin: Origin) -> None:
        head = _HEAD.match(text)
        while head and head[2] == ":":
            self._receiver.label(head[1].strip('"'), origin)
            text = text[head.end() :]
            head = _HEAD.match(text)
        if head is None:
            text = text.strip()
            if origin.location.file.endswith(".S") and _C_DIRECTIVE.match(text):
                raise InputError("this file needs the C preprocessor; put it through `clang -E` first")
            if _SURE_C_DIRECTIVE.match(text):
                self._receiver.unread("preprocessor", text, origin)
            elif text and not text.startswith("#"):  # That starts a comment.
                self._receiver.instruction(text, *origin)
        elif head[2]:
            self._receiver.assign(head[1].strip('"'), text[head.end() :])
        elif head[1] in self._macros:
            self._call(self._macros[head[1]], text[head.end() :].rstrip(), origin)
        elif head[1][0] == ".":
            self._directive(head[1].lower(), text[head.end() :].rstrip(), origin)
        else:
            self._mnemonics.add(head[1])
            self._receiver.instruction(text.strip(), *origin)

    def _directive(self, name: str, text: str, origin: Origin) -> None:
        frame = self._frames[-1]
        if name in _IFS:
            frame.open_ifs.append(origin)
            if not self._holds(name, text):
                self._skip_branches(until_true=True)
        elif name in (".else", ".elseif", ".endif"):
            if not frame.open_ifs:
                raise InputError(f"{name} has no .if")
            if name == ".endif":
                frame.open_ifs.pop()
            else:
                self._skip_branches(until_true=False)
        elif name == ".macro":
            macro = define_macro(text, self._body(name, {name}, {".endm", ".endmacro"}))
            self._mnemonics.discard(macro.name)
            if self._macros.setdefault(macro.name, macro) is not macro:
                raise InputError(f"the macro {macro.name} is already defined")
        elif name in _REPEATS:
            self._push(self._repetitions(name, text, self._body(name, _REPEATS, {".endr"})), frame.call)
        elif name in _RAW_BLOCKS:
            lines = self._body(name, set(), {f".end_{name[1:]}"})
            if name == ".amdgpu_metadata":
                self._receiver.metadata(lines)
        elif name == ".include":
            self._push(self._charged(self._include(text, origin)), frame.call)
        elif name == ".incbin":
            paths, rest = self._search(text, origin)
            self._receiver.embed(self._found(paths, text)[1], rest.strip().removeprefix(","), origin)
        else:
            self._simple_directive(name, text, origin)

    def _simple_directive(self, name: str, text: str, origin: Origin) -> None:
        if name in (".endm", ".endmacro", ".endr"):
            raise InputError(f"{name} has nothing to end")
        if name in (".error", ".err", ".abort"):
            raise InputError(text.strip('"')[:200] or f"{name} was reached")
        if name == ".exitm":
            if not any(frame.is_macro for frame in self._frames):
                raise InputError(".exitm is outside a macro")
            while not self._frames.pop().is_macro:
                pass
        elif name == ".end":
            self._frames.clear()
        elif name == ".purgem":
            self._macros.pop(text, None)
        elif name in (".altmacro", ".noaltmacro"):
            self._is_alternate = name == ".altmacro"
        else:
            self._directives.add(name)
            self._receiver.directive(name, text, origin)

    def _holds(self, name: str, text: str) -> bool:
        if name in _COMPARISONS:
            return _COMPARISONS[name](self._receiver.integer(text), 0)
        if name.endswith("def"):
            return self._receiver.is_defined(text) == (name == ".ifdef")
        if name.endswith("b"):
            return (not text) == (name == ".ifb")
        left, _, right = text.partition(",")
        return (left.strip() == right.strip()) == (name in (".ifc", ".ifeqs"))

    def _skip_branches(self, until_true: bool) -> None:
        """Pass over lines up to the matching .endif or, if asked, up to a branch that is taken."""
        frame = self._frames[-1]
        depth = 0
        for line in frame.lines:
            found = _DIRECTIVE.match(line.text)
            name = found[1].lower() if found else ""
            if depth == 0 and name == ".endif":
                frame.open_ifs.pop()
                return
            if depth == 0 and until_true and found and name in (".else", ".elseif"):
                try:
                    if name == ".else" or self._holds(".if", line.text[found.end() :]):
                        return
                except InputError as error:
                    raise Origin(line.location, "", ()).error(error, line.text) from None
            depth += (name in _IFS) - (name == ".endif")

    def _body(self, opener: str, openers: set[str], closers: set[str]) -> list[Line]:
        body: list[Line] = []
        depth = 0
        for line in self._frames[-1].lines:
            found = _DIRECTIVE.match(line.text)
            name = found[1].lower() if found else ""
            depth += (name in openers) - (name in closers)
            if depth < 0:
                return body
            body.append(line)
        raise InputError(f"this {opener} has no {min(closers)}")

    def _repetitions(self, name: str, text: str, body: list[Line]) -> Iterable[Line]:
        if name in (".rept", ".rep"):
            count = self._receiver.integer(text)
            if count < 0:
                raise InputError(f".rept cannot repeat {count} times")
            self._charged(body, count)
            if not any("\\+" in line.text for line in body):
                return itertools.chain.from_iterable(itertools.repeat(body, count if body else 0))
            return (line for number in range(count) for line in substitute(body, {"+": str(number)}))
        symbol, *values = [argument.strip('"') for _, argument in split_arguments(text)] or [""]
        values = list("".join(values)) if name == ".irpc" else values
        return [line for value in values or [""] for line in self._charged(substitute(body, {symbol: value}))]

    def _call(self, macro: Macro, text: str, origin: Origin) -> None:
        values = macro.bind(text, self._receiver.integer if self._is_alternate else None)
        earlier = self._calls.get(macro.name, 0)
        values.update({"@": str(self._call_count), "+": str(earlier)})
        self._call_count += 1
        if self._call_count > MAX_MACRO_CALLS:
            raise LimitError(f"macros are called more than {MAX_MACRO_CALLS:,} times")
        self._calls[macro.name] = earlier + 1
        self._push(self._charged(substitute(macro.body, values, self._is_alternate)), origin, is_macro=True)

    def _include(self, text: str, origin: Origin) -> list[Line]:
        paths, _ = self._search(text, origin)
        if paths not in self._included:
            path, data = self._found(paths, text)
            self._included[paths] = source_lines(decode(data, path, errors="replace"), path)
        return self._included[paths]

    def _search(self, text: str, origin: Origin) -> tuple[tuple[str, ...], str]:
        """Where the file named in quotes may be, and the text after its name.

        That is beside the file that names it, in a -I folder, or in the working one.
        """
        name = re.match(_STRING, text)
        if not name:
            raise InputError("expected a file name in double quotes")
        asking = (origin.expansion or (origin.location,))[-1].file
        folders = (Path(asking).parent, *self._include_dirs, Path())
        return tuple(str(folder / name[0][1:-1]) for folder in folders), text[name.end() :]

    def _found(self, paths: Sequence[str], text: str) -> tuple[str, bytes]:
        if not (found := self._finder(paths)):
            raise InputError(f"cannot find the file {text[:200]}; give its folder with -I")
        return found

    def _charged(self, lines: list[Line], times: int = 1) -> list[Line]:
        self._lines_left -= len(lines) * times
        self._characters_left -= sum([len(line.text) for line in lines]) * times
        if self._lines_left < 0 or self._characters_left < 0:
            limits = f"{MAX_EXPANDED_LINES:,} lines or {MAX_EXPANDED_CHARACTERS:,} characters"
            raise LimitError(f"macros, repeats and includes expand to more than {limits}")
        return lines

    def _push(self, lines: Iterable[Line], call: Origin | None, is_macro: bool = False) -> None:
        if len(self._frames) > MAX_NESTING:
            raise LimitError(f"macros, repeats and includes are nested more than {MAX_NESTING} deep")
        self._frames.append(_Frame(iter(lines), call, is_macro))
