"""From modifiers as written to the values of an instruction's fields."""

from __future__ import annotations

from collections.abc import Sequence

from analyzer.asm.instruction.operand_syntax import Setting
from analyzer.asm.instruction.syntax_tables import SyntaxTables
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.opcodes.variants import Variant

_OUTPUT_SCALES = {("mul", 1): 0, ("div", 1): 0, ("mul", 2): 1, ("mul", 4): 2, ("div", 2): 3}
_BITS_PER_ENTRY = {"quad_perm": (2, 4), "dpp8": (3, 8)}  # And how many entries there are.
_BIT_LISTS = ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "neg")
_MOST_ENTRIES = 4  # Three sources and a result.
_SDWA = frozenset({"dst_sel", "dst_unused", "src0_sel", "src1_sel"})
# Where a result is a byte, op_sel's third and fourth entries choose it.
_BYTE_FORMATS = ("fp8", "bf8", "pk2_fp4")


def wanted_flavour(settings: Sequence[Setting], tables: SyntaxTables, is_atomic: bool) -> str:
    for written, value in settings:
        name = written.lower()
        if name in tables.dpp_controls:
            return "dpp"
        if name in ("dpp8", "lds") and value != 0:
            return name
        if name in _SDWA:
            return "sdwa"
        if (
            is_atomic
            and name in ("glc", "sc0", "th")
            and (value is None or (isinstance(value, int) and value & 1))
        ):
            return "returning"
    return ""


def field_values(settings: Sequence[Setting], variant: Variant, tables: SyntaxTables) -> dict[str, int]:
    """The fields that are written, checked against the variant."""
    fields = tables.modifier_fields(variant.mnemonic)
    values: dict[str, int] = {}
    seen: set[str] = set()
    for setting in settings:
        written = setting.name.lower()
        name, value = _field(written, setting.value, variant, tables, values)
        if name == "lds" and (variant.flavour == "lds" or not value):
            continue
        is_usual = variant.encoding == "vop3p" and (name, value) == ("op_sel", 0)
        if is_usual and tables.limits(variant.mnemonic)["idle_op_sel"]:
            continue
        # A short encoding has no op_sel field: only `.h` chooses a half there.
        if name not in variant.modifiers or (
            name == "op_sel" and variant.encoding in ("vop1", "vop2", "vopc")
        ):
            hint = "" if name in fields else did_you_mean(written, variant.modifiers)
            raise InputError(f"{variant.mnemonic} does not take {written[:40]}{hint}")
        if (name if name != "format" else written) in seen:
            raise InputError(f"{written} is given twice")
        seen.update((name, written) if name != "format" else (written,))
        if name in fields:
            check_range(name, value, variant, tables)
        values[name] = value
    return values


def check_range(name: str, value: int, variant: Variant, tables: SyntaxTables) -> None:
    lowest, highest, _ = tables.modifier_fields(variant.mnemonic)[name]
    if not lowest <= value <= highest:
        raise InputError(f"{name} of {variant.mnemonic} must be from {lowest} to {highest}, not {value}")


def _field(
    name: str,
    value: int | tuple[int, ...] | None,
    variant: Variant,
    tables: SyntaxTables,
    earlier: dict[str, int],
) -> tuple[str, int]:
    blgp_is_neg = tables.limits(variant.mnemonic)["blgp_is_neg"]
    if name == "blgp" and blgp_is_neg:
        raise InputError(f"{variant.mnemonic} has neg:[...] in place of blgp")
    if name == "inst_offset":
        name = "offset"
    if isinstance(value, tuple):
        if name == "neg" and blgp_is_neg:
            return "blgp", _packed(name, value, 1)
        value = _list_value(name, value, variant, tables)
    elif name in _BIT_LISTS or name in _BITS_PER_ENTRY:
        raise InputError(f"{name} takes a list in square brackets")
    if name in tables.dpp_controls:
        if value not in tables.dpp_controls[name]:
            raise InputError(f"{name} cannot be {'left empty' if value is None else value}")
        return "dpp_ctrl", tables.dpp_controls[name][value]
    if value is None:
        return name, 1
    if name in ("mul", "div"):
        if (name, value) not in _OUTPUT_SCALES:
            raise InputError("the output modifiers are mul:2, mul:4 and div:2")
        return "omod", _OUTPUT_SCALES[name, value]
    if name == "bound_ctrl" and value == 0 and variant.flavour == "dpp":
        return name, tables.limits(variant.mnemonic)["bound_ctrl_zero"]
    if name == "dfmt":
        return "format", earlier.get("format", 0) & ~15 | value
    if name == "nfmt":
        return "format", earlier.get("format", 1) & 15 | value << 4
    return name, value


def _list_value(name: str, entries: tuple[int, ...], variant: Variant, tables: SyntaxTables) -> int:
    if name == "format":
        # CDNA names a data format, a number format or both.
        names_data = len(entries) > 1 or 0 < entries[0] < 16
        return sum(entries) + (0 if names_data else tables.limits(variant.mnemonic)["data_format"])
    if name in _BITS_PER_ENTRY:
        bits, count = _BITS_PER_ENTRY[name]
        if len(entries) != count:
            raise InputError(f"{name} takes {count} lanes")
        return _packed(name, entries, bits)
    if name not in _BIT_LISTS or name == "neg":
        raise InputError(f"{variant.mnemonic} takes no list for {name[:40]}")
    if len(entries) > _MOST_ENTRIES:
        raise InputError(f"{name} takes {_MOST_ENTRIES} entries at most")
    sources = sum(operand.name.startswith("src") for operand in variant.operands)
    result = variant.operand("dst")
    if variant.encoding == "vop3p":
        entries = (*(*entries, 0)[:2], 1) if name == "op_sel_hi" and sources == 2 else entries[:sources]
    elif name == "op_sel" and len(entries) > sources and not (result and result.format in _BYTE_FORMATS):
        # The entry after the sources is the result's. A result that is also read counts as a third source.
        last = 3 if len(entries) == 4 and result and result.direction == "inout" else sources
        entries = (*entries[:sources], *[0] * (3 - sources), entries[last])
    return _packed(name, entries, 1)


def _packed(name: str, entries: tuple[int, ...], bits: int) -> int:
    if not all(0 <= entry < 1 << bits for entry in entries):
        raise InputError(f"the entries of {name} must be from 0 to {(1 << bits) - 1}")
    return sum(entry << bits * position for position, entry in enumerate(entries))
