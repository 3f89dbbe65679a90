"""An address header into its addresses and the names that are shown for them."""

from __future__ import annotations

import re
from typing import NamedTuple

from spamscore.mail.decode import decode_words

_ADDRESS = re.compile(r"([^\s<>,;:\"()@]{0,64})@([^\s<>,;:\"()@]+)")
# Quoted strings, comments with one more inside, and encoded words: none can hold the address.
_SHOWN_ONLY = re.compile(
    r'"(?:[^"\\]|\\.)*+"|\((?:[^()\\]|\\.|\([^()]*+\))*+\)|=\?[^?\s]++\?[bBqQ]\?[^?]*+\?='
)


class Address(NamedTuple):
    local: str
    host: str


class Addressees(NamedTuple):
    addresses: list[Address]
    names: str  # decoded, without any address
    has_false_address: bool  # a name holds an address that is none of the real ones


def addressees_in(value: str) -> Addressees:
    bare = _SHOWN_ONLY.sub(" ", value)
    # Beside angle brackets, all else is a name.
    addresses = addresses_in(" ".join(_last_in_brackets(bare)) if "<" in bare else bare)
    shown = decode_words(value, set())
    real = {_comparable(address) for address in addresses}
    claimed = {_comparable(found) for found in addresses_in(shown) if "." in found.host}
    return Addressees(
        addresses=addresses,
        names=_ADDRESS.sub(" ", shown),
        has_false_address=any(found.local for found in claimed - real),
    )


def _last_in_brackets(value: str) -> list[str]:
    """Of each entry in a list of addresses."""
    return re.findall(r"<([^<>]*+)(?!>[^<,;]*+<[^<>@]*+@)", value)


def addresses_in(text: str) -> list[Address]:
    return [Address(local=local, host=host) for local, host in _ADDRESS.findall(text)]


def _comparable(address: Address) -> Address:
    return Address(local=address.local.lower().strip("'"), host=address.host.lower().strip(".'"))
