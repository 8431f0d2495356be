"""Which opcodes a target has, and the forms that each takes."""
