"""How long `analyze check` takes, as ratios of CPU time within one run.

    python -m benchmarks.check [--profile] [SIZE]

Three correct files of SIZE instructions (100,000 by default) are checked and assembled: one block of matrix
code, many loops in one kernel, and copies of the example kernels. So are files a tenth as long. Each time is
the best of five, with a warm cache. `--profile` lists the costliest rules instead.
"""

from __future__ import annotations

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent

ASSEMBLE = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx950", "-filetype=obj", "-o", os.devnull]
CHECK = [sys.executable, "-m", "analyzer", "check", "--recheck", "--isa", "gfx950", "--format", "json"]
IMPORTS = [sys.executable, "-c", "import numpy, networkx"]
MAX_TIMES_ASSEMBLER, MAX_MEGABYTES, MAX_GROWTH, MAX_TIMES_IMPORTS = 8, 500, 12, 3


def prologue() -> Iterator[str]:
    yield from ("kernel:", "s_load_dwordx4 s[16:19], s[0:1], 0x0", "v_lshlrev_b32 v1, 4, v0")
    yield from (f"v_mov_b32 v{number}, 0" for number in range(2, 128))
    yield "s_waitcnt lgkmcnt(0)"


def one_block(size: int) -> Iterator[str]:
    """Loads run a step ahead of their use. Registers and offsets vary, so that many lines are distinct."""
    choose = random.Random(1).randrange
    yield from prologue()
    for step in range(size // 12):
        now, later = (8, 16) if step % 2 else (16, 8)
        total, first, second = 64 + step % 16 * 4, choose(32, 48), choose(48, 64)
        yield f"global_load_dwordx4 v[{later}:{later + 3}], v1, s[16:17] offset:{choose(256) * 16}"
        yield f"ds_read_b128 v[{later + 4}:{later + 7}], v1 offset:{choose(4096) * 16}"
        yield from (f"s_add_u32 s16, s16, {choose(64) * 64}", "s_addc_u32 s17, s17, 0")
        yield f"v_fma_f32 v{first}, v{choose(32, 64)}, v{choose(32, 64)}, v{first}"
        yield f"v_add_u32 v{second}, v{first}, v{choose(32, 64)}"
        yield "s_waitcnt vmcnt(1) lgkmcnt(1)"
        for half in (0, 2):
            sources = f"v[{now + half}:{now + half + 1}], v[{now + half + 4}:{now + half + 5}]"
            yield f"v_mfma_f32_16x16x16_f16 v[{total}:{total + 3}], {sources}, v[{total}:{total + 3}]"
        yield f"v_mul_f32 v{choose(32, 64)}, v{second}, v{first}"
        yield f"global_store_dword v1, v{second}, s[18:19] offset:{choose(1024) * 4}"
        yield f"v_xor_b32 v{choose(32, 64)}, {choose(64)}, v{second}"
    yield "s_endpgm"


def many_loops(size: int) -> Iterator[str]:
    """Each loop loads, and stores under a mask."""
    choose = random.Random(2).randrange
    yield from prologue()
    for loop in range(size // 16):
        value, total = choose(8, 64), choose(64, 128)
        yield from (f"s_mov_b32 s20, {choose(2, 60)}", f".Lloop{loop}:")
        yield f"global_load_dword v{value}, v1, s[16:17] offset:{choose(1024) * 4}"
        yield from ("s_add_u32 s16, s16, 0x100", "s_addc_u32 s17, s17, 0", "s_waitcnt vmcnt(0)")
        yield from (
            f"v_add_u32 v{total}, v{value}, v{total}",
            f"v_cmp_lt_u32 vcc, v{choose(8, 64)}, v{total}",
        )
        yield from ("s_and_saveexec_b64 s[22:23], vcc", f"s_cbranch_execz .Ljoin{loop}")
        yield from (f"v_mul_lo_u32 v2, v{total}, v{value}", f"ds_write_b32 v1, v2 offset:{choose(4096) * 4}")
        yield from ("s_waitcnt lgkmcnt(0)", f".Ljoin{loop}:", "s_or_b64 exec, exec, s[22:23]")
        yield from ("s_add_i32 s20, s20, -1", "s_cmp_lg_u32 s20, 0", f"s_cbranch_scc1 .Lloop{loop}")
    yield "s_endpgm"


def compiled(size: int) -> Iterator[str]:
    texts = [path.read_text() for path in sorted((ROOT / "examples" / "kernels" / "gfx950").glob("*.s"))]
    copy = 0
    while size > 0:
        text = texts[copy % len(texts)].partition(".end_amdhsa_kernel")[0] + ".end_amdhsa_kernel\n.text"
        name = re.findall(r"\.amdhsa_kernel (\w+)", text)[0]
        size -= len(re.findall(r"^\t[a-z]", text, re.MULTILINE))
        yield re.sub(rf"\b{name}\b|\.LBB", rf"\g<0>_{copy}_", text)
        copy += 1


def run(command: list[str]) -> tuple[float, float, str]:
    """The CPU time, the peak memory in MB, and the output."""
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{output[:2000]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def measure(*commands: list[str]) -> list[tuple[float, float, str]]:
    """The best run of each. They take turns, so that a slow spell of the machine falls on all."""
    return list(map(min, zip(*(list(map(run, commands)) for _ in range(5)), strict=True)))


def profile(path: Path) -> None:
    import gc

    from analyzer import load_kernel
    from analyzer.check import CheckOptions

    kernel = load_kernel(path, "gfx950")
    kernel.check()
    checker = CheckOptions().checker(kernel)
    gc.disable()
    start = time.process_time()
    database = checker.analyse(kernel, checker.enabled(), profile=True).database
    database.rows("finding")
    own = [cost for cost in database.profile if cost.rule.location.file.startswith("rules/checks")]
    joins = sum(cost.seconds for cost in own)
    print(f"{path.stem}: {time.process_time() - start:.2f} s, {joins:.2f} s in joins")
    for cost in own[:20]:
        print(f"  {cost.seconds:6.3f} s {cost.tuples:9,}  {cost.rule.head.relation}  {cost.rule.location}")
    gc.enable()


def main(arguments: list[str], folder: Path) -> bool:
    size = next((int(word) for word in arguments if word.isdigit()), 100_000)
    is_met = True

    def written(shape: Callable[[int], Iterator[str]], count: int) -> str:
        path = folder / f"{shape.__name__}_{count}.s"
        path.write_text("\n".join(shape(count)) + "\n")
        return str(path)

    for shape in (one_block, many_loops, compiled):
        if "--profile" in arguments:
            profile(Path(written(shape, size)))
            continue
        path = written(shape, size)
        (small, _, _), (large, megabytes, output), (assembler, _, _) = measure(
            [*CHECK, written(shape, size // 10)], [*CHECK, path], [*ASSEMBLE, path]
        )
        print(
            f"{shape.__name__:10}  {json.loads(output)['instructions']:,} instructions in {large:.2f} s and"
            f" {megabytes:.0f} MB: {large / assembler:.1f} times llvm-mc,"
            f" {large / small:.1f} times a tenth of them"
        )
        is_met &= large / assembler <= MAX_TIMES_ASSEMBLER and megabytes < MAX_MEGABYTES
        is_met &= large / small <= MAX_GROWTH
    if "--profile" not in arguments:
        (seconds, _, output), (imports, _, _) = measure([*CHECK, written(many_loops, 384)], IMPORTS)
        count = json.loads(output)["instructions"]
        print(
            f"start-up    {count} instructions in {seconds:.2f} s: {seconds / imports:.1f} times the imports"
        )
        is_met &= seconds / imports <= MAX_TIMES_IMPORTS
    return is_met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if main(sys.argv[1:], Path(temporary)) else "a target is missed")
