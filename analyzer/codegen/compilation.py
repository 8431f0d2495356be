"""Turns a whole program into a kernel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from analyzer.codegen import steps
from analyzer.codegen.dataflow import Dataflow
from analyzer.codegen.emitter import remark
from analyzer.codegen.frame import DEFAULT_NAME, KernelFrame
from analyzer.codegen.integer_trees import tree_term
from analyzer.codegen.layout import Layout
from analyzer.codegen.modes import mode_named
from analyzer.codegen.program import Assignment, Program, Statement, parse_program
from analyzer.errors import LimitError, Location
from analyzer.support.files import PathLike
from analyzer.support.signatures import checked
from analyzer.terms.term import Term, operand
from analyzer.trees.nodes import Kind


@checked
def generate(
    program: Program | str,
    isa: str | None = None,
    mode: str = "exec",
    *,
    wave: int | None = None,
    compat: bool = False,
    overlays: Sequence[PathLike] = (),
) -> str:
    """The assembly of a kernel that runs `program`. `mode` is for the conditionals that no pragma decides."""
    program = parse_program(program) if isinstance(program, str) else program
    new_frame = partial(KernelFrame, isa, wave, program.inputs, compat, DEFAULT_NAME, overlays)
    if not compat:
        # Values that are shared stay in their registers for longer, and may need more than there are.
        with suppress(LimitError):
            return _optimised(program, new_frame(), mode_named(mode))
    frame = new_frame()
    compiler = _Compiler(frame, mode_named(mode))
    try:
        frame.emit(compiler.program(program))
        return frame.assembly()
    except LimitError as error:
        raise LimitError(error.cause, Location(program.name, compiler.line)) from None


def _optimised(program: Program, frame: KernelFrame, mode: str) -> str:
    flow = Dataflow(
        program, mode, {"lane": frame.lane} | {f"in{n}": each for n, each in enumerate(frame.inputs)}
    )
    frame.read.update(n for n, register in enumerate(frame.inputs) if register in flow.read)
    frame.emitter.free(frame.out)
    layout = Layout(flow, frame.emitter, frame.conditionals)
    frame.emit(layout.code())
    return frame.assembly(layout.result)


class _Compiler:
    """Statement by statement, with a register for each variable."""

    def __init__(self, frame: KernelFrame, mode: str) -> None:
        self.frame = frame
        self.mode = mode
        self.line = 0
        self.variables: dict[str, Term] = {}

    def program(self, program: Program) -> Iterator[str]:
        frame = self.frame
        read = {node.value for tree in program.expressions for node in tree.walk() if node.kind is Kind.ID}
        frame.read.update(n for n in range(program.inputs) if f"in{n}" in read)
        registers = {"lane": frame.lane, "out": frame.out} | {f"in{n}": frame.inputs[n] for n in frame.read}
        for name in program.variables[1:]:
            registers[name] = frame.emitter.vectors.allocate()
            yield frame.emitter.instruction("v_mov_b32", registers[name], 0, comment=name)
        self.variables = {name: operand(register, 32, True) for name, register in registers.items()}
        yield from self.statements(program.statements)

    def statements(self, statements: Sequence[Statement]) -> Iterator[str]:
        for statement in statements:
            yield from self.statement(statement)

    def statement(self, statement: Statement) -> Iterator[str]:
        if isinstance(statement, Assignment):
            yield remark(statement.text)
            value = steps.number(tree_term(statement.value, self.variables))
            yield from self.frame.emitter.compute(value, self.variables[statement.name].value)
            return
        self.line, otherwise, mode = statement.line, statement.otherwise, statement.mode or self.mode
        yield remark(f"if {statement.text}")
        yield from self.frame.conditionals.generate(
            steps.truth(tree_term(statement.test, self.variables), as_mask=mode != "branch"),
            f"line{statement.line}",
            lambda: self.statements(statement.then),
            None if otherwise is None else lambda: self.statements(otherwise),
            mode,
        )
