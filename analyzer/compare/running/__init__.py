"""Runs a kernel on the interpreter's own launch, scheduler and memory, with value numbers for its buffers."""
