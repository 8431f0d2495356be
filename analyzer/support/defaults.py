"""Defaults and shared settings, kept apart from the code that is slow to import."""

MAX_STEPS = 1_000_000  # Instructions that the interpreter runs, for each wave.
SEVERITIES = ("error", "warning", "note")  # Of findings, the gravest first.
# After this many instructions the waves further on get a turn, since a loop may be waiting for them.
TURN = 1000
