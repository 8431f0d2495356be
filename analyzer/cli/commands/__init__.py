"""One thin module for each subcommand; each defines `command`."""
