"""Assembly: the reader, its data model, and control flow."""
