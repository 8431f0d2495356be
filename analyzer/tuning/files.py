"""The figures of one kernel, or of all in one file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from analyzer.asm.abi.triton import build_beside
from analyzer.asm.code import Code
from analyzer.asm.model import Module
from analyzer.asm.reader import read_data, read_modules
from analyzer.asm.text.includes import Finder, find_on_disk
from analyzer.check.run import CheckOptions, empty_result
from analyzer.errors import InputError, Location, ProcessorError
from analyzer.support.files import PathLike, listed
from analyzer.support.signatures import checked
from analyzer.tuning.facts import Choices, Tuning
from analyzer.tuning.figures import figures
from analyzer.tuning.lines import Data


class Wishes(NamedTuple):
    """What `stats` is asked, beyond how to read the file. It is plain data."""

    kernel: str | None = None
    lds: int = 0
    block: Sequence[int] | None = None
    free_at: int | None = None
    by_line: bool = False


@checked
def kernel_stats(
    kernel: Code,
    lds: int = 0,
    block: int | Sequence[int] | None = None,
    free_at: int | None = None,
    by_line: bool = False,
    rules: PathLike | Sequence[PathLike] = (),
) -> list[Data]:
    """One for each kernel of the module, or for the chosen one."""
    wishes = Wishes(None, lds, [block] if isinstance(block, int) else block, free_at, by_line)
    return figures(tuning_for(kernel, CheckOptions(rules=listed(rules)), wishes), by_line)


def tuning_for(kernel: Code, options: CheckOptions, wishes: Wishes) -> Tuning:
    asked = [] if wishes.free_at is None else [_position_at(kernel.module, wishes.free_at)]
    return Tuning(kernel, options, Choices(wishes.lds, wishes.block, asked))


def _position_at(module: Module, line: int) -> int:
    """A line with no instruction stands for the next that has one. In machine code it is an address."""
    if module.instructions and not module.instructions[0].location.line:
        if (position := module.index_at(line)) is None:
            raise InputError(f"no instruction starts at the address {line:#x}", Location(module.name))
        return position
    places = [(each.location, position) for position, each in enumerate(module.instructions)]
    later = [(place.line, at) for place, at in places if place.file == module.name and place.line >= line]
    if not later:
        raise InputError(f"there is no instruction at or after line {line}", Location(module.name))
    return min(later)[1]


def kernels_in(
    path: str,
    options: CheckOptions,
    name: str | None,
    data: bytes | None = None,
    finder: Finder = find_on_disk,
) -> Iterator[Code]:
    """Each module of the file, or each that has the kernel `name`, with what Triton keeps beside it."""
    reading, build = options.reading()._replace(finder=finder), build_beside(path)
    for module in read_modules(path, reading, name) if data is None else read_data(data, path, reading, name):
        if name is None or any(kernel.name == name for kernel in module.kernels):
            yield Code(build.applied_to(module) if build else module, reading.knowledge, name)


def file_stats(
    path: str,
    options: CheckOptions,
    wishes: Wishes,
    data: bytes | None = None,
    finder: Finder = find_on_disk,
    on_module: Callable[[], object] = lambda: None,
) -> Data:
    """As `check_file` gives it, with `figures` for findings."""
    result: Data = empty_result(path) | {"figures": []}
    try:
        for kernel in kernels_in(path, options, wishes.kernel, data, finder):
            on_module()
            result["figures"] += figures(tuning_for(kernel, options, wishes), wishes.by_line)
            if passed_over := ", ".join(kernel.module.passed_over):
                result["warnings"].append(f"{path}: code for {passed_over} was not read")
    except InputError as error:
        place = error.location or Location(path)
        if place.file.endswith(".dl"):
            raise
        problem = {"file": path, "line": place.line, "message": str(error.at(place))}
        result["errors"].append(
            problem | ({"unsupported": True} if isinstance(error, ProcessorError) else {})
        )
    return result
