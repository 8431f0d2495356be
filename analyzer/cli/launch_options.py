"""The options that say how a kernel is launched, for each command that runs one."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from analyzer.cli import options

if TYPE_CHECKING:
    from analyzer.asm.code import Code
    from analyzer.machine.launching.argument_text import TextArguments

NUMBER = "0x[0-9a-f]{1,12}|[0-9]{1,15}"


class Launch(NamedTuple):
    """A launch as the command line gave it. Each of `boxes` is a range of workgroups along x, y and z."""

    grid: tuple[int, ...] | None = None
    block: tuple[int, ...] | None = None
    work_items: tuple[int, ...] | None = None
    boxes: Sequence[Sequence[range]] = ()
    args: Sequence[str] = ()
    lds: int = 0
    allow_lds_overrun: bool = False
    fast_matrices: bool = False
    stack: int | None = None
    max_steps: int | None = None

    def arguments(self, kernel: Code) -> TextArguments:
        """Each call reads the files again, and so gives buffers of its own."""
        from analyzer.machine.launching.argument_text import TextArguments

        return TextArguments(self.args, [argument.name for argument in kernel.entry.arguments or ()])

    def keywords(self) -> dict[str, Any]:
        """Those of `launch`, but for `args`. They serve one launch."""
        given = {key: value for key, value in self._asdict().items() if value is not None}
        del given["boxes"], given["args"]
        if self.boxes:
            given["workgroups"] = ((x, y, z) for xs, ys, zs in self.boxes for z in zs for y in ys for x in xs)
        return given

    @property
    def workgroup_count(self) -> int | None:
        if self.boxes:
            return sum(math.prod(map(len, box)) for box in self.boxes)
        return math.prod(self.grid) if self.grid else None


def parse_sizes(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,15}([,xX] ?[0-9]{1,15}){0,2}", text.strip()):
        raise click.BadParameter("expected one to three whole numbers, such as 64 or 16,16")
    return tuple(map(int, re.split("[,xX]", text)))


def parse_number(text: str) -> int:
    return int(text, 16 if "x" in text else 10)


def parse_spans(text: str) -> list[range]:
    """Of `3,8-11,0x40`."""
    spans = []
    for part in text.split(","):
        found = re.fullmatch(rf"({NUMBER})(?:-({NUMBER}))?", part.strip().lower())
        spans.append(
            range(parse_number(found[1]), parse_number(found[2] or found[1]) + 1) if found else range(0)
        )
        if not spans[-1]:
            raise click.BadParameter("expected whole numbers or rising ranges, such as 3 or 0-7,12")
    return spans


def extent(_context: click.Context, _parameter: object, text: str | None) -> tuple[int, ...] | None:
    return None if text is None else parse_sizes(text)


def _boxes(_context: click.Context, _parameter: object, texts: Sequence[str]) -> list[list[range]]:
    boxes = [parse_spans(text) for text in texts]
    if any(len(box) > 3 for box in boxes):
        raise click.BadParameter("expected X, Y and Z at most; repeat the option for more workgroups")
    return [box + [range(1)] * (3 - len(box)) for box in boxes]


# These options, as the argument `launch`.
launch = options.gathered(
    "launch",
    Launch,
    click.option("--grid", metavar="X[,Y,Z]", callback=extent, help="How many workgroups."),
    click.option(
        "--block",
        metavar="X[,Y,Z]",
        callback=extent,
        help="Work-items in each, unless the metadata fixes that.",
    ),
    click.option(
        "--work-items",
        metavar="X[,Y,Z]",
        callback=extent,
        help="The grid in work-items; its last workgroups may be partly filled.",
    ),
    click.option(
        "--workgroup",
        "boxes",
        multiple=True,
        metavar="X[,Y,Z]",
        callback=_boxes,
        help="Run only this workgroup, or a range such as 0-3,7; may be repeated.",
    ),
    click.option("--arg", "args", multiple=True, metavar="VALUE", help="The kernel's next argument."),
    click.option(
        "--lds", type=click.IntRange(0), default=0, metavar="BYTES", help="Dynamic LDS for each workgroup."
    ),
    click.option(
        "--allow-lds-overrun",
        is_flag=True,
        help="Past the workgroup's LDS, read 0 and drop stores, and go on.",
    ),
    click.option(
        "--fast-matrices", is_flag=True, help="Sum matrix products in f64, not as the hardware rounds."
    ),
    click.option("--stack", type=click.IntRange(0), metavar="BYTES", help="Dynamic stack for each lane."),
    click.option(
        "--max-steps", type=click.IntRange(1), metavar="N", help="The most instructions that a wave may run."
    ),
)
