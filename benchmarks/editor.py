"""The language server: the time from an edit to its diagnostics, and its memory over many edits.

Run from the checkout: python -m benchmarks.editor [EDITS]
An edit's time is the CPU time of the server and its workers, and the wait that a client sees. Each is set
against that of `python -c "import numpy, networkx"`, run between the edits. Every edit gives a new text.
"""

import statistics
import subprocess
import sys
import tempfile
import time

import psutil
from tabulate import tabulate

from analyzer.asm.reader import read_assembly
from tests.editor.client import ROOT, Client

ROUNDS = 15


def kernel(target):
    """Compiled kernels in one file, which has at least 500 instructions."""
    parts, text = [], ""
    for name in ("div_int", "matmul_tiled", "reduce_lds", "nested_if", "div_sqrt_f32", "matrix_tile"):
        source = (ROOT / f"examples/kernels/{target}/{name}.s").read_text().partition(".amdgpu_metadata")[0]
        parts.append(source.replace(".L", f".L{name}"))
        if len(read_assembly(text := "".join(parts)).instructions) >= 500:
            break
    return lambda edit: text.replace("\ts_endpgm", f"\tv_mov_b32 v0, {edit + 100}\n\ts_endpgm", 1)


def without_waits(target):
    whole = kernel(target)
    return lambda edit: "\n".join(line for line in whole(edit).split("\n") if "s_wait" not in line)


def rules(last=""):
    block = (
        "/** `Inst` has the property, and is of some category. */\n"
        ".decl kind{0}(Inst: Instruction, Category: symbol)\n.output kind{0}\n"
        "kind{0}(Inst, Category) :-\n"
        '    property(Inst, "writes_scc"), coexec(Inst, Category), strlen(Inst) < {1}.\n'
    )
    return lambda edit: "".join(block.format(number, edit) for number in range(40)) + last.format(edit)


def family(client):
    server = psutil.Process(client.process.pid)
    return [server, *server.children()]


def timed(client, title, name, text):
    def cpu_seconds():
        own = psutil.Process().cpu_times()
        return sum(
            sum(each.cpu_times()[:2]) for each in family(client)
        ), own.children_user + own.children_system

    client.check(name, text(0))
    before, waits = cpu_seconds(), []
    for edit in range(1, ROUNDS + 1):
        start = time.perf_counter()
        diagnostics = client.check(name, text(edit))
        middle = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import numpy, networkx"], check=True)
        waits.append((middle - start) / (time.perf_counter() - middle))
    edits, imports = (now - then for now, then in zip(cpu_seconds(), before, strict=True))
    client.close(name)
    return {
        "file": title,
        "diagnostics": len(diagnostics),
        "edit, CPU s": edits / ROUNDS,
        "ratio of CPU time": edits / imports,
        "median ratio of waits": statistics.median(waits),
    }


def memory(client, title, name, text, edits):
    """Of the server and its workers. A hover follows every tenth edit."""
    row = {"file": title}
    for edit in range(1, edits + 1):
        client.check(name, text(edit))
        if edit % 10 == 1:
            assert client.at("hover", name, "§property(" if name.endswith(".dl") else "§v_mov_b32 v0")
        if edit % (edits // 5) == 0:
            row[f"MB at {edit}"] = sum(each.memory_info().rss for each in family(client)) / 1e6
    client.close(name)
    return row


def main(edits="1000"):
    cases = [
        ("CDNA4 kernels", "k.s", kernel("gfx950")),
        ("RDNA4 kernels", "k.s", kernel("gfx1201")),
        ("CDNA4 kernels with no waits", "k.s", without_waits("gfx950")),
        ("200 lines of rules", "a.dl", rules()),
        ("with an unknown relation", "a.dl", rules("kind1(I, C) :- coexec{}(I, C).")),
        ("with a misspelt mnemonic", "a.dl", rules('kind1("s_addd_u{}", "a").')),
        ("about kernels", "a.dl", rules('kind1(I, "a") :- used_variant(_, I).')),
    ]
    with tempfile.TemporaryDirectory() as folder:
        client = Client(folder)
        print(tabulate([timed(client, *case) for case in cases], headers="keys", floatfmt=".2f"), flush=True)
        if int(edits):
            rows = [memory(client, *case, int(edits)) for case in (cases[0], cases[3])]
            print(tabulate(rows, headers="keys", floatfmt=".0f"))
        client.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
