"""Spells instructions for one target and wave size, and turns steps into them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from analyzer.codegen.registers import RegisterFile
from analyzer.codegen.steps import Step
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge
from analyzer.support.graphs import children_first
from analyzer.terms.term import signed_value

_INLINE = range(-16, 65)


class Emitter:
    def __init__(self, target: Target, knowledge: Knowledge, wave: int) -> None:
        self.target = target
        self.knowledge = knowledge
        self.wave = wave
        self.exec, self.vcc = ("exec", "vcc") if wave == 64 else ("exec_lo", "vcc_lo")
        self._catalog = load_catalog(target, knowledge)
        choices = Knowledge().table("step_instructions", ("step", "vector", "scalar", "any_first"))
        self._templates = {row["step"]: row for row in choices}
        self._take_any_first = {row["step"] for row in choices if row["any_first"] == "yes"}
        rows = target.rows(knowledge, "register_names", ("file", "count"))
        counts = {row["file"]: row.number("count") for row in rows}
        self.vectors, self.scalars = RegisterFile("v", counts["v"]), RegisterFile("s", counts["s"])

    def instruction(self, mnemonic: str, *operands: object, comment: str = "") -> str:
        if not (name := self._catalog.resolve(mnemonic)):
            hint = did_you_mean(mnemonic, self._catalog.mnemonics)
            raise InputError(f"{self.target.name} has no instruction {mnemonic}{hint}")
        text = f"{name} {', '.join(map(str, operands))}".rstrip()
        return f"{text:44} {remark(comment)}" if comment else text

    def allocate_mask(self) -> str:
        return self.scalars.allocate(self.wave // 32)

    def free(self, register: str) -> None:
        (self.vectors if register.startswith("v") else self.scalars).free(register)

    def compute(self, root: Step, result: str) -> Iterator[str]:
        """Put a step's value in `result`: a register, or "scc" for a comparison that does not vary."""
        order = list(children_first([root], lambda step: step.operands))
        uses = Counter(operand for step in order for operand in step.operands)
        places: dict[Step, str] = {}
        is_direct = bool(root.operands) and (root.varying and not root.is_mask) == _is_vgpr(result)
        for step in order:
            if not step.operands:
                places[step] = _constant(int(step.value)) if step.name == "constant" else str(step.value)
                continue
            sources = [places[operand] for operand in step.operands]
            copies: list[str] = []
            yield from self._make_legal(step, sources, copies)
            uses.subtract(step.operands)
            finished = [
                places[part] for part in dict.fromkeys(step.operands) if part.operands and not uses[part]
            ]
            for register in (*copies, *finished):
                self.free(register)
            places[step] = result if step is root and is_direct else self._allocate(step)
            yield from self._spelt(step, places[step], sources)
        if not is_direct:
            yield self.instruction("v_mov_b32" if _is_vgpr(result) else "s_mov_b32", result, places[root])
            if root.operands:
                self.free(places[root])

    def _allocate(self, step: Step) -> str:
        return (
            self.allocate_mask()
            if step.is_mask
            else (self.vectors if step.varying else self.scalars).allocate()
        )

    def _make_legal(self, step: Step, sources: list[str], copies: list[str]) -> Iterator[str]:
        """Copy into registers the sources that the instruction cannot take as they are."""
        has_literal = False
        for index, operand in enumerate(step.operands):
            is_literal = sources[index].startswith("0x")
            if step.varying:
                is_first = index == 0 and step.name in self._take_any_first and step.operands[1].varying
                fits = operand.varying or is_first or (operand.name == "constant" and not is_literal)
            else:
                fits = not (is_literal and has_literal)
                has_literal |= is_literal
            if not fits:
                copies.append((self.vectors if step.varying else self.scalars).allocate())
                yield self.instruction(
                    "v_mov_b32" if step.varying else "s_mov_b32", copies[-1], sources[index]
                )
                sources[index] = copies[-1]

    def _spelt(self, step: Step, result: str, sources: list[str]) -> Iterator[str]:
        if not step.name.startswith("cmp_"):
            template = self._templates[step.name]["vector" if step.varying else "scalar"]
        elif step.varying:
            template = f"v_{step.name} {{0}}, {{1}}, {{2}}"
        else:
            template = f"s_{step.name.replace('_ne_', '_lg_')} {{1}}, {{2}}"
            template += "" if result == "scc" else "; s_cselect_b32 {0}, 1, 0"
        for text in template.format(result, *sources, wave=self.wave, exec=self.exec).split("; "):
            yield self.instruction(*text.split(" ", 1))


def remark(text: str) -> str:
    """A comment that stays one, whatever the text holds."""
    return "// " + " ".join("".join(c if c.isprintable() else " " for c in text).split()).rstrip("\\")


def _is_vgpr(register: str) -> bool:
    return register.startswith("v") and not register.startswith("vcc")


def _constant(bits: int) -> str:
    signed = signed_value(bits, 32)
    return str(signed) if signed in _INLINE else hex(bits)
