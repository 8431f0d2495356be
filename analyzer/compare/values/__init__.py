"""Arrays of value numbers, and what each operation of a term does to them."""
