"""Turns IR into machine code in this process. None is ever written to a file or read from one."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, addressof, c_int64
from functools import cache
from typing import Any

from analyzer.machine.native.ir import Code, Uncovered

_LOCK = threading.RLock()


class Jit:
    """Compiles for a processor, by default this one. Functions with the same text share their code.

    Code that is not `tuned` compiles in half the time, and runs at half the speed.
    """

    def __init__(self, tuned: bool, processor: str = "") -> None:
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        self.is_tuned = tuned
        self._llvm, self._libraries = llvm, list[Any]()
        self._addresses: dict[str, int] = {}
        self._routines: dict[tuple[Any, ...], c_int64] = {}
        self._pending: list[tuple[c_int64, Code]] = []
        self._machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=processor or llvm.get_host_cpu_name(),
            features="" if processor else llvm.get_host_cpu_features().flatten(),
            opt=int(tuned),
            reloc="pic",
            codemodel="small",
        )
        self._linker = llvm.create_lljit_compiler(suppress_errors=True)

    def routine(self, write: Callable[..., Code], *settings: Any) -> int:
        """Where the address of `write(self, *settings)` is, from the next `compile` on."""
        key = (write, *settings)
        with _LOCK:
            if key not in self._routines:
                self._pending.append((cell := c_int64(), write(self, *settings)))
                self._routines[key] = cell
        return addressof(self._routines[key])

    def compile(self, functions: Sequence[Code]) -> list[int]:
        with _LOCK:
            every = [*functions, *[code for _, code in self._pending]]
            if new := [
                text for text in dict.fromkeys(code.text for code in every) if text not in self._addresses
            ]:
                declarations = sorted({line for code in every for line in code.declarations})
                bodies = [f"define i64 @f{number}{text}" for number, text in enumerate(new)]
                library = self._link(self._object("\n".join([*declarations, *bodies])), len(new))
                self._addresses.update({text: library[f"f{number}"] for number, text in enumerate(new)})
            for cell, code in self._pending:
                cell.value = self._addresses[code.text]
            self._pending.clear()
        return [self._addresses[code.text] for code in functions]

    def _object(self, text: str) -> Any:
        llvm = self._llvm
        module, passes = llvm.parse_assembly(text), llvm.create_new_module_pass_manager()
        module.triple, module.data_layout = self._machine.triple, str(self._machine.target_data)
        module.verify()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, llvm.create_pass_builder(self._machine, llvm.create_pipeline_tuning_options(1)))
        return self._machine.emit_object(module)

    def _link(self, image: bytes, count: int) -> Any:
        # A processor that lacks an operation, such as FMA, finds it in this process's C library.
        builder = self._llvm.JITLibraryBuilder().add_object_img(image).add_current_process()
        for number in range(count):
            builder.export_symbol(f"f{number}")
        try:
            self._libraries.append(builder.link(self._linker, f"library{len(self._libraries)}"))
        except RuntimeError as error:
            self._libraries.append(None)
            raise Uncovered(f"code that this machine cannot load ({error})") from None
        return self._libraries[-1]


@cache
def host(tuned: bool) -> Jit:
    return Jit(tuned)


@cache
def callable_at(address: int, parameters: int) -> Callable[..., int]:
    """Other threads run during a call."""
    return CFUNCTYPE(c_int64, *[c_int64] * parameters)(address)
