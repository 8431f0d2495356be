import json
import random
import re

import numpy as np
import pytest
import z3

from analyzer import load_isa
from analyzer.asm.reader import read_assembly
from analyzer.errors import InputError, LimitError
from analyzer.machine.launching.waves import run_waves
from analyzer.prove.composition import Composition, initial
from analyzer.prove.formulas import Formulas
from analyzer.prove.sequences import MAX_INSTRUCTIONS, prove_sequences
from analyzer.prove.solver import Deadline, find_model
from tests.helpers.commands import analyze
from tests.helpers.random_state import edge_words, operation_of

SWAP = "v_xor_b32 v0, v0, v1; v_xor_b32 v1, v0, v1; v_xor_b32 v0, v0, v1"
LONG_SUM = "v_add_co_u32 v0, vcc, v2, v4; v_addc_co_u32 v1, vcc, v3, v5, vcc"
RARE = "v_cmp_eq_u32 vcc, 0x12345, v1; v_cndmask_b32 v0, 0, 1, vcc"


def prove(left, right, isa="cdna4", **options):
    return prove_sequences(left.replace(";", "\n"), right.replace(";", "\n"), isa, **options)


def test_a_shift_and_a_product_differ_in_scc_alone():
    result = analyze("equiv", "s_lshl_b32 s0, s1, 1", "s_mul_i32 s0, s1, 2", "--prove", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["proved"], report["differences"]) == (1, False, ["scc"])
    assert [(place["name"], place["proved"]) for place in report["places"]] == [("s0", True), ("scc", False)]
    assert (report["counterexample"], report["values"]) == ({"s1": 1}, [1, 0])


@pytest.mark.parametrize(
    ("left", "right", "options"),
    [
        ("s_lshl_b32 s0, s1, 1", "s_mul_i32 s0, s1, 2", {"ignore": ["SCC"]}),
        ("v_lshlrev_b32 v0, 1, v1", "v_add_u32 v0, v1, v1", {}),
        ("v_mul_f32 v0, 2.0, v1", "v_add_f32 v0, v1, v1", {}),
        ("v_add_f32 v0, v1, v2", "v_add_f32 v0, v2, v1", {}),
        ("v_sub_f32 v0, v1, v2", "v_subrev_f32 v0, v2, v1", {}),
        ("v_cmp_lt_f32 vcc, v1, v2", "v_cmp_gt_f32 vcc, v2, v1", {}),
        (
            "v_cmp_lt_u32 vcc, v1, v2; v_cndmask_b32 v0, v2, v1, vcc",
            "v_min_u32 v0, v1, v2",
            {"ignore": ["vcc"]},
        ),
        (LONG_SUM, "v_lshl_add_u64 v[0:1], v[2:3], 0, v[4:5]", {"ignore": ["vcc"]}),
        (SWAP, "v_swap_b32 v0, v1", {}),
        ("s_and_saveexec_b64 s[0:1], vcc", "s_mov_b64 s[0:1], exec; s_and_b64 exec, exec, vcc", {}),
        ("v_cmpx_lt_u32 vcc, v0, v1", "v_cmp_lt_u32 vcc, v0, v1; s_mov_b64 exec, vcc", {}),
        ("v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] bound_ctrl:1", "ds_swizzle_b32 v0, v1 offset:0x41f", {}),
        ("s_load_dwordx2 s[0:1], s[4:5], 0", "s_load_dword s0, s[4:5], 0; s_load_dword s1, s[4:5], 4", {}),
        ("v_add_u32 v2, 4, v0; ds_write_b32 v2, v1", "ds_write_b32 v0, v1 offset:4", {"ignore": ["v2"]}),
        ("v_mov_b32 v1, v2; s_nop 3; v_sin_f32 v0, v1", "v_sin_f32 v0, v2", {"ignore": ["v1"]}),
        ("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0", "v_swap_b32 v0, v1", {"isa": "rdna4"}),
        ("v_add_nc_u32 v0, v1, v2; v_add_nc_u32 v0, v3, v0", "v_add3_u32 v0, v3, v2, v1", {"isa": "gfx1150"}),
    ],
)
def test_true_claims_are_proved(left, right, options):
    verdict = prove(left, right, seconds=60, **options)
    assert verdict.proved is True and verdict.places


@pytest.mark.parametrize(
    ("left", "right", "places"),
    [
        ("v_fma_f32 v0, v1, v2, v3", "v_mul_f32 v0, v1, v2; v_add_f32 v0, v0, v3", ["v0"]),
        ("v_add_f32 v0, 0, v1", "v_mov_b32 v0, v1", ["v0"]),
        (RARE, "v_cmp_eq_u32 vcc, 0x12345, v1; v_mov_b32 v0, 0", ["v0"]),
        ("v_cmp_eq_u32 vcc, 0x12345, v1", "s_mov_b64 vcc, 0", ["vcc_hi", "vcc_lo"]),
        ("v_readfirstlane_b32 s0, v1", "v_readlane_b32 s0, v1, 0", ["s0"]),
        ("s_mov_b64 exec, -1; v_mov_b32 v0, 1", "v_mov_b32 v0, 1; s_mov_b64 exec, -1", ["v0"]),
        ("v_mov_b32 v0, v1; v_mov_b32 v1, v0", "v_swap_b32 v0, v1", ["v1"]),
        ("v_sin_f32 v0, v1", "v_cos_f32 v0, v1", ["v0"]),
        ("s_sleep 1; s_mov_b32 s0, 1", "s_mov_b32 s0, 2", ["s0"]),
    ],
)
def test_each_counterexample_runs_as_reported(left, right, places):
    verdict = prove(left, right, seconds=60)
    assert verdict.proved is False and [place.name for place in verdict.differing] == places
    for place in verdict.differing:
        state = {name: np.array(value, np.uint32) for name, value in place.counterexample.items()}
        ends = [
            run_waves(read_assembly(text.replace(";", "\n"), isa="cdna4"), state) for text in (left, right)
        ]
        values = [int(end[place.name].flat[int(place.where.removeprefix("lane ") or 0)]) for end in ends]
        assert tuple(values) == place.values and values[0] != values[1]


@pytest.mark.parametrize(
    ("left", "right", "place"),
    [
        ("ds_write_b32 v0, v1 offset:4", "ds_write_b32 v0, v1 offset:8", "memory"),
        ("global_store_dword v0, v1, s[0:1]", "s_nop 0", "memory"),
        ("ds_write_b32 v0, v1; ds_read_b32 v2, v3", "ds_read_b32 v2, v3; ds_write_b32 v0, v1", "v2"),
        ("ds_add_rtn_u32 v2, v0, v1", "ds_read_b32 v2, v0; ds_add_u32 v0, v1", "v2"),
    ],
)
def test_differences_through_memory_are_found(left, right, place):
    assert [each.name for each in prove(left, right).differing] == [place]


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        ("s_sleep 1", "s_sleep 1", "only described"),
        ("s_memtime s[0:1]", "s_memtime s[0:1]", "only described"),
        ("s_barrier", "s_nop 0", "only described"),
        ("s_movrels_b32 s0, s1", "s_movrels_b32 s0, s1", "by number"),
        ("s_setreg_b32 hwreg(1, 0, 2), s0; v_add_f32 v0, v1, v1",) * 2 + ("MODE",),
        ("ds_write_b32 v0, v1; ds_write_b32 v0, v1", "ds_write_b32 v0, v1", "one by one"),
        (
            "v_mul_f32 v0, 0x7fc00000, v1; s_mov_b32 s0, 1",
            "v_mov_b32 v0, 0x7fc00000; s_mov_b32 s0, 1",
            "confirm",
        ),
    ],
)
def test_what_is_not_known_is_never_proved(left, right, reason):
    verdict = prove(left, right)
    assert verdict.proved is None and reason in verdict.reason + "".join(
        each.reason for each in verdict.places
    )


def test_time_runs_out():
    left = "s_mul_i32 s0, s1, s2; s_mul_hi_u32 s0, s0, s3"
    verdict = prove(left, "s_mul_i32 s0, s2, s1; s_mul_hi_u32 s0, s3, s0", seconds=1e-9)
    assert verdict.proved is None and "time limit" in verdict.places[0].reason


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (("s_mov_b32 s0, 1; s_branch 4", "s_nop 0", "--prove"), "<A>:2: s_branch changes the flow"),
        (("s_nop 0", "s_lshl_b3 s0, s1, 1", "--prove"), "s_lshl_b32"),
        (("s_mov_b32 s0, 1", "s_nop 0"), "--prove"),
        (("s_mov_b32 s0, 1", "s_nop 0", "--prove", "--ignore", "s9"), "neither side uses 's9'"),
        (("s_mov_b32 s0, 1", "s_nop 0", "--prove", "--isa", "cdna9"), "unknown ISA"),
        (("s_mov_b32 s0, 1", "s_nop 0", "--prove", "--wave", "32"), "32"),
        (("s_mov_b32 s0, 1", "s_nop 0", "--prove", "--timeout", "0"), "time limit"),
    ],
)
def test_bad_input(arguments, shown):
    result = analyze("equiv", *arguments)
    assert result.exit_code == 2 and shown in result.stderr


def test_length_has_a_limit():
    with pytest.raises(LimitError):
        prove("s_nop 0;" * (MAX_INSTRUCTIONS + 1), "s_nop 0")


def test_a_file_names_its_target_and_keeps_its_comments(tmp_path):
    path = tmp_path / "before.s"
    path.write_bytes(
        b'.amdgcn_target "amdgcn-amd-amdhsa--gfx1201"\r\nS_MUL_U64 s[0:1], s[2:3], 1 ; a copy\r\n'
    )
    assert analyze("equiv", f"@{path}", "s_mov_b64 s[0:1], s[2:3]", "--prove").exit_code == 0


def test_an_overlay_reaches_both_the_proof_and_the_replay(tmp_path):
    (tmp_path / "facts/isa/pseudocode").mkdir(parents=True)
    text = "@version 1\n@instruction s_lshl_b32\n@erratum No SCC.\nD0.u32 = S0.u32 << S1[4 : 0].u32\n"
    (tmp_path / "facts/isa/pseudocode/mine.pseudo").write_text(text)
    isa = load_isa("cdna4", overlays=[tmp_path])
    assert prove("s_lshl_b32 s0, s1, 1", "s_mul_i32 s0, s1, 2", isa).proved is True
    assert [each.name for each in prove("s_lshl_b32 s0, s1, 1", "s_add_u32 s0, s1, s1", isa).differing] == [
        "scc"
    ]


def test_a_model_is_never_wrong_about_what_the_interpreter_computes():
    """Where the formula of an ALU opcode gives one value for given inputs, the interpreter gives it too."""
    chooser, exact = random.Random(5), 0
    isa = load_isa("rdna4")
    semantics = isa.semantics
    for mnemonic in isa.mnemonics:
        variant = semantics.catalog.variants(mnemonic)[0]
        if variant.encoding not in ("sop1", "sop2", "sopc", "vop1", "vop2", "vop3", "vop3p"):
            continue
        if "mma" in mnemonic:
            continue
        module = operation_of(variant, isa.target, {})
        try:
            side = Composition(module, semantics)
        except InputError:
            continue
        if side.doubt:
            continue
        formulas = Formulas(variant.wave, Deadline(1000))
        lane = formulas.lanes[1]
        results = {word: formulas.at(term, lane) for word, term in side.words.items()}
        for _ in range(2):
            state = {word: int(edge_words(chooser, 1)[0]) for word in side.touched if word != "mode"}
            state.update({"exec_lo": 0xFFFFFFFF, "scc": chooser.getrandbits(1)})
            end = run_waves(module, state)
            inputs = [
                (formulas.at(initial(word), lane), value) for word, value in state.items() if word != "scc"
            ]
            inputs.append((formulas.at(initial("scc").args[0], lane), state["scc"]))
            given = [(leaf, z3.BitVecVal(value, leaf.size())) for leaf, value in inputs]
            for word, formula in results.items():
                # What stays symbolic is a NaN's payload, another lane, or a helper with no exact model.
                if z3.is_bv_value(value := z3.simplify(z3.substitute(formula, *given))):
                    assert value.as_long() == int(
                        end[word].flat[-1 if word[0] != "v" or "vcc" in word else 1]
                    ), (mnemonic, state)
                    exact += 1
    assert exact > 600


TEMPLATES = [
    *("v_add_u32 V, V, V", "v_xor_b32 V, S, V", "v_min_i32 V, V, V", "v_mov_b32 V, V", "v_mov_b32 V, S"),
    *("v_cmp_lt_u32 vcc, V, V", "v_cmpx_ne_u32 vcc, V, V", "v_cndmask_b32 V, V, V, vcc", "v_swap_b32 V, V"),
    *("v_addc_co_u32 V, vcc, V, V, vcc", "v_readlane_b32 S, V, 5", "v_writelane_b32 V, S, 5"),
    *("v_mov_b32_dpp V, V row_shr:1", "v_mov_b32_sdwa V, V dst_sel:BYTE_1", "v_mbcnt_lo_u32_b32 V, S, V"),
    *("s_add_u32 S, S, S", "s_cselect_b32 S, S, S", "s_cmp_lt_i32 S, S", "s_mov_b32 vcc_hi, S"),
    *("s_and_saveexec_b64 s[0:1], vcc", "s_mov_b64 exec, s[0:1]", "s_not_b64 exec, exec"),
]


@pytest.mark.parametrize("seed", range(2))
def test_what_is_proved_of_random_sequences_holds_on_random_state(seed, rounds=8):
    """Two neighbours change places. Z3 is asked about every register, even where a run would settle it."""
    chooser, outcomes = random.Random(seed), set()
    semantics = load_isa("cdna4").semantics
    for _ in range(rounds):
        lines = [
            re.sub(r"\b[VS]\b", lambda file: f"{file[0].lower()}{chooser.randrange(3)}", template)
            for template in chooser.choices(TEMPLATES, k=4)
        ]
        at = chooser.randrange(3)
        swapped = [*lines[:at], lines[at + 1], lines[at], *lines[at + 2 :]]
        modules = [read_assembly("\n".join(each), isa="cdna4") for each in (lines, swapped)]
        sides = [Composition(module, semantics) for module in modules]
        state = {f"v{n}": edge_words(chooser, 16 * 64).reshape(16, 64) for n in range(3)}
        scalars = ("s0", "s1", "s2", "vcc_lo", "vcc_hi", "exec_lo", "exec_hi")
        state |= {name: edge_words(chooser, 16) for name in scalars} | {"scc": np.arange(16) % 2}
        ends = [run_waves(module, state, waves=16) for module in modules]
        for word in sorted({*sides[0].words, *sides[1].words}):
            deadline = Deadline(600)
            differ = Formulas(64, deadline).any_apart([(sides[0][word], sides[1][word])])
            is_proved = find_model(differ, deadline) is None
            assert not is_proved or np.array_equal(ends[0][word], ends[1][word]), (lines, at, word)
            outcomes.add(is_proved)
    assert outcomes == {True, False}


def test_a_semicolon_sets_instructions_apart_except_in_a_file():
    one, two = "v_mov_b32 v0, v1", "v_mov_b32 v0, v1; v_mov_b32 v0, v2"
    assert prove_sequences(one, two).proved is False
    assert prove_sequences(two, "v_mov_b32 v0, v2").proved is True
    assert prove_sequences(one, two, from_files=(False, True)).proved is True
