"""The reader against llvm-mc, line by line."""

import re

import pytest

from analyzer.asm.binary.disassembler import disassemble
from analyzer.errors import InputError
from analyzer.isa.targets import find_target
from tests.asm.mutations import mutated_lines, parse, variants
from tests.asm.support import meaning
from tests.helpers.llvm import TARGETS, assemble, sample_line

DIALECTS = [(name, wave) for name in TARGETS for wave in find_target(name).waves]

# LLVM takes these, and stores something other than what was written: a label called `off`, a number cut
# short, a register of the wrong width or kind, or a modifier that the instruction does not have.
REFUSED_ON_PURPOSE = re.compile(
    r"found (off|scc|shared_base)$|does not fit|whole number|must be from|cannot be used here|literal 65535"
    r"|expected \d registers?, found v|v_s_\w+_f16: .* found v|does not take tfe"
    r"|s_get_barrier_state|s_movrelsd"
)
# Here LLVM makes a literal of some constants that the hardware has inline, or the reverse.
OTHER_SIZE = re.compile(r"(v_fma_mix|v_ldexp_f16|v_pk_fmac_f16).*(0xffff|0x3c00|\d\.\d)")


def halves(operation):
    return [each.variant for each in (operation, operation.partner) if each]


@pytest.mark.parametrize(("name", "wave"), DIALECTS)
def test_every_variant_survives_the_round_trip(name, wave):
    """Text to variant, and text to LLVM's bytes to LLVM's text to the same operation."""
    wanted = variants(name, wave)
    lines = [sample_line(variant, name) for variant in wanted]
    words = b"".join(result.code for result in assemble(name, lines, wave))
    rows = disassemble(words, find_target(name).processor, wave)
    wrong = []
    for variant, line, (_, size, text) in zip(wanted, lines, rows, strict=True):
        ours, again = parse(name, wave, line), parse(name, wave, text)
        if isinstance(ours, InputError) or isinstance(again, InputError):
            wrong.append((line, ours, again))
        elif variant not in halves(ours.operation) or ours.size != size:
            wrong.append((line, ours))
        elif meaning(ours.operation) != meaning(again.operation):
            wrong.append((line, text))
    assert not wrong, "\n".join(map(str, wrong[:20]))


@pytest.mark.parametrize("name", TARGETS)
def test_changed_lines_are_judged_as_llvm_judges_them(name):
    wave = find_target(name).default_wave
    lines = list(mutated_lines(name, wave, 2000, seed=7))
    refused, missed, wrong_size, rejected = [], [], [], 0
    for line, result in zip(lines, assemble(name, lines, wave), strict=True):
        ours = parse(name, wave, line)
        if isinstance(ours, InputError):
            refused += [(line, ours.cause)] * bool(result and not REFUSED_ON_PURPOSE.search(ours.cause))
        elif result and len(result.code) != ours.size and not OTHER_SIZE.match(line):
            wrong_size.append(line)
        # LLVM wants all 16-bit operands in one style, with or without `.l`; the reader does not.
        if not result and not re.search(
            r"\.[lh]\b|16_|_[fiub]16", line * (find_target(name).family == "rdna")
        ):
            rejected += 1
            missed += [line] * (not isinstance(ours, InputError) and not ours.pending)
    assert not refused
    assert not wrong_size
    assert rejected > 400
    assert len(missed) < 0.02 * rejected, missed
