"""Reads raw trees from the semantics XML, as amdisa's sema_parser.py does."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from analyzer.errors import InputError, InputErrors, LimitError, Location, did_you_mean
from analyzer.support.files import PathLike
from analyzer.support.xmlfiles import Element, XmlFile
from analyzer.trees.nodes import ASSIGNMENTS, MAX_DEPTH, Block, Kind, Node, Type, allow_deep_trees, sequence
from analyzer.trees.shapes import wrong_shape
from analyzer.trees.xml_types import read_type

MAX_ERRORS = 10
MAX_WARNINGS = 100

_MODELS = ("scalar", "vector", "branch", "unknown")
_LEAVES = {"lit": Kind.LIT, "id": Kind.ID}
_OPERATORS = {kind.value: kind for kind in Kind if kind not in _LEAVES.values()}
_STATEMENTS = ASSIGNMENTS | {kind for kind in Kind if kind.startswith(":") and kind is not Kind.EVAL}


@dataclass(frozen=True)
class SemanticsFile:
    """Trees by lower-case name. `warnings` say what was left out or not understood."""

    blocks: dict[str, Block] = field(default_factory=dict)
    warnings: list[InputError] = field(default_factory=list)


def read_semantics(path: PathLike) -> SemanticsFile:
    allow_deep_trees()
    return _Reader(XmlFile(path)).document()


class _Reader:
    def __init__(self, file: XmlFile) -> None:
        self.file = file
        self.result = SemanticsFile()
        self.warned: set[str] = set()

    def document(self) -> SemanticsFile:
        errors: list[InputError] = []
        is_isa_description = False
        for element in self.file.stream(["SchemaVersion", "Instruction"]):
            if element.tag == "SchemaVersion":
                if (element.text or "").strip():
                    self.file.schema_version(element)
                continue
            is_isa_description |= element.find("InstructionEncodings") is not None
            try:
                self.instruction(element)
            except LimitError:
                raise
            except InputError as error:
                errors.append(error)
                if len(errors) == MAX_ERRORS:
                    break
            element.clear()
        if errors:
            raise InputErrors(errors)
        if not self.result.blocks:
            hint = "; it is a machine-readable ISA, for --isa-xml" if is_isa_description else ""
            cause = "no <Instruction> has an <InstructionName> and an <op> in <InstructionSemantics>"
            raise InputError(cause + hint, Location(self.file.name))
        return self.result

    def instruction(self, element: Element) -> None:
        heading = element.find("InstructionName")
        name = "" if heading is None else (heading.text or "").strip().lower()
        if heading is None or not name:
            self.warn(element, "an <Instruction> with no <InstructionName> is left out")
            return
        roots = element.findall("InstructionSemantics/op")
        if not roots:
            self.warn(heading, f"{name} is left out: it has no <op> in <InstructionSemantics>")
            return
        if len(roots) > 1:
            self.warn(roots[1], f"only the first <op> of {name} is read; put its statements in a :seq")
        if earlier := self.result.blocks.get(name):
            self.warn(heading, f"{name} replaces the one on line {earlier.location.line}")
        self.result.blocks[name] = replace(self.block(name, roots[0]), location=self.file.line_of(heading))

    def block(self, name: str, root: Element) -> Block:
        if root.get("type") != Kind.PRAGMA:
            return Block(name, "unknown", self.node(root, 1) or sequence())
        match self.operands(root, 0):
            case (Node(kind=Kind.LIT, value=model), *body) if len(body) <= 1:
                if model not in _MODELS:
                    self.warn(root, f"unknown execution model {model!r}{did_you_mean(model, _MODELS)}")
                return Block(name, model if model in _MODELS else "unknown", body[0] if body else sequence())
        raise self.file.error(
            root, ":pragma takes a <lit> that names the execution model, then one statement"
        )

    def operands(self, element: Element, depth: int) -> tuple[Node, ...]:
        nodes = [self.node(child, depth + 1) for child in element if child.tag not in ("ty", "type")]
        return tuple([node for node in nodes if node])

    def node(self, element: Element, depth: int) -> Node | None:
        if depth > MAX_DEPTH:
            raise self.file.error(element, f"nested more than {MAX_DEPTH:,} levels deep", LimitError)
        tag = str(element.tag)
        if tag == "op":
            return self.operator(element, depth)
        if kind := _LEAVES.get(tag):
            value = self.file.attribute(element, "val")
            if kind is Kind.ID and value == "laneID":
                value = "laneId"
            return Node(kind, (), value, self.type(element, "ty"))
        self.warn_of_unknown(element, f"element <{tag}> is read as its content", tag, ["op", "ty", *_LEAVES])
        inside = self.operands(element, depth)
        return sequence(*inside) if len(inside) > 1 else next(iter(inside), None)

    def operator(self, element: Element, depth: int) -> Node | None:
        spelling = self.file.attribute(element, "type")
        if not spelling:
            return None
        operands = self.operands(element, depth)
        kind = _OPERATORS.get(spelling)
        type = None if kind in _STATEMENTS else self.type(element, "ty")
        if kind is None:
            self.warn_of_unknown(element, f"operator {spelling} is kept as a :seq", spelling, _OPERATORS)
            return Node(Kind.SEQ, operands, spelling, type)
        if kind is Kind.INSTOPERAND and not operands and (role := element.get("role")):
            return Node(kind, (), role, type)
        if cause := wrong_shape(kind, operands):
            raise self.file.error(element, cause)
        if kind is Kind.CAST and not (type := self.type(element, "type") or type):
            raise self.file.error(element, ".cast has no <type> to name its target")
        return Node(kind, operands, operands[0].value if kind is Kind.CALL else "", type)

    def type(self, element: Element, tag: str) -> Type | None:
        holder = next(element.iterchildren(tag), None)
        return None if holder is None else read_type(holder, self.file)

    def warn_of_unknown(self, element: Element, outcome: str, name: str, known: Iterable[str]) -> None:
        if outcome not in self.warned and len(self.result.warnings) < MAX_WARNINGS:
            self.warned.add(outcome)
            self.warn(element, f"unknown {outcome}{did_you_mean(name, known)}")

    def warn(self, element: Element, cause: str) -> None:
        if len(self.result.warnings) < MAX_WARNINGS:
            self.result.warnings.append(InputError(cause, self.file.line_of(element)))
