"""The analysis of values, against the interpreter and on the LDS addresses that it gives the rules."""

import random

import numpy as np
import pytest

from analyzer import load_isa
from analyzer.flow.operations import word_names
from analyzer.flow.values import Values, as_number, number
from analyzer.machine.launching.waves import run_waves
from tests.check.support import database, kernel

STEPS = [
    *(f"s_{name} S, S, X" for name in ("add_u32", "addc_u32", "subb_u32", "mul_i32", "xor_b32", "lshr_b32")),
    *(f"s_{name} S, S, X" for name in ("ashr_i32", "min_i32", "bfe_u32", "cselect_b32")),
    *(f"v_{name} V, X, V" for name in ("add_u32", "lshlrev_b32", "and_b32", "mul_u32_u24", "max_i32")),
    "s_cmp_lt_u32 S, X",
    "s_brev_b32 S, S",
    "s_lshl_b64 s[0:1], s[2:3], X",
    "s_and_saveexec_b64 s[2:3], vcc",
    "s_mov_b64 exec, -1",
    "v_cmp_gt_u32 vcc, X, V",
    "v_cndmask_b32 V, V, V, vcc",
    "v_add_co_u32 V, vcc, X, V",
    "v_readlane_b32 S, V, S",
    "v_readfirstlane_b32 S, V",
    "v_writelane_b32 V, S, 5",
    "v_mov_b32_dpp V, V row_shr:1 row_mask:0xf bank_mask:0xf",
    "v_mov_b32_sdwa V, V dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0",
]
SCALARS, VECTORS = [f"s{n}" for n in range(4)], [f"v{n}" for n in range(3)]
LANES = (0, 5, 63)


def random_line(choose):
    fill = {"S": SCALARS, "V": VECTORS, "X": [*SCALARS, "1", "7", "33", "-3"]}
    words = choose.choice(STEPS).replace(",", " ,").split()
    return " ".join(choose.choice(fill[word]) if word in fill else word for word in words)


@pytest.mark.parametrize("is_all_given", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_what_is_known_is_what_the_interpreter_computes(seed, is_all_given):
    choose = random.Random(seed)
    lines = [random_line(choose) for _ in range(12)]
    lines += [f"v_mov_b32 v9, {name}" for name in (*SCALARS, *VECTORS)]
    module, facts = kernel(lines).module, database(lines)
    start = {name: choose.getrandbits(choose.choice((6, 32))) for name in (*SCALARS, "vcc_lo", "vcc_hi")}
    start |= {"scc": 1, "exec_lo": 0xFFFFFFFF, "exec_hi": 0xFFFFFFFF}
    vectors = {name: [choose.getrandbits(8) for _ in range(64)] for name in VECTORS}
    given = {(name, 0): number(value) for name, value in start.items() if is_all_given or name != "s1"}
    given |= {(name, lane): number(each[lane]) for name, each in vectors.items() for lane in range(64)}
    written = [
        (at, name) for at, op in facts.rows("at") for other, _, name in facts.rows("op_writes") if op == other
    ]
    writes = [{name for at, name in written if at == position} for position in range(len(lines))]
    values = Values(module, load_isa("cdna4").semantics, writes, most=8)
    values.enter(0, given)
    run = run_waves(module, start | {name: np.array([each], np.uint32) for name, each in vectors.items()})

    for position in range(12, len(lines)):
        (name,) = word_names(module.instructions[position].operation.operands["src0"])
        (write,) = values.body(position).body.writes
        for lane in LANES:
            actual = int(run[name][0][lane] if name in VECTORS else run[name][0])
            found = {as_number(each) for each in values.possible(position, write.value, lane)}
            assert found == {actual} if is_all_given else found & {actual, None}, (lines, name, lane)


def lds_addresses(text, tmp_path):
    (tmp_path / "wanted.dl").write_text("lds_address_wanted(Position) :- line(Position, _).\n")
    return [
        row[1:]
        for row in sorted(database(text.split("; "), rules=[tmp_path / "wanted.dl"]).rows("lds_address"))
    ]


@pytest.mark.parametrize(
    ("text", "accesses"),
    [
        ("v_lshl_add_u32 v1, v0, 4, 64; ds_read_b128 v[4:7], v1 offset:16", [(80, 16)]),
        ("ds_write2_b32 v0, v0, v0 offset0:2 offset1:9", [(8, 4), (36, 4)]),
        ("s_movk_i32 m0, 0x400; global_load_lds_dword v[2:3], off", [(0x400, 4)]),
        ("v_readfirstlane_b32 s1, v0; s_addk_i32 s1, 12; v_mov_b32 v1, s1; ds_read_b32 v2, v1", [(12, 4)]),
        ("v_readlane_b32 s1, v0, 1; v_mov_b32 v1, s1; ds_read_b32 v2, v1", []),
        ("v_mov_b32 v1, 8; s_cbranch_scc1 on; v_add_u32 v1, 8, v0; on: ds_read_b32 v2, v1", [(8, 4)]),
        ("v_mov_b32 v1, 8; s_cbranch_scc1 on; v_mov_b32 v1, 4; on: ds_read_b32 v2, v1", []),
        ("top: ds_read_b32 v2, v0; v_add_u32 v0, 4, v0; s_cbranch_scc1 top", []),
        ("ds_read_b32 v1, v0; ds_read_b32 v2, v1", [(0, 4)]),
    ],
)
def test_the_first_work_items_lds_addresses(text, accesses, tmp_path):
    assert lds_addresses(f"{text}; s_endpgm", tmp_path) == accesses
