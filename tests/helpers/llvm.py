"""LLVM as an outside check: its assembler, its opcode tables, and lines of assembly to put to it."""

import csv
import re
import subprocess
from functools import cache
from typing import NamedTuple

from analyzer.isa.targets import find_target
from tests.helpers.project import ORACLES, SECONDS, tool

ORACLE_TARGETS = ("cdna3", "cdna4", "rdna3.5", "rdna4", "cdna2", "rdna2", "cdna5")
TARGETS = (*ORACLE_TARGETS, "rdna3")


class Assembled(NamedTuple):
    text: str
    code: bytes


@cache
def oracle_rows(name):
    with (ORACLES / f"llvm22/{name}.tsv").open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def oracle_opcode(name, row):
    """RDNA2 keeps the eighth bit of an image opcode apart, in bit 0 of the word. The table leaves it out."""
    is_split = (name, row["encoding"]) == ("rdna2", "MIMG")
    return int(row["opcode"]) + 128 * (is_split and int(row["bytes"][:2], 16) & 1)


def assemble(name, lines, wave=None):
    """Each line as llvm-mc prints and encodes it, or None where it is rejected."""
    target = find_target(name)
    features = f"+wavefrontsize{wave or target.default_wave}" + ",+real-true16" * (target.family == "rdna")
    command = [tool("llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={target.processor}", "-show-encoding"]
    source = "".join(f"line_{number}: {line}\n" for number, line in enumerate(lines, start=1))
    result = subprocess.run(
        [*command, f"-mattr={features}"], input=source, capture_output=True, text=True, timeout=SECONDS
    )
    rejected = {int(number) for number in re.findall(r"<stdin>:(\d+):\d+: error", result.stderr)}
    results = [None] * len(lines)
    for number, text, code in re.findall(r"^line_(\d+):\s*(.*?)\s*; encoding: \[(.*)\]", result.stdout, re.M):
        if int(number) not in rejected:
            # A byte that waits for a relocation is shown as a letter.
            data = bytes(int(byte, 16) if byte.startswith("0x") else 0 for byte in code.split(","))
            results[int(number) - 1] = Assembled(text, data)
    return results


def sample_operands(variant, name):
    """Text for each operand by role, made from its kinds and width alone."""
    texts = {}
    for position, operand in enumerate(variant.operands):
        count = operand.registers
        if operand.fixed:
            text = "vcc" if variant.wave == 64 else "vcc_lo"
        elif operand.name in ("attr", "target", "parameter"):
            text = {"attr": "attr1.y", "target": "mrt0", "parameter": "p10"}[operand.name]
        elif "omitted" in operand.kinds:
            continue
        elif "off" in operand.kinds and (name, variant.encoding, operand.name) != (
            "cdna2",
            "scratch",
            "addr",
        ):
            text = "off"
        elif variant.mnemonic.startswith("s_waitcnt_") and operand.name == "src0":
            text = "null"
        elif "barrier" in variant.mnemonic and operand.name == "src0":
            text = "m0"
        elif operand.kinds & {"vgpr", "agpr"}:
            text = registers("v" if "vgpr" in operand.kinds else "a", 32 * position, count)
            text += ".l" if "op_sel" in operand.modifiers else ""
        elif "sgpr" in operand.kinds:
            # CDNA reads one scalar register at most in a vector instruction.
            is_second = variant.mnemonic == "v_writelane_b32" and operand.name == "src1"
            text = "1" if is_second else registers("s", 16 * position, count)
        else:
            text = "0x4321" if "literal" in operand.kinds else "1"
        texts[operand.name] = text
    return texts


def registers(file, first, count):
    return f"{file}{first}" if count == 1 else f"{file}[{first}:{first + count - 1}]"


def sample_line(variant, name, modifiers="", **replaced):
    """One instance of a variant, with further modifiers and some operands replaced."""
    suffix = {"e32": "_e32", "e64": "_e64", "plain": ""}[variant.form]
    if variant.flavour in ("dpp", "dpp8", "sdwa"):
        is_long = variant.encoding in ("vop3", "vop3p")
        suffix = "_sdwa" if variant.flavour == "sdwa" else "_e64_dpp" if is_long else "_dpp"
    is_cdna = find_target(name).family == "cdna"
    returning = next((each for each in ("glc", "sc0") if each in variant.modifiers), "th:TH_ATOMIC_RETURN")
    flavour = {
        "dpp": "row_newbcast:1" if is_cdna else "row_shl:1",
        "dpp8": "dpp8:[7,6,5,4,3,2,1,0]",
        "returning": returning,
        "lds": "lds",
    }.get(variant.flavour, "")
    operands = ", ".join({**sample_operands(variant, name), **replaced}.values())
    if variant.encoding == "exp":
        operands = operands.replace(",", "", 1)
    if re.match(r"ds_(gws|ordered|\w+_gs_reg)", variant.mnemonic):
        flavour = "gds"
    if "lds" in variant.modifiers:
        flavour = "lds"
    line = " ".join(filter(None, [variant.mnemonic + suffix, operands, modifiers, flavour]))
    if variant.encoding == "vopd":
        line = line.replace("v64", "v66").replace("v96", "v98")
        # A result of the same parity asks for the long encoding.
        other = f"v_dual_mov_b32 v{5 + (variant.size == 12)}, v33"
        return (
            f"{line} :: {other.replace('v33', 'v34')}"
            if variant.mnemonic.endswith("f64")
            else f"{other} :: {line}"
        )
    return line
