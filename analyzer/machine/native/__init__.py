"""The native back end: the interpreter's terms as vector code, by way of LLVM. See docs/internals/native.md."""
