"""The assembler's back half: takes statements from the preprocessor, and gives a Module."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analyzer.asm.abi.descriptors import DESCRIPTOR_BYTES
from analyzer.asm.abi.entries import make_kernels, undeclared_entries
from analyzer.asm.abi.metadata import kernel_entries, read_yaml
from analyzer.asm.expressions import Deferred, Number, Symbols, UnknownFunction, parse_expression
from analyzer.asm.instruction.dialect import NO_TARGET, Dialect, features_in, target_of
from analyzer.asm.instruction.matching import Pending
from analyzer.asm.model import Instruction, Label, Line, Module, Register, Section, Unread, record
from analyzer.asm.problems import Problems
from analyzer.asm.text.data import DataDirectives
from analyzer.asm.text.gaps import fill_gaps
from analyzer.asm.text.layout import Draft, Layout, Piece
from analyzer.asm.text.preprocessor import Expansion, Origin
from analyzer.errors import InputError, Location
from analyzer.isa.targets import Target

_DECLARATIONS = {".globl", ".global", ".weak", ".hidden", ".protected", ".extern", ".amdgpu_lds"}
_SECTION = re.compile(r'("[^"]*"|[^\s,]+)\s*(?:,\s*(?:"(\w*)"|(#.*)))?')
_SECTION_FLAGS = {"#alloc": "a", "#write": "w", "#execinstr": "x"}
_NEXT_FREE = {".amdgcn.next_free_vgpr": "v", ".amdgcn.next_free_sgpr": "s"}


class OtherDialect(Exception):
    """A directive shows that the file must be read again, for another target or wave size."""

    def __init__(self, target: Target, wave: int | None, location: Location) -> None:
        self.target, self.wave, self.location = target, wave, location


class _Descriptor(NamedTuple):
    origin: Origin
    fields: dict[str, tuple[Number, Origin]]


class _Waiting(NamedTuple):
    section: Draft
    position: int
    pending: Pending


class Assembler:
    def __init__(self, name: str, dialect: Dialect, target_source: str, tolerant: bool) -> None:
        """`target_source` is `option`, `file`, or `none` while the target is only a stand-in."""
        self.symbols = Symbols(self._predefined)
        self._name = name
        self._dialect = dialect
        self._target_source = target_source
        self._target_text: str | None = None
        self._problems = Problems(tolerant)
        self._parser = dialect.parser(self.symbols, is_source=True)
        self._layout = Layout(self.symbols)
        self._data = DataDirectives(self._layout, self.symbols)
        self._section = self._previous = self._layout.section(".text")
        self._pushed: list[Draft] = []
        self._waiting: list[_Waiting] = []
        self._label_places: dict[str, Location] = {}
        self._functions: set[str] = set()
        self._descriptors: dict[str, _Descriptor] = {}
        self._open_descriptor: _Descriptor | None = None
        self._metadata: dict[str, Mapping[str, Any]] = {}
        self._features = dialect.target.features
        self._unread: dict[Location, tuple[Draft, Unread]] = {}
        self._counted = dict.fromkeys(_NEXT_FREE, (0, 0))  # Instructions seen, and the value so far.

    def instruction(self, text: str, location: Location, comment: str, expansion: Expansion) -> None:
        section = self._section
        if self._target_source == "none":
            raise InputError(NO_TARGET, Location(self._name))
        try:
            operation, size, pending = self._parser.parse(text)
        except InputError as error:
            self._problems.add(Origin(location, comment, expansion).error(error, text))
            operation, size, pending = None, 4, ()
        if pending:
            self._waiting.append(record(_Waiting, (section, len(section.instructions), pending[0])))
        fields = (section.size, size, operation, location, text, comment, expansion)
        section.instructions.append(record(Instruction, fields))
        section.size += size

    def label(self, name: str, origin: Origin) -> None:
        name = self.symbols.define_local_label(name) if name.isdigit() else name
        self._layout.define(name, self._section)
        self._label_places[name] = origin.location

    def assign(self, name: str, text: str) -> None:
        if name in self._layout.labels:
            raise InputError(f"{name} is already a label")
        if name in _NEXT_FREE:
            self._counted[name] = len(self._section.instructions), self.integer(text)
        else:
            self.symbols.assign(
                name, self._layout.pinned(parse_expression(text, self.symbols), self._section)
            )

    def integer(self, text: str) -> int:
        here = self._section.address + self._section.size
        return self._layout.evaluate(parse_expression(text, self.symbols), here)

    def is_defined(self, name: str) -> bool:
        return (
            name in self.symbols.values or name in self._layout.labels or self._predefined(name) is not None
        )

    def metadata(self, lines: Sequence[Line]) -> None:
        self._metadata.update(kernel_entries(read_yaml(lines)))

    def directive(self, name: str, text: str, origin: Origin) -> None:
        if name.startswith((".amdhsa_", ".end_amdhsa_")):
            self._descriptor_directive(name, text, origin)
            return
        first, _, rest = text.partition(",")
        first, rest = first.strip().strip('"'), rest.strip()
        if name in (".set", ".equ", ".equiv"):
            if not first or (name == ".equiv" and self.is_defined(first)):
                raise InputError(f"{name} needs a new name and a value")
            self.assign(first, rest)
        elif name in _DECLARATIONS:
            self._layout.declared.update(word.strip('" \t') for word in text.split(","))
        elif name == ".type":
            if re.search(r"(?i)[\s,@%](function|stt_func)$", text):
                self._functions.add(first.split()[0] if not rest else first)
        elif name in (".comm", ".lcomm"):
            section = self._layout.section(".bss")
            self._layout.add_data(section, b"\0", -section.size % 256)
            self._layout.define(first, section)
            self._data.run(".zero", rest.partition(",")[0], section, origin)
        elif name == ".amdgcn_target":
            self._set_target(text, origin)
        elif not (
            self._dialect.tables.is_harmless(name)
            or self._switch_section(name, text, origin)
            or self._data.run(name, text, self._section, origin)
        ):
            self.unread("directive", f"{name} {text}".strip(), origin)

    def embed(self, data: bytes, text: str, origin: Origin) -> None:
        self._data.embed(data, text, self._section, origin)

    def unread(self, kind: str, text: str, origin: Origin) -> None:
        line = Line(text, origin.comment, origin.location)
        self._unread.setdefault(origin.location, (self._section, Unread(kind, line, self._section.size)))

    def finish(self) -> Module:
        if self._open_descriptor:
            raise self._open_descriptor.origin.error(
                InputError("this .amdhsa_kernel has no .end_amdhsa_kernel")
            )
        if self._target_source == "none" and self._data.words:
            raise InputError(NO_TARGET, Location(self._name))
        layout = self._layout
        for waiting in self._waiting:
            if isinstance(waiting.pending.value, Deferred):
                layout.reserve_got(waiting.pending.value)
        sections = list(layout.place())
        self._resolve()
        symbols = {
            name: layout.address(name) for name in self._label_places if layout.labels[name][0].is_loaded
        }
        symbols.update((name, layout.address(name)) for name in layout.labels if name.endswith(".kd"))
        declared = [*self._descriptors, *self._functions, *self._metadata]
        entries = {symbols[name] for name in declared if name in symbols}
        instructions = [
            instruction
            for section in sections
            for instruction in fill_gaps(section, self._data.words, entries, self._dialect, self._problems)
        ]
        problems = self._problems.finish()
        if not instructions:
            unread = next((each.line for _, each in self._unread.values()), None)
            hint = f"; `{unread.text[:60]}` at line {unread.location.line} was not read" if unread else ""
            raise InputError(f"the file holds no instructions{hint}", Location(self._name))
        functions = self._functions & symbols.keys()
        descriptors = {name: self._descriptor_fields(name, symbols) for name in self._descriptors}
        starts = {name: symbols[name] for name in descriptors}
        if not starts:
            exported = functions | (layout.declared | self._metadata.keys()) & symbols.keys()
            starts, found = undeclared_entries(instructions, symbols, exported, self._dialect)
            functions |= found
        places = dict.fromkeys(starts, instructions[0].location) | self._label_places
        kernels = make_kernels(starts, places.__getitem__, descriptors, self._metadata, self._dialect)
        module = Module(
            name=self._name,
            target=self._dialect.target,
            wave=self._dialect.wave,
            instructions=instructions,
            symbols=symbols,
            functions=frozenset({*functions, *self._descriptors}),
            sections=tuple(
                Section(s.name, s.address, s.contents(), s.is_writable) for s in sections if s.size
            ),
            kernels=kernels,
            problems=problems,
            features=self._features,
            constants=self.symbols.constants(),
            unread=tuple(
                each._replace(address=section.address + each.address, is_among_code=section.is_code)
                for section, each in self._unread.values()
            ),
            is_bare=not declared and layout.declared.isdisjoint(symbols),
        )
        for kernel in kernels:
            if module.index_at(kernel.entry) is None:
                raise InputError(
                    f"no instruction follows the label of the kernel {kernel.name}", kernel.location
                )
        return module

    def _resolve(self) -> None:
        layout = self._layout
        for section, position, pending in self._waiting:
            instruction = section.instructions[position]
            assert instruction.operation
            try:
                operation = layout.resolved(instruction, instruction.operation, pending)
                if isinstance(target := operation.operands[pending.role], Label):
                    section.branch_targets.append(target)
            except InputError as error:
                origin = Origin(instruction.location, "", instruction.expansion)
                self._problems.add(origin.error(error, instruction.text))
                operation = None
            section.instructions[position] = record(
                Instruction, (*instruction[:2], operation, *instruction[3:])
            )
        self._data.resolve()
        for name, slot in layout.got.items():
            address = layout.evaluate(Deferred("symbol", name=name, relocation="abs64"))
            layout.sections[".got"].pieces.append(Piece(slot, (address % 2**64).to_bytes(8, "little")))

    def _descriptor_fields(self, name: str, symbols: Mapping[str, int]) -> dict[str, int]:
        descriptor = self._descriptors[name]
        if name not in symbols:
            raise descriptor.origin.error(InputError(f"the kernel {name} has a descriptor but no label"))
        fields = {}
        for field, (value, origin) in descriptor.fields.items():
            try:
                fields[field] = self._layout.evaluate(value)
            except UnknownFunction:
                continue
            except InputError as error:
                raise origin.error(error) from None
        return fields

    def _descriptor_directive(self, name: str, text: str, origin: Origin) -> None:
        if name == ".amdhsa_kernel":
            kernel = text.strip('"')
            self._layout.define(f"{kernel}.kd", self._section)
            self._layout.add_data(self._section, bytes(DESCRIPTOR_BYTES))
            self._open_descriptor = self._descriptors[kernel] = _Descriptor(origin, {})
        elif name == ".end_amdhsa_kernel":
            self._open_descriptor = None
        elif self._open_descriptor:
            field = name.removeprefix(".amdhsa_")
            if field == "system_sgpr_private_segment_wavefront_offset":  # The same bit's older name.
                field = "enable_private_segment"
            value = parse_expression(text, self.symbols)
            self._open_descriptor.fields[field] = value, origin
            target, wave, _ = self._dialect
            if (
                field == "wavefront_size32"
                and len(target.waves) > 1
                and bool(self.integer(text)) != (wave == 32)
            ):
                raise OtherDialect(target, 96 - wave, origin.location)

    def _set_target(self, text: str, origin: Origin) -> None:
        if text == self._target_text:  # Files that were joined repeat it.
            return
        self._target_text = text
        current, _, knowledge = self._dialect
        if self._target_source == "option":
            target = current.with_features(features_in(text), knowledge)
        else:
            target = target_of(text, knowledge)
        self._features = target.features
        if target != current or self._target_source == "none":
            raise OtherDialect(target, None, origin.location)

    def _switch_section(self, name: str, text: str, origin: Origin) -> bool:
        if name in (".text", ".data", ".rodata", ".bss"):
            section = self._layout.section(name)
            if section.is_code and text not in ("", "0"):  # A subsection, which would move the code.
                self.unread("directive", f"{name} {text}", origin)
        elif name in (".section", ".pushsection"):
            found = _SECTION.match(text)
            if not found:
                raise InputError(f"{name} needs a name")
            words = found[3] and "".join(flag for word, flag in _SECTION_FLAGS.items() if word in found[3])
            section = self._layout.section(found[1].strip('"'), words or found[2])
            if name == ".pushsection":
                self._pushed.append(self._section)
        elif name == ".popsection":
            if not self._pushed:
                raise InputError(".popsection has no .pushsection")
            section = self._pushed.pop()
        elif name == ".previous":
            section = self._previous
        else:
            return False
        self._previous, self._section = self._section, section
        return True

    def _predefined(self, name: str) -> int | None:
        if name not in _NEXT_FREE:
            return self._dialect.predefined(name)
        seen, value = self._counted[name]
        instructions = self._layout.sections[".text"].instructions
        for instruction in instructions[seen:]:
            operation = instruction.operation
            while operation:
                for register in operation.operands.values():
                    if isinstance(register, Register) and register.file == _NEXT_FREE[name]:
                        value = max(value, register.first + register.size)
                operation = operation.partner
        self._counted[name] = len(instructions), value
        return value
