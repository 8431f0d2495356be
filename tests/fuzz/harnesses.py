"""Each kind of input: valid samples, and a function that takes bytes as far through the product as they go.

A harness returns or raises an AnalyzerError. It may write in the current folder.
"""

import contextlib
import copy
import re
import struct
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

import analyzer
from analyzer import codegen, expr
from analyzer.asm.binary.file_kinds import BUNDLE, COMPRESSED_BUNDLE
from analyzer.asm.reader import Reading, read_assembly, read_data
from analyzer.batch.baseline import Baseline
from analyzer.check import CheckOptions, check_file
from analyzer.datalog import Database, Program
from analyzer.datalog.fact_files import read_rows, write_csv, write_facts
from analyzer.errors import AnalyzerError
from analyzer.expr.printer import printed
from analyzer.isa.semantics import load_semantics
from analyzer.isa.sources import pseudocode_files
from analyzer.isa.sources.spec_reader import read_spec
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import Knowledge, open_knowledge
from analyzer.machine.launching.argument_text import TextArguments
from analyzer.machine.launching.waves import run_waves
from analyzer.report import proofs
from analyzer.support.files import decode
from analyzer.trees.printer import to_text
from analyzer.trees.xml_reader import read_semantics
from analyzer.trees.xml_writer import semantics_to_xml
from tests.asm.support import assemble_file, run
from tests.helpers.llvm import sample_line
from tests.helpers.project import ROOT

SAMPLES = Path(__file__).parent / "samples"


class Harness(NamedTuple):
    feed: Callable[[bytes], object]
    samples: Callable[[], list[bytes]]


HARNESSES = {}


def harness(samples):
    def register(feed):
        HARNESSES[feed.__name__] = Harness(feed, samples)
        return feed

    return register


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def pieces(name, separator=b"\n"):
    return [piece for piece in (SAMPLES / name).read_bytes().split(separator) if piece]


def saved(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data)
    return Path(name)


def text(data):
    return decode(data, "input")


@cache
def graph():
    return Program.parse((SAMPLES / "graph.dl").read_text())


@harness(lambda: pieces("rules.dl", b"\n\n"))
def rules(data):
    program = graph().extended(text(data))
    database = Database(program, max_tuples=3000)
    for name in sorted(program.relations.keys() - graph().relations.keys()):
        atom = f"{name}({', '.join('_' * len(program.relations[name].columns))})"
        database.rows(name)
        proofs.render(database.why(atom))


@harness(lambda: pieces("queries.txt"))
def queries(data):
    isa = cache_of(analyzer.load_isa, "cdna4")
    isa.database.max_tuples = 100_000
    isa.doubts(text(data), not isa.query(text(data)))
    if data.count(b"(") == 1:
        proofs.render(isa.why(text(data)))


@cache
def cache_of(function, *arguments):
    return function(*arguments)


@harness(lambda: [b"a\t1\t\\e\nb\\t\t-0x2\tx\n", b'sep=;\nName;Note;Cost\n\'=a;"x\ny";1.0\nb;;2\n'])
def fact_files(data):
    program = cache_of(Program.parse, ".decl r(Name: symbol, Cost: number, Note: symbol)")
    declaration, bases = program.relations["r"], program.base_types("r")
    rows = read_rows(text(data), "r.csv" if b";" in data or b"," in data else "r.facts", declaration, bases)
    assert read_rows(write_facts(rows), "r.facts", declaration, bases).keys() == rows.keys()
    write_csv(declaration, rows)


def table_samples():
    """A table's name, then its header and a few of its rows."""
    samples = []
    for path in sorted((ROOT / "facts").rglob("*.tsv")):
        header, *rows = [line for line in path.read_bytes().splitlines() if line and line[:1] != b"#"]
        if path.parent.name in ("asm", "isa", "opcodes"):
            samples.append(b"\n".join([path.name.encode(), header, *rows[:: len(rows) // 3 + 1], b""]))
    return samples


@harness(table_samples)
def tables(data):
    name, _, table = data.partition(b"\n")
    known = re.fullmatch(rb"\w{1,40}\.[ct]sv", name)
    # A new folder each time, as a process keeps what it has read from an overlay.
    path = saved(f"{hash(data):x}/facts/{name.decode() if known else 'names.tsv'}", table)
    knowledge = open_knowledge(path.parent.parent)
    module = read_assembly((SAMPLES / "tables.s").read_text(), knowledge=knowledge)
    run_waves(module, semantics=load_semantics(module.target, knowledge))


def semantics():
    return load_semantics(find_target("cdna4"))


def execute(changed, mnemonic):
    """Bind the first and last variants of an instruction, and run one."""
    variants = changed.catalog.variants(mnemonic)
    to_text(changed.bound(variants[-1]).body)
    to_text(changed.bound(variants[0]).body)
    run_waves(read_assembly(sample_line(variants[0], "cdna4"), isa="cdna4"), semantics=changed, max_steps=5)


def fresh(**changes):
    """The target's semantics with nothing remembered, without reading its files again."""
    changed = copy.copy(semantics())
    for name in ("vocabulary", "_enrichment"):
        vars(changed).pop(name, None)
    remembered = ("_texts", "_by_stem", "_parsed", "_desugared", "_typed", "_bound", "_issued")
    vars(changed).update({name: {} for name in remembered}, **changes)
    return changed


def pseudocode_samples():
    texts = {name: semantics().text(name).source for name in semantics().catalog.mnemonics[::9]}
    return pieces("entries.pseudo", b"\n\n") * 8 + [
        f"@instruction {name}\n{source.text}".encode()
        for name, source in texts.items()
        if source and "mfma" not in name
    ]


@harness(pseudocode_samples)
def pseudocode(data):
    entries = list(pseudocode_files._read_file(saved("input.pseudo", data)))
    own = [entry for entry in reversed(entries) if entry.kind == "instruction"]
    changed = fresh(_entries=semantics()._entries + entries, _instructions=own + semantics()._instructions)
    for entry in own[:2]:
        for mnemonic in [name for name in changed.catalog.mnemonics if entry.applied_to(name)][:1]:
            execute(changed, mnemonic)


def semantics_samples():
    names = ("s_addc_u32", "v_add_f32", "s_bcnt1_i32_b32", "ds_add_u32", "v_cmp_lt_u32", "v_pk_add_f16")
    return files("examples/xml/semantics.xml") + [semantics_to_xml([semantics().raw(name)]) for name in names]


@harness(semantics_samples)
def semantics_xml(data):
    file = read_semantics(saved("input.xml", data))
    semantics_to_xml(file.blocks)
    changed = fresh(_given=file.blocks)
    for name in file.blocks:
        with contextlib.suppress(AnalyzerError):
            changed.bound_without_form(name)
        if name in changed.catalog:
            execute(changed, name)


@harness(lambda: files("examples/xml/isa.xml"))
def isa_xml(data):
    read_spec(saved("input.xml", data))


@harness(lambda: files("examples/programs/*") + pieces("programs.pseudo", b"\n\n"))
def programs(data):
    mode = ("exec", "branch", "branch-and-exec")[len(data) % 3]
    codegen.generate(text(data), ("cdna4", "rdna4")[len(data) % 2], mode)


@harness(lambda: pieces("expressions.txt"))
def expressions(data):
    parsed = expr.parse(text(data))
    printed(parsed), repr(parsed), parsed.complexity
    assert expr.equivalent(parsed, parsed) or b"UNALLOCATED" in data.upper()
    expr.evaluate(parsed, {"a": 7, "b": 2**31, "x": 1.5})


def fallback_isa(data):
    return None if b"gfx" in data or b"isa:" in data else "cdna4"


def assembly_samples():
    listing = run("llvm-objdump-22", "-d", "--mcpu=gfx950", small_object())
    written = [*pieces("sources.s", b"\n\n"), b"// isa: gfx950\n" + listing.encode()]
    return written * 3 + files("examples/kernels/*/saxpy.s", "examples/cases/*/bad.s")


@harness(assembly_samples)
def assembly(data):
    for module in read_data(data, "input.s", Reading(fallback_isa(data))):
        assert all(instruction.operation for instruction in module.instructions)


@harness(
    lambda: files("rules/checks/*/examples/*.s", "examples/cases/*/bad.s") + pieces("sources.s", b"\n\n")
)
def checker(data):
    check_file("input.s", CheckOptions(fallback_isa(data), notes=True), data)


@harness(lambda: files("examples/kernels/gfx950/saxpy.s", "examples/kernels/gfx1201/saxpy.s"))
def interpreter(data):
    kernel = analyzer.Kernel(next(read_data(data, "input.s")), Knowledge())
    buffers = [np.ones(256, np.float32) for _ in "xy"]
    kernel.launch(1, 256, [*buffers, np.float32(2), np.uint32(64)], max_steps=300)


@harness(lambda: [b"a.npy=f32[4,2]\nu32:7\n1.5\nhex:00ff\nnull", b"@0=f16:1e3\n@8=b.npy=i8[3x2]\n@16=-0x1"])
def arguments(data):
    TextArguments(text(data).replace("/", "").split("\n"))


def baseline_samples():
    baseline = Baseline("sample.json", CheckOptions(), is_updating=True)
    baseline.compare(faulty_result())
    baseline.write()
    return [Path("sample.json").read_bytes()]


def faulty_result():
    saved("bad.s", b"")
    return copy.deepcopy(twin_faults())


@cache
def twin_faults():
    fault = b"v_readfirstlane_b32 s4, v0\nglobal_load_dword v1, v0, s[4:5]\ns_waitcnt vmcnt(0)\n"
    result = check_file("bad.s", CheckOptions("cdna4", select=["hazard"]), fault * 2 + b"s_endpgm")
    assert len(result["findings"]) == 2
    return result


@harness(baseline_samples)
def baselines(data):
    baseline = Baseline(str(saved("baseline.json", data)), CheckOptions(), is_updating=True)
    baseline.compare(faulty_result())
    baseline.write()


def small_object():
    return assemble_file(ROOT / "examples/kernels/gfx950/saxpy.s", "gfx950", Path("sample.o"))


def bundle(code, name=b"hipv4-amdgcn-amd-amdhsa--gfx950"):
    return BUNDLE + struct.pack("<4Q", 1, len(BUNDLE) + 32 + len(name), len(code), len(name)) + name + code


def compressed(data, stated_size=None):
    body = zstandard.compress(data)
    return COMPRESSED_BUNDLE + struct.pack("<HHQQ8x", 3, 1, 32 + len(body), stated_size or len(data)) + body


def object_samples():
    run("ld.lld-22", "-shared", small_object(), "-o", "sample.co")
    plain, linked = Path("sample.o").read_bytes(), Path("sample.co").read_bytes()
    return [plain, plain, linked, linked, bundle(plain), compressed(bundle(plain))]


@harness(object_samples)
def objects(data):
    list(read_data(data, "input.co", Reading(tolerant=True)))
