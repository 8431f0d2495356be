"""What LLVM says of each kernel in the comments of its assembly, beside what `stats` says."""

import re

import analyzer
from analyzer.check import CheckOptions
from analyzer.isa.targets import all_targets
from analyzer.knowledge.folders import NO_OVERLAYS
from analyzer.tuning.facts import Choices, Tuning
from tests.helpers.compiled_kernels import compile_kernel

TARGETS = all_targets(NO_OVERLAYS)
BUILDS = [(target.processor, wave) for target in TARGETS for wave in target.waves]
COMMENTS = {"v": "NumVgprs", "a": "NumAgprs", "s": "TotalNumSgprs", "llvm_occupancy": "Occupancy"}


def stated(text):
    """By kernel. Where a call leaves the file, LLVM writes an expression, and there is no figure."""
    found = {}
    for name, comments in re.findall(
        r"\.amdhsa_kernel (\S+)\n.*?; Kernel info:\n((?:;[^\n]*\n)+)", text, re.S
    ):
        numbers = dict(re.findall(r"^; (\w+): (\d+)$", comments, re.M))
        found[name] = {key: int(numbers[comment]) for key, comment in COMMENTS.items() if comment in numbers}
    return found


def differences(path):
    """How many kernels there are, and for each figure that differs its kernel, its name, LLVM's and ours."""
    theirs = stated(path.read_text())
    kernel = analyzer.load_kernel(path, tolerant=True)
    rows = Tuning(kernel, CheckOptions(), Choices()).database.rows
    ours = {(entry, file): count for entry, file, count in rows("registers_used")}
    ours |= {(entry, "llvm_occupancy"): waves for entry, waves in rows("llvm_occupancy")}
    entries = {name: entry for entry, name in rows("reported")}
    return len(theirs), [
        (name, key, value, ours.get((entries[name], key)))
        for name, figures in theirs.items()
        for key, value in figures.items()
        if ours.get((entries[name], key)) != value
    ]


def sized_kernels(random, count, processor, wave, folder, flags=""):
    """A file of assembly. The marks of inline assembly would make `stats` take LLVM's word, so they go."""
    source = folder / "sized.cl"
    source.write_text(_sized_source(random, count, processor))
    path = compile_kernel(source, processor, wave, 2, folder, flags)
    path.write_text(path.read_text().replace(";;#ASM", ";"))
    return path


def _sized_source(random, count, processor):
    """OpenCL for kernels of random sizes. Their instructions name their last registers: none is a clobber."""
    is_cdna, kernels = processor.startswith("gfx9"), []
    for number in range(count):
        size = random.choice([32, 64, 96, 128, 256, 320, 512, 1024])
        lines = [f"out[item] = in[item] + {number};"]
        for kind, most in {"v": 60 if size > 256 else 240, "a": 60 * is_cdna, "s": 96}.items():
            if most and random.random() < 0.7:
                values = [f"{kind}{each}" for each in range(random.randint(1, most))]
                lines += [f'int {name}; __asm volatile("" : "={kind}"({name}));' for name in values]
                use = {"v": "v_mov_b32 %0, %0", "a": "v_accvgpr_mov_b32 %0, %0", "s": "s_mov_b32 %0, %0"}[
                    kind
                ]
                lines += [f'__asm volatile("{use}" : "+{kind}"({name}));' for name in values]
        if processor == "gfx1250" and size <= 256:  # It has more than 256 VGPRs.
            places = [
                f"((volatile global int16 *)in)[item + {each}]" for each in range(random.randint(1, 50))
            ]
            lines += [f"int16 wide{each} = {place};" for each, place in enumerate(places)]
            lines += [f"{place} = wide{each};" for each, place in enumerate(places)]
        if random.random() < 0.6:
            lines.append(f"local volatile int shared[{random.choice([4, 40, 400]) * random.randint(1, 40)}];")
            lines.append("out[1] = shared[item];")
        if random.random() < 0.2:
            lines.append("volatile int own[8]; own[item & 7] = 1; out[2] = own[in[0]];")
        shape = random.choice(
            [f"reqd_work_group_size({size}, 1, 1)", f"amdgpu_flat_work_group_size(1, {size})"]
        )
        head = f"kernel __attribute__(({shape})) void k{number}(global int *out, global int *in)"
        kernels.append("\n".join([head + " {", "int item = __builtin_amdgcn_workitem_id_x();", *lines, "}"]))
    return "\n".join(kernels)
