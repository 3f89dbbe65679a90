"""Whether two hosts lie in one registered domain, which DMARC calls relaxed alignment."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


def are_aligned(one: str, other: str) -> bool:
    if one == other:
        return "." in one
    ending = one.split(".")[-2:]
    if ending != other.split(".")[-2:]:
        return False
    suffixes = _suffixes_for(".".join(ending))
    registered = suffixes.privatesuffix(one)
    return registered is not None and registered == suffixes.privatesuffix(other)


@lru_cache(maxsize=1024)
def _suffixes_for(ending: str) -> PublicSuffixList:
    """Only the rules that can apply: parsing them all takes as long as a whole delivery."""
    from publicsuffixlist import PublicSuffixList

    if "xn--" in ending:  # the list spells these in Unicode
        return _every_suffix()
    text, rules = _public_suffix_list(), []
    for wanted in (f"{ending}\n", f"*.{ending.rpartition('.')[2]}\n"):
        for before in text.split(wanted.encode(errors="replace"))[:-1]:
            rules.append(before[before.rfind(b"\n") + 1 :].decode(errors="replace") + wanted)
    return PublicSuffixList(rules, accept_encoded_idn=not all(map(str.isascii, rules)))


@cache
def _every_suffix() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


@cache
def _public_suffix_list() -> bytes:
    from publicsuffixlist import PSLFILE

    with open(PSLFILE, "rb") as file:
        return file.read()
