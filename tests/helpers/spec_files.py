"""Machine-readable ISA files with the shape and density of AMD's, written from the schema."""

from lxml import etree
from lxml.builder import E

from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import find_target

FLAGS = (
    "IsBranch",
    "IsConditionalBranch",
    "IsIndirectBranch",
    "IsProgramTerminator",
    "IsImmediatelyExecuted",
)


def truth(value):
    return str(bool(value)).lower()


def operand(order, each):
    return E.Operand(
        E.FieldName(each.name.upper()),
        E.DataFormatName(f"FMT_NUM_{each.format.upper()}"),
        E.OperandType(f"OPR_{max(each.kinds, default='none').upper()}"),
        E.OperandSize(str(each.bits)),
        Input=truth(each.direction != "out"),
        Output=truth(each.direction != "in"),
        IsImplicit="false",
        IsBinaryMicrocodeRequired="true",
        Order=str(order),
    )


def encoding(variant):
    return E.InstructionEncoding(
        E.EncodingName(f"ENC_{variant.encoding.upper()}"),
        E.EncodingCondition(f"has_{variant.flavour or 'default'}_w{variant.wave}"),
        E.Opcode(str(variant.opcode), Radix="10"),
        E.Operands(*(operand(order, each) for order, each in enumerate(variant.operands, 1))),
    )


def instruction(name, variants):
    return E.Instruction(
        E.InstructionFlags(*(E(flag, "FALSE") for flag in FLAGS)),
        E.InstructionName(name.upper()),
        E.Description(
            f"<p>What {name} does, in about as many words as AMD's files give to an instruction.</p>"
        ),
        E.InstructionEncodings(*map(encoding, variants)),
        E.FunctionalGroup(E.Name("VALU" if name.startswith("v_") else "OTHER")),
    )


def spec_of(target, architecture, least_bytes=0):
    """A target's opcodes, repeated under new names until the file has `least_bytes`."""
    catalog = load_catalog(find_target(target))
    parts, size, copy = [], 0, 0
    while not parts or size < least_bytes:
        for mnemonic in catalog.mnemonics:
            element = instruction(mnemonic + "_again" * copy, catalog.variants(mnemonic))
            etree.indent(element, level=3)
            parts.append(etree.tostring(element))
            size += len(parts[-1])
            if copy and size >= least_bytes:
                break
        copy += 1
    head = (
        "<Spec><Document><SchemaVersion>1.2.0</SchemaVersion></Document><ISA><Architecture>"
        f"<ArchitectureName>{architecture}</ArchitectureName></Architecture><Instructions>\n"
    )
    return head.encode() + b"\n".join(parts) + b"</Instructions></ISA></Spec>\n"
