"""A file of assembly or machine code, ready to be checked or run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from analyzer.asm.abi import triton
from analyzer.asm.code import Code
from analyzer.asm.reader import Reading, read_data, read_module, read_modules
from analyzer.errors import InputError
from analyzer.knowledge.folders import Knowledge, open_knowledge
from analyzer.support.defaults import MAX_STEPS
from analyzer.support.files import PathLike, listed
from analyzer.support.signatures import checked

# The methods import what they run: networkx and NumPy take longer to load than most files take to read.
if TYPE_CHECKING:
    from analyzer.check import Finding
    from analyzer.compare import Comparison
    from analyzer.isa.semantics import Semantics
    from analyzer.machine import Run
    from analyzer.machine.launching.backends import Backend
    from analyzer.machine.launching.geometry import Extent
    from analyzer.machine.launching.matching import Given
    from analyzer.machine.launching.watchers import Watcher
    from analyzer.sanitize import SanitizedRun

COMPARISON_TESTS = 24
COMPARISON_SECONDS = 20.0

__all__ = ["Kernel", "load_kernel", "load_kernels"]


class _LaunchOptions(TypedDict, total=False):
    work_items: Extent | None
    workgroups: Iterable[Extent] | None
    lds: int
    stack: int | None
    max_steps: int
    watch: Watcher | None
    progress: Callable[[int], object] | None
    semantics: Semantics | None
    allow_lds_overrun: bool
    fast_matrices: bool
    shuffle: int | None
    poison: bool
    backend: Backend | None
    late_loads: bool
    rules: PathLike | Iterable[PathLike]
    select: str | Iterable[str]
    ignore: str | Iterable[str]


class Kernel(Code):
    """With no `name`, `check` takes in all of the module's kernels; `launch` needs there to be just one."""

    @property
    def library(self) -> Knowledge:
        """Another name for `knowledge`, which programs may use."""
        return self.knowledge

    def check(
        self,
        rules: PathLike | Iterable[PathLike] = (),
        select: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        notes: bool = False,
        engine: str = "native",
        strict: bool | None = None,
    ) -> list[Finding]:
        """What the checks find, in address order. An empty list is a pass.

        `rules` are more rule files. `select` runs only the checks with these ids, and `ignore` leaves them
        out. `notes` also asks for remarks that are no fault, such as a wait that is not needed. `strict` asks
        for every wait and nop that LLVM would put; by default the project's pyproject.toml decides.
        """
        from analyzer.check import check_kernel

        return check_kernel(self, rules, select, ignore, notes, engine, strict)

    def stats(
        self,
        *,
        lds: int = 0,
        block: Extent | None = None,
        free_at: int | None = None,
        by_line: bool = False,
        rules: PathLike | Sequence[PathLike] = (),
    ) -> list[dict[str, Any]]:
        """The figures of each kernel, as `analyze stats` gives them in JSON with the same options."""
        from analyzer.tuning.files import kernel_stats

        return kernel_stats(self, lds, block, free_at, by_line, rules)

    @overload
    def launch(
        self,
        grid: Extent | None = None,
        block: Extent | None = None,
        args: Given = (),
        *,
        sanitize: Literal[True],
        **options: Unpack[_LaunchOptions],
    ) -> SanitizedRun: ...

    @overload
    def launch(
        self,
        grid: Extent | None = None,
        block: Extent | None = None,
        args: Given = (),
        *,
        sanitize: bool = False,
        **options: Unpack[_LaunchOptions],
    ) -> Run: ...

    def launch(
        self,
        grid: Extent | None = None,
        block: Extent | None = None,
        args: Given = (),
        *,
        work_items: Extent | None = None,
        workgroups: Iterable[Extent] | None = None,
        lds: int = 0,
        stack: int | None = None,
        max_steps: int = MAX_STEPS,
        watch: Watcher | None = None,
        progress: Callable[[int], object] | None = None,
        semantics: Semantics | None = None,
        allow_lds_overrun: bool = False,
        fast_matrices: bool = False,
        shuffle: int | None = None,
        poison: bool = False,
        backend: Backend | None = None,
        late_loads: bool = False,
        sanitize: bool = False,
        rules: PathLike | Iterable[PathLike] = (),
        select: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
    ) -> Run:
        """Run `grid` workgroups of `block` work-items on the interpreter, and say what they did.

        `block` may be left out where the metadata fixes it. `work_items` gives the grid in work-items, so
        that its last workgroups may be partly filled. `workgroups` lists the only ones to run.

        `args` are the kernel's arguments in order, by name or by offset. NumPy arrays are its buffers, and
        are updated in place.

        `lds` and `stack` are bytes beyond what the descriptor asks for, for each workgroup
        and each lane. `max_steps` limits each wave's instructions. `watch` is a `Trace` or `Paths` to fill,
        and `progress` is told how many more workgroups have finished. A fault raises `RunError`; with
        `allow_lds_overrun`, an access past the workgroup's LDS is none, and reads 0 or does nothing.
        `fast_matrices` sums matrix products in f64, which is quicker than rounding as the hardware does.
        `backend` is "numpy" or "native", which give the same bits. By default the size of the work decides.

        With `sanitize` the result has `findings`; `rules`, `select` and `ignore` are then as for `check`.
        Three options make a fault show as wrong numbers: `shuffle` is a seed for the order of the waves,
        `poison` fills LDS, scratch and unwritten registers with NaNs, and `late_loads` land only at a wait.
        """
        from analyzer.machine import launch

        sanitizer = None
        if (rules or select or ignore) and not sanitize:
            raise InputError("rules, select and ignore need sanitize=True")
        if sanitize or late_loads:
            from analyzer.sanitize.sanitizer import sanitizer_for

            sanitizer = sanitizer_for(self, rules, select, ignore, bool(late_loads), bool(sanitize))
        run = launch(
            self,
            grid,
            block,
            args,
            work_items=work_items,
            workgroups=workgroups,
            lds=lds,
            stack=stack,
            max_steps=max_steps,
            watch=watch,
            progress=progress,
            semantics=semantics,
            allow_lds_overrun=allow_lds_overrun,
            fast_matrices=fast_matrices,
            shuffle=shuffle,
            poison=poison,
            backend=backend,
            monitor=sanitizer,
        )
        return sanitizer.finish(run) if sanitizer else run

    def compare(
        self,
        other: Kernel,
        grid: Extent | None = None,
        block: Extent | None = None,
        args: Given = (),
        *,
        work_items: Extent | None = None,
        workgroups: Iterable[Extent] | None = None,
        lds: int = 0,
        stack: int | None = None,
        max_steps: int = MAX_STEPS,
        allow_lds_overrun: bool = False,
        keep: int | str | Iterable[int | str] = (),
        regroup: bool = False,
        tolerance: float | None = None,
        tests: int = COMPARISON_TESTS,
        seed: int = 0,
        timeout: float = COMPARISON_SECONDS,
    ) -> Comparison:
        """Whether both kernels leave the same in their buffers in this launch, whatever those held before.

        The launch is given as for `launch`, but no array is changed. `keep` has the numbers or names of the
        buffers that stay as given, such as those of indexes. `regroup` lets sums of floats be added in any
        order, and `tolerance` lets tests pass floats that are only close. Without a proof, `tests` more
        inputs are drawn from `seed`. `timeout` bounds the work of Z3.
        """
        from analyzer.compare.comparison import compare

        if not isinstance(other, Code):
            raise InputError(f"compare needs another kernel, as load_kernel gives it, not {other!r:.60}")
        options = {
            "grid": grid,
            "block": block,
            "work_items": work_items,
            "workgroups": list(islice(workgroups, 2**21)) if isinstance(workgroups, Iterator) else workgroups,
            "lds": lds,
            "stack": stack,
            "max_steps": max_steps,
            "allow_lds_overrun": allow_lds_overrun,
        }
        keep = keep if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
        return compare(
            self,
            other,
            args,
            options,
            keep=keep,
            regroup=regroup,
            tolerance=tolerance,
            tests=tests,
            seed=seed,
            timeout=timeout,
        )


@checked
def load_kernel(
    path: PathLike | triton.CompiledKernel,
    isa: str | None = None,
    name: str | None = None,
    include: PathLike | Sequence[PathLike] = (),
    define: Mapping[str, int | str] | None = None,
    overlays: Sequence[PathLike] = (),
    *,
    tolerant: bool = False,
    wave: int | None = None,
) -> Kernel:
    """Read a file, a folder of Triton's cache, or a kernel that Triton has compiled.

    The target comes from `isa`, else from the file; `name` chooses one of its kernels.
    """
    knowledge = open_knowledge(overlays)
    reading = Reading(isa, listed(include), define or {}, knowledge, tolerant, wave)
    build: triton.Build | None
    if isinstance(path, triton.CompiledKernel):
        code, label, build = triton.unpacked(path)
        module = next(read_data(code, label, reading))
    else:
        file = triton.code_file(path, name)
        module, build = read_module(file, reading, name), triton.build_beside(file)
    return Kernel(build.applied_to(module) if build else module, knowledge, name)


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
