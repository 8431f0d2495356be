"""Faults to plant in generated code. Each takes its lines and gives new ones."""

import re

from analyzer.codegen import KernelBuilder

PROGRAM = """
if in0 > 10U then
    out = 1U;
    if lane % 4U == 0U then out = 4U else out = in0 + 8U endif
else
    out = 2U
endif"""


def _places(lines, pattern):
    return [index for index, line in enumerate(lines) if re.search(pattern, line)]


def _without(lines, index):
    return lines[:index] + lines[index + 1 :]


def generated(target, mode):
    """With rocRoller's way of building an else, which has the most to get wrong."""
    kernel = KernelBuilder(target, inputs=1)

    def setting(value):
        return lambda: kernel.assign(kernel.out, value)

    def inner():
        return kernel.conditional(
            kernel.lane % 4 == 0, "inner", setting(4), setting(kernel.input(0) + 8), mode
        )

    kernel.emit(kernel.conditional(kernel.input(0) > 10, "outer", inner, setting(2), mode))
    return kernel.assembly()


def no_restore(lines):
    return _without(lines, _places(lines, "restore EXEC")[-1])


def condition_saved_late(lines):
    """After the true arm, whose own conditional has overwritten VCC."""
    save, turn = _places(lines, "save the condition")[0], _places(lines, "keep the false lanes")[-1]
    return [*_without(lines[:turn], save), lines[save], *lines[turn:]]


def wrong_saveexec(lines):
    return [line.replace("s_andn1_", "s_andn2_").replace("s_and_not0_", "s_and_not1_") for line in lines]


def dropped_wait(lines):
    return _without(lines, _places(lines, "vmcnt|loadcnt")[0])


FAULTS = [no_restore, condition_saved_late, wrong_saveexec, dropped_wait]
