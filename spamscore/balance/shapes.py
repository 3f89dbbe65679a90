"""What stands out in a shape, where `x` is capitals, `a` small letters and `9` digits."""

from __future__ import annotations


def opening(subject_shape: str) -> str:
    first = subject_shape[:1]
    if first != "x":
        starts = {"u": "a symbol or foreign letter", "9": "a number", "a": "a small letter"}
        return "a tag in brackets" if first in "[(" else starts.get(first, "punctuation")
    if subject_shape.startswith(("x:", "xa:")):
        return "a label and a colon"
    if "a" not in subject_shape:
        return "ALL CAPITALS"
    return "Title Case" if "_xa" in subject_shape and "_a" not in subject_shape else "Sentence case"


def address_style(shape: str) -> str:
    name, bracket, address = shape.partition("<")
    if name.lstrip('"').startswith("=?"):
        return "encoded name"
    if not name or (not bracket and "@" in shape):
        return "no name"
    if not bracket:  # the shape ends within a long name, or there is no address
        return ""
    if "9" in address:
        return "has digits"
    words = name.strip("_").count("_") + 1
    return f"{words}-word name" + (" in quotes" if name.startswith('"') else "")


def has_nameless_client(received_shape: str) -> bool:
    """Postfix and qmail write "unknown" for a client whose address has no name."""
    return "unknown" in received_shape.partition("_by_")[0]
