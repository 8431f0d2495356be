"""What became of each instruction between two instruction sets."""
