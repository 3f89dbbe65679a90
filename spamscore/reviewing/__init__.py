"""Asks a person about the mail that is most worth an answer, and learns and files each."""
