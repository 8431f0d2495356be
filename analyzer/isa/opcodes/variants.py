"""The forms that one mnemonic takes, each with its operands and modifiers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

FLAVOURS = ("returning", "lds", "private", "short", "dpp", "dpp8", "sdwa")
DIRECTIONS = ("in", "out", "inout")
KINDS = ("vgpr", "agpr", "sgpr", "inline", "literal", "immediate", "label", "off", "omitted")


class Operand(NamedTuple):
    """One operand as it is written in assembly."""

    name: str  # Its role: dst, sdst, src0, mask, addr, data...
    direction: str  # `inout` also covers a result that keeps part of the old value.
    bits: int  # The widest that it can be.
    format: str
    kinds: frozenset[str]  # `sgpr` takes in the special scalar registers.
    fixed: str | None = None
    # Every width that it can have, where that depends on other operands or on modifiers; else empty.
    widths: tuple[int, ...] = ()
    # Which of neg, abs, sext and op_sel (a choice of register half, on RDNA) apply to this operand.
    modifiers: frozenset[str] = frozenset()

    @property
    def registers(self) -> int:
        return (self.bits + 31) // 32


@dataclass(frozen=True)
class Variant:
    mnemonic: str
    form: str  # e32, e64 or plain. DPP and SDWA variants keep their base form.
    encoding: str
    opcode: int
    wave: int
    flavour: str  # Empty, or one of FLAVOURS.
    size: int  # In bytes, without a literal.
    operands: tuple[Operand, ...]
    modifiers: frozenset[str]

    @cached_property
    def name(self) -> str:
        """Unique within a target: `v_add_f32.e64.w64.dpp`."""
        return f"{self.mnemonic}.{self.form}.w{self.wave}" + (f".{self.flavour}" if self.flavour else "")

    def operand(self, role: str) -> Operand | None:
        for operand in self.operands:
            if operand.name == role:
                return operand
        return None

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<Variant {self.name}>"


def formless_name(mnemonic: str) -> str:
    return f"{mnemonic}.any"
