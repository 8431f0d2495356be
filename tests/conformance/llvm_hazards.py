"""LLVM's hazard pass as an outside check: how many wait states llc puts between two lines of assembly."""

import re
import subprocess

from analyzer.isa.targets import find_target
from tests.helpers.llvm import oracle_rows
from tests.helpers.project import tool

_ENCODING_SUFFIX = re.compile(r"_(vi|gfx9|gfx90a|gfx940|gfx950|gfx12|gfx1250)$")
_IMPLICIT = [
    (f"{way}_{name}", f"implicit{mark} ${name}")
    for way, mark in (("def", "-def"), ("use", ""))
    for name in ("scc", "vcc", "mode", "m0", "exec")
]


def machine_instructions(name, lines):
    """Each line in LLVM's machine IR."""
    command = [tool("llvm-mc-22"), "-triple=amdgcn", f"-mcpu={find_target(name).processor}", "-show-inst"]
    printed = subprocess.run(
        command, input="\n".join(lines), capture_output=True, text=True, check=True
    ).stdout
    rows = {(row["mnemonic"], row["form"]): row for row in oracle_rows(name)}
    for line, dump in zip(lines, printed.split("<MCInst #")[1:], strict=True):
        mnemonic = re.sub(r"_(e32|e64|dpp|sdwa)$", "", line.split()[0])
        row = next(
            rows[key]
            for form in ("e64" if "_e64" in line else "e32", "plain", "e64")
            if (key := (mnemonic, form)) in rows
        )
        opcode = re.match(r"\d+ (\w+)", dump)[1]
        if opcode == row["llvm_real"]:
            opcode = row["llvm_pseudo"]
        else:
            opcode = _ENCODING_SUFFIX.sub("", opcode).replace("_gfx940_vcd", "_vgprcd_e64")
        if mnemonic.startswith("v_wmma"):
            opcode = opcode.replace("twoaddr", "threeaddr")
        operands = [
            "$" + re.sub("_gfx(pre11|11plus)", "", value.lower()) if kind == "Reg" else value
            for kind, value in re.findall(r"(Reg|Imm):([-\w]+)", dump)
        ]
        results = 0 if line.endswith(" lds") else int(row["num_defs"])
        uses = operands[results:] + [text for column, text in _IMPLICIT if row[column] == "1"]
        uses += ["implicit $m0"] * line.endswith(" lds")
        yield f"{', '.join(operands[:results])}{' = ' * bool(results)}{opcode} {', '.join(uses)}"


def llvm_wait_states(name, pairs):
    """For each pair of lines, the wait states or other fillers that llc puts between them, with XNACK off."""
    lines = sorted({line for pair in pairs for line in pair})
    machine = dict(zip(lines, machine_instructions(name, lines), strict=True))
    blocks = [
        f"  bb.{number}:\n    {machine[a]}\n    {machine[b]}\n    S_ENDPGM 0\n"
        for number, (a, b) in enumerate(pairs)
    ]
    command = [
        tool("llc-22"),
        "-mtriple=amdgcn",
        f"-mcpu={find_target(name).processor}",
        "-mattr=-xnack",
        "-x=mir",
    ]
    result = subprocess.run(
        [*command, "-run-pass=post-RA-hazard-rec", "-o=-"],
        input="---\nname: pairs\nbody: |\n" + "".join(blocks) + "...\n",
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, [
        line for line in result.stderr.splitlines() if re.search("error|Bad|- instr", line)
    ][:8]
    return [
        sum(int(count) + 1 for count in re.findall(r"S_NOP (\d+)", block))
        + len(re.findall(r"V_NOP|V_MOV_B32_e32 killed|S_WAITCNT_DEPCTR", block))
        for block in result.stdout.split("  bb.")[1:]
    ]
