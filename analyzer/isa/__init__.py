"""An instruction set: its opcodes, what each does, and the facts that rules read."""
