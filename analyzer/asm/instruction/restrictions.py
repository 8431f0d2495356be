"""What the assembler refuses in source although each operand fits, by facts/asm/source_limits.tsv.

Machine code is spared these, since another assembler may have made it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from analyzer.asm.instruction.matching import literals
from analyzer.asm.instruction.syntax_tables import SyntaxTables
from analyzer.asm.model import Constant, Operation, Register
from analyzer.errors import InputError
from analyzer.isa.opcodes.catalog import split_suffix

_SHORT_PAIR_BYTES = 8
_FIRST_OPCODES = 16

# Given an operation and its limit's value: what is wrong with it, if anything.
Test = Callable[[Operation, int], str | None]


def check_source(name: str, operation: Operation, tables: SyntaxTables) -> None:
    """`name` is the mnemonic as written."""
    mnemonic = operation.variant.mnemonic
    if name != mnemonic and "manual_only" in tables.source_limits(split_suffix(name.lower())[0]):
        raise InputError(f"the assembler does not know the name {name} here; it calls it {mnemonic}")
    for limit, value in tables.source_limits(mnemonic).items():
        if (test := _TESTS.get(limit)) and (cause := test(operation, value)):
            raise InputError(f"{mnemonic} {cause}")
    if (second := operation.partner) and "first_only" in tables.source_limits(second.variant.mnemonic):
        raise InputError(f"{second.variant.mnemonic} can only be the first of a pair")


def _wide_dpp(operation: Operation, first: int) -> str | None:
    if operation.variant.flavour != "dpp" or operation.modifiers["dpp_ctrl"] >= first:
        return None
    is_wide = any(each.bits == 64 and "vgpr" in each.kinds for each in operation.variant.operands)
    return "has 64-bit operands, so its only DPP control is row_newbcast" if is_wide else None


def _overlap(operation: Operation, most: int) -> str | None:
    result, added = operation.operands.get("dst"), operation.operands.get("src2")
    if not (isinstance(result, Register) and isinstance(added, Register)) or result.size <= most:
        return None
    if result.file == added.file and 0 < abs(result.first - added.first) < result.size:
        return f"cannot add {added} into {result}: they must be the same registers, or share none"
    return None


def _even_data(operation: Operation, _: int) -> str | None:
    registers = (each for each in operation.operands.values() if isinstance(each, Register))
    return "needs an even register" if any(each.first % 2 for each in registers) else None


def _highest(role: str) -> Test:
    def test(operation: Operation, highest: int) -> str | None:
        value = operation.operands.get(role)
        number = value.value if isinstance(value, Constant) else operation.modifiers.get(role, 0)
        return f"has no room for {number} in {role}" if number > highest else None

    return test


def _wave32_index_key(operation: Operation, highest: int) -> str | None:
    return _highest("index_key")(operation, highest) if operation.variant.wave == 32 else None


def _only_bits(*modifiers: str) -> Test:
    def test(operation: Operation, allowed: int) -> str | None:
        wrong = [name for name in modifiers if operation.modifiers.get(name, 0) & ~allowed]
        return f"does not take this {wrong[0]}" if wrong else None

    return test


def _base(operation: Operation, _: int) -> str | None:
    base = operation.operands.get("saddr")
    is_off = isinstance(base, Register) and base.file == "exec" and base.first + base.size == 2
    return f"cannot have {base} as its base" if is_off else None


def _bases(operation: Operation, allowed: int) -> str | None:
    count = sum(isinstance(operation.operands.get(role), Register) for role in ("addr", "saddr"))
    return None if allowed >> count & 1 else f"cannot take its address from {count} registers"


def _results(pair: Operation) -> list[Register]:
    results = (half.operands["dst"] for half in (pair, pair.partner) if half)
    return [each for each in results if isinstance(each, Register)]


def unfit_for_short_pair(pair: Operation) -> str | None:
    """The short encoding has one bit less for the first opcode, and for the second result."""
    if pair.variant.opcode >= _FIRST_OPCODES:
        return "can only be the second of a pair"
    if len({each.first % 2 for each in _results(pair)}) < 2:
        return "and its partner must write one even and one odd register"
    return None


def _pair(operation: Operation, most: int) -> str | None:
    second = operation.partner
    if second is None:
        return None
    if operation.variant.size == _SHORT_PAIR_BYTES and (cause := unfit_for_short_pair(operation)):
        return cause
    one, other = _results(operation)
    if one.first <= other.first < one.first + one.size:
        return "and its partner must write different registers"
    read = {
        value
        for half in (operation, second)
        for value in half.operands.values()
        if isinstance(value, Register) and value.file not in ("v", "null")
    }
    selects = [half for half in (operation, second) if "cndmask" in half.variant.mnemonic]
    read |= {Register("vcc") for half in selects if "mask" not in half.operands}
    if len(read) + len(literals(operation) | literals(second)) > most:
        return f"and its partner can read {most} scalar values at most, counting registers and literals"
    return None


_TESTS: Mapping[str, Test] = {
    "wide_dpp": _wide_dpp,
    "overlap_free": _overlap,
    "even_data": _even_data,
    "plain_base": _base,
    "bases": _bases,
    "pair_scalars": _pair,
    "second_only": lambda operation, _: "can only be the second of a pair",
    "highest_imm": _highest("imm"),
    "highest_src1": _highest("src1"),
    "highest_attr": _highest("attr"),
    "wave32_index_key": _wave32_index_key,
    "highest_th": _highest("th"),
    "neg_bits": _only_bits("neg_lo", "neg_hi"),
    "op_sel_bits": _only_bits("op_sel"),
    "unorm_bits": _only_bits("unorm"),
}
