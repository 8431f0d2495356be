"""The SemaAST: its nodes, its two written forms (pseudocode and XML), and its types."""
