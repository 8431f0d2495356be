"""A file of assembly or machine code, ready to be checked or run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from analyzer.asm import model
from analyzer.asm.reader import Reading, read_module, read_modules
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge, open_knowledge
from analyzer.support.files import PathLike, listed
from analyzer.support.signatures import checked

__all__ = ["Kernel", "load_kernel", "load_kernels"]


@dataclass(frozen=True, repr=False)
class Kernel:
    """With no `name`, `check` takes in all of the module's kernels; `launch` needs there to be just one."""

    module: model.Module
    knowledge: Knowledge = field(default_factory=Knowledge)
    name: str | None = None

    @property
    def target(self) -> Target:
        return self.module.target

    @property
    def entry(self) -> model.KernelEntry:
        """The chosen kernel's address, descriptor and arguments."""
        return self.module.kernel(self.name)

    @property
    def entries(self) -> tuple[model.KernelEntry, ...]:
        """The chosen kernel, or all of them."""
        return self.module.kernels if self.name is None else (self.entry,)

    def check(self, *args: Any, **options: Any) -> Any:
        """The findings: see `analyzer.check.check_kernel`."""
        return import_module("analyzer.check").check_kernel(self, *args, **options)

    def launch(self, *args: Any, **options: Any) -> Any:
        """Run the kernel on the interpreter: see `analyzer.machine.launch`."""
        return import_module("analyzer.machine").launch(self, *args, **options)

    def __repr__(self) -> str:
        names = ", ".join(entry.name for entry in self.entries[:5])
        return f"<Kernel {names} for {self.target.name} in {self.module.name}>"


@checked
def load_kernel(
    path: PathLike,
    isa: str | None = None,
    name: str | None = None,
    include: PathLike | Sequence[PathLike] = (),
    define: Mapping[str, int | str] | None = None,
    overlays: Sequence[PathLike] = (),
    *,
    tolerant: bool = False,
    wave: int | None = None,
) -> Kernel:
    """Read a file. The target comes from `isa`, else from the file; `name` chooses one of its kernels."""
    knowledge = open_knowledge(overlays)
    reading = Reading(isa, listed(include), define or {}, knowledge, tolerant, wave)
    return Kernel(read_module(path, reading, name), knowledge, name)


@checked
def load_kernels(
    path: PathLike,
    isa: str | None = None,
    include: PathLike | Sequence[PathLike] = (),
    define: Mapping[str, int | str] | None = None,
    overlays: Sequence[PathLike] = (),
    *,
    tolerant: bool = False,
    wave: int | None = None,
) -> Iterator[Kernel]:
    """One Kernel for each code object in a file: a host library can hold many."""
    knowledge = open_knowledge(overlays)
    for module in read_modules(path, Reading(isa, listed(include), define or {}, knowledge, tolerant, wave)):
        yield Kernel(module, knowledge)
