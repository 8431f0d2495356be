"""Assembly source and listings."""
