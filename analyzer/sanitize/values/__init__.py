"""What is known of each value beside its bits: whether anything wrote them, and whether it has wrapped."""
