"""From an instruction's raw tree to the typed tree of one variant."""
