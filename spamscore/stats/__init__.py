"""Maths that knows nothing of mail."""
