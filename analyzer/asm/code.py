"""The code that is checked or run: a module, the knowledge that it was read with, and a choice of kernel."""

from dataclasses import dataclass, field

from analyzer.asm.model import KernelEntry, Module
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge


@dataclass(frozen=True, repr=False)
class Code:
    """With no `name`, it stands for all of the module's kernels."""

    module: Module
    knowledge: Knowledge = field(default_factory=Knowledge)
    name: str | None = None

    @property
    def target(self) -> Target:
        return self.module.target

    @property
    def entry(self) -> KernelEntry:
        """The chosen kernel's address, descriptor and arguments."""
        return self.module.kernel(self.name)

    @property
    def entries(self) -> tuple[KernelEntry, ...]:
        """The chosen kernel, or all of them."""
        return self.module.kernels if self.name is None else (self.entry,)

    def __repr__(self) -> str:
        names = ", ".join(entry.name for entry in self.entries[:5])
        return f"<Kernel {names} for {self.target.name} in {self.module.name}>"
