"""Reading code: assembly source, listings and machine code, all into one model."""
