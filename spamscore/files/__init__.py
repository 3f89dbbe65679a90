"""Private files, replaced whole or not at all, and locks between processes."""
