"""The derived relations against LLVM 22's flags, which owe nothing to AMD's pseudocode."""

import csv
from fnmatch import fnmatch
from functools import cache

import pytest

import analyzer
from tests.helpers.llvm import ORACLE_TARGETS as TARGETS
from tests.helpers.llvm import oracle_opcode
from tests.helpers.project import ORACLES

FORKS = "s_cbranch_?_fork s_cbranch_join"

# LLVM's column: the query that should give the same (I, F), and the mnemonics that differ, with the reason.
NO_DATA = {
    "s_wakeup s_waitcnt_*cnt s_wait_asynccnt s_wait_tensorcnt": "they move no data",
    "s_*prefetch_data* s_prefetch_inst* *_prefetch_b8": "a prefetch changes no value",
}
COMPARISONS = {
    "use_scc": (
        'implicit_read(I, F, "scc")',
        {"s_barrier_signal_isfirst": "it only sets SCC; LLVM reads it to keep a value for a failed signal"},
    ),
    "def_scc": (
        'implicit_write(I, F, "scc")',
        {"s_setvskip": "LLVM marks its whole encoding as writing SCC"},
    ),
    "use_vcc": ('implicit_read(I, F, "vcc")', {}),
    "def_vcc": ('implicit_write(I, F, "vcc")', {}),
    "def_exec": ('implicit_write(I, F, "exec")', {FORKS: "LLVM has no flags for them, and never emits them"}),
    "may_load": (
        "variant_loads(V, _), variant(V, I), variant_form(V, F)",
        NO_DATA,
    ),
    "may_store": (
        'variant_stores(V, _), variant(V, I), variant_form(V, F), variant_flavour(V, "")',
        {**NO_DATA, "tensor_stop": "it only ends transfers"},
    ),
    "is_branch is_call": (
        "is_branch(I)",
        {
            FORKS: "LLVM has no flags for them, and never emits them",
            "s_trap s_rfe_*": "they enter and leave the trap handler, outside LLVM's control flow graph",
        },
    ),
    "is_conditional_branch": (
        'control_flow(I, "conditional")',
        {"s_cbranch_i_fork": "LLVM has no flags for it, and never emits it"},
    ),
    "is_call": ('control_flow(I, "call"); control_flow(I, "indirect_call")', {}),
    "is_return": ('control_flow(I, "end")', {}),
    "trans": ('opcode_class(I, "valutrans")', {}),
    "mai": (
        'opcode_class(I, "mfma"); opcode_class(I, "accvgprread"); opcode_class(I, "accvgprwrite")',
        {},
    ),
    "wmma": ('opcode_class(I, "wmma")', {}),
    "swmmac": ('opcode_class(I, "swmmac")', {}),
    "dot": ('opcode_class(I, "dlop")', {"v_dual_dot2acc_*": "LLVM leaves the flag off dual-issue halves"}),
    "smem": ('opcode_class(I, "smem")', {}),
    "ds ldsdir": ('opcode_class(I, "lds")', {}),
    "vmem": ('coexec(I, "VMEM")', {}),
}


@cache
def oracle(target):
    with (ORACLES / f"llvm22/{target}.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def differences(target, columns):
    rows = analyzer.load_isa(target).query(COMPARISONS[columns][0])
    ours = {(row["I"], row.get("F")) for row in rows}
    return {
        row["mnemonic"]
        for row in oracle(target)
        if any(row[column] == "1" for column in columns.split())
        != bool({(row["mnemonic"], row["form"]), (row["mnemonic"], None)} & ours)
    }


def excused(columns):
    return [pattern for patterns in COMPARISONS[columns][1] for pattern in patterns.split()]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("columns", COMPARISONS)
def test_relation_equals_llvm(target, columns):
    patterns = excused(columns)
    left = [name for name in differences(target, columns) if not any(fnmatch(name, p) for p in patterns)]
    assert sorted(left) == []


@pytest.mark.parametrize("columns", COMPARISONS)
def test_every_exception_is_needed(columns):
    differing = set().union(*(differences(target, columns) for target in TARGETS))
    assert [p for p in excused(columns) if not any(fnmatch(name, p) for name in differing)] == []


@pytest.mark.parametrize("target", TARGETS)
def test_opcode_numbers_and_sizes_are_llvms(target):
    database = analyzer.load_isa(target).database
    numbers = {
        (row["mnemonic"], row["form"], row["encoding"].lower(), oracle_opcode(target, row))
        for row in oracle(target)
    }
    sizes = {(row["mnemonic"], row["form"], len(row["bytes"]) // 2) for row in oracle(target)}
    known = {row[:2] for row in sizes}
    assert {row for row in database.rows("opcode") if row[:2] in known} == numbers
    assert {row for row in database.rows("instruction_size") if row[:2] in known} == sizes


# What LLVM marks `is_commutable`, which to it also means that another opcode takes the sources exchanged.
NOT_COMMUTING = {
    "s_m??_?32": "s_min and s_max set SCC to which source was chosen",
    "s_addk*_i32 s_mulk_i32": "the other source is a 16-bit immediate, which no register can be",
    "v_?sh?rev_?32": "the opcodes with the sources the other way round left the hardware with GCN 3",
    "v_pk_mov_b32": "it takes the low half from one source and the high half from the other",
    "v_interp_p*_f16": "one factor is an attribute, which no register can be",
}


@pytest.mark.parametrize(
    "target", [each if each == "cdna4" else pytest.param(each, marks=pytest.mark.sweep) for each in TARGETS]
)
def test_what_llvm_commutes_has_a_row_or_a_reason(target):
    rows = analyzer.load_isa(target).query("commutes(I, _, _); swapped_opcode(I, _, _, _)")
    left_out = {row["mnemonic"] for row in oracle(target) if row["is_commutable"] == "1"} - {
        row["I"] for row in rows
    }
    patterns = " ".join(NOT_COMMUTING).split()
    assert [name for name in left_out if not any(fnmatch(name, p) for p in patterns)] == []
    assert target != "cdna4" or all(any(fnmatch(name, p) for name in left_out) for p in patterns[:-1])
