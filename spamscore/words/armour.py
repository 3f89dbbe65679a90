"""Leaves out the ciphertext, keys and signatures that PGP and its like write into text."""

from __future__ import annotations

import re

# A block whose end is missing runs to the end of the text.
_BLOCK = r"(?s)(?<=-----BEGIN )[A-Z][A-Z0-9 ,/]{1,60}-----.*?(?=-----END |\Z)"
# Full lines of base64, quoted or not, then the last short line and the checksum. Anything else
# in a block is read, so that the markers cannot hide a pitch.
_ENCODED = (
    r"(?<!\S)(?:[A-Za-z0-9+/]{40,}+=*+(?!\S)[\s>]*+)++"
    r"(?:[A-Za-z0-9+/]++=*+[\s>]*+(?==|\Z))?+(?:=[A-Za-z0-9+/]{4}(?!\S))?"
)


def without_ciphertext(text: str) -> str:
    return re.sub(_BLOCK, lambda block: re.sub(_ENCODED, "\n", block[0]), text)
