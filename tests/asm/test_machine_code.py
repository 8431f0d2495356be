"""Objects, bundles, listings and `.long` words must read as the text that they came from."""

import random
import struct
from pathlib import Path

import pytest

import analyzer
from analyzer.asm.binary import machine_code
from analyzer.asm.binary.disassembler import SETTING, find_disassembler
from analyzer.asm.binary.elf import load_image
from analyzer.errors import InputError, LimitError
from analyzer.knowledge.folders import NO_OVERLAYS
from tests.asm.support import (
    KERNELS,
    PROCESSORS,
    assemble_file,
    code,
    failure,
    launch_facts,
    read,
    run,
    texts,
)
from tests.asm.test_source import GENERATED
from tests.helpers.project import tool

CALLS = """
constant int table[4] = {3, 1, 4, 1};
global int counter;
__attribute__((noinline)) static int twice(int x) { return x > 9 ? table[x & 3] : 2 * x; }
int elsewhere(int);
kernel void first(global int *out, int n) { for (int i = 0; i < n; i++) out[i] = twice(out[i]); }
kernel void second(global int *out) { *out = table[*out] + counter + EXTRA; }
"""
HIP = """
struct dim3 { int x, y, z; };
extern "C" int hipConfigureCall(dim3, dim3), hipSetupArgument(void *, long, long), hipLaunchByPtr(void *);
extern "C" __attribute__((global)) void NAME(int *out) { *out = 7; }
"""


def module(path, *arguments, **options):
    return analyzer.load_kernel(path, *arguments, **options).module


def refusal(path, *arguments, **options):
    with pytest.raises(InputError) as caught:
        module(path, *arguments, **options)
    assert caught.value.location.file == str(path)
    return caught.value.cause


def compile_calls(folder, processor, *options):
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}", "-nogpulib", "-cl-std=CL2.0"]
    run("clang-22", *target, *options, "-S", "-x", "cl", "-", "-o", folder / "calls.s", stdin=CALLS)
    return folder / "calls.s"


@pytest.fixture(scope="module")
def collatz(tmp_path_factory):
    return assemble_file(
        KERNELS / "gfx950" / "collatz.s", "gfx950", tmp_path_factory.mktemp("o") / "collatz.o"
    )


@pytest.mark.parametrize(
    "source", sorted(KERNELS.glob("gfx*/*.s")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_an_object_reads_as_its_text(source, tmp_path):
    text, binary = module(source), module(assemble_file(source, source.parent.name, tmp_path / "k.o"))
    assert (binary.target, binary.wave) == (text.target, text.wave)
    assert code(binary) == code(text)
    assert launch_facts(binary) == launch_facts(text)
    assert binary.kernels[0].metadata == text.kernels[0].metadata


@pytest.mark.parametrize(
    ("processor", "level"), [*((name, "-O0") for name in PROCESSORS), ("gfx1150", "-O3")]
)
def test_calls_tables_and_several_kernels(processor, level, tmp_path):
    source = compile_calls(tmp_path, processor, level, "-g", "-DEXTRA=elsewhere(1)")
    text, binary = module(source), module(assemble_file(source, processor, tmp_path / "k.o"))
    assert [kernel.name for kernel in text.kernels] == ["first", "second"]
    assert code(binary) == code(text)
    assert launch_facts(binary) == launch_facts(text)
    assert binary.symbols["table"] == text.symbols["table"]


def test_a_linked_object_reaches_its_table_through_the_got(tmp_path):
    source = compile_calls(
        tmp_path, "gfx1201", "-O2", "-mwavefrontsize64", "-fvisibility=default", "-DEXTRA=0"
    )
    source.write_text(
        source.read_text().replace(".protected", ".globl") + "\n.text\ns_mov_b32 s0, table@gotpcrel32@lo"
    )
    assemble_file(source, "gfx1201", tmp_path / "k.o", "-mattr=+wavefrontsize64")
    run("ld.lld-22", "-shared", tmp_path / "k.o", "-o", tmp_path / "k.hsaco")
    linked = module(tmp_path / "k.hsaco")
    [got] = [section for section in linked.sections if section.name == ".got"]
    assert linked.symbols["table"] in struct.unpack(f"<{len(got.data) // 8}Q", got.data)
    assert linked.wave == module(source).wave == 64


@pytest.mark.parametrize(
    ("name", "size", "expected"),
    [
        # `here` is at 0x1000, the patched place 8 bytes on, and the offset table at 0x2000.
        ("ABS32_LO", 4, 0x1010),
        ("ABS32_HI", 4, 5),
        ("ABS32", 4, 0x1010),
        ("ABS64", 8, 0x5_0000_1010),
        ("RELATIVE64", 8, 0x5_0000_1010),
        ("REL32", 4, 8),
        ("REL32_LO", 4, 8),
        ("REL32_HI", 4, 5),
        ("REL64", 8, 0x5_0000_0008),
        ("GOTPCREL", 4, 0x1008),
        ("GOTPCREL32_LO", 4, 0x1008),
        ("GOTPCREL32_HI", 4, 5),
        ("REL16", 2, 1),
        ("NONE", 0, 0),
    ],
)
def test_each_kind_of_relocation(name, size, expected, tmp_path):
    data = f".data\n.globl here\nhere: .quad 0\n.reloc ., R_AMDGPU_{name}, here + 0x500000010\n.quad -1\n"
    (tmp_path / "a.s").write_text(f"s_endpgm\n{data}")
    sections = module(assemble_file(tmp_path / "a.s", "gfx950", tmp_path / "a.o")).sections
    assert sections[1].data[8:] == expected.to_bytes(size, "little").ljust(8, b"\xff")


def test_generated_source_has_llvms_addresses(tmp_path):
    (tmp_path / "k.s").write_text(GENERATED)
    assert code(module(assemble_file(tmp_path / "k.s", "gfx950", tmp_path / "k.o"))) == code(read(GENERATED))


def test_target_features(tmp_path):
    (tmp_path / "k.s").write_text('.amdgcn_target "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"\ns_endpgm')
    path = assemble_file(tmp_path / "k.s", "gfx942", tmp_path / "k.o", "-mattr=+sramecc,-xnack")
    assert module(path).features == module(tmp_path / "k.s").features == {"xnack": False, "sramecc": True}
    assert module(KERNELS / "gfx950" / "saxpy.s").features == {}


def test_a_place_is_a_kernel_and_an_offset(collatz):
    assert str(module(collatz).instructions[2].location) == f"{collatz}:collatz+0x10"


@pytest.mark.parametrize("options", [["-d"], ["-d", "--symbolize-operands"], ["-Drl"]])
def test_a_listing_reads_as_its_object(collatz, options):
    listing = read(run("llvm-objdump-22", *options, collatz))
    assert code(listing) == code(module(collatz))
    assert [(kernel.name, kernel.has_descriptor) for kernel in listing.kernels] == [
        ("collatz", options == ["-Drl"])
    ]


LABELLED = (
    "a: s_cbranch_scc0 label_0002\ns_endpgm\nlabel_0002:\nsame: s_endpgm\nb: s_branch .Lx\n.Lx: s_endpgm\n"
)


@pytest.mark.parametrize("options", [[], ["--symbolize-operands"]])
def test_a_label_header_starts_no_kernel(tmp_path, options):
    (tmp_path / "k.s").write_text(LABELLED)
    listing = read(
        run("llvm-objdump-22", "-d", *options, assemble_file(tmp_path / "k.s", "gfx950", tmp_path / "k.o"))
    )
    assert [kernel.name for kernel in listing.kernels] == ["a", "b"]
    assert code(listing) == code(read(LABELLED))


@pytest.mark.parametrize("added", ["", "\ts_nop 1\n\ts_nop 2\n"])
def test_an_edited_listing_keeps_its_branches(collatz, added):
    def edited(text):
        lines = text.splitlines(keepends=True)
        at = next(n for n, line in enumerate(lines) if "s_mov_b64 s[2:3], 0" in line)
        return "".join([*lines[:at], added, *lines[at + 1 :]])

    source = (KERNELS / "gfx950" / "collatz.s").read_text()
    assert code(read(edited(run("llvm-objdump-22", "-d", collatz)))) == code(read(edited(source)))


def test_code_written_as_words(collatz):
    original = module(collatz)
    words = [f".long {word:#x}" for (word,) in struct.iter_unpack("<I", original.sections[0].data)]
    decoded = read("\n".join(["k:", *words]))
    assert code(decoded) == code(original)
    assert [item.location.line for item in decoded.instructions[:3]] == [2, 4, 6]


def test_words_among_instructions():
    assert texts(read("s_sleep 1\n.long 0xbe8000ff, 0x1234\ns_endpgm\n.long 0xffffffff"))[1:] == [
        "s_mov_b32 s0, 0x1234",
        "s_endpgm",
    ]
    for text in ("s_sleep 1\n.long 0xffffffff\ns_endpgm", "s_sleep 1\n.long 0xbe8000ff\ns_endpgm"):
        assert str(failure(text)) == "test.s:2: this word is no cdna4 instruction"


def test_a_word_that_is_no_instruction_is_never_passed_over(tmp_path):
    (tmp_path / "k.s").write_text("k: s_sleep 1\n.long 0xffffffff\ns_endpgm")
    path = assemble_file(tmp_path / "k.s", "gfx950", tmp_path / "k.o")
    with pytest.raises(InputError, match=r"k\.o:k\+0x4: this word is no cdna4 instruction"):
        module(path)
    assert "could not decode" in failure(run("llvm-objdump-22", "-d", path)).cause


@pytest.mark.parametrize("options", [[], ["--offload-compress"]])
def test_a_host_library(tmp_path, options):
    tool("clang-offload-bundler-22")  # clang runs it.
    targets = ["--offload-arch=gfx908", "--offload-arch=gfx942", "--offload-arch=gfx1201"]
    (tmp_path / "k.hip").write_text(HIP)
    for name in ("one", "two"):
        common = [
            "-x",
            "hip",
            "-nogpulib",
            "-nogpuinc",
            "-fno-hip-new-launch-api",
            "-O1",
            "-fPIC",
            f"-cuid={name}",
        ]
        output = ["-c", tmp_path / "k.hip", "-o", tmp_path / f"{name}.o"]
        run("clang-22", *common, *targets, *options, f"-DNAME={name}", *output)
    host = tmp_path / "lib.so"
    run("ld.lld-22", "-shared", tmp_path / "one.o", tmp_path / "two.o", "-o", host)
    kernels = list(analyzer.load_kernels(host))
    assert sorted((kernel.entry.name, kernel.target.name) for kernel in kernels) == [
        (name, target) for name in ("one", "two") for target in ("cdna3", "rdna4")
    ]
    assert kernels[-1].module.passed_over == ("gfx908",)
    assert module(host, "gfx942", "two").name == f"{host}(gfx942)"
    assert "--isa" in refusal(host)
    assert "a kernel by its name" in refusal(host, "gfx942")
    assert "no machine code for cdna4; it has gfx" in refusal(host, "gfx950")


@pytest.mark.parametrize("version", ["", "2", "3"])
def test_a_bundle_on_its_own_whole_and_cut(collatz, tmp_path, monkeypatch, version):
    monkeypatch.setenv("COMPRESSED_BUNDLE_FORMAT_VERSION", version or "3")
    bundle = tmp_path / "k.co"
    targets = "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx950"
    inputs = ["--input=/dev/null", f"--input={collatz}", *["--compress"] * bool(version)]
    run("clang-offload-bundler-22", "--type=o", targets, *inputs, f"--output={bundle}")
    assert code(module(bundle)) == code(module(collatz))
    bundle.write_bytes(bundle.read_bytes()[:-50])
    assert "cut off" in refusal(bundle)


def test_a_bundle_may_not_unpack_without_limit(tmp_path):
    (tmp_path / "k.co").write_bytes(b"CCOB" + struct.pack("<HHQQQ", 3, 1, 40, 2**40, 0) + bytes(8))
    with pytest.raises(LimitError):
        module(tmp_path / "k.co")


def test_a_large_object_is_read_a_few_kernels_at_a_time(tmp_path, monkeypatch):
    counts = ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 4\n.amdhsa_accum_offset 4"
    parts = [
        f".text\n.p2align 8\n{name}: s_sleep {n}\ns_endpgm\n"
        f".rodata\n.amdhsa_kernel {name}\n{counts}\n.end_amdhsa_kernel\n"
        for n, name in enumerate("abc")
    ]
    (tmp_path / "k.s").write_text("".join(parts))
    path = assemble_file(tmp_path / "k.s", "gfx950", tmp_path / "k.o")
    monkeypatch.setattr(machine_code, "SLICE_BYTES", 300)
    assert [len(kernel.entries) for kernel in analyzer.load_kernels(path)] == [2, 1]
    assert texts(module(path, name="c")) == ["s_sleep 2", "s_endpgm"]


def test_foreign_and_unsupported_files(collatz, tmp_path):
    path = tmp_path / "bad.co"
    whole = collatz.read_bytes()
    for data, cause in [
        (whole[:30], "cut off"),
        (whole[:-100], "cut off"),
        (whole[:48] + b"\x30" + whole[49:], "for gfx908, which is not supported"),
        (whole[:18] + b"\x3e\0" + whole[20:], "holds no AMD GPU code"),
        (b"BC\xc0\xde....", "LLVM bitcode"),
        (b"\x89PNG\r\n\x1a\n\0\0", "neither text"),
        (b"", "no instructions"),
    ]:
        path.write_bytes(data)
        assert cause in refusal(path)
    assert "this is a folder" in refusal(tmp_path)


def test_a_damaged_object_is_loaded_or_refused(collatz):
    generator = random.Random(0)
    refused = 0
    for _ in range(300):
        data = bytearray(collatz.read_bytes())
        for _ in range(4):
            data[generator.choice([generator.randrange(64), -generator.randrange(700)])] = (
                generator.randrange(256)
            )
        try:
            load_image(bytes(data), NO_OVERLAYS)
        except InputError:
            refused += 1
    assert 30 < refused < 300


def test_finding_the_disassembler(collatz, tmp_path, monkeypatch):
    real = Path(find_disassembler())

    def program(relative):
        (tmp_path / relative).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / relative).write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / relative).chmod(0o755)
        return str(tmp_path / relative)

    monkeypatch.delenv(SETTING, raising=False)
    program("bin/llvm-objdump-9")
    newest = program("bin/llvm-objdump-21")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert find_disassembler() == newest
    assert "could not disassemble" in refusal(collatz)

    monkeypatch.setenv("PATH", "")
    if not list(Path("/opt").glob("rocm*")):
        monkeypatch.delenv("ROCM_PATH", raising=False)
        assert "apt install llvm" in refusal(collatz)
        assert str(failure("k:\n.long 0xbf810000")).startswith("test.s:2: this code is written as numbers")
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))
    assert program("rocm/llvm/bin/llvm-objdump") == find_disassembler()
    monkeypatch.setenv(SETTING, str(real.parent))
    assert module(collatz).kernels[0].name == "collatz"
