"""Runs every compute opcode on random state, and holds the rules to what it does."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import analyzer
from analyzer.asm.model import Register
from analyzer.asm.reader import read_assembly
from analyzer.flow.operations import word_names
from analyzer.machine.faults import RunError
from analyzer.machine.helpers.mode import DEFAULT_MODE
from analyzer.machine.launching.waves import run_waves
from tests.helpers.llvm import TARGETS, sample_line
from tests.helpers.project import analyze, sampled
from tests.machine.operands import operand_words

# The second half of the waves start as the first do, but for the state that the rules say is not read.
WAVES = 12
HALF = WAVES // 2
BUFFER, SIZE = 0x10_0000, 2048
STATE = ("scc", "vcc", "exec", "m0", "mode")
# Of the variants beyond each opcode's own forms in the usual wave size, one in so many is run.
SAMPLING = 12
# The usual sample operands would give these no address, or a barrier that is not the workgroup's.
OPERANDS = {
    r"global_.*addtid": {"saddr": "s[0:1]"},
    r"s_barrier_(signal|init|join)": {"src0": "-1"},
    r"s_barrier_wait": {"imm": "-1"},
}

isa = cache(analyzer.load_isa)


@cache
def judged(name, relation):
    found = defaultdict(set)
    for subject, *rest in isa(name).database.rows(relation):
        found[subject].update(rest)
    return dict(found)


@cache
def random_registers(wave):
    random = np.random.default_rng(wave)

    def words(*shape):
        """Zeros and ones are common, or few tests would come out both ways."""
        plain = random.choice(np.array([0, 1, 2**32 - 1], np.uint32), shape)
        return np.where(random.random(shape) < 0.3, plain, random.integers(0, 2**32, shape, np.uint32))

    names = {f"{file}{number}": words(HALF, wave) for file in "va" for number in range(192)}
    names |= {f"s{number}": words(HALF) for number in range(96)}
    masks = random.integers(0, 2**wave, (2, HALF), np.uint64)
    masks[1, 0] = 2**wave - 1
    state = {"vcc": masks[0], "exec": masks[1], "scc": np.arange(HALF) % 2, "m0": 4 * np.arange(HALF)}
    first_half = {**names, **state, "mode": np.full(HALF, DEFAULT_MODE)}
    return {name: np.concatenate([values, values]) for name, values in first_half.items()}


def start_state(module, reads, writes):
    """Random, except that addresses lead somewhere."""
    operation, registers = module.instructions[0].operation, random_registers(module.wave)
    variant, lanes = operation.variant, 16 * (np.arange(module.wave) % 24)
    addresses = {
        "addr": [lanes + BUFFER * (variant.encoding in ("flat", "global")), 0],
        "sbase": [BUFFER, 0, SIZE, 0],
        "rsrc": [BUFFER, 0, SIZE, 0x27FAC],
        "soffset": [16],
        "saddr": [BUFFER, 0],
        "lds_addr": [lanes],
        "tile": [1, 0, BUFFER, 2**31],
        "shape": [0, 64 << 16, 4 << 16, 16 << 16, 4, 64, 0, 0],
    }
    if "pc" in writes:
        target = module.instructions[-1].address
        addresses |= {"src0": [target * (variant.operands[0].bits == 64), 0], "src1": [target, 0]}
    start = {name: registers[name] for name in STATE}
    for name, flipped in {"scc": 1, "vcc": 2**module.wave - 1, "m0": 4}.items():
        if name not in reads:
            start[name] = np.concatenate([start[name][:HALF], start[name][HALF:] ^ flipped])
    return start | operand_words(operation, addresses, registers)


def run(name, variant):
    """The operation, the state before and the state after."""
    special = next((text for pattern, text in OPERANDS.items() if re.match(pattern, variant.name)), {})
    line = sample_line(variant, name, **special)
    if variant.mnemonic == "s_barrier_wait":
        line = f"s_barrier_signal -1\n{line}"
    module = read_assembly(f"{line}\ns_nop 0\ns_nop 0", "test.s", name, wave=variant.wave)
    reads, writes = (judged(name, f"variant_{verb}").get(variant.name, ()) for verb in ("reads", "writes"))
    start = start_state(module, reads, writes)
    memory = np.random.default_rng(0).integers(0, 256, SIZE, np.uint8)
    after = run_waves(
        module, start, waves=WAVES, buffers={BUFFER: memory.copy()}, lds=memory, scratch=SIZE, max_steps=9
    )
    return module.instructions[0].operation, start, after


def chosen_variants(name):
    compute, target = judged(name, "is_compute"), isa(name).target
    variants = [variant for mnemonic in compute for variant in isa(name).semantics.catalog.variants(mnemonic)]
    variants.sort(key=lambda variant: variant.name)
    is_picked = np.random.default_rng(0).integers(0, SAMPLING, len(variants)) == 0
    return [
        variant
        for variant, picked in zip(variants, is_picked, strict=True)
        if picked or (variant.wave == target.default_wave and variant.flavour in ("", "returning", "lds"))
    ]


def faults(name, variant, seen_changing):
    """What the variant does that the rules deny."""
    try:
        operation, before, after = run(name, variant)
    except RunError as error:
        return [] if variant.mnemonic in judged(name, "cannot_run") else [str(error)]
    if variant.mnemonic in judged(name, "cannot_run"):
        return ["it runs"]
    changed = {register: after[register] != value for register, value in before.items()}
    changed = {register: lanes for register, lanes in changed.items() if lanes.any()}
    seen_changing.update(changed)
    allowed = set(judged(name, "variant_writes").get(variant.name, ()))
    for part in filter(None, (operation, operation.partner)):
        for role in judged(name, "variant_writes_operand").get(part.variant.name, ()):
            operand = part.operands[role]
            allowed.update([operand.file, *word_names(operand)] if isinstance(operand, Register) else ())
    if any(node.value == "SGPR" for node in isa(name).semantics.bound(variant).body.walk()):
        allowed.update(register for register in changed if register[1:].isdigit() and register[0] == "s")
    found = [f"it changes {register}" for register in changed.keys() - allowed]
    if variant.mnemonic not in judged(name, "is_memory"):
        results = changed.keys() - {"scc", "vcc", "m0"}
        differing = [
            register for register in results if (after[register][:HALF] != after[register][HALF:]).any()
        ]
        found += [f"{register} depends on state that it should not read" for register in differing]
    if variant.mnemonic in judged(name, "exec_masked"):
        inactive = before["exec"][:, None] >> np.arange(variant.wave, dtype=np.uint64) & 1 == 0
        touched = [
            register for register, lanes in changed.items() if lanes.ndim == 2 and lanes[inactive].any()
        ]
        found += [f"it changes inactive lanes of {register}" for register in touched]
    return found


@pytest.mark.parametrize("name", sampled(TARGETS, 8))
def test_each_opcode_runs_and_changes_only_what_the_rules_say(name):
    seen_changing = set()
    found = {variant.name: faults(name, variant, seen_changing) for variant in chosen_variants(name)}
    assert {variant: causes for variant, causes in found.items() if causes} == {}
    assert seen_changing >= {"scc", "vcc", "exec", "mode"}


@pytest.mark.parametrize("name", TARGETS)
def test_at_least_95_percent_of_compute_opcodes_run(name):
    compute = judged(name, "is_compute").keys()
    assert len(compute) > 0.85 * len(isa(name).mnemonics)
    assert len(compute - judged(name, "cannot_run").keys()) >= 0.95 * len(compute)


def test_the_report_names_those_that_do_not_run():
    report = analyze("report").stdout
    assert re.search(r"runs [\d,]+ of [\d,]+ compute opcodes \(9[5-9]\.\d%\)", report)
    assert all(mnemonic in report for mnemonic in judged("cdna4", "cannot_run"))
