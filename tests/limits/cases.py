"""For each limit of docs/reference/limits.md, a function that gives the product an input of a chosen size."""

import io
import math
import os
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

import analyzer
from analyzer import codegen, expr
from analyzer.asm.binary import disassembler
from analyzer.asm.reader import read_assembly, read_data
from analyzer.batch.walk import Walk
from analyzer.cli import analyze
from analyzer.datalog import Database, Program
from analyzer.expr.printer import printed
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import Knowledge, open_knowledge
from analyzer.machine.launching.argument_text import TextArguments
from analyzer.machine.launching.waves import run_waves
from analyzer.prove.agreement import Wanted
from analyzer.prove.expressions import prove
from analyzer.prove.results import prove_result
from analyzer.prove.sequences import prove_sequences
from analyzer.trees.parser import parse
from tests.fuzz import harnesses
from tests.fuzz.harnesses import saved
from tests.limits.shapes import FIRST, chain, nest, rule, scalar


class Case(NamedTuple):
    """`attempt(limit + 1)` is refused with `words`. Where it is cheap, `attempt(limit)` is seen to work."""

    words: str
    attempt: Callable[[int], object]
    is_cheap: bool = True


def sparse(name, size):
    os.truncate(saved(name, b""), size)
    return name


def rules(text, overlays=()):
    return Database(Program.parse(text, knowledge=Knowledge(overlays))).rows("r")


def included_files(count):
    names = [saved(f"part{n}.dl", b"") for n in range(count)]
    rules(rule("X = 1") + "".join(f'\n.include "{name}"' for name in names))


def nested_components(depth):
    outer = "".join(f".comp C{n} {{ .init inner = C{n + 1} }}\n" for n in range(1, depth))
    rules(f"{rule('X = 1')}\n{outer}.comp C{depth} {{}}\n.init top = C1")


def instances(statements):
    """An instance counts as one statement, besides those that it holds."""
    full, rest = divmod(statements, 100)
    kinds = ["Full"] * full + ["Empty"] * rest
    made = "".join(f".init i{n} = {kind}\n" for n, kind in enumerate(kinds))
    rules(f"{rule('X = 1')}\n.comp Empty {{}}\n.comp Full {{ {'r(1). ' * 99}}}\n{made}")


def pseudocode(body, before=""):
    harnesses.pseudocode(scalar(body, before).encode())


def assembly(text, **options):
    return read_assembly(f"{text}\ns_endpgm", isa="cdna4", **options)


def tensor_copy(repetitions):
    """Of a tile of bytes in rows of 32, from a tensor that has none."""
    registers = {"s0": 1, "s1": 2**30, "s3": 2 << 30, "s7": 32 << 16, "s8": repetitions}
    module = read_assembly("tensor_load_to_lds s[0:3], s[4:11], s[12:15], s[16:19]", "k.s", "cdna5")
    run_waves(module, registers)


def launch(grid=1, block=1, args=(), **options):
    return analyzer.Kernel(assembly("")).launch(grid, block, args, **options)


def table_of_choices(count):
    saved(f"{count}/facts/wide.tsv", f"x\n{' '.join(map(str, range(count)))}".encode())
    rules('.decl r(X: number)\n.input r(table="wide", each="X")', (Path(str(count)),))


def opcode_pattern(pattern):
    table = (harnesses.ROOT / "facts/opcodes/absent_opcodes.tsv").read_text().splitlines()
    header, row = [line.split("\t") for line in table if not line.startswith("#")][:2]
    cells = {**dict(zip(header, row, strict=True)), "targets": "all", "mnemonics": pattern}
    text = "\t".join(cells) + "\n" + "\t".join(cells.values())
    saved(f"{len(pattern)}/facts/absent_opcodes.tsv", text.encode())
    assert load_catalog(find_target("cdna4"), open_knowledge(str(len(pattern)))).mnemonics


def crowded_overlay(count):
    first = saved("crowded/facts/0.txt", b"")
    for number in range(1, count):
        os.link(first, f"crowded/facts/{number}.txt")
    open_knowledge("crowded")


def classify(size):
    sys.stdin = io.TextIOWrapper(io.BytesIO(b" " * size))
    analyze.get_command(None, "classify").main(["-"], standalone_mode=False)


def object_with_section(size):
    data = bytearray(harnesses.small_object().read_bytes())
    (start,), (count,) = struct.unpack_from("<Q", data, 0x28), struct.unpack_from("<H", data, 0x3C)
    at = next(at for at in range(start, start + 64 * count, 64) if data[at + 4] == 1 and data[at + 8] == 2)
    struct.pack_into("<I", data, at + 4, 8)  # Zeros that the file does not hold.
    struct.pack_into("<Q", data, at + 32, size)
    list(read_data(bytes(data), "big.o"))


def slow_disassembler(_):
    script = saved("llvm-objdump", b"#!/bin/sh\nexec sleep 30\n")
    script.chmod(0o755)
    os.environ[disassembler.SETTING], disassembler.TIME_LIMIT = str(script.resolve()), 0.05
    disassembler.disassemble(bytes(8), "gfx950", 64)


def many_targets(count):
    """A jump that any of `count` arms may have chosen the target of."""
    arm = "s_add_u32 s0, s4, t{this}-base\ns_addc_u32 s1, s5, 0\ns_cbranch_vccz jump"
    text = f"s_getpc_b64 s[4:5]\nbase:\n{chain(arm, count)}\njump: s_setpc_b64 s[0:1]\n"
    kernel = analyzer.Kernel(assembly(text + chain("t{this}: s_endpgm", count)))
    for finding in kernel.check(select="unresolved-jump"):
        raise analyzer.AnalyzerError(finding.rule)


def doubled(times):
    part = expr.parse("a")
    for _ in range(times):
        part = part + part
    return part


def build_sum(nodes):
    builder = codegen.KernelBuilder("cdna4", inputs=1)
    part = builder.input(0)
    for _ in range(nodes - 1):
        part = part + part
    builder.emit(builder.assign(builder.vector(), part))


def starved_proof(_):
    from analyzer.prove import solver

    solver.MAX_MEGABYTES = 1
    verdict = prove(expr.parse("a * (b + c)"), expr.parse("a * (b | c) + a * (b & c)"), 10)
    assert verdict.proved is None
    raise analyzer.AnalyzerError(verdict.reason)


def crowded_folder(count):
    saved("crowded/a.s", b"")
    walk = Walk([])
    walk._entries = count - 1  # Making that many files would take minutes.
    walk._descend(Path("crowded"))


def check_option(name, value):
    try:
        analyze.get_command(None, "check").make_context("check", ["a.s", name, str(value)])
    except click.UsageError as error:
        raise analyzer.AnalyzerError(error.message) from None


def costly(words, attempt):
    return Case(words, attempt, is_cheap=False)


def sum_of_registers(count):
    code = "\n".join(f"s_add_u32 s0, s0, s{number}" for number in range(1, count))
    return prove_result(
        code, "<A>", expr.parse("+".join("abcdefgh"[:count])), analyzer.load_isa("cdna4"), None, 10
    )


CASES = {
    "support.files.MAX_FILE_BYTES": costly("larger", lambda n: analyzer.load_kernel(sparse("big.s", n))),
    "support.xmlfiles.MAX_XML_BYTES": costly("larger", lambda n: harnesses.read_spec(sparse("big.xml", n))),
    "datalog.language.program.MAX_RULE_FILE_BYTES": costly(
        "larger", lambda n: Program.load([sparse("big.dl", n)])
    ),
    "isa.sources.pseudocode_files._MAX_FILE_BYTES": Case("larger", lambda n: harnesses.pseudocode(b"#" * n)),
    "cli.commands.classify.MAX_INPUT_BYTES": costly("larger", classify),
    "knowledge.overlays.MAX_OVERLAY_FILES": costly("files", crowded_overlay),
    "datalog.language.parser.MAX_NESTING": Case(
        "nested", lambda n: rules(rule("X = " + nest("(#)", n, "1")))
    ),
    "datalog.language.clauses.MAX_ALTERNATIVES": costly(
        "alternatives", lambda n: rules(rule(chain("X = {this}", n, ";")))
    ),
    "datalog.language.clauses.MAX_LITERALS": Case(
        "conditions", lambda n: rules(rule("X = 1" + ", X > 0" * (n - 1)))
    ),
    "datalog.language.parser.MAX_HEADS": Case(
        "heads", lambda n: rules(f".decl r(X: number) {chain('r({this})', n, ',')} :- true.")
    ),
    "datalog.language.sources.MAX_INCLUDED_FILES": Case("includes", included_files),
    "datalog.language.functors.MAX_RECORD_LENGTH": Case(
        "record", lambda n: rules(f'.type T = [Text: symbol] .decl r(X: T) r(["{"a" * (n - 2)}"]).')
    ),
    "datalog.language.components.MAX_DEPTH": Case("nested deeper", nested_components),
    "datalog.language.components.MAX_STATEMENTS": costly("statements", instances),
    "datalog.database.MAX_TUPLES": costly("derived tuples", lambda n: rules(rule(f"X = range(0, {n})"))),
    "datalog.language.functors.MAX_INTEGER_BITS": Case("wider", lambda n: rules(rule(f"X = 1 bshl {n - 1}"))),
    "datalog.language.functors.MAX_STRING_LENGTH": Case(
        "longer", lambda n: rules(rule(f'X = strlen(cat("a", "{"a" * (n - 1)}"))'))
    ),
    "datalog.language.functors.MAX_RANGE_LENGTH": costly(
        "range", lambda n: rules(rule(f"X = range(0, {n})"))
    ),
    "datalog.language.regexes.MAX_MATCH_SECONDS": costly(
        "passed the limit", lambda _: rules(rule(f'X = 1, match("(a|a)*[bc]", "{"a" * 99}")'))
    ),
    "datalog.language.regexes.MAX_REPEATS": Case(
        "counts", lambda n: rules(rule(f'X = 1, match("a{{{n}}}", "a")'))
    ),
    "datalog.engine.table_inputs.MAX_ROWS_OF_A_LINE": Case("choices", table_of_choices),
    "isa.patterns.MAX_CHOICES": Case("choices", lambda n: opcode_pattern(f"x{{{chain('{this}', n, ',')}}}")),
    "isa.patterns.MAX_STARS": Case("stars", lambda n: opcode_pattern("x*" * n)),
    "trees.parser.MAX_CHARACTERS": Case("longer", lambda n: parse("/" * n)),
    "trees.nodes.MAX_DEPTH": Case("nested", lambda n: parse("a = b" + " + b" * (n - 2))),
    "trees.nodes.MAX_SIZE": costly(
        "nodes", lambda n: pseudocode("D0 = f(S0);" * (n // 1000), "@function f(x)\nreturn x" + " * x" * 500)
    ),
    "trees.typer.MAX_CALL_DEPTH": Case(
        "calls nest",
        lambda n: pseudocode(
            f"D0 = f{n - 1}(S0)", FIRST + chain("@function f{this}(x)\nreturn f{last}(x)", n)
        ),
    ),
    "trees.parser.MAX_LITERAL_DIGITS": Case("digits", lambda n: parse("a = " + "1" * n)),
    "trees.types.MAX_VALUE_BITS": Case("bits", lambda n: pseudocode(f"a = {n}'B(S0)")),
    "trees.types.MAX_ARRAY_BITS": Case("array", lambda n: pseudocode(f"declare a : 8'U[{-(-n // 8)}]")),
    "trees.types.MAX_ARITHMETIC_BITS": Case("arithmetic", lambda n: pseudocode(f"a = {n}'U(S0) * S1")),
    "isa.sources.pseudocode_files._MAX_PATTERN_PARTS": Case(
        "too many parts", lambda n: harnesses.pseudocode(b"@instruction " + b"{a,b}" * n)
    ),
    "terms.branches.MAX_ITERATIONS": costly("loops", lambda n: pseudocode(f"for i in 1 : {n} do endfor")),
    "terms.branches.MAX_OPEN_ITERATIONS": Case(
        "a loop", lambda n: pseudocode(f"i = 0; while i < {n} && S0.i32 != i do i += 1 endwhile")
    ),
    "terms.flatten.MAX_TERM_DEPTH": Case(
        "chain", lambda n: pseudocode(f"a = S0.u32; for i in 2 : {n} do a = a / S1.u32 endfor; D0.u32 = a")
    ),
    "asm.text.macros.MAX_LINE_LENGTH": Case("characters", lambda n: assembly(".ident " + "x" * (n - 7))),
    "asm.text.preprocessor.MAX_NESTING": Case("nested", lambda n: assembly(nest(".rept 1\n#\n.endr", n, ""))),
    "asm.text.preprocessor.MAX_EXPANDED_LINES": costly(
        "expand", lambda n: assembly(f".rept {n}\ns_nop 0\n.endr")
    ),
    "asm.text.preprocessor.MAX_EXPANDED_CHARACTERS": costly(
        "expand", lambda n: assembly(f".rept {n // 1000 + 1}\n.ident {'x' * 993}\n.endr")
    ),
    "asm.text.preprocessor.MAX_MACRO_CALLS": costly(
        "called", lambda n: assembly(f".macro m\n.endm\n.rept {n}\nm\n.endr")
    ),
    "asm.expressions.MAX_DEPTH": Case(
        "steps", lambda n: assembly(f"a: s_mov_b32 s0, (b - a){' ^ 1' * (n - 1)}\nb:")
    ),
    "asm.abi.metadata.MAX_NESTING": Case(
        "nested", lambda n: assembly(f".amdgpu_metadata\na: {nest('[#]', n - 1, '')}\n.end_amdgpu_metadata")
    ),
    "asm.text.layout.MAX_DATA_BYTES": Case("data", lambda n: assembly(f".data\n.zero {n}\n.text")),
    "asm.text.gaps.MAX_WORD_BYTES": costly(
        "as numbers", lambda n: assembly(f"s_nop 0\n.fill {n // 4 + 1}, 4, 1")
    ),
    "asm.problems.MAX_PROBLEMS": costly("unknown", lambda n: assembly("s_wrong\n" * n, tolerant=True)),
    "asm.binary.disassembler.MAX_CODE_BYTES": costly(
        "one piece", lambda n: disassembler.disassemble(bytes(n), "gfx950", 64)
    ),
    "asm.binary.disassembler.TIME_LIMIT": costly("timed out", slow_disassembler),
    "asm.binary.elf.MAX_IMAGE_BYTES": costly("sections", object_with_section),
    "asm.binary.bundles.MAX_UNPACKED_BYTES": costly(
        "unpacks", lambda n: list(read_data(harnesses.compressed(b"", n), "big.hipfb"))
    ),
    "flow.computed_jumps.MAX_TARGETS": Case("unresolved-jump", many_targets),
    "batch.walk.MAX_ENTRIES": Case("files", crowded_folder),
    "cli.commands.check.MAX_JOBS": Case("range", lambda n: check_option("--jobs", n)),
    "cli.check_options.MAX_SECONDS": Case("range", lambda n: check_option("--time-limit", n)),
    "support.defaults.MAX_STEPS": costly("1,000,000", lambda _: run_waves(assembly("a: s_branch a"))),
    "machine.launching.geometry.MAX_WORKGROUP_SIZE": Case("work-items", lambda n: launch(block=n)),
    "machine.launching.geometry.MAX_WORK_ITEMS_ON_AN_AXIS": costly("axis", lambda n: launch(n // 2, 2)),
    "machine.launching.geometry.MAX_WORKGROUPS": costly(
        "workgroups", lambda n: launch((2**20, n // 2**20 + 1, 1))
    ),
    "machine.launching.geometry.MAX_CHOSEN_WORKGROUPS": costly(
        "chosen", lambda n: launch(n, workgroups=range(n))
    ),
    "machine.order.ordering.MAX_WORKGROUPS": costly("workgroups", lambda n: launch(n, sanitize=True)),
    "machine.launching.grid.MAX_LDS_BYTES": Case(
        "LDS", lambda n: launch(lds=n - assembly("").kernel().descriptor["group_segment_fixed_size"])
    ),
    "machine.compile.program.MAX_REPETITIONS": costly("repeats", tensor_copy),
    "machine.launching.grid.MAX_SCRATCH_BYTES": Case("scratch", lambda n: launch(stack=n)),
    "machine.launching.arguments.MAX_ARGUMENT_BYTES": Case("arguments", lambda n: launch(args=[bytes(n)])),
    "machine.launching.arguments.MAX_BUFFERS": Case(
        "buffers", lambda n: launch(args=[np.zeros(1) for _ in range(n)])
    ),
    "machine.launching.arguments.MAX_BUFFER_BYTES": costly(
        "at most", lambda n: TextArguments([f"a.npy=u8[{n}]"])
    ),
    "expr.reader.MAX_TEXT_LENGTH": costly("longer", lambda n: expr.parse("a" * n)),
    "expr.nodes.MAX_DEPTH": Case("deeper", lambda n: expr.parse("~" * n + "a")),
    "expr.scanner.MAX_NUMBER_LENGTH": Case("longer", lambda n: expr.parse("1." + "0" * (n - 2))),
    "expr.operators.MAX_BIT_POSITION": costly(
        "whole number", lambda n: expr.parse(f"BitFieldExtract(a, width:1, offset:{n})U32")
    ),
    "expr.printer.MAX_PRINTED_NODES": costly("written out", lambda n: printed(doubled(n.bit_length()))),
    "prove.agreement.MAX_NODES": Case("at most", lambda n: Wanted(expr.parse("~" * (n - 1) + "a"))),
    "prove.results.MAX_ORDERS": costly(
        "ways", lambda n: sum_of_registers(7 if n <= math.factorial(7) else 8)
    ),
    "prove.sequences.MAX_INSTRUCTIONS": Case(
        "a side",
        lambda n: prove_sequences("s_mov_b32 s0, 1\n" * n, "s_mov_b32 s0, 1", analyzer.load_isa("cdna4")),
    ),
    "prove.solver.MAX_SECONDS": Case("time limit", lambda n: prove(expr.parse("a"), expr.parse("a"), n)),
    "prove.solver.MAX_MEGABYTES": costly("memory", starved_proof),
    "codegen.program.MAX_INPUTS": Case("inputs", lambda n: codegen.parse_program(f"out = in{n - 1}")),
    "codegen.program.MAX_CONDITIONALS": Case(
        "conditionals", lambda n: codegen.parse_program("if in0 then out = 1U endif\n" * n)
    ),
    "codegen.from_expr.MAX_NODES": costly("nodes", build_sum),
}
