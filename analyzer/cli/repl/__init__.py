"""`analyze repl`: the session, its commands and its prompt."""
