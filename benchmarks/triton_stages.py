"""Compile Triton's matmul with 1 stage and with 2, into FOLDER/triton-stages. Run it with Triton's Python."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton_kernels import TARGETS, matmul


def main(folder):
    types = ["*fp16"] * 3 + ["i32"] * 3 + ["constexpr"] * 2
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(6)}
    for processor, wave in TARGETS.items():
        for stages in (1, 2):
            source = ASTSource(
                matmul, dict(zip(matmul.arg_names, types, strict=True)), {"tile": 64, "depth": 32}, aligned
            )
            compiled = triton.compile(source, GPUTarget("hip", processor, wave), {"num_stages": stages})
            built = Path(next(iter(compiled.metadata_group.values()))).parent
            shutil.copytree(built, folder / f"{processor}-{stages}", dirs_exist_ok=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        main(Path(sys.argv[1], "triton-stages"))
