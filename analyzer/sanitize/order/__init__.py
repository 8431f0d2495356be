"""What is guaranteed to happen before what: counters, barriers, flags, and the accesses that meet."""
