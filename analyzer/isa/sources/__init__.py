"""Readers of what describes an instruction set: AMD's tables and XML, and our pseudocode files."""
