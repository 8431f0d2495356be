"""Generated tables, put through the compilers that are to read them."""

import csv
import json
import runpy
import subprocess
import sys

import pytest
from click.testing import CliRunner

from analyzer.cli import analyze
from tests.helpers.project import ORACLES, SECONDS, tool
from tests.isa.experiments import load

with (ORACLES / "rocroller-classes.tsv").open() as stream:
    ROCROLLER = list(csv.DictReader(stream, delimiter="\t"))
PREDICATES = sorted(
    {name for row in ROCROLLER for name in row["predicates"].split(",") if name != "-"} | {"isSGEMM"}
)
SPELLINGS = ["V_ADD_F32_E32", "v_mov_b32_e64_dpp", "v_rcp_f32_sdwa", "v_add_f32_e33", "_e32", "nothing"]
AWKWARD = [
    '"); evil(); ("',
    "a\\",
    "??/",
    "*/ // $x ${y}",
    "line\nbreak\t",
    "caf\N{LATIN SMALL LETTER E WITH ACUTE}1",
    "",
]
RULES = f"""
.decl class(I: Instruction, Register: symbol, EOF: number) .output class
class("v_add_f32", Text, N) :-
    ({"; ".join(f"Text = {json.dumps(each)}" for each in AWKWARD)}), (N = -9223372036854775808; N = 7).
class("ds_load_b32", "", 7) :- instruction("ds_load_b32").
.decl never(I: Instruction) .output never
.decl always() .output always always().
.decl large(N: number) .output large large(0xffffffffffffffff).
.decl helper(I: Instruction) helper("s_nop").
opcode_class("s_nop", "my class") :- target("rdna4").
"""
BOTH = ("--isa", "cdna4", "--isa", "rdna4")


def run(*arguments, status=0):
    result = CliRunner().invoke(analyze, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def program(folder, body, *flags, stdin=""):
    """What a C++ program prints that includes isa.hpp, twice."""
    includes = '#include <iostream>\n#include "isa.hpp"\n#include "isa.hpp"\n'
    (folder / "main.cpp").write_text(f"{includes}int main() {{ {body} }}")
    warnings = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror")
    compiler = [tool("clang++-22"), "-std=c++17", *warnings, *flags, "main.cpp", "-o", "main"]
    subprocess.run(compiler, cwd=folder, check=True, timeout=SECONDS)
    return subprocess.run(
        [folder / "main"], input=stdin.encode(), capture_output=True, check=True, timeout=SECONDS
    ).stdout.decode()


def in_cpp(folder, names, *options):
    run("tables", "--language", "c++", "-o", folder / "isa.hpp", *options)
    tests = " ".join(f'if (isa::{each}(name)) std::cout << " {each[2:].lower()}";' for each in PREDICATES)
    category = "try { std::cout << isa::toString(isa::getCoexecCategory(name)); }"
    body = f"""for (std::string name; std::getline(std::cin, name);) {{
        {category} catch (const std::invalid_argument&) {{ std::cout << "error"; }}
        {tests} std::cout << "\\n"; }}"""
    return [
        (words[0], set(words[1:]))
        for words in map(str.split, program(folder, body, stdin="\n".join(names)).splitlines())
    ]


def python_module(folder, *options):
    run("tables", "--language", "python", "-o", folder / "isa.py", *options)
    return runpy.run_path(str(folder / "isa.py"))


def in_python(folder, names, *options):
    module = python_module(folder, *options)
    return [
        (
            module["find_coexec_category"](name).value.replace("NotAnInstruction", "error"),
            {each[2:].lower() for each in PREDICATES if module[f"is_{each[2:].lower()}"](name)},
        )
        for name in names
    ]


@pytest.mark.parametrize("answers", [in_cpp, in_python])
@pytest.mark.parametrize("options", [("--isa", "rdna4"), pytest.param((), marks=pytest.mark.sweep)])
def test_every_name_is_judged_as_classify_does(answers, options, tmp_path):
    known = {name for each in ("cdna4", "rdna4") for row in load(each).database.rows("alias") for name in row}
    names = [
        *sorted(known | {row["mnemonic"] for row in ROCROLLER} | set(load("rdna4").mnemonics)),
        *SPELLINGS,
    ]
    rows = json.loads(run("classify", *names, *options, "--format", "json", status=2).stdout)
    assert answers(tmp_path, names, *options) == [(row["coexec"], set(row["classes"])) for row in rows]


@pytest.mark.parametrize("answers", [in_cpp, in_python])
def test_with_compat_every_name_is_judged_as_rocroller_does(answers, tmp_path):
    expected = [
        (row["coexec"], {each[2:].lower() for each in row["predicates"].split(",") if each != "-"})
        for row in ROCROLLER
    ]
    names = [row["mnemonic"] for row in ROCROLLER]
    found = answers(tmp_path, [*names, "s_made_up_branch", "S_NOP"], "--compat", "--isa", "cdna4")
    assert found == [*expected, ("Scalar", {"scalar", "scontrol"}), ("error", set())]


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.dl").write_text(RULES)
    return ("--rules", tmp_path / "mine.dl", *BOTH)


def test_a_users_relations_in_cpp(tmp_path, mine):
    run("tables", "-o", tmp_path / "isa.hpp", "--namespace", "gpu::isa", "--relation", "opcode", *mine)
    body = """using namespace gpu::isa;
        static_assert(inClass("V_ADD_F32_e64", "", INT64_MIN) && !inClass("v_add_f32", "", 8));
        static_assert(inClass("ds_read_b32", "", 7, Target::RDNA4) && !inClass("ds_read_b32", "", 7));
        static_assert(!inNever("s_nop") && inAlways() && inLarge(UINT64_MAX));
        static_assert(inOpcode("v_add_f32", "e32", "vop2", 1));
        static_assert(inOpcode("v_add_f32", "e32", "vop2", 3, Target::RDNA4));
        static_assert(isMyClass("s_nop", Target::RDNA4) && !isMyClass("s_nop", Target::CDNA4));
        static_assert(hasProperty("s_add_u32", Property::WritesScc));
        static_assert(!hasProperty("s_mul_i32", Property::WritesScc));
        for (auto& row : rowsOfClass()) if (row.eof_ == 7) std::cout << row.register_ << '|';"""
    assert program(tmp_path, body, "-trigraphs", "-fno-exceptions") == "".join(
        f"{each}|" for each in sorted(AWKWARD)
    )
    assert "Helper" not in (tmp_path / "isa.hpp").read_text()


def test_a_users_relations_in_python(tmp_path, mine):
    module = python_module(tmp_path, *mine)
    target = module["Target"]
    assert {row[1] for row in module["ROWS_OF_CLASS"][target.CDNA4]} == set(AWKWARD)
    assert [module["in_class"]("DS_READ_B32", "", 7, each) for each in (None, target.RDNA4)] == [False, True]
    assert module["in_always"]()
    for name, isa in ((target.CDNA4, load("cdna4")), (target.RDNA4, load("rdna4"))):
        flags = {
            (each, flag.name.lower())
            for each in isa.mnemonics
            for flag in module["lookup"](each, name).properties
        }
        assert flags == isa.database.rows("property")
    with pytest.raises(ValueError, match="no coexec category"):
        module["get_coexec_category"]("nothing")


@pytest.mark.sweep
def test_the_python_module_is_typed(tmp_path, mine):
    python_module(tmp_path, *mine)
    subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "isa.py"], cwd=tmp_path, check=True, timeout=SECONDS
    )


def test_llvm_reads_the_tablegen(tmp_path, mine):
    run("tables", "--language", "tablegen", "-o", tmp_path / "isa.td", *mine)
    done = subprocess.run(
        [tool("llvm-tblgen-22"), "--dump-json", tmp_path / "isa.td"],
        capture_output=True,
        check=True,
        timeout=SECONDS,
    )
    assert not done.stderr
    records = json.loads(done.stdout)
    instructions, rows = (
        [records[name] for name in records["!instanceof"][kind]]
        for kind in ("IsaInstruction", "IsaRowOfClass")
    )
    found = {
        (each["Name"], records[each["Category"]["def"]]["Name"])
        for each in instructions
        if each["Name"] == each["Mnemonic"]
        and "IsaTarget_rdna4" in [target["def"] for target in each["Targets"]]
    }
    assert found == load("rdna4").database.rows("coexec")
    assert {row["Register_"] for row in rows} == set(AWKWARD)


def test_flags_have_one_number_on_every_target(tmp_path, mine):
    modules = [python_module(tmp_path, *mine[:2], "--isa", name) for name in ("cdna4", "rdna4")]
    for kind in ("Class", "Property", "CoexecCategory"):
        first, second = ([(each.name, each.value) for each in module[kind]] for module in modules)
        assert first == second
    assert modules[0]["Class"].MY_CLASS.value == 1 << 37


def test_check_fails_if_the_file_is_missing_or_stale(tmp_path):
    path = tmp_path / "isa.hpp"
    command = ("tables", "--isa", "cdna4", "-o", path)
    run(*command, "--check", status=1)
    assert not path.exists()
    run(*command)
    path.write_bytes(written := path.read_bytes().replace(b"\n", b"\r\n"))
    run(*command, "--check")
    (tmp_path / "more.dl").write_text('property("s_nop", "writes_scc").')
    assert "stale" in run(*command, "--check", "--rules", tmp_path / "more.dl", status=1).stderr
    assert path.read_bytes() == written


@pytest.mark.parametrize(
    ("rules", "options", "cause"),
    [
        ("", ("--relation", "comutes"), "did you mean commutes"),
        ("", ("--relation", "mnemonic_at"), "about a kernel"),
        ("", ("--namespace", "a { int b"), "write a name"),
        ("", ("--check",), "needs the file"),
        (".decl a(N: number) .output a a(1 bshl 64).", (), "over 64 bits"),
        (".decl a_b() .output a_b .decl aB() .output aB", (), "would both be called AB"),
        ('coexec("s_nop", "VALU").', (), "more than one category"),
        ('.decl a(T: symbol) .output a a("\\r").', ("--language", "tablegen"), "cannot spell"),
        (
            'upstream_class(I, "sgemm") :- instruction(I), strlen(I) > 9.',
            ("--compat",),
            "more than a test of a name",
        ),
    ],
)
def test_what_cannot_be_written(tmp_path, rules, options, cause):
    (tmp_path / "a.dl").write_text(rules)
    assert cause in run("tables", "--isa", "cdna4", "--rules", tmp_path / "a.dl", *options, status=2).stderr
