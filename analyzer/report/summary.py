"""What `analyze report` says of an instruction set."""

from __future__ import annotations

import textwrap
from collections import Counter
from typing import TYPE_CHECKING, Any

from analyzer.datalog.language.syntax import TOOL_QUERY
from analyzer.errors import first_few
from analyzer.report import tables

if TYPE_CHECKING:
    from analyzer.isa.instruction_set import Isa

# Each count of mnemonics: its key in the summary, the relation that it counts, and its heading.
_COUNTS = (
    ("properties", "property", "property"),
    ("coexec", "coexec", "category"),
    ("classes", "opcode_class", "class"),
    ("origins", "text_origin", "pseudocode"),
)
_NAMES_SHOWN = 12


def summarise(isa: Isa) -> dict[str, Any]:
    """JSON-ready data. A count that cannot be derived is empty, and `unavailable` says why."""
    rows = isa.database.rows
    summary: dict[str, Any] = {"isa": isa.name, "instructions": len(isa.mnemonics)}
    unavailable = {key: reason for key, relation, _ in _COUNTS if (reason := isa.lacks(relation))}
    for key, relation, _ in _COUNTS:
        counts: Counter[str] = Counter()
        if key not in unavailable:
            counts.update(str(value) for _, value in rows(relation))
            if key == "properties":
                names = sorted(str(name) for (name,) in rows("reported_property"))
                unavailable.update({name: reason for name in names if (reason := isa.lacks(name))})
                counts.update({name: 0 for name in names if name not in unavailable})
        summary[key] = dict(sorted(counts.items()))
    lacking = [] if isa.lacks("no_tree") else sorted(rows("no_tree"))
    placed = set(isa.mnemonics) if "coexec" in unavailable else {mnemonic for mnemonic, _ in rows("coexec")}
    return {
        **summary,
        "compat": isa.compat,
        "derived_from": isa.target.base if isa.has_forms else None,
        "interpreter": _runnable(isa),
        "no_tree": [{"mnemonic": mnemonic, "reason": reason} for mnemonic, reason in lacking],
        "no_category": [mnemonic for mnemonic in isa.mnemonics if mnemonic not in placed],
        "unavailable": unavailable,
    }


def _runnable(isa: Isa) -> dict[str, Any] | None:
    """How many of the compute opcodes the interpreter runs."""
    if isa.lacks("is_compute") or not (compute := isa.database.rows("is_compute")):
        return None
    refused = isa.query("cannot_run(mnemonic, reason), is_compute(mnemonic)", TOOL_QUERY)
    runs = len(compute) - len({row["mnemonic"] for row in refused})
    return {"compute": len(compute), "runs": runs, "share": runs / len(compute), "refused": list(refused)}


def render(summary: dict[str, Any], format: str) -> str:
    """The summary as `table`, `md` or `csv`."""
    if format == "csv":
        return tables.render(_flat_rows(summary), ("section", "name", "instructions", "note"), format)
    title = f"{summary['isa']}: {summary['instructions']:,} instructions"
    if summary["derived_from"]:
        title += f", derived from {summary['derived_from']} by a table of differences"
    parts = [title + (" (upstream's answers)" if summary["compat"] else "")]
    for key, _, heading in _COUNTS:
        if summary[key] and key != "classes":  # They are many, and `classify` shows them.
            rows = [{heading: name, "instructions": count} for name, count in summary[key].items()]
            parts.append(tables.render(rows, (heading, "instructions"), format))
    if share := summary["interpreter"]:
        parts.append(
            f"The interpreter runs {share['runs']:,} of {share['compute']:,} compute opcodes "
            f"({share['share']:.1%})."
        )
        for reason in sorted({row["reason"] for row in share["refused"]}):
            names = sorted(row["mnemonic"] for row in share["refused"] if row["reason"] == reason)
            parts[-1] += "\n" + textwrap.fill(
                f"- Not run, as {reason}: {', '.join(names)}", 100, subsequent_indent="  "
            )
    if lacking := summary["unavailable"]:
        parts.append(f"Unavailable: {', '.join(lacking)} ({next(iter(lacking.values()))})")
    if names := summary["no_category"]:
        parts.append(f"No category: {first_few(names, _NAMES_SHOWN)}")
    if summary["no_tree"]:
        rows = [{"no tree": row["mnemonic"], "reason": row["reason"]} for row in summary["no_tree"]]
        parts.append(tables.render(rows, ("no tree", "reason"), format))
    return "\n\n".join(parts)


def _flat_rows(summary: dict[str, Any]) -> list[dict[str, object]]:
    rows: list[tuple[object, ...]] = [("isa", summary["isa"], summary["instructions"], "")]
    rows += [(key, name, count, "") for key, _, _ in _COUNTS for name, count in summary[key].items()]
    if share := summary["interpreter"]:
        rows += [("interpreter", key, share[key], "") for key in ("compute", "runs")]
        rows += [("not_run", row["mnemonic"], 1, row["reason"]) for row in share["refused"]]
    rows += [("no_category", name, 1, "") for name in summary["no_category"]]
    rows += [("no_tree", row["mnemonic"], 1, row["reason"]) for row in summary["no_tree"]]
    rows += [("unavailable", key, "", reason) for key, reason in summary["unavailable"].items()]
    return [dict(zip(("section", "name", "instructions", "note"), row, strict=True)) for row in rows]
