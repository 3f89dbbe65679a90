"""First groups for a mixture: k-means on directions, which a message's length does not sway."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from spamscore.stats.presence import Ints

Dense = NDArray[np.float32]  # [message, word]: 1 where present

_ROUNDS = 4  # rough groups are enough, since EM refines them
_SEEDS_AT_ONCE = 8  # one at a time would cost a pass over the folder for each


def first_groups(present: Dense, count: int) -> Ints:
    """A group, below `count`, for each message. The same input gives the same groups."""
    rarity = np.log((len(present) + 1) / (present.sum(0) + 1)).astype(np.float32)
    points = _unit(present * rarity)
    likeness = _likeness_to_seeds(points, max(1, count))
    for _ in range(_ROUNDS):
        members = np.eye(likeness.shape[1], dtype=np.float32)[likeness.argmax(1)]
        likeness = points @ _unit(members.T @ points).T
    groups: Ints = likeness.argmax(1)
    return groups


def _likeness_to_seeds(points: Dense, count: int) -> Dense:
    """As in k-means++, a message is likelier to be a seed the less it is like those so far."""
    chance = np.random.Generator(np.random.PCG64(0))
    likeness = np.zeros((len(points), 0), np.float32)
    while (wanted := min(_SEEDS_AT_ONCE, count - likeness.shape[1])) > 0:
        distance = (1 - likeness.max(1, initial=0).astype(float)) ** 2 + 1e-9
        seeds = chance.choice(len(points), wanted, replace=False, p=distance / distance.sum())
        likeness = np.hstack([likeness, points @ points[seeds].T])
    return likeness


def _unit(rows: Dense) -> Dense:
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-9
    return rows
