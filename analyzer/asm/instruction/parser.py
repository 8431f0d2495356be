"""From the text of an instruction to its Operation.

Large kernels repeat themselves, so three things are remembered: whole lines, the pieces between commas, and
the match for each shape of line, which is the line without the numbers of its vector registers, its
offset or its local label.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

from analyzer.asm.expressions import Deferred, Symbols
from analyzer.asm.instruction.matching import Fitting, Match, Pending, WrongCount, literals
from analyzer.asm.instruction.modifiers import wanted_flavour
from analyzer.asm.instruction.operand_syntax import Item, OperandParser, Setting, Written
from analyzer.asm.instruction.restrictions import check_source, unfit_for_short_pair
from analyzer.asm.instruction.syntax_tables import SyntaxTables
from analyzer.asm.model import Label, Operation, Register, record
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.opcodes.catalog import Catalog, split_suffix
from analyzer.isa.opcodes.variants import Variant

# An operand and modifiers, with no space inside any of them.
_PLAIN_WORDS = re.compile(r"\S*[\w\])](?: [a-z]\w*(?::\S*[\w\])])?)+")
_SPACE_IN_BRACKETS = re.compile(r"[\[(][^\])]* ")
_MOST_HINTS = 20
_LOCAL_LABEL = re.compile(r"\.L\w+", re.ASCII)
_DECIMAL_OFFSET = re.compile(r",offset:([1-9][0-9]{0,8})")


class Parsed(NamedTuple):
    operation: Operation
    size: int
    pending: tuple[Pending, ...]


class _Piece(NamedTuple):
    items: tuple[Item, ...]
    shape: int
    vectors: tuple[Register, ...]  # The registers whose numbers the shape leaves out.
    is_symbolic: bool
    offset: int  # Its `offset:` modifier, which the shape leaves out too; or 0.


class _Model(NamedTuple):
    """The match of a shape of line."""

    match: Match
    roles: tuple[str, ...]  # Of its vector registers.
    offsets: range  # Those that its variant takes.


class InstructionParser:
    def __init__(
        self, catalog: Catalog, tables: SyntaxTables, wave: int, symbols: Symbols, is_source: bool = False
    ) -> None:
        self._is_source = is_source
        self._catalog = catalog
        self._tables = tables
        self._wave = wave
        self._symbols = symbols
        self._lines: dict[str, Parsed] = {}
        self._pieces: dict[str, _Piece] = {}
        self._symbolic_lines: list[str] = []
        self._symbolic_pieces: list[str] = []
        self._shapes: dict[Hashable, int] = {}
        self._matches: dict[Hashable, _Model] = {}
        self._branches: dict[str, Parsed] = {}
        self._candidates: dict[str, tuple[Variant, ...]] = {}
        self._unknown: dict[str, str] = {}
        symbols.on_change = self._forget_symbolic

    @property
    def remembered(self) -> int:
        return len(self._lines)

    def parse(self, text: str) -> Parsed:
        parsed = self._lines.get(text)
        if parsed is None:
            lookups = self._symbols.lookups
            parsed = self._pair(text) if "::" in text else self._single(text)
            if self._is_source:
                check_source(text.split(None, 1)[0], parsed.operation, self._tables)
            self._lines[text] = parsed
            if lookups != self._symbols.lookups:
                self._symbolic_lines.append(text)
        return parsed

    def _forget_symbolic(self) -> None:
        for text in self._symbolic_lines:
            self._lines.pop(text, None)
        for text in self._symbolic_pieces:
            self._pieces.pop(text, None)
        self._symbolic_lines.clear()
        self._symbolic_pieces.clear()

    def _pair(self, text: str) -> Parsed:
        """In the short encoding if it fits that, or if the target has no other."""
        halves = [half.strip() for half in text.split("::", 1)]
        sizes = {variant.size for half in halves for variant in self._variants_of((half.split() or [""])[0])}
        if len(sizes) > 1:
            with suppress(InputError):
                short = self._joined(halves, min(sizes))
                if not unfit_for_short_pair(short.operation):
                    return short
        return self._joined(halves, max(sizes))

    def _joined(self, halves: Sequence[str], size: int) -> Parsed:
        first, second = (self._single(half, size) for half in halves)
        words = literals(first.operation) | literals(second.operation)
        if len(words) > 1 or first.pending or second.pending:
            raise InputError("a dual-issue pair has room for one literal, whose value must be known here")
        one = first.operation
        pair = Operation(one.variant, one.operands, one.modifiers, second.operation)
        return Parsed(pair, one.variant.size + 4 * len(words), ())

    def _single(self, text: str, pair_size: int = 0) -> Parsed:
        name, *rest = text.split(None, 1) or [""]
        if rest and rest[0][:2] == ".L" and not pair_size and _LOCAL_LABEL.fullmatch(rest[0]):
            return self._branch(name, rest[0])
        return self._fitted(name, rest, pair_size)

    def _branch(self, name: str, label: str) -> Parsed:
        if (model := self._branches.get(name)) and isinstance(
            target := self._symbols.look_up(label), Deferred
        ):
            return record(
                Parsed, (model.operation, model.size, (record(Pending, (model.pending[0].role, target)),))
            )
        parsed = self._fitted(name, [label], 0)
        if parsed.pending and isinstance(parsed.operation.operands[parsed.pending[0].role], Label):
            self._branches[name] = parsed
        return parsed

    def _fitted(self, name: str, rest: Sequence[str], pair_size: int) -> Parsed:
        if not rest and name.endswith("_e64") and self._tables.limits(name[:-4])["long_form"]:
            return self._single(name[:-4])._replace(size=8)
        variants = self._variants_of(name)
        if (variants[0].encoding == "vopd") != bool(pair_size):
            raise InputError("dual issue is written as two v_dual_ instructions joined by ::")
        if pair_size and not (variants := tuple(each for each in variants if each.size == pair_size)):
            raise InputError(f"this pair needs the encoding of {pair_size} bytes, which {name} lacks")
        if rest and rest[0].isdecimal() and self._tables.limits(variants[0].mnemonic)["ignored_number"]:
            rest = []
        if not rest:
            return Parsed(*self._match(name, variants, ())[:3])
        if fields := self._tables.immediate_fields.get(variants[0].mnemonic):
            value = OperandParser(rest[0], self._symbols, self._tables).packed_immediate(fields)
            return Parsed(*self._match(name, variants, [Written(value)])[:3])

        pieces = self._split(rest[0])
        key = (name, pair_size, *[piece.shape for piece in pieces])
        if known := self._matches.get(key):
            (model, size, pending, _), roles, offsets = known
            operands, modifiers, position = {**model.operands}, model.modifiers, 0
            for piece in pieces:
                for register in piece.vectors:
                    operands[roles[position]] = register
                    position += 1
                if piece.offset:
                    if piece.offset not in offsets:
                        break
                    modifiers = {**modifiers, "offset": piece.offset}
            else:
                return record(Parsed, (Operation(model.variant, operands, modifiers), size, pending))
        items = [item for piece in pieces for item in piece.items]
        match = self._match(name, variants, items)
        written = [item for item in items if isinstance(item, Written)]
        roles = tuple([role for role, item in zip(match.roles, written, strict=False) if _is_vector(item)])
        field = self._tables.modifier_fields(match.operation.variant.mnemonic).get("offset")
        self._matches[key] = _Model(match, roles, range(field[0], field[1] + 1) if field else range(0))
        return Parsed(match.operation, match.size, match.pending)

    def _split(self, text: str) -> list[_Piece]:
        pieces = []
        unfinished: list[str] = []
        depth = 0
        for part in text.split(","):
            piece = None if depth else self._pieces.get(part)
            if piece is None:
                depth = max(0, depth + part.count("[") + part.count("(") - part.count("]") - part.count(")"))
                unfinished.append(part)
                if depth:
                    continue
                part = ",".join(unfinished)
                unfinished.clear()
                piece = self._pieces.get(part) or self._piece(part)
            if piece.is_symbolic:
                self._symbols.lookups += 1
            pieces.append(piece)
        if unfinished:
            raise InputError(f"a bracket is not closed in {','.join(unfinished).strip()[:60]}")
        return pieces

    def _piece(self, text: str) -> _Piece:
        """A leading comma, which no real piece has, marks a word that follows an operand."""
        lookups = self._symbols.lookups
        words = text.strip()
        items: tuple[Item, ...]
        vectors: tuple[Register, ...]
        if " " in words and _PLAIN_WORDS.fullmatch(words) and not _SPACE_IN_BRACKETS.search(words):
            first, *others = words.split(" ")
            keys = (first, *["," + word for word in others])
            parts = [self._pieces.get(key) or self._piece(key) for key in keys]
            items, vectors, offset = (), (), 0
            for part in parts:
                self._symbols.lookups += part.is_symbolic
                items, vectors, offset = items + part.items, vectors + part.vectors, offset or part.offset
            shape: Hashable = tuple([part.shape for part in parts])
        else:
            if found := _DECIMAL_OFFSET.fullmatch(text):
                offset = int(found[1])
                items, shape = (Setting("offset", offset),), "offset"
            else:
                items = OperandParser(words.lstrip(","), self._symbols, self._tables).items(text[:1] == ",")
                offset, shape = 0, tuple([_shape(item) for item in items])
            vectors = tuple([item[0] for item in items if isinstance(item[0], Register) and _is_vector(item)])
        number = self._shapes.setdefault(shape, len(self._shapes))
        piece = self._pieces[text] = record(
            _Piece, (items, number, vectors, lookups != self._symbols.lookups, offset)
        )
        if piece.is_symbolic:
            self._symbolic_pieces.append(text)
        return piece

    def _variants_of(self, name: str) -> tuple[Variant, ...]:
        return self._candidates.get(name) or self._find_variants(name)

    def _find_variants(self, name: str) -> tuple[Variant, ...]:
        target = self._catalog.target
        mnemonic = self._catalog.resolve(name)
        if mnemonic is None:
            if name not in self._unknown and len(self._unknown) < _MOST_HINTS:
                self._unknown[name] = did_you_mean(name, self._catalog.mnemonics)
            raise InputError(
                f"unknown instruction {name[:60]} for {target.name}{self._unknown.get(name, '')}"
            )
        suffix = split_suffix(name.lower())[1]
        variants = [variant for variant in self._catalog.variants(mnemonic) if variant.wave == self._wave]
        if not variants:
            raise InputError(f"{mnemonic} does not exist in wave{self._wave}")
        self._candidates[name] = tuple(variant for variant in variants if _has_suffix(variant, suffix))
        if not self._candidates[name]:
            raise InputError(f"{mnemonic} has no {suffix} form on {target.name}")
        return self._candidates[name]

    def _match(self, name: str, variants: Sequence[Variant], items: Sequence[Item]) -> Match:
        if variants[0].encoding.startswith("sop"):
            # These take no modifiers, so a word such as `done` is a label.
            items = [
                Written(Deferred("symbol", name=item.name))
                if isinstance(item, Setting) and item.value is None
                else item
                for item in items
            ]
        written = [item for item in items if isinstance(item, Written)]
        settings = [item for item in items if isinstance(item, Setting)]
        flavour = wanted_flavour(
            settings, self._tables, any(each.flavour == "returning" for each in variants)
        )
        if not flavour and (variants[0].flavour == "sdwa" or any("sext" in item.marks for item in written)):
            flavour = "sdwa"
        if not flavour and variants[0].flavour.startswith("dpp"):
            raise InputError(f"{name} needs a DPP control, such as row_shl:1")
        failure: InputError | None = None
        for variant in [variant for variant in variants if variant.flavour == flavour] or variants[:1]:
            try:
                return Fitting(variant, self._tables).fit(written, settings)
            except InputError as error:
                # The long form comes last, and takes the most: its complaint is the one to give.
                failure = failure if failure and isinstance(error, WrongCount) else error
        stray = written[-1].value if written else None
        if (
            isinstance(failure, WrongCount)
            and isinstance(stray, Deferred)
            and stray.name
            and variants[0].modifiers
        ):
            hint = did_you_mean(stray.name, variants[-1].modifiers)
            raise InputError(f"{failure.cause}, and {stray.name[:40]} is none of its modifiers{hint}")
        raise failure or InputError(f"{name} has no form")


def _is_vector(item: Item) -> bool:
    return isinstance(item[0], Register) and item[0].file in ("v", "a")


def _shape(item: Item) -> Hashable:
    """All that decides a match. Of a vector register's number, only alignment and range matter."""
    value = item[0]
    if isinstance(value, Register) and value.file in ("v", "a"):
        return (
            value.file,
            value.size,
            value.half,
            value.first % 4 * (value.size > 1),
            value.first // 128,
            item[1],
        )
    # 1 and 1.0 are equal to Python, as are 0.0 and -0.0.
    return (repr(value), item[1]) if isinstance(value, float) else item


def _has_suffix(variant: Variant, suffix: str) -> bool:
    is_long = variant.encoding in ("vop3", "vop3p")
    if suffix == "_sdwa":
        return variant.flavour == "sdwa"
    if suffix.endswith("_dpp"):
        return variant.flavour.startswith("dpp") and (variant.form != "e64" if suffix == "_dpp" else is_long)
    if suffix == "_e64":
        return is_long
    return not suffix or (not is_long and variant.flavour == "")
