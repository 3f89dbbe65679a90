"""Questions about a home, answered as data."""
