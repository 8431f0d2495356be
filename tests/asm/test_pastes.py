"""Text as other tools show it."""

import pytest

from analyzer.asm.text.pastes import as_assembly
from tests.asm.support import KERNELS, read

GDB = """(gdb) disassemble /rs
Dump of assembler code for function scale<float>(float*, int):
scale.hip:
7\t  if (n) *p = 0;
   0x00007ffff7e01000 <+0>:\t02 80 06 bf\ts_cmp_eq_u32 s2, 0
=> 0x00007ffff7e01004 <+4>:\t01 00 85 bf\ts_cbranch_scc1 1  # 0x7ffff7e0100c <scale<float>(float*, int)+12>
   0x00007ffff7e01008 <+8>:\t80 02 02 7e\tv_mov_b32_e32 v1, 0 // why
   s_nop 0
   0x00007ffff7e0100c <+12>:\t00 00 81 bf\ts_endpgm
End of assembler dump.
"""
EXPLORER = """float ns::half<float, 2>(float const&) [clone .part]:  ; @half
    s_setpc_b64 s[30:31]
Box::operator()(int) const:
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, float ns::half<float, 2>(float const&) [clone .part]@rel32@lo+4
    s_addc_u32 s5, s5, elsewhere(int, int)@rel32@hi+12
    s_endpgm
.amdhsa_kernel Box::operator()(int) const
.end_amdhsa_kernel
"""


def test_rocgdb_with_source_and_bytes():
    module = read(GDB)
    assert [each.location.line for each in module.instructions] == [5, 6, 7, 8, 9]
    assert module.instructions[1].operation.operands["imm"].address == module.instructions[4].address
    assert (module.kernels[0].name, module.instructions[2].comment) == ("scale_float_float_int", "why")


@pytest.mark.parametrize("place", ["", " <k+4>", " <k(int)>"])
def test_rocgdb_with_no_header(place):
    assert [each.mnemonic for each in read(f"=> 0x7ffff7e01004{place}:\ts_nop 0\n").instructions] == ["s_nop"]


def test_demangled_names_in_labels_operands_and_directives():
    module = read(EXPLORER)
    assert [kernel.name for kernel in module.kernels] == ["Box_operator_int_const"]
    assert module.instructions[2].operation.operands["src1"].value == 2**32 - 8


def test_rga_gives_the_wave_size_and_keeps_a_bad_line():
    text = "shader main\n asic(GFX11)\n type(CS)\n wave_size(64)\n s_nop 0\n v_odd v1\n s_endpgm\nend\n"
    module = read(text, "rdna3", tolerant=True)
    assert (module.wave, module.kernels[0].name) == (64, "main")
    assert [each.location.line for each in module.problems] == [6]


def test_ordinary_text_is_left_alone():
    texts = [path.read_text() for path in KERNELS.glob("*/*.s")]
    texts += [
        "; f(x):\n// g<int>(y):\n# h(z):\nk: s_mov_b32 s0, (a+4)@rel32@lo\n",
        '"f(int)":\n',
        "0000000000000000 <f(int)>:\n",
    ]
    texts += [f"/*\n{GDB}*/\ns_endpgm\n", "s_add_u32 s0, s0, max(1, 2)+k@rel32@lo ; f(x):\n"]
    assert [as_assembly(text) for text in texts] == texts


def test_rga_s_statistics_are_no_code():
    text = "Chip = t\nshader main\n asic(GFX9)\n s_endpgm\nend\nRSRC2 = 8\nRSRC2:SGPR = 4\n s_nop 0\n"
    assert [each.mnemonic for each in read(text).instructions] == ["s_endpgm", "s_nop"]


def test_a_branch_may_name_its_target_after_the_distance():
    module = read("k(float*):\n s_cbranch_execz 1 <k(float*)+0x8>\n s_nop 0\n s_endpgm\n")
    assert module.instructions[0].text.strip() == "s_cbranch_execz 1"
