"""Sets waves up, and runs them to their end."""
