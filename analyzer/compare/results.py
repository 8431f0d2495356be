"""What a comparison gives."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from analyzer.asm.model import Instruction
from analyzer.check import Finding
from analyzer.support.files import PathLike, trying_to, write_atomically


@dataclass(frozen=True)
class Witness:
    """Inputs on which the kernels were run, and differed. Each pair has the first kernel's part first.

    `args` are for `launch`, with `options` besides. `element` is an index into the array that is `argument`,
    counting from 0. `parting` has the instructions at which the two first part; there is none for a kernel
    that never stores the element. If one kernel did not get to its end, `fault` says why, and there is no
    element.
    """

    args: Any = field(repr=False)
    argument: int | None = None
    element: tuple[int, ...] | None = None
    values: tuple[Any, Any] | None = None
    bits: tuple[int, int] | None = None
    parting: tuple[Instruction | None, ...] = field(default=(None, None), repr=False)
    fault: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def lines(self) -> tuple[int | None, ...]:
        return tuple(each and each.location.line for each in self.parting)

    def save(self, folder: PathLike) -> dict[int, str]:
        """Write each buffer as `argN.npy`. Gives the files by the numbers of their arguments."""
        with trying_to("make the folder", folder):
            Path(folder).mkdir(parents=True, exist_ok=True)
        values = list(self.args.values() if isinstance(self.args, Mapping) else self.args)
        files: dict[int, str] = {}
        for number, value in enumerate(values):
            if isinstance(value, np.ndarray):
                first = next(earlier for earlier, each in enumerate(values) if each is value)
                files[number], stream = str(Path(folder, f"arg{first}.npy")), io.BytesIO()
                # A .npy file holds the floats that NumPy lacks as raw bytes.
                is_foreign = value.dtype.isbuiltin == 2
                np.save(stream, value.view(f"V{value.itemsize}") if is_foreign else value, allow_pickle=False)
                write_atomically(files[number], stream.getvalue())
        return files


@dataclass(frozen=True)
class Comparison:
    """`different` has a `witness`, and `tested` the `reason` why there is no proof.

    `allowed` names the licences that the verdict rests on: `regrouped sums`, `tolerance` and `waivers`.
    `tests` counts the inputs that both kernels ran, and `findings` are faults that prevented a proof.
    """

    verdict: Literal["proved", "tested", "different"]
    witness: Witness | None = None
    reason: str = ""
    allowed: tuple[str, ...] = ()
    kept: tuple[int, ...] = ()
    tests: int = 0
    findings: tuple[Finding, ...] = ()
