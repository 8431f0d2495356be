"""How the benchmarks that run other people's kernels launch them, with and without --sanitize."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from analyzer.kernel import Kernel

Launch = Callable[..., Any]
STATIC = ["wait-missing", "lds-race"]


def launcher(arguments: list[str]) -> Launch:
    return sanitized if "--sanitize" in arguments else Kernel.launch


def sanitized(kernel: Kernel, *given: Any, **options: Any) -> None:
    """Prints what the sanitizer finds, and which findings of `check` have one of the same instructions."""
    found = kernel.launch(*given, **options, sanitize=True).findings
    static = [each for each in kernel.check(select=STATIC) if each.severity != "note"]
    places = {place.position for each in found for place in (each, *each.related[:1])}
    confirmed = [each for each in static if {each.position, each.related[0].position} & places]
    for rule, count in Counter(each.rule for each in found).items():
        print(f"  {count} of {rule}, such as {next(each for each in found if each.rule == rule)}")
    if static:
        print(f"  the run confirms {len(confirmed)} of {len(static)} findings of check")
