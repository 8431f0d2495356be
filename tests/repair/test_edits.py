"""In these files, a line that starts with `+` is one that `fix` must add, and one with `-` must go."""

import codecs
import re

import pytest

from analyzer.check import CheckOptions
from analyzer.errors import InputError
from analyzer.repair import fix_file

LOAD = "    global_load_dword v1, v0, s[0:1]\n"
USE = "    v_mov_b32 v2, v1\n"
WAIT = "    s_waitcnt vmcnt(0)\n"
END = "    s_endpgm\n"


def fixed(text, isa="cdna4", path="k.s", **options):
    return fix_file(path, CheckOptions(isa), text if isinstance(text, bytes) else text.encode(), **options)


def without(text, mark):
    return re.sub(r"(?m)^[+-]", "", re.sub(rf"(?m)^\{mark}.*\n", "", text))


def assert_edits(text, isa="cdna4", **options):
    result = fixed(without(text, "+"), isa, **options)
    assert result.data.decode() == without(text, "-")
    assert result.findings == []
    assert fixed(result.data, isa, **options).changes == []


EDITS = {
    "the weakest wait": f"{LOAD}    global_load_dword v3, v0, s[0:1]\n+    s_waitcnt vmcnt(1)\n{USE}{END}",
    "one wait for two uses": f"{LOAD}+{WAIT}{USE}{USE}{END}",
    "one wait for two counters": (
        f"{LOAD}    ds_read_b32 v3, v0\n+    s_waitcnt vmcnt(0) lgkmcnt(0)\n    v_add_u32 v2, v1, v3\n{END}"
    ),
    "a weak wait": (
        f"{LOAD}-    S_WAITCNT vmcnt(0x1) & lgkmcnt(0) ; why\n"
        f"+    S_WAITCNT vmcnt(0x0) & lgkmcnt(0) ; why\n{USE}{END}"
    ),
    "a symbol stays": f".set N, 1\n{LOAD}    s_waitcnt vmcnt(N)\n+{WAIT}{USE}{END}",
    "after a label": (
        f"{LOAD}-top: v_mov_b32 v2, v1 // x\n+top:\n+     s_waitcnt vmcnt(0)\n"
        f"+     v_mov_b32 v2, v1 // x\n{END}"
    ),
    "after a comment": (
        f"{LOAD}/* one\n-*/ v_mov_b32 v2, v1\n+*/\n+   s_waitcnt vmcnt(0)\n+   v_mov_b32 v2, v1\n{END}"
    ),
    "round a loop": (
        f"    v_mov_b32 v1, 0\n    s_cmp_eq_u32 s0, 0\ntop:\n+{WAIT}{USE}{LOAD}    s_cbranch_scc1 top\n{END}"
    ),
    "a short nop": (
        "    v_mfma_f32_16x16x4_f32 v[4:7], v0, v0, 0\n-    s_nop 1 // pad\n+    s_nop 9 // pad\n"
        f"    v_mov_b32 v2, v4\n{END}"
    ),
    "a hazard that a later nop serves round a loop": (
        "    s_cmp_eq_u32 s0, 0\n    v_mov_b32 v4, 0\n    s_nop 1\ntop:\n    v_mov_b32 v2, v4\n"
        "    v_mfma_f32_16x16x4_f32 v[4:7], v0, v0, 0\n"
        f"+    s_nop 9\n    v_mov_b32 v3, v5\n    s_cbranch_scc1 top\n{END}"
    ),
    "a disputed hazard": (
        f"    v_add_co_u32 v1, vcc, v0, v0\n+    s_nop 1\n    v_addc_co_u32 v2, vcc, v0, v0, vcc\n{END}"
    ),
    "a macro whose uses all need it": f".macro m\n{LOAD}+{WAIT}{USE}.endm\n    m\n    m\n{END}",
    "a call of a macro": f".macro m\n{USE}.endm\n    v_mov_b32 v1, 0\n    m\n{LOAD}+{WAIT}    m\n{END}",
    "a repetition": f".rept 3\n{LOAD}+{WAIT}{USE}.endr\n{END}",
    "code that is left out": f"{LOAD}.if 0\n{USE}.else\n+{WAIT}{USE}.endif\n{END}",
    "a waiver": f"{LOAD}    v_mov_b32 v2, v1 // waive: wait-missing\n{END}",
    "a wait that a later one leaves idle": (
        f"{LOAD}+{WAIT}    s_barrier\n    global_store_dword v0, v0, s[2:3]\n{USE}{END}"
    ),
    "LDS before a barrier": f"    ds_write_b32 v0, v0\n+    s_waitcnt lgkmcnt(0)\n    s_barrier\n{END}",
    "a pipeline's open barrier": f"{LOAD}{WAIT}    ds_write_b32 v0, v1\n    s_barrier\n{END}",
}
TIGHTENINGS = {
    "a second wait": f"{LOAD}{WAIT}{USE}-{WAIT}{USE}{END}",
    "its comment stays": f"{LOAD}{WAIT}{USE}-    s_waitcnt vmcnt(0) // again\n+    // again\n{USE}{END}",
    "too strong": f"{LOAD}    global_load_dword v3, v0, s[0:1]\n-{WAIT}+    s_waitcnt vmcnt(1)\n{USE}{END}",
    "a long nop": (
        "    v_mfma_f32_16x16x4_f32 v[4:7], v0, v0, 0\n-    s_nop 15\n+    s_nop 9\n"
        f"    v_mov_b32 v2, v4\n{END}"
    ),
    "LDS for other waves": f"    ds_write_b32 v0, v0\n    s_waitcnt lgkmcnt(0)\n    s_barrier\n{END}",
    "a read before a barrier": (
        "    ds_read_b32 v1, v0\n    s_waitcnt lgkmcnt(0)\n    s_barrier\n"
        f"    s_waitcnt lgkmcnt(0) // waive: wait-redundant\n{USE}{END}"
    ),
    "data before a flag": (
        f"    global_store_dword v0, v0, s[0:1]\n{WAIT}    global_store_dword v0, v0, s[2:3] sc0 sc1\n{END}"
    ),
    "a flag before data": (
        f"    global_load_dword v3, v0, s[2:3] sc1\n{WAIT}    buffer_inv sc1\n{LOAD}{WAIT}{USE}{END}"
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_edits(name):
    assert_edits(EDITS[name])


@pytest.mark.parametrize("name", TIGHTENINGS)
def test_tightening(name):
    assert_edits(TIGHTENINGS[name], tighten=True)
    assert fixed(without(TIGHTENINGS[name], "+")).changes == []


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
        lambda text: b"; caf\xe9 \x0c \xc2\x85 \xe2\x80\xa8\n" + text.encode(),
    ],
)
def test_every_other_byte_stays(encode):
    assert fixed(encode(LOAD + USE + END)).data == encode(LOAD + WAIT + USE + END)


def test_a_descriptor_gets_its_counts():
    assert_edits(
        f"k:\n    v_mov_b32 v9, 0\n    s_mov_b32 s40, 0\n{END}.amdhsa_kernel k\n"
        "-.amdhsa_next_free_vgpr 4 ; few\n+.amdhsa_next_free_vgpr 10 ; few\n"
        "-.amdhsa_next_free_sgpr 8\n+.amdhsa_next_free_sgpr 41\n"
        "-.amdhsa_accum_offset 4\n+.amdhsa_accum_offset 12\n.end_amdhsa_kernel\n"
    )


def test_a_macro_that_only_some_uses_need_changed_is_left_with_advice():
    text = f".macro m\n    v_mov_b32 v3, 0\n{USE}.endm\n    v_mov_b32 v1, 0\n    m\n{LOAD}    m\n{END}"
    result = fixed(text)
    assert result.data.decode() == text
    assert "not every use needs that" in result.findings[0].fix


def test_an_included_file_is_changed_only_if_asked(tmp_path):
    (tmp_path / "part.inc").write_text(LOAD + USE)
    text, path = f'.include "part.inc"\n{END}', tmp_path / "k.s"
    assert "--in-place" in fixed(text, path=path).findings[0].fix
    assert [*fixed(text, path=path, edit_includes=True).files.values()] == [
        text.encode(),
        (LOAD + WAIT + USE).encode(),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\x7fELF" + bytes(60), "machine code"),
        ("// nothing\n", "no instructions"),
        (f"{LOAD}    v_mvo_b32 v2, v1\n{END}", "v_mvo_b32"),
        (f"    s_cbranch_scc0 3\n{LOAD}{USE}{USE}{END}", "counts bytes"),
        (f"a:\n{LOAD}{USE}b:\n.if b - a == 12\n{USE}.endif\n{END}", "other instructions|constant|known"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        fixed(text)


@pytest.mark.parametrize(
    ("processor", "split", "waits"), [("gfx90a", 0, 0), ("gfx90a", 1, 1), ("gfx942", 0, 1)]
)
def test_a_store_waits_at_a_barrier_unless_its_cache_keeps_the_order(processor, split, waits):
    fields = {"next_free_vgpr": 4, "next_free_sgpr": 4, "accum_offset": 4, "tg_split": split}
    fields |= {"user_sgpr_kernarg_segment_ptr": 1}
    descriptor = "".join(f".amdhsa_{name} {value}\n" for name, value in fields.items())
    text = f"k:\n    global_store_dword v0, v0, s[0:1]\n    s_barrier\n{LOAD}{END}"
    result = fixed(f"{text}.rodata\n.amdhsa_kernel k\n{descriptor}.end_amdhsa_kernel\n", processor)
    assert result.data.decode().count(f"{WAIT}    s_barrier") == waits


def loads(*addresses):
    return "".join(f"    global_load_b32 v{10 + at}, {each}, s[0:1]\n" for at, each in addresses)


FIRST = "    global_load_b32 v1, v0, s[0:1]\n"
CLAUSES = {
    "at its start": f"{FIRST}+{WAIT}    s_clause 0x1\n{loads((0, 'v1'), (1, 'v0'))}",
    "after one": f"{FIRST}-    s_clause 0x1\n{loads((0, 'v0'))}+    s_waitcnt vmcnt(1)\n{loads((1, 'v1'))}",
    "twice in one, with breaks": (
        f"{FIRST}-    s_clause 0x203 // x\n+    s_clause 0x201 // x\n{loads((0, 'v0'), (1, 'v0'))}"
        f"+    s_waitcnt vmcnt(2)\n{loads((2, 'v1'))}+    s_waitcnt vmcnt(2)\n{loads((3, 'v10'))}"
    ),
    "after its end": f"{FIRST}    s_clause 1\n{loads((0, 'v0'), (1, 'v0'))}+    s_waitcnt vmcnt(2)\n{USE}",
}


@pytest.mark.parametrize("name", CLAUSES)
def test_no_wait_is_left_inside_a_clause(name):
    assert_edits(CLAUSES[name] + END, "rdna3")


def test_a_clause_that_cannot_be_shortened_keeps_its_finding():
    body = f"    two\n{loads((0, 'v0'), (1, 'v1'))}    two\n{loads((2, 'v0'), (3, 'v0'))}"
    result = fixed(f".macro two\n    s_clause 1\n.endm\n{FIRST}{body}{END}", "rdna3")
    assert result.changes == []
    assert ["end the clause" in each.fix for each in result.findings] == [True]


def test_several_fillers_take_one_round(monkeypatch):
    monkeypatch.setattr("analyzer.repair.fixer.MAX_ROUNDS", 1)
    product, filler = "    v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]\n", "+    v_nop\n"
    inputs = "".join(f"    v_mov_b32 v{number}, 0\n" for number in range(24))
    assert_edits(f"{inputs}{product}{4 * filler}    v_mov_b32 v30, v0\n    v_mov_b32 v31, v1\n{END}", "cdna5")
