"""Small programs for the reader's tests, LLVM's tools, and what two readings of one program must share."""

import subprocess

import pytest

from analyzer.asm.model import Constant, Label
from analyzer.asm.reader import read_assembly
from analyzer.errors import InputError
from tests.helpers.project import ROOT, tool

KERNELS = ROOT / "examples" / "kernels"
PROCESSORS = ("gfx942", "gfx950", "gfx1100", "gfx1150", "gfx1201", "gfx90a", "gfx1030", "gfx1250")


def read(text, isa="cdna4", **options):
    return read_assembly(text, "test.s", isa, **options)


def operation(line, isa="cdna4", **options):
    return read(line, isa, **options).instructions[0].operation


def texts(module):
    return [instruction.text for instruction in module.instructions]


def failure(text, isa="cdna4", **options):
    with pytest.raises(InputError) as caught:
        read(text, isa, **options)
    return caught.value


def run(program, *arguments, stdin=None):
    command = [tool(program), *map(str, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def assemble_file(source, processor, output, *options):
    run(
        "llvm-mc-22",
        "-triple=amdgcn-amd-amdhsa",
        f"-mcpu={processor}",
        "-filetype=obj",
        *options,
        source,
        "-o",
        output,
    )
    return output


def meaning(operation, base=0):
    """An operation without the names that only source text has."""
    if operation is None:
        return None
    operands = {}
    for role, value in operation.operands.items():
        if isinstance(value, Label):
            value = Label(value.address - base, value.words)
        elif isinstance(value, Constant):
            value = value._replace(symbol="")
        elif hasattr(value, "half"):
            value = value._replace(half="")
        operands[role] = value
    return operation.variant.name, operands, dict(operation.modifiers), meaning(operation.partner)


def code(module):
    base = module.instructions[0].address
    return [(item.address - base, item.size, meaning(item.operation, base)) for item in module.instructions]


def launch_facts(module):
    """An object holds register counts only in whole blocks, and does not say whether VCC is reserved."""
    rounded = (
        "next_free_vgpr",
        "next_free_sgpr",
        "reserve_vcc",
        "reserve_xnack_mask",
        "reserve_flat_scratch",
    )
    base = module.instructions[0].address
    return [
        (
            kernel.name,
            kernel.entry - base,
            kernel.arguments,
            {field: value for field, value in kernel.descriptor.items() if field not in rounded},
        )
        for kernel in module.kernels
    ]
