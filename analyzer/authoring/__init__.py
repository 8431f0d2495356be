"""What rule authors need: warnings, runnable examples, a reference, and facts as files."""
