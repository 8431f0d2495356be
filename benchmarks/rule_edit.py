"""A query after an edit to the user's rule file, against the same query when nothing has changed.

Run from the checkout: python -m benchmarks.rule_edit
Times are the CPU seconds of whole commands, the median of a few, with a cache folder of their own.
"""

import statistics
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.isa import empty_cache, process

RUNS = 7

# Each edit fills in another number, and so changes what `mine` depends on.
EDITS = {
    "over properties": "mine(I) :- writes_scc(I), !reads_scc(I), coexec(I, _), strlen(I) < {}.",
    "over variants": 'mine(I) :- variant_writes(V, "scc"), variant(V, I), strlen(I) < {}.',
    "over trees": 'mine(I) :- id(N, "SCC"), owner(N, I), strlen(I) < {}.',
    "over hazard tables": "mine(I) :- wait_after_matrix(I, _, _, Wait), Wait < {}.",
    "adding to a shipped relation": (
        'writes_scc(I) :- instruction(I), strlen(I) > {}. mine(I) :- property(I, "writes_scc").'
    ),
}


def measure(name, rule, path):
    def query_after(number):
        path.write_text(f".decl mine(Inst: Instruction)\n{rule.format(number)}\n")
        return process("-m", "analyzer", "query", "mine(I)", "--rules", path)[0]

    query_after(10)
    # Each edit is followed by a run with no edit, so that both meet the same load on the machine.
    pairs = [(query_after(number), query_after(number)) for number in range(11, 11 + RUNS)]
    edited, cached = (statistics.median(times) for times in zip(*pairs, strict=True))
    return {"rule": name, "cached, s": cached, "edited, s": edited, "ratio (at most 2)": edited / cached}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        empty_cache(folder)
        rows = [measure(name, rule, Path(folder) / "mine.dl") for name, rule in EDITS.items()]
    print(tabulate(rows, headers="keys", floatfmt=".2f"))
