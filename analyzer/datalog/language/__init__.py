"""Rule files: from text to a checked, stratified program."""
