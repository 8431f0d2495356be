"""Each row of the algebraic relations, against runs on random state. A sample, and all in a sweep."""

import numpy as np
import pytest

from analyzer import load_isa
from analyzer.datalog import Database
from analyzer.isa.behaviours.cases import export_cases
from analyzer.machine.helpers.mode import mode_register
from analyzer.report.proofs import render
from tests.helpers.clingo_oracle import solve
from tests.isa.experiments import CASES, Bench, bench_of, load, rows, runnable, settings, some

# Flushing and rounding down, where the default keeps denormals and rounds to nearest.
OTHER_MODE = {"mode": mode_register({"float_round_mode_32": 2, "float_round_mode_16_64": 2})}


def mirrors(target, name, other, first, second):
    """Whether `other` does with the two sources exchanged what `name` does."""
    for modifiers in settings(runnable(target)[name]):
        ours, theirs = bench_of(target, name, modifiers), bench_of(target, other, modifiers)
        state, exchanged = ours.exchanged(first, second)
        for mode in ({}, OTHER_MODE) if ours.has_floats else ({},):
            if not ours.same(ours.run(state | mode), theirs.run(exchanged | mode)):
                return False
    return True


@pytest.mark.parametrize(("target", "count"), CASES)
def test_sources_that_commute_do(target, count):
    pairs = some((row for row in rows(target, "commutes") if row[1] < row[2]), count)
    assert [(name, a, b) for name, a, b in pairs if not mirrors(target, name, name, a, b)] == []


@pytest.mark.parametrize(("target", "count"), CASES)
def test_swapped_opcodes_mirror_each_other(target, count):
    pairs = some((row for row in rows(target, "swapped_opcode") if row[2] < row[3]), count)
    assert [row for row in pairs if not mirrors(target, *row)] == []


@pytest.mark.parametrize(
    ("name", "other", "first", "second"),
    [
        ("v_fma_f32", "v_fma_f32", "src0", "src2"),
        ("s_min_i32", "s_min_i32", "src0", "src1"),
        ("v_bitop3_b32", "v_bitop3_b32", "src0", "src1"),
        ("v_cmp_lt_f32", "v_cmp_ge_f32", "src0", "src1"),
    ],
)
def test_the_experiment_sees_a_false_law(name, other, first, second):
    assert not mirrors("cdna4", name, other, first, second)


def negates(target, name, other):
    ours, theirs = bench_of(target, name), bench_of(target, other)
    some_lanes = {"exec": 0x0FF0F0F0_33333355 & (1 << ours.variant.wave) - 1}
    masks = ours.generator.choice(np.array([0, 1, 1 << 31], np.uint64), ours.waves)
    start = {"vcc_lo": masks, "vcc_hi": 0, "exec": masks[::-1]} if "branch" in name else some_lanes
    a, b = ours.run(start), theirs.run(ours.state | start)
    place = "s101" if "branch" in name else "exec" if "cmpx" in name else "dst" if "dst" in a else "scc"
    lanes = some_lanes["exec"]
    apart = {
        "s101": 7,
        "scc": 1,
        "exec": lanes,
        "dst": [lanes & 0xFFFFFFFF, lanes >> 32][: a[place].shape[-1]],
    }
    return np.all(a[place] ^ b[place] == np.array(apart[place], np.uint64))


@pytest.mark.parametrize(("target", "count"), CASES)
def test_negated_opcodes_give_opposite_answers(target, count):
    pairs = some((row for row in rows(target, "negated_opcode") if row[0] < row[1]), count)
    assert [row for row in pairs if not negates(target, *row)] == []
    assert not negates(target, "v_cmp_lt_f32", "v_cmp_ge_f32")


@pytest.mark.parametrize(("target", "count"), CASES)
def test_identity_values_keep_the_other_source(target, count):
    def keeps(name, role, value, kept):
        bench = bench_of(target, name)
        state = bench.holding(role, value)
        return np.array_equal(bench.plain(bench.run(state)["dst"]), bench.plain(bench.value(kept)))

    assert [row for row in some(rows(target, "identity_value"), count) if not keeps(*row)] == []
    assert not keeps("v_add_f32", "src1", 0, "src0")


@pytest.mark.parametrize(("target", "count"), CASES)
def test_absorbing_values_decide_the_result(target, count):
    def decides(name, role, value, result):
        bench = bench_of(target, name)
        found = bench.plain(bench.run(bench.holding(role, value))["dst"])
        return np.all(
            found == bench.plain(np.array([result & 0xFFFFFFFF, result >> 32], np.uint32)[: bench.size])
        )

    assert [row for row in some(rows(target, "absorbing_value"), count) if not decides(*row)] == []
    assert not decides("v_mul_f32", "src0", 0, 0)


def runs_of(target, relation):
    masks = {}
    for name, role, first, count in rows(target, relation):
        masks[name, role] = masks.get((name, role), 0) | (1 << count) - 1 << first
    return masks


def outside(bench, role, mask):
    return np.array([~mask >> 32 * n & 0xFFFFFFFF for n in range(len(bench.words[role]))], np.uint32)


@pytest.mark.parametrize(("target", "count"), CASES)
def test_bits_that_are_not_read_never_matter_and_the_unwritten_stay(target, count):
    reads, writes = runs_of(target, "reads_bits"), runs_of(target, "writes_bits")
    partial = [
        (name, role, is_read)
        for is_read, masks in ((True, reads), (False, writes))
        for (name, role), mask in masks.items()
        if name in runnable(target)
        and (operand := runnable(target)[name].operand(role)).kinds & {"vgpr", "sgpr"}
        if mask != (1 << 32 * operand.registers) - 1 and not (is_read and operand.direction != "in")
    ]
    assert len(partial) > 300
    for name, role, is_read in some(partial, count):
        bench = Bench(target, runnable(target)[name], samples=512)
        mask = outside(bench, role, (reads if is_read else writes)[name, role])
        if is_read:
            flipped = {
                word: bench.state[word] ^ bits for word, bits in zip(bench.words[role], mask, strict=True)
            }
            assert bench.same(bench.run(), bench.run(flipped)), (name, role)
        else:
            assert not np.any((bench.run()[role] ^ bench.value(role)) & mask), (name, role)


def test_both_engines_and_clingo_derive_the_same_laws():
    isa, program = load("cdna4"), load("cdna4").database.program
    names = [
        "v_min_i32",
        "s_add_i32",
        "s_and_b32",
        "v_cmp_lt_u32",
        "v_cmp_gt_u32",
        "v_cmp_ge_u32",
        "s_mul_i32",
    ]
    few = export_cases(isa.semantics, map(isa.semantics.catalog.variants, names))
    native, stepped = (
        Database(program, few, engine=each, parent=isa.database) for each in ("native", "pydatalog")
    )
    given = {
        name: [row for row in isa.database.rows(name) if str(row[0]).partition(".")[0] in names]
        for name in ("effect", "variant_operand", "variant_encoding")
    }
    wanted = ["commutes", "swapped_opcode", "negated_opcode", "identity_value", "absorbing_value"]
    answers = solve(program, few | given, wanted, target=isa.target)
    for name in wanted:
        assert native.rows(name) == stepped.rows(name) == answers[name] != set(), name


@pytest.mark.sweep
def test_trees_are_of_one_class_if_only_their_order_differs(tmp_path):
    texts = {"s_add_u32": "S0.u32 + S1.u32", "s_and_b32": "S1.u32 + S0.u32", "s_or_b32": "S1.u32 - S0.u32"}
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts/mine.pseudo").write_text(
        "".join(f"@instruction {name}\n@erratum a test\nD0.u32 = {text}\n" for name, text in texts.items())
    )
    found = load_isa(overlays=tmp_path).query(
        'tree("s_add_u32", _A), node_class(_A, _Class), node_class(_B, _Class), tree(I, _B)'
    )
    assert [row["I"] for row in found] == ["s_add_u32", "s_and_b32", "v_add_u32"]


def test_checks_and_reports_never_wait_for_behaviours():
    strata = load("cdna4").with_checks.database.program.strata
    assert "behaviour" in strata["commutes"].inputs
    for name in (
        "finding",
        "property",
        "opcode_class",
        "coexec",
        "implicit_read",
        "cannot_run",
        "reads_mode",
    ):
        assert "behaviour" not in strata[name].inputs, name


@pytest.mark.sweep
def test_a_proof_of_a_law_shows_the_behaviours():
    isa = load("cdna4")
    proof = render(isa.why('swapped_opcode("v_sub_u32", "v_subrev_u32", _, _)'), isa.describe)
    assert "$src1 - $src0" in proof
