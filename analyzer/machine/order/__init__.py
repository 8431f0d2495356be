"""What is guaranteed to happen before what in a run, and the accesses that meet without such a guarantee."""
