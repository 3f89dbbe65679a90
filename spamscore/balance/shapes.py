"""What stands out in a shape, where `x` is capitals, `a` small letters and `9` digits."""

from __future__ import annotations


def subject_style(shape: str) -> str:
    first = shape[:1]
    if first == "u":
        return "starts with a symbol or a non-ASCII letter"
    if first == "9":
        return "starts with a number"
    if first in ("[", "("):
        return "starts with a tag in brackets"
    if first == "a":
        return "starts with a small letter"
    if first != "x":
        return "starts with punctuation"
    if shape.startswith(("x:", "xa:")):
        return "starts with a label and a colon"
    if "a" not in shape:
        return "starts in capitals"
    if "_xa" in shape and "_a" not in shape:
        return "starts with Capitalised Words"
    return "starts like a sentence"


def address_style(shape: str) -> str:
    name, bracket, address = shape.partition("<")
    if name.lstrip('"').startswith("=?"):
        return "with an encoded name"
    if not shape or (not bracket and "@" in shape) or (bracket and not name):
        return "with no name"
    if "9" in address:
        return "with digits in it"
    return "with a name in quotes" if name.startswith('"') else "with a plain name"


def has_nameless_client(received_shape: str) -> bool:
    """Postfix and qmail write "unknown" for a client whose address has no name."""
    return "unknown" in received_shape.partition("_by_")[0]
