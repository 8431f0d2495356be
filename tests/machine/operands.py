"""What an instruction's registers hold as a test of it starts."""

from analyzer.asm.model import Register
from analyzer.flow.operations import word_names


def operand_words(operation, by_role, by_name):
    """A role that `by_role` lists gets those words, and any other register its own."""
    words = {}
    for part in filter(None, (operation, operation.partner)):
        for role, operand in part.operands.items():
            if isinstance(operand, Register) and operand.file in "vas":
                names = word_names(operand)
                words |= dict(zip(names, by_role.get(role, map(by_name.get, names)), strict=False))
    return words
