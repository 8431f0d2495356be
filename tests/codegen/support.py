import subprocess

import numpy as np

from analyzer.asm.reader import read_assembly
from analyzer.codegen import generate, verify
from analyzer.kernel import Kernel
from tests.helpers.project import tool
from tests.helpers.random_conditionals import INPUTS, random_case


def kernel_of(text):
    return Kernel(read_assembly(text))


def run(text, *inputs, block=64, groups=1):
    out = np.zeros(block * groups, np.uint32)
    kernel_of(text).launch(groups, block, [out, *(np.asarray(each, np.uint32) for each in inputs)])
    return out.tolist()


def mnemonics(text):
    return [instruction.text.split()[0] for instruction in read_assembly(text).instructions]


def assemble(text):
    target = read_assembly(text).target.processor
    width = ["-mattr=+wavefrontsize64"] if ".amdhsa_wavefront_size32 0" in text else []
    command = [tool("llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", *width, "-filetype=obj"]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def try_random_program(seed):
    """It assembles, checks clean, passes its own verification, and agrees with plain Python."""
    case = random_case(seed)
    text = generate(case.text, case.target, case.mode, wave=case.wave)
    assemble(text)
    assert kernel_of(text).check(select="wait-redundant") == [], seed
    verdict = verify(case.text, text, case.mode)
    assert verdict.passed, (seed, verdict)
    rng, block = np.random.default_rng(seed), 75
    inputs = rng.integers(2**32, size=(INPUTS, 2 * block)) >> rng.integers(33, size=(INPUTS, 2 * block))
    assert run(text, *inputs, block=block, groups=2) == case.expected(block, inputs), seed
