"""What instructions do, as terms: their flattened bodies, and the facts that rules have of those."""
