"""Findings in an order, and in forms, that a person or GitHub can work through."""

import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from analyzer import load_kernel
from analyzer.check import checker
from analyzer.errors import InputError
from analyzer.report import sarif, tables
from tests.asm.support import KERNELS, assemble_file
from tests.asm.support import run as run_tool
from tests.batch.support import FAULT, check, kernel, report, write
from tests.helpers.fixtures import in_empty_folder  # noqa: F401
from tests.helpers.project import ROOT

HOSTS = {
    "att.s": "f:\n\tmovq %rdi, %rax\n\tjmp g\n",
    "nasm.asm": "section .text\nglobal_init:\n  mov eax, 1\n",
    "arm.S": "#include <asm.h>\nf:\n\tadd x0, x1, x2\n\tb g\n",
    "macros.S": "#define SAVE 1\n.macro enter\n.endm\n",
    "blob.s": '.section .rodata\nblob: .incbin "built.bin"\n',
    "riscv.s": "f:\n\taddi a0, a0, 1\n\tret\n",
}
HIP = """struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
__attribute__((global)) void k(float* p) {
    asm volatile("v_exp_f32 %0, 1.0\\n v_add_f32 %0, %0, %0" : "=v"(*p));
}
"""


def late_use(register, distance):
    return f"ds_read_b32 v{register}, v0\n" + "s_nop 0\n" * (distance - 1) + f"v_mov_b32 v0, v{register}\n"


def headings(result):
    return [int(line) for line in re.findall(r"^k\.s:(\d+):", result.stdout, re.MULTILINE)]


def test_the_nearest_use_comes_first_and_python_keeps_address_order():
    name = write(Path("k.s"), kernel(late_use(1, 300) + late_use(2, 3)))
    far, near = load_kernel(name).check()
    assert (far.distance, near.distance) == (300, 3)
    assert headings(check(name)) == [near.line, far.line]


def test_a_distance_follows_the_path():
    skipped = "s_nop 0\n" * 50
    body = f"ds_read_b32 v1, v0\ns_branch .La\n{skipped}.La: s_nop 0\ns_branch .Lb\n.Lb: v_mov_b32 v0, v1\n"
    assert [each.distance for each in load_kernel(write(Path("k.s"), kernel(body))).check()] == [4]


def test_repeats_of_one_cause_are_shown_as_one():
    name = write(Path("k.s"), kernel("".join(late_use(n, 30 - n) for n in range(1, 21)) + FAULT))
    data = report(name)[1]
    assert data["groups"] == [[20], list(range(19, -1, -1))]
    lines = [each["line"] for each in data["findings"]]
    folded = check(name)
    assert headings(folded) == [lines[20], lines[19]]
    assert f"and 19 more like it, at {lines[18]}, {lines[17]}," in folded.stdout
    assert "21 errors" in folded.stdout
    assert headings(check(name, "--no-group")) == lines[::-1]


@pytest.mark.parametrize(
    ("severity", "statuses"), [("error", [1, 1, 1]), ("warning", [0, 1, 1]), ("note", [0, 0, 1])]
)
def test_fail_on(severity, statuses):
    write(Path("my.dl"), f'finding("mine", "{severity}", 0, 0, "mine", "").')
    options = (write(Path("k.s"), kernel()), "--rules", "my.dl", "--fail-on")
    assert [check(*options, least).exit_code for least in ("error", "warning", "note")] == statuses


def test_a_kernel_in_a_triton_cache_is_reported_once():
    text = re.sub(r"\ts_waitcnt vmcnt.*\n", "", (KERNELS / "gfx950" / "saxpy.s").read_text())
    for folder, variant in {"A": text, "B": text, "C": text.replace("v_fmac_f32", "v_mul_f32")}.items():
        source = write(Path("cache", folder, "saxpy.amdgcn"), variant)
        assemble_file(source, "gfx950", source.with_suffix(".hsaco"))
    once = len(report("cache/A/saxpy.amdgcn")[1]["findings"])
    status, data = report("cache")
    assert {each["file"] for each in data["findings"]} == {"cache/A/saxpy.amdgcn", "cache/C/saxpy.amdgcn"}
    assert (status, data["repeated"]) == (1, 4 * once)


@pytest.mark.parametrize("driver", ["--no-offload-new-driver", "--offload-new-driver"])
def test_a_folder_of_saved_temporaries(driver):
    flags = f"-x hip --offload-arch=gfx950 -nogpulib -nogpuinc -O2 -c --save-temps {driver}"
    run_tool("clang-22", *flags.split(), write(Path("k.hip"), HIP))
    status, data = report(".")
    assert (status, [each["rule"] for each in data["findings"]]) == (1, ["hazard"])
    assert data["repeated"] >= 2


def test_the_hook_leaves_host_assembly_alone():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    options = shlex.split(hook["entry"])[2:]
    hosts = [write(Path(name), text) for name, text in HOSTS.items()]
    assert check(*options, *hosts).exit_code == 0
    assert check(*hosts).exit_code == 2
    assert check(*options, *hosts, write(Path("k.s"), kernel(FAULT + "; ret\n"))).exit_code == 1
    for damaged in ("k:\n  s_endpgm\n  ret\n", "nonsense\n", ""):
        assert check(*options, write(Path("k.s"), damaged)).exit_code == 2


def sarif_run(*arguments):
    return json.loads(check(*arguments, "--format", "sarif").stdout)["runs"][0]


def test_sarif_places_bundled_code_in_the_real_file():
    assemble_file(write(Path("k.s"), kernel(FAULT)), "gfx950", "k.o")
    run_tool("llvm-offload-binary-22", "-o", "k.bin", "--image=file=k.o,triple=amdgcn-amd-amdhsa")
    (result,) = sarif_run(Path("k.bin").absolute())["results"]
    for location in (*result["locations"], *result["relatedLocations"]):
        place = location["physicalLocation"]
        assert (place["artifactLocation"], place["region"]) == ({"uri": "k.bin"}, {"startLine": 1})
    assert "k.bin(gfx950):main+0x4" in result["message"]["text"]


def test_the_line_hash_outlives_moves_and_severities():
    def hashes(body, severity):
        write(Path("my.dl"), f'finding("mine", "{severity}", P, P, "a", "") :- mnemonic_at(P, "s_sleep").')
        results = sarif_run(write(Path("k.s"), kernel(body + "s_sleep 1\n" * 2)), "--rules", "my.dl")[
            "results"
        ]
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]

    first, second = hashes("", "error")
    assert first != second
    assert hashes("s_nop 0\n", "warning") == [first, second]


def test_sarif_keeps_the_riskiest_within_its_limit(monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 1)
    run = sarif_run(write(Path("k.s"), kernel(late_use(1, 9) + FAULT)))
    assert [each["ruleId"] for each in run["results"]] == ["hazard"]
    assert "1 of 2 findings" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_csv_shows_control_characters():
    text = tables.render([{"a": "\x1b[2Jx\ry\0", "b": "two\nlines"}], ("a", "b"), "csv")
    assert list(csv.reader(io.StringIO(text)))[1] == [r"\x1b[2Jx\ry\x00", "two\nlines"]


def test_a_limit_in_a_shipped_rule_says_what_to_do(monkeypatch):
    monkeypatch.setattr(checker, "MAX_TUPLES", 50_000)
    monkeypatch.setattr(checker, "TUPLES_PER_INSTRUCTION", 0)
    name = write(Path("k.s"), kernel("ds_read_b32 v1, v0\n" * 15 + "s_nop 0\n" * 4000 + "v_mov_b32 v0, v1\n"))
    with pytest.raises(InputError, match=r"^k\.s: .*--ignore lds-in-flight,wait-missing"):
        load_kernel(name).check(select="wait-missing")
