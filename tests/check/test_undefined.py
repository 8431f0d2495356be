"""undefined-register against its definition by paths, and at a kernel's entry."""

import pytest

from analyzer import load_kernel
from tests.batch.support import check
from tests.check.support import kernel, lines_found, random_program, reached, successors

RULES = ("undefined-register", "maybe-undefined")


def statement(choose):
    first, second = (f"s2{choose.randrange(4)}" for _ in range(2))
    return choose.choice(
        [f"s_mov_b32 {first}, 1", f"s_mov_b32 {first}, {second}", f"s_cmp_eq_u32 {first}, 0"]
    )


@pytest.mark.parametrize("seed", range(40))
def test_findings_are_the_uses_that_a_path_leaves_undefined(seed):
    lines = random_program(seed, statement, 30)
    lines[0] = ".L0: s_cmp_eq_u32 s0, 0"
    faults = set()

    def step(state):
        position, undefined = state
        _, mnemonic, *operands = lines[position].replace(",", "").split()
        if mnemonic == "s_mov_b32":
            undefined = undefined | {operands[0]} if operands[1] in undefined else undefined - {operands[0]}
        elif mnemonic == "s_cmp_eq_u32" and operands[0] in undefined:
            faults.add(position + 1)
        return [(following, undefined) for following in successors(lines, position)]

    reached([(0, frozenset(f"s2{number}" for number in range(4)))], step)
    found = set(lines_found(lines, RULES))
    assert found <= faults
    assert min(found, default=0) == min(faults, default=0)


DESCRIBED = """
k:
    s_add_u32 s20, {}, 1
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_user_sgpr_kernarg_preload_length 2
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 24
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
"""


@pytest.mark.parametrize(("register", "lines"), [("s3", []), ("s4", []), ("s5", [3]), ("m0", [3])])
def test_the_descriptor_says_what_is_defined(register, lines):
    assert lines_found(DESCRIBED.format(register), RULES) == lines


WITHOUT_SCRATCH = """.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
k:
    s_add_u32 {}
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_private_segment_fixed_size {}
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 24
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
"""


@pytest.mark.parametrize(
    ("operands", "size", "count"),
    [("s0, s0, s5", 0, 0), ("s0, s0, s5", 16, 1), ("s0, s0, s6", 0, 1), ("s9, s0, s5", 0, 1)],
)
def test_only_an_idle_scratch_buffer_may_take_an_offset_that_is_not_given(operands, size, count, tmp_path):
    (tmp_path / "k.s").write_text(WITHOUT_SCRATCH.format(operands, size))
    assert len(load_kernel(tmp_path / "k.s").check(select=RULES)) == count


def test_arms_under_exec_may_each_write_their_lanes():
    text = """v_cmp_gt_u32 vcc, 7, v0
        s_and_saveexec_b64 s[20:21], vcc
        s_cbranch_execz else
        v_mov_b32 v1, 1
    else: s_xor_b64 exec, exec, s[20:21]
        s_cbranch_execz join
        v_mov_b32 v1, 2
    join: s_mov_b64 exec, s[20:21]
        v_add_u32 v2, v1, v0
        v_add_u32 v2, v3, v0
    """
    assert lines_found(text, RULES) == [10]


@pytest.mark.parametrize(("tested", "rule"), [("s20", "maybe-undefined"), ("s3", "undefined-register")])
def test_a_flag_can_rule_the_path_out(tested, rule):
    text = f"""s_mov_b32 s20, 0
        s_cmp_eq_u32 s2, 0
        s_cbranch_scc1 join
        s_mov_b32 s20, 1
        v_mov_b32 v1, 1
    join: s_cmp_eq_u32 {tested}, 0
        s_cbranch_scc1 end
        v_add_u32 v2, v1, v0
    end: s_endpgm
    """
    assert [(each.line, each.rule) for each in kernel(text).check(select=RULES)] == [(8, rule)]


@pytest.mark.parametrize(("selectors", "lines"), [("op_sel_hi:[0,1]", []), ("", [3]), ("op_sel:[1,0]", [3])])
def test_a_packed_operand_needs_only_the_halves_it_selects(selectors, lines):
    text = ["v_mov_b32 v2, 0", "v_mov_b32 v1, 0", f"v_pk_mul_f32 v[4:5], v[2:3], v[0:1] {selectors}"]
    assert lines_found([*text, "v_add_f32 v6, v4, v5"], RULES) == lines


def test_an_unreadable_line_may_have_written_its_registers():
    found = kernel(
        "v_unheard_of v[2:3], v0\nv_add_u32 v1, v3, v0\nv_add_u32 v1, v4, v0", tolerant=True
    ).check()
    assert [(each.line, each.rule) for each in found] == [
        (1, "unknown-instruction"),
        (3, "undefined-register"),
    ]


SHADER = "// isa: rdna3\n{}\nv_add_f32 v4, v1, s20\ns_endpgm\n"


@pytest.mark.parametrize(
    ("comment", "options", "status"),
    [
        ("", [], 1),
        ("", ["--inputs", "v[0:1],s20"], 0),
        ("", ["--inputs", "v1", "--inputs", "S20"], 0),
        ("", ["--inputs", "v1"], 1),
        ("", ["--inputs", "v[3:1]"], 2),
        ("", ["--inputs", "x1"], 2),
        ("; INPUTS: v1, s[20]\r", [], 0),
        ("// inputs: v1 s20", ["--inputs", "v1"], 1),
        ("// inputs: v1 and s20 hold the sums", [], 1),
        ("// inputs: v[3:1]", [], 2),
    ],
)
def test_a_user_names_a_shaders_inputs(comment, options, status, tmp_path):
    (tmp_path / "k.s").write_text(SHADER.format(comment))
    assert check(tmp_path / "k.s", *options).exit_code == status


@pytest.mark.parametrize(("comment", "lines"), [("", []), ("// inputs: v1", [3])])
def test_a_compiled_shader_may_start_with_anything(comment, lines):
    assert lines_found(SHADER.format(comment) + ".Lfunc_end0:", RULES, "rdna3") == lines


@pytest.mark.parametrize(("label", "rule"), [("k", "undefined-register"), (".LBB0_0", "maybe-undefined")])
def test_only_a_compiler_stores_padding(label, rule):
    found = kernel(f"{label}: global_store_dwordx2 v0, v[0:1], s[0:1]").check(select=RULES)
    assert [each.rule for each in found] == [rule]
