"""Files, the cache and small helpers, which know nothing of GPUs or rules."""
