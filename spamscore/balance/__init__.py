"""A tally in plain words: grouped by where the evidence is. docs/balance.md shows the result."""
