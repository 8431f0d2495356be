"""What is known of a kernel before any check: control flow, definitions, values and operations' terms."""
