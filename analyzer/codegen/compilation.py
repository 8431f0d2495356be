"""Turns a whole program into a kernel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from analyzer.codegen.builder import KernelBuilder
from analyzer.codegen.emitter import remark
from analyzer.codegen.modes import mode_named
from analyzer.codegen.program import Assignment, Program, Statement, parse_program
from analyzer.codegen.steps import Step, Steps
from analyzer.errors import LimitError, Location
from analyzer.sema.nodes import Kind
from analyzer.support.files import PathLike
from analyzer.support.signatures import checked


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
    builder = KernelBuilder(isa, wave=wave, inputs=program.inputs, compat=compat, overlays=overlays)
    compiler = _Compiler(builder, mode_named(mode))
    try:
        builder.emit(compiler.program(program))
        return builder.assembly()
    except LimitError as error:
        raise LimitError(error.cause, Location(program.name, compiler.line)) from None


class _Compiler:
    def __init__(self, builder: KernelBuilder, mode: str) -> None:
        self.builder = builder
        self.mode = mode
        self.line = 0
        self.variables: dict[str, Step] = {}

    def program(self, program: Program) -> Iterator[str]:
        builder = self.builder
        read = {node.value for tree in program.expressions for node in tree.walk() if node.kind is Kind.ID}
        registers = {"lane": builder.lane, "out": builder.out}
        registers |= {f"in{n}": builder.input(n) for n in range(program.inputs) if f"in{n}" in read}
        for name in program.variables[1:]:
            registers[name] = builder.vector()
            yield builder.instruction("v_mov_b32", registers[name], 0, comment=name)
        for name, register in registers.items():
            self.variables[name] = Step("register", varying=True, value=str(register.attributes["name"]))
        yield from self.statements(program.statements)

    def statements(self, statements: Sequence[Statement]) -> Iterator[str]:
        for statement in statements:
            yield from self.statement(statement)

    def statement(self, statement: Statement) -> Iterator[str]:
        steps = Steps(self.variables)
        if isinstance(statement, Assignment):
            yield remark(statement.text)
            result = str(self.variables[statement.name].value)
            yield from self.builder._emitter.compute(steps.number(statement.value), result)
            return
        self.line, otherwise = statement.line, statement.otherwise
        yield remark(f"if {statement.text}")
        yield from self.builder._conditionals.generate(
            steps.truth(statement.test),
            f"line{statement.line}",
            lambda: self.statements(statement.then),
            None if otherwise is None else lambda: self.statements(otherwise),
            statement.mode or self.mode,
        )
