"""Holds rules/isa/bit_flow.dl and branches.dl to what the interpreter does."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import analyzer
from analyzer.asm.reader import read_assembly
from analyzer.flow.operations import word_names
from analyzer.machine.launching.waves import run_waves
from analyzer.machine.runtime.cohort import is_vector_register
from tests.helpers.llvm import TARGETS, sample_line

WAVES = 48
FUNCTIONS = {
    "copy": lambda a: a,
    "not": lambda a: ~a,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "and_not": lambda a, b: a & ~b,
    "or_not": lambda a, b: a | ~b,
}

isa = cache(analyzer.load_isa)


def judged(name, relation):
    """The rows of a relation, by variant."""
    found = defaultdict(list)
    for variant, *rest in sorted(isa(name).database.rows(relation)):
        found[variant].append(rest)
    catalog = isa(name).semantics.catalog
    return [
        (next(each for each in catalog.variants(variant.split(".")[0]) if each.name == variant), rows)
        for variant, rows in found.items()
    ]


class Trial:
    """One instruction, with random values in its register operands."""

    def __init__(self, name, variant):
        self.module = read_assembly(sample_line(variant, name), "test.s", name, wave=variant.wave)
        self.random = np.random.default_rng(variant.opcode)
        operands = self.module.instructions[0].operation.operands
        self.words = {role: word_names(each) for role, each in operands.items() if hasattr(each, "file")}
        self.start = {word: self.drawn(word) for words in self.words.values() for word in words}
        self.start |= {"scc": np.arange(WAVES) % 2, "exec_lo": self.drawn("s0"), "exec_hi": self.drawn("s0")}

    def drawn(self, word):
        """Often small or all ones, so that carries go far and shifts keep something."""
        shape = (WAVES, self.module.wave) if is_vector_register(word) else WAVES
        plain = self.random.choice(np.array([0, 1, 5, 2**32 - 1], np.uint32), shape)
        return np.where(
            self.random.random(shape) < 0.4, plain, self.random.integers(0, 2**32, shape, np.uint32)
        )

    def result(self, word, **changed):
        return run_waves(self.module, self.start | changed, waves=WAVES)[self.words["dst"][word]]

    def changes(self, role, word, result_word):
        source = self.words[role][word]
        return (self.result(result_word) != self.result(result_word, **{source: self.drawn(source)})).any()


@pytest.mark.parametrize("name", TARGETS)
def test_a_word_that_is_ignored_never_changes_the_result(name):
    jumps = {inst for inst, _ in isa(name).database.rows("control_flow")}
    wrong, tried, others_change = [], 0, 0
    for variant, rows in judged(name, "word_ignored"):
        if variant.mnemonic not in jumps:
            trial = Trial(name, variant)
            for role, word, _, result_word in rows:
                wrong += [(variant.name, role, word)] * int(trial.changes(role, word, result_word))
                others_change += trial.changes(role, word, word)
                tried += 1
    assert wrong == []
    assert tried > 60 and others_change > tried / 3


@pytest.mark.parametrize("name", TARGETS)
def test_the_low_word_of_wide_arithmetic_ignores_the_high_words(name):
    multiply = "v_mad_co_u64_u32" if name == "rdna4" else "v_mad_u64_u32"
    for mnemonic, role in [(multiply, "src2"), ("v_lshlrev_b64", "src1"), ("s_lshl_b64", "src0")]:
        rows = isa(name).query(f'variant(V, "{mnemonic}"), word_flows(V, "{role}", From, "dst", To)')
        assert {(row["From"], row["To"]) for row in rows} == {(0, 0), (0, 1), (1, 1)}


@pytest.mark.parametrize("name", TARGETS)
def test_bitwise_functions_are_what_runs(name):
    seen = set()
    for variant, ((function,),) in judged(name, "bitwise_function"):
        trial = Trial(name, variant)
        sources = [trial.start[trial.words[role][0]] for role in ("src0", "src1") if role in trial.words]
        assert (trial.result(0) == FUNCTIONS[function](*sources)).all(), variant.name
        seen.add(function)
    assert seen == FUNCTIONS.keys()


@pytest.mark.parametrize("name", TARGETS)
def test_a_branch_is_taken_when_the_rules_say(name):
    found = judged(name, "branch_taken_when")
    for variant, ((state, value),) in found:
        register = "s4, " * (len(variant.operands) > 1)
        text = f"{variant.mnemonic} {register}over\ns_mov_b32 s0, 1\nover: s_nop 0"
        module = read_assembly(text, "test.s", name, wave=variant.wave)
        values = [0, 1] if state == "scc" else [0, 1, 1 << variant.wave - 1]
        taken = run_waves(module, {state: values}, waves=len(values))["s0"] == 0
        assert list(taken) == [(each == 0) == (value == "zero") for each in values], variant.name
    assert len({tuple(rows[0]) for _, rows in found}) == 6


@pytest.mark.parametrize("name", TARGETS)
def test_which_instructions_move_bits(name):
    moved = defaultdict(set)
    for variant, rows in judged(name, "moves_bits"):
        for role, use in rows:
            moved[use, role].add(variant.mnemonic)
    halves = {each for each in isa(name).mnemonics if each.startswith("s_pack_") or each == "v_pk_mov_b32"}
    joining = {"v_perm_b32", "v_alignbit_b32", "v_alignbyte_b32", "v_pack_b32_f16", *halves}
    assert moved == {
        ("merge", "src0"): joining,
        ("merge", "src1"): {"v_bfi_b32", *joining},
        ("merge", "src2"): {"v_bfi_b32"},
        ("part", "src0"): {"s_lshr_b32", "s_lshr_b64", "s_bfe_u32", "s_bfe_u64", "v_bfe_u32"},
        ("part", "src1"): {"v_lshrrev_b16", "v_lshrrev_b32", "v_lshrrev_b64"}
        | {"v_dual_lshrrev_b32"} & set(isa(name).mnemonics),
    }
