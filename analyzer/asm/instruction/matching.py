"""Fits written operands to a variant, as the assembler would."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from analyzer.asm.expressions import Deferred, first_symbol
from analyzer.asm.instruction.constants import (
    FLOAT_FORMATS,
    constant,
    element_format,
    immediate,
    wide_constant,
)
from analyzer.asm.instruction.modifiers import check_range, field_values
from analyzer.asm.instruction.operand_syntax import Setting, Written
from analyzer.asm.instruction.syntax_tables import SyntaxTables
from analyzer.asm.model import OFF, Constant, Label, Operation, Register, RegisterList, Value
from analyzer.errors import InputError, counted
from analyzer.isa.opcodes.variants import Operand, Variant

_KIND_OF_FILE = {"v": "vgpr", "a": "agpr"}
_KIND_NAMES = {
    "vgpr": "a VGPR",
    "agpr": "an accumulator register",
    "sgpr": "a scalar register",
    "inline": "an inline constant",
    "literal": "a literal",
    "immediate": "a number",
    "label": "a label",
    "off": "off",
}
_SOURCE_BIT = {"src0": 1, "src1": 2, "src2": 4, "dst": 8}
_SHORT_ENCODINGS = ("vop1", "vop2", "vopc")
_VECTOR_ALU = (*_SHORT_ENCODINGS, "vop3", "vop3p")
_MEMORY_ENCODINGS = ("smem", "mubuf", "mtbuf", "flat", "global", "scratch", "mimg", "tensor")
_LITERAL_MARKS = frozenset({"lit", "lit64"})
_FORMAT_FIELDS = {"src0": ("cbsz", "matrix_a_fmt"), "src1": ("blgp", "matrix_b_fmt")}
_ATTRIBUTE = re.compile(r"attr([0-9]{1,2})\.([xyzw])")


class Pending(NamedTuple):
    """An operand whose value waits for the layout: a branch target, or a literal that names a label."""

    role: str
    value: int | Deferred


class Match(NamedTuple):
    operation: Operation
    size: int
    pending: tuple[Pending, ...]
    roles: tuple[str, ...]  # Of each written operand.


class WrongCount(InputError):
    """The least telling reason for a variant not to fit."""


def literals(operation: Operation) -> set[int]:
    """The literals that an operation needs."""
    found = [
        (operand.format, value)
        for operand in operation.variant.operands
        if isinstance(value := operation.operands[operand.name], Constant) and value.kind == "literal"
    ]
    if any(value.is_wide for _, value in found):
        return {value.value for _, value in found}
    return {value.value >> 32 if format == "f64" else value.value & 0xFFFFFFFF for format, value in found}


def literal_words(operation: Operation) -> int:
    values = [value for value in operation.operands.values() if isinstance(value, Constant)]
    return max((1 + value.is_wide for value in values if value.kind == "literal"), default=0)


class Fitting:
    """One try of a variant."""

    def __init__(self, variant: Variant, tables: SyntaxTables) -> None:
        self.variant = variant
        self.tables = tables
        self.limits = tables.limits(variant.mnemonic)
        fields = tables.modifier_fields(variant.mnemonic)
        self.modifiers = {name: fields[name].default if name in fields else 0 for name in variant.modifiers}
        self.operands: dict[str, Value] = {}
        self.pending: list[Pending] = []

    def fit(self, written: Sequence[Written], settings: Sequence[Setting]) -> Match:
        variant = self.variant
        listed = self._listed(len(written))
        if settings:
            self.modifiers.update(field_values(settings, variant, self.tables))
        for position, (operand, item) in enumerate(zip(listed, written, strict=True), start=1):
            try:
                self.operands[operand.name] = self._value(operand, item)
            except InputError as error:
                raise InputError(f"operand {position} of {variant.mnemonic}: {error.cause}") from None
        self._check_widths()
        if "dim" in self.modifiers and all(setting.name.lower() != "dim" for setting in settings):
            raise InputError(f"{variant.mnemonic} needs a dim, such as dim:SQ_RSRC_IMG_2D")
        if self.limits["same_file"]:
            self._check_same_file()
        operation = Operation(variant, self.operands, self.modifiers)
        words = literals(operation)
        if len(words) > 1 or len(self.pending) > 1:
            raise InputError(f"{variant.mnemonic} has room for one literal only")
        if variant.encoding in _VECTOR_ALU:
            self._check_scalar_values(len(words))
        size = variant.size + (4 * literal_words(operation) if words else 0)
        if isinstance(address := self.operands.get("addr"), RegisterList) and size == 8:
            size += (len(address.registers) + 2) // 4 * 4  # A byte for each register after the first.
        return Match(operation, size, tuple(self.pending), tuple([operand.name for operand in listed]))

    def _listed(self, count: int) -> Sequence[Operand]:
        """The operands that are written. Some may be left out, such as VCC in a short form."""
        operands = self.variant.operands
        if count == len(operands):
            return operands
        listed = []
        for operand in operands:
            if operand.fixed:
                self.operands[operand.name] = Register(operand.fixed, 0, operand.registers)
            elif "omitted" in operand.kinds or (
                self.variant.encoding == "smem" and operand is operands[-1] and operand.name == "soffset"
            ):
                self.operands[operand.name] = OFF
            else:
                listed.append(operand)
        if count != len(listed):
            roles = f" ({', '.join(operand.name for operand in operands)})" if operands else ""
            wanted = counted(len(operands), "operand")
            raise WrongCount(f"{self.variant.mnemonic} takes {wanted}{roles}, not {count}")
        return listed

    def _value(self, operand: Operand, item: Written) -> Value:
        value, marks = item
        if isinstance(value, RegisterList):
            if self.variant.encoding == "mimg" and operand.name == "addr" and len(value.registers) > 1:
                if any(register.file != "v" for register in value.registers):
                    raise _expected(operand, "scalar registers")
                return value
            value = _joined(value)
        if isinstance(value, Register) and value.file in self.tables.names.get(operand.name, ()):
            value = Deferred("symbol", name=value.file)  # `null` is also where an export can go.
        if isinstance(value, Register):
            self._mark(operand, marks)
            register = self._register(operand, value)
            is_absent = (
                register.file == "null" and self.variant.encoding == "smem" and operand.name == "soffset"
            )
            return OFF if is_absent else register
        if isinstance(value, Constant):
            self._mark(operand, marks)
            if "off" not in operand.kinds:
                raise _expected(operand, "off")
            return value
        if "label" in operand.kinds:
            self._mark(operand, marks)
            self.pending.append(
                Pending(operand.name, value if isinstance(value, Deferred) else immediate(value, 16).value)
            )
            return Label(0, 0)
        if isinstance(value, Deferred):
            self._mark(operand, marks - _LITERAL_MARKS)
            return self._deferred(operand, value)
        if "immediate" in operand.kinds:
            self._mark(operand, marks)
            return self._immediate(operand, value)
        return self._constant(operand, value, marks)

    def _mark(self, operand: Operand, marks: frozenset[str]) -> None:
        for mark in marks:
            if mark not in operand.modifiers:
                raise InputError(f"{mark} cannot be used here")
            self.modifiers[mark] |= _SOURCE_BIT.get(operand.name, 0)

    def _register(self, operand: Operand, register: Register) -> Register:
        file, first, size, half = register
        kind = _KIND_OF_FILE.get(file, "sgpr")
        is_value = operand.direction == "in" and self.variant.encoding not in _MEMORY_ENCODINGS
        is_value |= "inline" in operand.kinds
        if kind not in operand.kinds or (file in self.tables.read_only and not is_value):
            raise _expected(operand, str(register))
        if self.variant.encoding == "smem" and operand.name in ("dst", "data") and file in ("m0", "exec"):
            raise InputError(f"scalar memory cannot load or store {register}")
        if size == 0:
            register = register._replace(size=operand.registers)
        elif size != operand.registers and size * 32 not in operand.widths:
            wave = f" in wave{self.variant.wave}" if operand.format == "mask" else ""
            raise InputError(f"expected {counted(operand.registers, 'register')}{wave}, found {register}")
        if operand.fixed and (file, first) != (operand.fixed, 0):
            raise InputError(
                f"this form needs {Register(operand.fixed, 0, operand.registers)}, not {register}"
            )
        if kind == "vgpr" and first >= self.limits["named_vectors"]:
            low = register._replace(first=first % self.limits["named_vectors"])
            raise InputError(f"{register} cannot be named: write {low}, after an s_set_vgpr_msb")
        if size > 1 and first:
            scalar = 2 if size == 2 else self.limits["scalar_alignment"]
            alignment = scalar if kind == "sgpr" else self.limits["vector_alignment"]
            if first % alignment:
                raise InputError(f"{register} must start at a multiple of {alignment}")
        if "op_sel" in operand.modifiers and file == "v":
            if self.variant.encoding in _SHORT_ENCODINGS and first >= self.limits["short_halves"]:
                raise InputError(f"this form names 16-bit values below v{self.limits['short_halves']} only")
            self.modifiers["op_sel"] |= _SOURCE_BIT[operand.name] * (half == "h")
        elif half:
            raise InputError(f"expected a whole register, found {register}")
        return register

    def _deferred(self, operand: Operand, value: Deferred) -> Constant:
        name = first_symbol(value)
        if name.lower() in self.tables.names.get(operand.name, ()):
            return Constant(self.tables.names[operand.name][name.lower()], "immediate")
        if operand.name == "attr" and (found := _ATTRIBUTE.fullmatch(name.lower())):
            return Constant(int(found[1]) * 4 + "xyzw".index(found[2]), "immediate")
        if "literal" not in operand.kinds:
            raise _expected(operand, f"{name or value.operator}, which has no value here")
        self.pending.append(Pending(operand.name, value))
        return Constant(0, "literal", name, self._may_be_wide(operand))

    def _may_be_wide(self, operand: Operand) -> bool:
        return operand.bits == 64 and self.variant.size == 4 and self.limits["literal_words"] == 2

    def _immediate(self, operand: Operand, value: int | float) -> Constant:
        if operand.name != "soffset":
            return immediate(value, max(operand.bits, 16))
        if isinstance(value, float) or self.modifiers.get("offset"):
            raise _expected(operand, str(value))
        check_range("offset", value, self.variant, self.tables)
        self.modifiers["offset"] = value
        return OFF

    def _constant(self, operand: Operand, number: int | float, marks: frozenset[str]) -> Constant:
        is_forced, is_wide = "lit" in marks or "inline" not in operand.kinds, "lit64" in marks
        is_mixed = self.limits["mixed_precision"]
        format = (
            ("pk2_bf16" if self.variant.mnemonic.endswith("bf16") else "pk2_f16")
            if is_mixed
            else operand.format
        )
        marks -= _LITERAL_MARKS if self._may_be_wide(operand) else {"lit"}
        if marks and marks <= {"neg", "abs"} and not operand.modifiers & marks and format in FLOAT_FORMATS:
            number = _with_sign_changed(number, format, marks)
        else:
            self._mark(operand, marks)
        if operand.bits == 16 and isinstance(number, int):
            if number >> 15 == 0x1FFFF:  # The disassembler shows all of a negative literal's word.
                number -= 2**32
            is_forced |= bool(self.limits["literal_patterns"]) and number > 64
        if self._may_be_wide(operand):
            value = wide_constant(number, format, is_forced, is_wide)
            value = value._replace(is_wide=value.is_wide or operand.name == "literal")
        else:
            value = constant(number, format, operand.bits, is_forced and "literal" in operand.kinds)
        if value.kind not in operand.kinds:
            raise _expected(operand, f"the {'literal' if value.kind == 'literal' else 'number'} {number}")
        # A mixed-precision source is f32 unless op_sel_hi says f16, and an inline constant follows suit.
        is_single = is_mixed and not self.modifiers["op_sel_hi"] & _SOURCE_BIT[operand.name]
        if is_single and value.kind == "inline" and isinstance(number, float):
            return constant(number, "f32", 32)._replace(kind="inline")
        return value

    def _check_widths(self) -> None:
        """Widths that follow from other operands and from modifiers."""
        encoding, modifiers = self.variant.encoding, self.modifiers
        if "offen" in modifiers:
            self._check_width("addr", modifiers["offen"] + modifiers["idxen"], "offen and idxen")
        elif encoding in ("global", "flat"):
            self._check_width(
                "addr", 1 if isinstance(self.operands.get("saddr"), Register) else 2, "this base"
            )
        elif "format_0" in self.limits:
            for role, names in _FORMAT_FIELDS.items():
                [name] = modifiers.keys() & names
                if not (registers := self.limits.get(f"format_{modifiers[name]}")):
                    raise InputError(f"{name}:{modifiers[name]} names no format")
                self._check_width(role, registers, f"{name}:{modifiers[name]}")

    def _check_same_file(self) -> None:
        values = [self.operands.get(role) for role in ("dst", "data", "data2", "src2")]
        registers = [value for value in values if isinstance(value, Register)]
        if len({register.file for register in registers}) > 1:
            raise InputError(f"{' and '.join(map(str, registers))} must be registers of one kind")

    def _check_width(self, role: str, wanted: int, reason: str) -> None:
        value = self.operands.get(role)
        if value is not None and (value.size if isinstance(value, Register) else 0) != wanted:
            needs = counted(wanted, "register") if wanted else "off"
            raise InputError(f"going by {reason}, {role} of {self.variant.mnemonic} must be {needs}")

    def _check_scalar_values(self, literal_count: int) -> None:
        read = {
            value.file if value.file in self.tables.read_only else value  # Those have no width of their own.
            for operand in self.variant.operands
            if operand.direction == "in"
            and isinstance(value := self.operands[operand.name], Register)
            and value.file not in ("v", "a", "null")
        }
        limit = self.limits["scalar_values"]
        if len(read) + literal_count + self.limits["implied_scalars"] > limit:
            cause = f"{self.variant.mnemonic} can read {counted(limit, 'scalar value')} at most"
            raise InputError(f"{cause}, counting registers and literals")


def _with_sign_changed(number: int | float, format: str, marks: frozenset[str]) -> int | float:
    """A short form has no neg or abs field, so the assembler changes the constant itself."""
    if isinstance(number, float):
        number = abs(number) if "abs" in marks else number
        return -number if "neg" in marks else number
    bits = min(FLOAT_FORMATS[element_format(format)], 32)
    sign = 1 << bits - 1
    return immediate(number, bits).value & ~(sign * ("abs" in marks)) ^ sign * ("neg" in marks)


def _joined(listed: RegisterList) -> Register:
    first, *others = listed.registers
    joined = first
    for register in others:
        if (register.file, register.first) != (first.file, first.first + joined.size):
            raise InputError("the registers of a list must follow one another")
        joined = joined._replace(size=joined.size + register.size)
    return joined


def _expected(operand: Operand, found: str) -> InputError:
    kinds = [text for kind, text in _KIND_NAMES.items() if kind in operand.kinds] or ["nothing"]
    wanted = " or ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))
    return InputError(f"expected {wanted}, found {found[:80]}")
