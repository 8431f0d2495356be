"""The instructions around the arms of an if, in the three modes of rocRoller's ConditionalGenerator.cpp."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from analyzer.codegen.emitter import Emitter
from analyzer.codegen.steps import Step

Body = Callable[[], Iterable[str]]

# A scheduler must not move other work in between these.
LOCK, UNLOCK = "// Lock for Conditional", "// Unlock Conditional"


class Conditionals:
    """With `compat` they are rocRoller's own: every jump waits for all counters, and else lanes are lost."""

    def __init__(self, emitter: Emitter, compat: bool) -> None:
        self._emitter = emitter
        self._emit = emitter.instruction
        self._compat = compat
        self._serials = itertools.count()
        rows = emitter.target.rows(emitter.knowledge, "full_waits", ("instruction",)) if compat else ()
        self._full_wait = [row["instruction"] for row in rows]

    def generate(
        self, truth: Step, label: str, then: Body, otherwise: Body | None, mode: str
    ) -> Iterator[str]:
        """`truth` is a mask, or in branch mode it may be a scalar comparison."""
        base = self._unique(label)
        if mode == "branch":
            return self._jumping(truth, base, then, otherwise)
        return self._masking(truth, base, then, otherwise, skips=mode == "branch-and-exec")

    def _unique(self, label: str) -> str:
        return f"{re.sub(r'[^A-Za-z0-9_]+', '_', label)}_{next(self._serials)}"

    def shortest(
        self,
        test: str,
        label: str,
        then: Iterable[str],
        otherwise: Iterable[str] | None,
        mode: str,
        is_inverted: bool,
        is_restored_next: bool,
    ) -> Iterator[str]:
        """For arms that are known to leave EXEC as they found it. `test` is the register of the condition.

        With `is_inverted`, `then` is for where that fails. If EXEC `is_restored_next`, it need not be here.
        """
        emitter, emit, base = self._emitter, self._emit, self._unique(label)
        if mode == "branch":
            other, end = f"ConditionalFalse_{base}", f"ConditionalBottom_{base}"
            skip = ("scc0", "scc1") if test == "scc" else ("vccz", "vccnz")
            yield from (f"{LOCK} Branch", emit(f"s_cbranch_{skip[is_inverted]}", other), *then)
            yield from (emit("s_branch", end), f"{other}:", *otherwise) if otherwise else [f"{other}:"]
            yield from (f"{end}:", UNLOCK)
            return
        other, end = f"ELSE_Conditional_EXECZ_{base}", f"EXIT_Conditional_EXECZ_{base}"
        skips, entry_mask = mode == "branch-and-exec", emitter.allocate_mask()
        narrow, lanes = ("s_andn1_saveexec", "false") if is_inverted else ("s_and_saveexec", "true")
        yield f"{LOCK} EXEC"
        yield emit(f"{narrow}_b{emitter.wave}", entry_mask, test, comment=f"keep the {lanes} lanes")
        yield from (emit("s_cbranch_execz", other), *then, f"{other}:") if skips else then
        if otherwise:
            turn = emitter.exec, entry_mask, emitter.exec
            yield emit(f"s_andn2_b{emitter.wave}", *turn, comment="keep the false lanes")
            yield from [emit("s_cbranch_execz", end)] * skips
            yield from otherwise
        yield from [f"{end}:"] * skips
        if not is_restored_next:
            yield emit(f"s_mov_b{emitter.wave}", emitter.exec, entry_mask, comment="restore EXEC")
        emitter.free(entry_mask)
        yield f"{UNLOCK} EXEC"

    def _jumping(self, truth: Step, base: str, then: Body, otherwise: Body | None) -> Iterator[str]:
        false, bottom = f"ConditionalFalse_{base}", f"ConditionalBottom_{base}"
        yield f"{LOCK} Branch"
        yield from self._emitter.compute(truth, self._emitter.vcc if truth.is_mask else "scc")
        yield from self._jump("s_cbranch_vccz" if truth.is_mask else "s_cbranch_scc0", false)
        yield from then()
        if otherwise or self._compat:
            yield from self._jump("s_branch", bottom)
        yield f"{false}:"
        if otherwise:
            yield from otherwise()
            yield from self._full_wait
        yield f"{bottom}:"
        yield UNLOCK

    def _masking(
        self, truth: Step, base: str, then: Body, otherwise: Body | None, skips: bool
    ) -> Iterator[str]:
        emitter, emit = self._emitter, self._emit
        other, end = f"ELSE_Conditional_EXECZ_{base}", f"EXIT_Conditional_EXECZ_{base}"
        move = f"s_mov_b{emitter.wave}"
        yield f"{LOCK} EXEC"
        yield from emitter.compute(truth, emitter.vcc)
        entry_mask = emitter.allocate_mask()
        restore = emit(move, emitter.exec, entry_mask, comment="restore EXEC")
        yield emit(f"s_and_saveexec_b{emitter.wave}", entry_mask, emitter.vcc, comment="keep the true lanes")
        # The true arm may overwrite VCC, or be jumped over, so the else needs a copy from here.
        condition = emitter.allocate_mask() if otherwise else ""
        if otherwise:
            yield emit(move, condition, emitter.vcc, comment="save the condition")
        if skips:
            yield from self._jump("s_cbranch_execz", other)
        yield from then()
        if skips and self._compat:
            yield from self._jump("s_branch", end)
        if skips:
            yield f"{other}:"
        if otherwise:
            yield restore
            # RDNA has since renamed it, and takes both spellings.
            invert = f"s_andn1_saveexec_b{emitter.wave}"
            yield (
                f"{invert} {entry_mask}, {condition}"
                if self._compat
                else emit(invert, entry_mask, condition, comment="keep the false lanes")
            )
            emitter.free(condition)
            if skips:
                yield from self._jump("s_cbranch_execz", end)
            yield from otherwise()
        if skips:
            yield from self._full_wait
            yield f"{end}:"
        yield restore
        emitter.free(entry_mask)
        yield f"{UNLOCK} EXEC"

    def _jump(self, mnemonic: str, label: str) -> Iterator[str]:
        yield from self._full_wait
        yield self._emit(mnemonic, label)
