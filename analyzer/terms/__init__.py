"""The one form of values, which the interpreter, prover, diff, generator and analyses share."""
