"""The native back end: the interpreter's terms as vector code. See docs/internals/architecture.md."""
