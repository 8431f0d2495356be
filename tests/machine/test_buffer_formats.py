"""Formatted buffer accesses: from the manuals' "Buffer Data", and what rocjitsu measured on RDNA."""

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.machine.launching.waves import run_waves
from tests.machine.test_memory_rules import BASE, CDNA, RDNA, after, raw

# By layout and kind: CDNA's two fields, and RDNA's one.
FORMATS = {
    "32 uint": (4, 4, 20),
    "32 sint": (4, 5, 21),
    "32 float": (4, 7, 22),
    "16 float": (2, 7, 13),
    "16 unorm": (2, 0, 7),
    "8 snorm": (1, 1, 2),
    "8 uscaled": (1, 2, 3),
    "8_8 uint": (3, 4, 18),
    "8_8_8_8 uint": (10, 4, 46),
}
EVERY = ("gfx942", "gfx1150", "gfx1201")


def single(value):
    return int(np.float32(value).view(np.uint32))


def accessed(isa, text, format, order="xyzw", word=0, data=(), **registers):
    """`v[4:7]` after the instruction, and the word in memory."""
    layout, kind, code = FORMATS[format]
    last = sum("01..xyzw".index(each) << 3 * n for n, each in enumerate(order))
    last |= layout << 15 | kind << 12 if isa in CDNA else code << 12 | 3 << 28
    memory = np.uint32([word])
    given = {
        "exec": 1,
        "s0": BASE,
        "s2": 4,
        "s3": last,
        **dict(zip(("v4", "v5", "v6", "v7"), data, strict=False)),
    }
    module = read_assembly(f"{text}, off, s[0:3], s8", isa=isa)
    waves = run_waves(module, given | registers, buffers={BASE: memory})
    return [int(waves[f"v{n}"][0, 0]) for n in range(4, 8)], int(memory[0])


@pytest.mark.parametrize("isa", EVERY)
@pytest.mark.parametrize(
    ("order", "wanted"), [("zyxw", 0x04010203), ("xyz1", 0x01030201), ("wzyx", 0x01020304)]
)
def test_a_store_follows_the_descriptor_s_selectors(isa, order, wanted):
    assert (
        accessed(isa, "buffer_store_format_xyzw v[4:7]", "8_8_8_8 uint", order, data=(1, 2, 3, 4))[1]
        == wanted
    )


@pytest.mark.parametrize(
    ("isa", "wanted"), [("gfx942", 0x0201), ("gfx1150", 0x0201), ("gfx1201", 0x01010201)]
)
def test_a_store_of_too_few_channels(isa, wanted):
    assert (
        accessed(isa, "buffer_store_format_xy v[4:5]", "8_8_8_8 uint", word=2**32 - 1, data=(1, 2))[1]
        == wanted
    )


@pytest.mark.parametrize("isa", EVERY)
def test_a_load_of_too_many_channels(isa):
    loaded, _ = accessed(isa, "buffer_load_format_xyzw v[4:7]", "8_8 uint", word=0x0605)
    assert loaded == ([5, 6, 0, 0] if isa in CDNA else [5, 6, 5, 6])
    assert accessed(isa, "buffer_load_format_xyzw v[4:7]", "8_8 uint", "yx01", 0x0605)[0] == [6, 5, 0, 1]


@pytest.mark.parametrize("isa", EVERY)
@pytest.mark.parametrize(
    ("format", "word", "on_cdna", "on_rdna"),
    [
        ("32 float", single(1 + 0.9 / 1024), 0x3C00, 0x3C00),
        ("16 unorm", 0xFFFE, 0x3C00, 0x3C00),
        ("32 uint", 0x12345, 0x2345, 0xFFFF),
        ("32 sint", 2**32 - 0x10001, 0xFFFF, 0x8000),
    ],
)
def test_a_load_into_16_bits(isa, format, word, on_cdna, on_rdna):
    loaded, _ = accessed(isa, "buffer_load_format_d16_x v4", format, word=word)
    assert loaded[0] == (on_cdna if isa in CDNA else on_rdna)


@pytest.mark.parametrize("isa", EVERY)
@pytest.mark.parametrize(
    ("format", "value", "on_cdna", "on_rdna"),
    [
        ("16 float", 1 + 0.9 / 1024, 0x3C01, 0x3C00),
        ("8 snorm", 0.5, 64, 64),
        ("8 snorm", -0.5, 256 - 64, 256 - 64),
        ("8 snorm", -9, 256 - 127, 256 - 127),
        ("16 unorm", 0.7, 45874, 45874),  # 45,874.499, which in an f32 is a tie.
        ("8 uscaled", 1, 1, 255),
    ],
)
def test_how_a_store_rounds(isa, format, value, on_cdna, on_rdna):
    _, word = accessed(isa, "buffer_store_format_x v4", format, data=[single(value)])
    assert word == (on_cdna if isa in CDNA else on_rdna)


def test_a_load_into_lds_follows_the_first_selector():
    text = "buffer_load_format_x off, s[0:3], s8 lds\nds_read_b32 v5, v9\nbuffer_load_format_x v4"
    assert accessed("gfx942", text, "8_8 uint", "yx01", 0x0605)[0][:2] == [6, 6]


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_a_typed_access_needs_a_descriptor_with_a_format(isa):
    format = "BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT" if isa in CDNA else "BUF_FMT_32_UINT"
    text = f"tbuffer_load_format_x v2, off, s[4:7], s8 format:[{format}]"
    assert [after(isa, text, last, 16)[0]["v2"][0, 0] for last in (raw(isa), raw(isa) & 3 << 124)] == [1, 0]
