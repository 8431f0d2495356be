import functools
import json
import random
import re

import ml_dtypes
import numpy as np
import pytest

from analyzer import diff_isas, load_isa
from analyzer.diff.isa_diff import Entry
from analyzer.machine import RunError
from analyzer.machine.launching.waves import run_waves
from tests.helpers.commands import analyze
from tests.helpers.project import ROOT
from tests.helpers.random_state import edge_words, operation_of, words_of

WAVES = 4


@functools.cache
def diff(left, right):
    return diff_isas(load_isa(left), load_isa(right))


def names(difference, verdict):
    return {entry.left or entry.right for entry in difference.entries if entry.verdict == verdict}


@pytest.mark.parametrize(
    "entry",
    [
        ("s_andn1_saveexec_b64", "s_and_not0_saveexec_b64", "renamed"),
        ("s_add_u32", "s_add_co_u32", "renamed"),
        ("v_add_u32", "v_add_nc_u32", "renamed"),
        ("ds_read_b32", "ds_load_b32", "renamed"),
        ("global_load_dword", "global_load_b32", "renamed"),
        ("v_addc_co_u32", "v_add_co_ci_u32", "renamed"),  # No assembler knows this pair.
        ("v_cmp_eq_u32", "v_cmp_eq_u32", "same"),  # v_cmp_eq_i32 behaves alike too.
        ("v_fma_f32", "v_fma_f32", "same"),
        ("v_cmpx_lt_u32", "v_cmpx_lt_u32", "changed"),
        ("v_add_f16", "v_add_f16", "changed"),
        ("s_barrier", None, "removed"),
        ("s_store_dword", None, "removed"),
        ("ds_cmpst_b32", None, "removed"),  # ds_cmpstore_b32 takes its data the other way round.
        ("v_cvt_pk_f16_f32", None, "removed"),  # v_cvt_pk_rtz_f16_f32 rounds otherwise.
        ("s_endpgm_ordered_ps_done", None, "removed"),
        (None, "s_barrier_signal", "added"),
        (None, "s_barrier_wait", "added"),
        ("s_sethalt", "s_sethalt", "unknown"),
        ("s_sleep", "s_sleep", "unknown"),
    ],
)
def test_cdna4_against_rdna4(entry):
    assert Entry(*entry) in diff("cdna4", "rdna4").entries


def test_every_mnemonic_has_its_row():
    difference = diff("cdna4", "rdna4")
    assert sorted(entry.left for entry in difference.entries if entry.left) == list(difference.left.mnemonics)
    assert {entry.right for entry in difference.entries} - {None} == set(difference.right.mnemonics)
    for entry in difference.entries:
        assert bool(difference.changes(entry)) == (entry.verdict == "changed")
        assert difference.note(entry) or entry.verdict != "unknown"


def test_what_cdna4_gained_and_lost():
    difference = diff("cdna3", "cdna4")
    old, new = set(difference.left.mnemonics), set(difference.right.mnemonics)
    assert (names(difference, "added"), names(difference, "removed")) == (new - old, old - new)
    assert "v_mfma_f32_16x16x8_xf32" in old - new
    assert new - old >= {
        *("v_mfma_f32_16x16x32_f16", "v_mfma_f32_16x16x128_f8f6f4", "v_permlane16_swap_b32", "v_prng_b32"),
        *("ds_read_b64_tr_b16", "v_cvt_pk_bf16_f32", "v_bitop3_b32", "global_load_lds_dwordx4"),
    }
    changed = names(difference, "changed")
    assert "v_cvt_f32_fp8" in changed and all("fp8" in name or "bf8" in name for name in changed)


def test_a_change_is_shown():
    assert analyze("diff", "cdna4", "gfx1201", "V_ADD_F16_E32", "ds_load_b32").stdout == (
        "v_add_f16: changed\n"
        "  the left clears the upper half of a 16-bit result, and the right keeps it\n"
        "    with dst = 0x12345678, src0 = 0xbc00, src1 = 0x4200: dst becomes 0x4000 on the left, and "
        "0x12344000 on the\n      right\n"
        "  $dst[31:16], in v_add_f16.e32.w64\n"
        "    left   0\n"
        "    right  $dst[31:16]\n"
        "ds_read_b32 -> ds_load_b32: renamed\n"
    )
    (row,) = json.loads(analyze("diff", "cdna4", "rdna4", "v_cmpx_lt_u32", "--format", "json").stdout)
    assert (row["verdict"], row["detail"]) == ("changed", "VCC: only on the left")


def test_the_relations_can_be_queried_and_explained(tmp_path):
    rules = tmp_path / "mine.dl"
    rules.write_text('.decl gone(I: Instruction)\ngone(I) :- removed(I), starts_with("s_store", I).\n')
    result = analyze("diff", "cdna4", "rdna4", "--rules", rules, "--query", "gone(I)", "--format", "csv")
    assert result.stdout.split() == ["I", "s_store_dword", "s_store_dwordx2", "s_store_dwordx4"]
    assert analyze("diff", "cdna4", "rdna4", "--why", 'renamed("s_add_u32", _)').exit_code == 0
    assert analyze("diff", "cdna4", "rdna4", "--why", 'same("v_cmpx_lt_u32")').exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (("cdna4", "rdna9"), "unknown ISA 'rdna9'"),
        (("cdna4", "rdna4", "v_ad_f32"), "v_add_f32"),
        (("cdna4", "rdna4", "--only", "chnged"), "did you mean changed"),
        (("cdna4", "rdna4", "--query", "renamd(A, B)"), "renamed"),
        (("cdna4", "absent.xml"), "absent.xml"),
        (("cdna4", "cdna4", "--right-overlay", "absent"), "absent"),
    ],
)
def test_bad_input(arguments, shown):
    result = analyze("diff", *arguments)
    assert result.exit_code == 2 and shown in result.stderr


def shared_modifiers(chooser, noted, *variants):
    """Random values for the modifiers that both variants take."""
    limits = {
        "clamp": 2,
        "omod": 4,
        "op_sel": 16,
        "op_sel_hi": 8,
        "neg_lo": 8,
        "neg_hi": 8,
        "offset0": 9,
        "offset1": 9,
    }
    shared = frozenset.intersection(*(variant.modifiers for variant in variants)) - (
        {"clamp", "omod"} if noted else set()
    )
    chosen = {name: chooser.randrange(limits[name]) for name in sorted(shared & limits.keys())}
    for name in sorted(shared & {"neg", "abs"}):
        sources = [[variant.operand(f"src{bit}") for variant in variants] for bit in range(3)]
        able = sum(
            all(each and name in each.modifiers for each in both) << bit for bit, both in enumerate(sources)
        )
        chosen[name] = chooser.getrandbits(3) & able
    return chosen | ({"offset": 8 * chooser.randrange(32)} if "offset" in shared else {})


def random_states(chooser):
    """For an ALU instruction, and for one whose operands hold addresses."""
    state = {f"v{n}": edge_words(chooser, WAVES * 64).reshape(WAVES, 64) for n in range(84)}
    state |= {
        name: edge_words(chooser, WAVES) for name in (*(f"s{n}" for n in range(101)), "vcc_lo", "vcc_hi")
    }
    state |= {"exec": np.array([2**64 - 1, 0, chooser.getrandbits(64), chooser.getrandbits(64)], np.uint64)}
    state |= {"scc": np.array([0, 1, 1, 0]), "m0": 4}
    addresses = {
        "v80": 16 * (state["v80"] % 50),
        "v81": 0,
        "s88": 64,
        "s89": 0,
        "s90": 1024,
        "s91": 0,
        "s96": 16,
    }
    return state, state | addresses


def outcome(variant, target, modifiers, immediate, state, memory):
    data = memory.copy()
    try:
        module = operation_of(variant, target, modifiers, immediate)
        used = words_of(module) | {"exec", "scc", "m0", "vcc_lo", "vcc_hi"}
        end = run_waves(
            module,
            {name: state[name] for name in used & state.keys()},
            waves=WAVES,
            buffers={0: data},
            lds=memory.view(np.uint8),
            scratch=1152,
        )
    except RunError:
        return None
    return end, [data, end.lds, end.scratch]


def alike(left, right, mnemonic):
    """Two texts may name a sum's terms in either order, which decides only between two NaNs."""
    if np.array_equal(*np.broadcast_arrays(left, right)):
        return True
    dtype = {"bf16": ml_dtypes.bfloat16, "f16": np.float16, "f32": np.float32}[mnemonic.rpartition("_")[2]]
    return np.array_equal(left.view(dtype), right.view(dtype), equal_nan=True)


def test_the_examples_beside_the_rules():
    database = diff("cdna4", "rdna4").database
    text = (ROOT / "rules/diff/verdicts.dl").read_text()
    examples = re.findall(r"@(holds|fails) ([^(\n]+)(?=(?s:.*?)\.decl (\w+))", text)
    assert {name for _, _, name in examples} == set(re.findall(r"\.output (\w+)", text))
    for tag, words, relation in examples:
        terms = [word if word[0] in '_"' else f'"{word}"' for word in words.partition(" on ")[0].split()]
        assert bool(database.query(f"{relation}({', '.join(terms)})")) == (tag == "holds"), words


def test_every_same_and_renamed_pair_agrees_on_random_state():
    difference, chooser = diff("cdna4", "rdna4"), random.Random(3)
    isas, states, memory = (
        (difference.left, difference.right),
        random_states(chooser),
        edge_words(chooser, 2048),
    )
    ran, stuck, noted = set(), set(), difference.database.rows("output_modifiers_differ")
    for row in difference.query("faces(L, R, A, B), (same(L), L = R ; renamed(L, R))"):
        variants = [
            next(each for each in isa.semantics.catalog.variants(row[mnemonic]) if each.name == row[name])
            for isa, mnemonic, name in zip(isas, "LR", "AB", strict=True)
        ]
        state = states[any(operand.name in ("addr", "sbase") for operand in variants[0].operands)]
        given = (
            shared_modifiers(chooser, (row["L"], row["R"]) in noted, *variants),
            chooser.getrandbits(32),
            state,
            memory,
        )
        left, right = (outcome(each, isa.target, *given) for each, isa in zip(variants, isas, strict=True))
        assert (left is None) == (right is None), row
        (stuck if left is None else ran).add(row["L"])
        if left and right:
            for name in {*left[0].registers, *right[0].registers}:
                ends = [side[0].registers[name] for side in (left, right)]
                assert alike(*ends, row["L"]), (row, name, given[0])
            assert all(
                alike(*(each.view(np.uint32) for each in pair), row["L"])
                for pair in zip(left[1], right[1], strict=True)
            ), row
    assert ran | stuck == names(difference, "same") | names(difference, "renamed")
    # These jump to a random address.
    assert stuck <= {"s_setpc_b64", "s_swappc_b64", "s_rfe_b64"}
