"""Whether two shares differ by more than chance. Imports no numpy."""

from __future__ import annotations

from math import exp, lgamma
from typing import NamedTuple


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def fraction(self) -> float:
        return self.part / self.whole


def chance_of_so_low(share: Share, other: Share) -> float:
    """How often `share` would be this low or lower, were both drawn alike: Fisher's exact test.

    >>> round(chance_of_so_low(Share(0, 4), Share(4, 4)) * 70, 6)
    1.0
    """
    parts = share.part + other.part
    all_ways = _log_ways(share.whole + other.whole, parts)
    return sum(
        exp(_log_ways(share.whole, part) + _log_ways(other.whole, parts - part) - all_ways)
        for part in range(max(0, parts - other.whole), share.part + 1)
    )


def _log_ways(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)
