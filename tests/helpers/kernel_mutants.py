"""Seeded changes to a kernel's text, and a judge of them that owes nothing to `compare`."""

import itertools
import random
import re
from typing import NamedTuple

import numpy as np

from analyzer import AnalyzerError, Kernel
from analyzer.asm.reader import read_assembly
from analyzer.codegen import generate
from examples.kernels import cases
from tests.helpers.random_conditionals import INPUTS, random_case

_CODE = re.compile(r"\s+((?:[sv]|ds|global|buffer|flat)_\w+)([^;/]*)")
_IDLE = ("s_delay_alu", "s_clause", "s_endpgm", "s_code_end", "s_sendmsg")
_REGISTER = re.compile(r"\b([vs])(\d+)\b|\b([vs])\[(\d+):(\d+)\]")
_NUMBER = re.compile(r"(?<![\w.\[])(?<!\d:)-?(?:0x[0-9a-f]+|\d+)(?![\w.\]:])")
_KINDRED = [
    "add sub subrev mul min max",
    "and or xor xnor",
    "lshlrev lshrrev ashrrev",
    "lshl lshr ashr",
    "lt le gt ge eq ne lg neq",
    "u32 i32 f32",
    "u16 i16 f16",
    "lo hi",
    "execz execnz",
    "scc0 scc1",
    "vccz vccnz",
    "rcp sqrt rsq",
    "ubyte sbyte ushort",
    "u8 i8 u16",
    "addc subb",
    "fmac mul",
    "u24 i24",
]
KINDS = ("opcode", "operand", "constant", "order")
FAULTS = ("FALSE PROOF", "BAD WITNESS")
_STEPS = 60_000
# Buffers that decide addresses or the count of a loop.
KEPT = {"collatz": [0], "nested_if": [0], "histogram": [0]}


class Mutant(NamedTuple):
    line: int
    text: str


def mutant(text, kind, seed):
    """One opcode, operand or constant is changed, or two lines that are near change places."""
    rng, lines = random.Random(seed), text.split("\n")
    code = [n for n, line in enumerate(lines) if (found := _CODE.match(line)) and found[1] not in _IDLE]
    while True:
        at, changed = rng.choice(code), list(lines)
        if kind == "order":
            other = code[min(code.index(at) + rng.choice([1, 1, 1, 2, 3]), len(code) - 1)]
            changed[at], changed[other] = lines[other], lines[at]
        else:
            mnemonic, operands = _CODE.match(lines[at]).groups()
            change = {"opcode": _opcode, "operand": _operand, "constant": _constant}[kind]
            changed[at] = "\t" + "".join(change(rng, mnemonic, operands, text))
        if [line.split(";")[0].split() for line in changed] != [line.split(";")[0].split() for line in lines]:
            return Mutant(at + 1, "\n".join(changed))


def _opcode(rng, mnemonic, operands, _text):
    parts = mnemonic.split("_")
    at = rng.randrange(len(parts))
    kin = [word for words in map(str.split, _KINDRED) if parts[at] in words for word in words]
    parts[at] = rng.choice(kin or [parts[at]])
    return "_".join(parts), operands


def _operand(rng, mnemonic, operands, text):
    """Another register that the kernel uses, or two operands exchanged."""
    if len(parts := operands.split(",")) > 2 and rng.random() < 0.3:
        at = rng.randrange(1, len(parts) - 1)
        parts[at : at + 2] = parts[at + 1], parts[at]
        return mnemonic, ",".join(parts)

    def shape(found):
        return found[1] or (found[3], int(found[5]) - int(found[4]))

    if not (registers := list(_REGISTER.finditer(operands))):
        return mnemonic, operands
    old = rng.choice(registers)
    new = rng.choice([each[0] for each in _REGISTER.finditer(text) if shape(each) == shape(old)])
    return mnemonic, operands[: old.start()] + new + operands[old.end() :]


def _constant(rng, mnemonic, operands, _text):
    if not (numbers := list(_NUMBER.finditer(operands))):
        return mnemonic, operands
    old = rng.choice(numbers)
    value = int(old[0], 0)
    new = rng.choice([value + 1, value - 1, value + 4, value * 2, value ^ 1 << rng.randrange(32), 0])
    return mnemonic, operands[: old.start()] + str(new) + operands[old.end() :]


def _contents(rng, like, turn):
    """Random bits, small numbers, or a few extreme patterns."""
    size = like.itemsize
    bits = rng.integers(2 ** (8 * size), size=like.shape, dtype=f"u{size}")
    top = 1 << 8 * size - 1
    if turn % 4 == 0:
        return bits.view(like.dtype)
    if turn % 4 == 1:
        return (
            (rng.standard_normal(like.shape) * rng.choice([1, 4, 1000])).astype(np.float32).astype(like.dtype)
        )
    if turn % 4 == 2:
        return (bits >> rng.integers(8 * size, size=like.shape, dtype=bits.dtype)).view(like.dtype)
    edges = np.array([0, 1, 2, top - 1, top, top + 1, 2 * top - 2, 2 * top - 1], bits.dtype)
    if like.dtype.kind == "f":
        edges = np.append(edges, np.array([1, -1, np.inf, -np.inf], like.dtype).view(bits.dtype))
    return rng.choice(edges, like.shape).view(like.dtype)


def results(kernel, grid, block, args, **options):
    """The buffers' bytes after a run, with all NaNs alike; or None if it faults."""
    args = [each.copy() if isinstance(each, np.ndarray) else each for each in args]
    try:
        kernel.launch(grid, block, args, max_steps=_STEPS, **options)
    except AnalyzerError:
        return None
    buffers = [each for each in args if isinstance(each, np.ndarray)]
    return [
        (np.where(each != each, np.nan, each) if each.dtype.kind == "f" else each).tobytes()
        for each in buffers
    ]


def tells_apart(first, second, grid, block, args, keep=(), tries=16):
    """Whether some input does, with poisoned registers, late loads and shuffled waves among the tries."""
    rng = np.random.default_rng(12345)
    for turn in range(tries):
        with np.errstate(all="ignore"):
            given = [
                _contents(rng, each, turn) if isinstance(each, np.ndarray) and number not in keep else each
                for number, each in enumerate(args)
            ]
        options = {
            "poison": turn % 3 == 0,
            "late_loads": turn < 2,
            "shuffle": turn if turn % 5 == 1 else None,
        }
        if results(first, grid, block, given, **options) != results(second, grid, block, given, **options):
            return True
    return False


def judged(first, second, grid, block, args, keep=()):
    """The verdict of `compare`, or one of `FAULTS`; and what it said besides."""
    result = first.compare(second, grid, block, args, keep=keep, max_steps=_STEPS, timeout=2, tests=6)
    if witness := result.witness:
        ours, theirs = (
            results(each, grid, block, witness.args, **witness.options) for each in (first, second)
        )
        return "different" if ours != theirs else "BAD WITNESS", str(witness)
    if tells_apart(first, second, grid, block, args, keep):
        return "FALSE PROOF" if result.verdict == "proved" else "tested, but differs", result.reason
    return result.verdict, result.reason


def _judged_change(text, kind, seed, *launch):
    """Of the first change that still assembles."""
    attempts = itertools.count()
    while True:
        line, changed = mutant(text, kind, f"{seed} {next(attempts)}")
        try:
            other = Kernel(read_assembly(changed, "mutant.s"))
        except AnalyzerError:
            continue
        outcome, remark = judged(Kernel(read_assembly(text, "original.s")), other, *launch)
        return kind, outcome, f"line {line}, {' '.join(changed.splitlines()[line - 1].split())}: {remark}"


def judged_mutant(seed):
    """Of an example kernel. Any 168 seeds in a row cover every kernel, target and kind of change."""
    names, targets = list(cases.KERNELS), list(cases.WAVE)
    case = cases.make(names[seed % len(names)], targets[seed % len(targets)])
    kind = KINDS[seed // (len(names) * len(targets)) % len(KINDS)]
    launch = case.grid, case.block, case.args, KEPT.get(case.name, ())
    return _judged_change(case.asm_path.read_text(), kind, seed, *launch)


def judged_program_mutant(seed):
    """Of a random program of conditionals, whose masks and branches depend on the data."""
    case, target = random_case(seed // len(KINDS)), ("cdna4", "rdna4")[seed // len(KINDS) % 2]
    # Few statements are then dead, and no long division drowns the conditionals.
    program = case.text.replace("out = ", "out += ").replace("/", "-").replace("%", "^")
    args = [*np.zeros((INPUTS + 1, 69), np.uint32)]
    return _judged_change(generate(program, target, case.mode), KINDS[seed % len(KINDS)], seed, 1, 69, args)
