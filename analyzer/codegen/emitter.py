"""Spells instructions for one target and wave size, and turns steps into them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from analyzer.codegen.registers import RegisterFile
from analyzer.codegen.selection import Selector
from analyzer.codegen.steps import Step
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.support.graphs import children_first
from analyzer.terms.term import signed_value


class Emitter:
    def __init__(self, isa: Isa, wave: int) -> None:
        self.target = target = isa.target
        self.knowledge = knowledge = isa.knowledge
        self.wave = wave
        self.exec, self.vcc = ("exec", "vcc") if wave == 64 else ("exec_lo", "vcc_lo")
        self._catalog = load_catalog(target, knowledge)
        self.selector = Selector(isa, wave, self.spelt)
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
        root.is_flag = result in (self.vcc, "scc")
        self.selector.select(root)
        order = steps_in_order(root)
        uses = Counter(operand for step in order for operand in step.operands)
        places: dict[Step, str] = {}
        is_direct = bool(root.operands) and root.is_vector == _is_vgpr(result)
        for step in order:
            if not step.operands:
                places[step] = leaf_text(step)
                continue
            uses.subtract(step.operands)
            for part in dict.fromkeys(step.operands):
                if part.operands and not uses[part]:
                    self.free(places[part])
            places[step] = result if step is root and is_direct else self.place_for(step)
            yield from self.spelt(step.template, [places[each] for each in (step, *step.operands)])
        if not is_direct:
            yield self.instruction("v_mov_b32" if _is_vgpr(result) else "s_mov_b32", result, places[root])
            if root.operands:
                self.free(places[root])

    def place_for(self, step: Step) -> str:
        if step.is_flag:
            return self.vcc if step.is_mask else "scc"
        if step.is_mask:
            return self.allocate_mask()
        return (self.vectors if step.varying else self.scalars).allocate()

    def spelt(self, template: str, operands: Sequence[str], comment: str = "") -> Iterator[str]:
        for text in template.format(*operands, wave=self.wave, exec=self.exec).split("; "):
            yield self.instruction(*text.split(" ", 1), comment=comment)


def steps_in_order(root: Step) -> list[Step]:
    """Each after its operands, and a flag straight before its use."""
    return list(children_first([root], lambda step: sorted(step.operands, key=lambda each: each.is_flag)))


def remark(text: str) -> str:
    """A comment that stays one, whatever the text holds."""
    return "// " + " ".join("".join(c if c.isprintable() else " " for c in text).split()).rstrip("\\")


def _is_vgpr(register: str) -> bool:
    return register.startswith("v") and not register.startswith("vcc")


def leaf_text(step: Step) -> str:
    if step.name != "constant":
        return str(step.value)
    return str(signed_value(int(step.value), 32)) if step.is_inline else hex(int(step.value))
