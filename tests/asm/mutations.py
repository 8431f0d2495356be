"""Seeded lines of assembly, right and wrong, to put both to the reader and to LLVM."""

import random
import re
from functools import cache

from analyzer.asm.expressions import Symbols
from analyzer.asm.instruction.dialect import Dialect
from analyzer.errors import InputError
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import Knowledge
from tests.helpers.llvm import registers, sample_line, sample_operands

NUMBERS = re.findall(
    r"\S+",
    """
    0 1 -1 64 65 -16 -17 0.5 -4.0 1.5 0.15915494 0x3c00 0x3f800000 0xffff 0x12345 0xffffffff
    """,
)
SPECIAL = ["vcc", "vcc_lo", "vcc_hi", "exec", "exec_lo", "m0", "null", "src_scc", "src_shared_base", "off"]
MODIFIERS = re.findall(
    r"\S+",
    """
    clamp mul:2 div:2 glc slc dlc sc0 sc1 nt gds offen idxen offset:4 offset:-8 offset:4096 offset0:3
    offset1:255 op_sel:[1,0] op_sel:[0,1,0] op_sel:[0,0,1] op_sel:[1,0,0,1] op_sel_hi:[0,1]
    op_sel_hi:[1,0,1] neg_lo:[1,0] neg_hi:[0,1,1] row_mask:0x3 bank_mask:0x5 bound_ctrl:0 bound_ctrl:1
    fi:1 dst_sel:WORD_1 src0_sel:BYTE_2 src1_sel:WORD_0 dst_unused:UNUSED_PAD cbsz:1 abid:1 blgp:2
    scope:SCOPE_SYS byte_sel:2 bitop3:0x96 index_key:1 wait_exp:3 tfe
    """,
)
# Graphics, and what LLVM 22 lacks.
LEFT_OUT = re.compile(r"image_|s_set_valu_coexec_mode|\w+_load_lds_([uib]\d+|format_x|addtid_b32)")


@cache
def parser(name, wave):
    dialect = Dialect(find_target(name), wave, Knowledge())
    return dialect.parser(Symbols(lambda name: dialect.tables.names["symbol"].get(name.lower())))


def parse(name, wave, line):
    """The parsed line, or the error."""
    try:
        return parser(name, wave).parse(line)
    except InputError as error:
        return error


def variants(name, wave):
    catalog = load_catalog(find_target(name))
    mnemonics = [mnemonic for mnemonic in catalog.mnemonics if not LEFT_OUT.match(mnemonic)]
    found = [variant for mnemonic in mnemonics for variant in catalog.variants(mnemonic)]
    # A private access is written as a plain one.
    return [variant for variant in found if variant.wave == wave and variant.flavour != "private"]


def mutated_lines(name, wave, count, seed):
    """Samples of variants, each with one operand replaced or one modifier added."""
    generator = random.Random(seed)
    for variant in generator.choices(variants(name, wave), k=count):
        if not variant.operands or generator.random() < 0.3:
            fitting = [text for text in MODIFIERS if text.partition(":")[0] in variant.modifiers]
            modifier = generator.choice(fitting if fitting and generator.random() < 0.7 else MODIFIERS)
            line = sample_line(variant, name, "" if variant.flavour[:3] == "dpp" else modifier)
            is_dpp_field = re.match("row_mask|bank_mask|bound_ctrl|fi:", modifier)
            yield (
                f"{line} {modifier}"
                if is_dpp_field and variant.flavour[:3] == "dpp"
                else sample_line(variant, name, modifier)
            )
            continue
        operand = generator.choice(variant.operands)
        usual = sample_operands(variant, name).get(operand.name, "s[0:1]")
        first, size = generator.choice([0, 1, 2, 4, 8, 200]), operand.registers
        choices = [
            generator.choice(NUMBERS),
            generator.choice(NUMBERS),
            generator.choice(SPECIAL),
            registers(generator.choice(["v", "a", "s", "ttmp"]), first, size),
            registers(generator.choice("vs"), 8, generator.choice([1, 2, 4])),
            generator.choice(["-{}", "|{}|", "-|{}|", "sext({})"]).format(usual),
            usual.replace(".l", ".h"),
        ]
        yield sample_line(variant, name, **{operand.name: generator.choice(choices)})
