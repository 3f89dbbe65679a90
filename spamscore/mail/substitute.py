"""Substitution over a whole message."""

import re


def substituted(pattern: bytes, replacement: bytes, data: bytes) -> bytes:
    """As `re.sub` with a literal replacement, which would hold some 200 bytes for each match."""
    result = bytearray()
    end = 0
    for found in re.finditer(pattern, data):
        result += data[end : found.start()]
        result += replacement
        end = found.end()
    if not end:
        return data
    result += memoryview(data)[end:]
    return bytes(result)
