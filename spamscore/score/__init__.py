"""One message or many into tallies."""
