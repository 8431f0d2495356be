"""The answers of the rules as source code, for `analyze tables`."""
