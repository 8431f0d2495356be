"""One instruction, from its text to its Operation."""
