"""From machine code, in an object, a bundle or a host library, to modules."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from analyzer.asm.abi.descriptors import DESCRIPTOR_BYTES, decode_descriptor
from analyzer.asm.abi.entries import make_kernels, undeclared_entries
from analyzer.asm.binary.bundles import bundled_objects
from analyzer.asm.binary.decoded import Decoder, code_only
from analyzer.asm.binary.disassembler import Row, disassemble
from analyzer.asm.binary.elf import Image, Loaded, load_image
from analyzer.asm.binary.file_kinds import ELF, foreign_kind
from analyzer.asm.instruction.dialect import Dialect, likely_wave, target_of
from analyzer.asm.model import Instruction, Module, Section, record
from analyzer.asm.problems import Problems
from analyzer.errors import InputError, Location, ProcessorError
from analyzer.isa.targets import Target, all_targets, processors
from analyzer.knowledge.folders import Knowledge

# A larger object whose kernels call nothing is read a few kernels at a time, to bound memory.
SLICE_BYTES = 2**20

_EM_AMDGPU = (224).to_bytes(2, "little")


class Request(NamedTuple):
    target: Target | None
    wave: int | None
    knowledge: Knowledge
    tolerant: bool
    kernel: str | None  # Only the modules that hold this kernel are wanted.


class _Declared(NamedTuple):
    name: str
    entry: int
    fields: dict[str, int]


def read_binary(data: Any, name: str, request: Request) -> Iterator[Module]:
    """`data` is bytes or a mapped file."""
    if _is_code_object(data):
        processor = _processor(data, request.knowledge)
        target = request.target or _supported(processor, request.knowledge)
        if target is None:
            raise ProcessorError(
                f"the code is for {processor}, which is not supported ({_known(request.knowledge)})"
            )
        yield from _Object(data[:], name, target, processor, request).modules()
        return
    skipped: dict[str, None] = {}
    last: Module | None = None
    is_read = False
    for code in bundled_objects(data):
        if not _is_code_object(code):
            skipped[(foreign_kind(code[:64]) or "text").partition(";")[0]] = None
            continue
        processor = _processor(code, request.knowledge)
        target = _supported(processor, request.knowledge)
        if request.target:
            target = request.target if target and target.processor == request.target.processor else None
        if target is None:
            skipped[processor] = None
            continue
        if unwanted := [
            f":{feature}{'-+'[is_on]}"
            for feature, is_on in _features(code).items()
            if target.features.get(feature, is_on) != is_on
        ]:
            skipped[processor + "".join(unwanted)] = None
            continue
        is_read = True
        for module in _Object(
            code, f"{name}({processor})", target, processor, request, is_bundled=True
        ).modules():
            yield from filter(None, [last])
            last = module
    if last:
        yield replace(last, passed_over=tuple(skipped))
    elif not is_read:
        wanted = (
            request.target.name if request.target else f"a supported target ({_known(request.knowledge)})"
        )
        are_unsupported = (
            skipped and not request.target and {*skipped} <= {*processors(request.knowledge).values()}
        )
        kind = ProcessorError if are_unsupported else InputError
        raise kind(f"the file has no machine code for {wanted}; it has {', '.join(skipped) or 'none'}")
    elif request.kernel is None:
        raise InputError("the file holds no instructions")


def _is_code_object(data: Any) -> bool:
    return bool(len(data) >= 64 and data[:6] == ELF + b"\2\1" and data[18:20] == _EM_AMDGPU)


def _processor(data: Any, knowledge: Knowledge) -> str:
    return processors(knowledge).get(data[48], f"processor {data[48]:#x}")


def _features(data: bytes) -> dict[str, bool]:
    """From code object version 4 on, each has two bits of e_flags: 2 is off, and 3 is on."""
    settings = {"xnack": data[49] & 3, "sramecc": data[49] >> 2 & 3}
    return {name: bits == 3 for name, bits in settings.items() if bits > 1 and data[8] >= 2}


def _supported(processor: str, knowledge: Knowledge) -> Target | None:
    try:
        return target_of(processor, knowledge)
    except InputError:
        return None


def _known(knowledge: Knowledge) -> str:
    return "known: " + ", ".join(dict.fromkeys(target.processor for target in all_targets(knowledge)))


class _Object:
    def __init__(
        self,
        data: bytes,
        name: str,
        target: Target,
        processor: str,
        request: Request,
        is_bundled: bool = False,
    ) -> None:
        target = target.with_features(_features(data), request.knowledge)
        self._name, self._target, self._request, self._is_bundled = name, target, request, is_bundled
        self._processor = processor if processor.startswith("gfx") else target.processor
        self._image = image = load_image(data, request.knowledge)
        self._code = [section for section in image.sections if section.is_code and section.data]
        self._symbols = {symbol.name: symbol.address for symbol in image.symbols}
        self._functions = {
            symbol.name: symbol.address for symbol in image.symbols if symbol.kind == "STT_FUNC"
        }
        self._declared = sorted(self._descriptors(image), key=lambda kernel: kernel.entry)
        self._functions.update((kernel.name, kernel.entry) for kernel in self._declared)
        self._sections = tuple(
            Section(s.name, s.address, bytes(s.data), s.is_writable) for s in image.sections if s.data
        )

    def modules(self) -> Iterator[Module]:
        if not self._code and not self._is_bundled:
            raise InputError("the file holds no instructions")
        wanted = self._request.kernel
        for kernels, start, end in self._slices() if self._code else ():
            if wanted is None or any(kernel.name == wanted for kernel in kernels) or not self._declared:
                yield from filter(None, [self._module(kernels, start, end)])

    def _descriptors(self, image: Image) -> Iterator[_Declared]:
        for name, address in self._symbols.items():
            if name.endswith(".kd"):
                section = next((s for s in image.sections if s.holds(address, DESCRIPTOR_BYTES)), None)
                if section is None:
                    raise InputError(f"the descriptor {name} lies outside the file's sections")
                data = bytes(memoryview(section.data)[address - section.address :][:DESCRIPTOR_BYTES])
                entry = address + int.from_bytes(data[16:24], "little", signed=True)
                yield _Declared(
                    name[:-3], entry, decode_descriptor(data, self._target, self._request.knowledge)
                )

    def _slices(self) -> Iterator[tuple[list[_Declared], int, int]]:
        """Groups of kernels of one wave size, each with the addresses that it needs."""
        stand_alone = len(self._functions) == len(self._declared)
        groups: list[list[_Declared]] = []
        for kernel in self._declared:
            first = groups[-1][0] if groups else None
            is_far = first and stand_alone and kernel.entry - first.entry > SLICE_BYTES
            if first is None or is_far or self._wave(first) != self._wave(kernel):
                groups.append([])
            groups[-1].append(kernel)
        bounds = [0, *(group[0].entry for group in groups[1:]), 2**64]
        for number, group in enumerate(groups or [[]]):
            yield (group, bounds[number], bounds[number + 1]) if stand_alone else (group, 0, 2**64)

    def _wave(self, kernel: _Declared) -> int:
        return 32 if kernel.fields.get("wavefront_size32") else 64

    def _rows(self, section: Loaded, start: int, end: int, wave: int) -> list[Row]:
        base = max(start, section.address)
        code = section.data[base - section.address : max(0, end - section.address)]
        for symbol in self._image.symbols:
            if symbol.kind == "STT_OBJECT" and base <= symbol.address <= base + len(code) - symbol.size:
                code[symbol.address - base : symbol.address - base + symbol.size] = bytes(symbol.size)
        rows = disassemble(bytes(code), self._processor, wave) if code else []
        return [(base + offset, size, text) for offset, size, text in rows]

    def _module(self, declared: Sequence[_Declared], start: int, end: int) -> Module | None:
        target, knowledge = self._target, self._request.knowledge
        wave = self._wave(declared[0]) if declared else self._request.wave or target.default_wave
        rows = [row for section in self._code for row in self._rows(section, start, end, wave)]
        if (
            not declared
            and not self._request.wave
            and likely_wave("\n".join([row[2] for row in rows if row[2][:2] == "s_"]), target) != wave
        ):
            wave = 96 - wave
            rows = [row for section in self._code for row in self._rows(section, start, end, wave)]
        dialect = Dialect(target, wave, knowledge)
        if wave not in target.waves:
            raise InputError(f"{target.name} has no wave{wave}")
        others = {kernel.name for kernel in self._declared} - {kernel.name for kernel in declared}
        symbols = {name: address for name, address in self._symbols.items() if name not in others}
        functions = {name: address for name, address in self._functions.items() if name not in others}
        left_out: list[Instruction] = []
        instructions, problems = self._instructions(rows, functions, dialect, left_out)
        if not instructions:
            if self._is_bundled and not declared:
                return None
            raise InputError("the file holds no instructions")
        is_bare = not functions
        entries = {kernel.name: kernel.entry for kernel in declared}
        descriptors = {kernel.name: kernel.fields for kernel in declared}
        if not declared:
            entries, found = undeclared_entries(instructions, symbols, functions, dialect)
            functions.update((name, symbols[name]) for name in found)
        kernels = make_kernels(
            entries,
            lambda name: Location(self._name, symbol=name),
            descriptors,
            self._image.metadata,
            dialect,
        )
        module = Module(
            self._name,
            target,
            wave,
            instructions,
            symbols,
            frozenset(functions),
            self._sections,
            kernels,
            problems,
            features=self._target.features,
            constants=self._image.constants,
            left_out=len(left_out),
            is_bare=is_bare,
            is_disassembled=True,
        )
        for kernel in kernels:
            if module.index_at(kernel.entry) is None:
                raise InputError(f"the kernel {kernel.name} does not start at an instruction")
        return module

    def _instructions(
        self, rows: Sequence[Row], functions: dict[str, int], dialect: Dialect, left_out: list[Instruction]
    ) -> tuple[list[Instruction], tuple[InputError, ...]]:
        owners = {section.address: section.name for section in self._code}
        if not self._declared:
            owners.update((address, name) for name, address in self._symbols.items() if address in owners)
        owners.update((address, name) for name, address in functions.items())
        starts = [*sorted(owners), 2**65]
        decoder = Decoder(dialect)
        file, owner, base, limit = self._name, "", 0, -1
        instructions = []
        for address, size, text in rows:
            if address >= limit:
                index = bisect_right(starts, address)
                base, limit, owner = starts[index - 1], starts[index], owners[starts[index - 1]]
            location = record(Location, (file, 0, 0, owner, address - base))
            operation = decoder.operation(address, size, text)
            instructions.append(record(Instruction, (address, size, operation, location, text, "", ())))
        bare = (section for section in self._code if not any(map(section.holds, functions.values())))
        entries = [*functions.values(), *(section.address for section in bare if not self._declared)]
        instructions = list(code_only(instructions, {*entries, *decoder.targets}, dialect, left_out))
        problems = Problems(self._request.tolerant)
        for instruction in instructions if decoder.causes else ():
            if instruction.operation is None:
                error = InputError(decoder.causes[instruction.address], instruction.location)
                problems.add(error.with_detail(f"\n    {instruction.text}".rstrip()))
        return instructions, problems.finish()
