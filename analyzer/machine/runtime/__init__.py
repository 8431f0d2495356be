"""What those functions work on: waves' registers, memory and barriers."""
