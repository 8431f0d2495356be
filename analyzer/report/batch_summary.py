"""The summary of a check of many files: by rule, by kernel, and what was passed over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from analyzer.errors import first_few
from analyzer.report import tables

Data = Mapping[str, Any]

MAX_SHOWN_KERNELS = 20
MAX_SHOWN_NAMES = 3


def summarise(results: Sequence[Data]) -> dict[str, Any]:
    """Rules and kernels with the most findings come first."""
    kernels: dict[tuple[str, str], Counter[str]] = {}
    for result in results:
        for finding in result["findings"]:
            kernels.setdefault((result["file"], finding["kernel"]), Counter())[finding["rule"]] += 1
    totals = sum(kernels.values(), Counter[str]())
    spread = Counter(rule for counts in kernels.values() for rule in counts)
    return {
        "files": len(results),
        "kernels": sum(result["kernels"] for result in results),
        "by_rule": [
            {"rule": rule, "findings": count, "kernels": spread[rule]} for rule, count in totals.most_common()
        ],
        "by_kernel": [
            {"file": file, "kernel": kernel, "findings": counts.total(), "rules": dict(counts.most_common())}
            for (file, kernel), counts in sorted(kernels.items(), key=lambda item: -item[1].total())
        ],
    }


def render(summary: Data) -> str:
    kernels = [{**row, "rules": list(row["rules"])} for row in summary["by_kernel"][:MAX_SHOWN_KERNELS]]
    by_rule = tables.render(summary["by_rule"], ("rule", "findings", "kernels"), "table")
    by_kernel = tables.render(kernels, ("findings", "kernel", "file", "rules"), "table")
    rest = len(summary["by_kernel"]) - len(kernels)
    return f"\n{by_rule}\n\n{by_kernel}\n" + f"and {rest:,} more; --format json lists them all\n" * bool(rest)


def passed_over(reasons: Mapping[str, str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for path, reason in reasons.items():
        groups.setdefault(reason, []).append(path if path.isprintable() else ascii(path))
    return [
        f"passed over ({reason}): {first_few(paths, MAX_SHOWN_NAMES)}"
        for reason, paths in sorted(groups.items())
    ]
