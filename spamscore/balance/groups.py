"""The rows of a balance, which add up to the score."""

from collections.abc import Sequence
from typing import NamedTuple

from spamscore.balance.clues import Clue, clues_of
from spamscore.balance.places import PLACES, SENDER, TEXT
from spamscore.model.tally import Evidence, Tally

STARTING_POINT = "starting point"
_PADDING = "padding limit: ham words may be a disguise"
LEAST_BITS = 0.05  # a weaker clue is not worth a line


class Group(NamedTuple):
    name: str
    bits: float
    clues: Sequence[Clue] = ()  # strongest first; any that there are add up to `bits`

    @property
    def is_empty(self) -> bool:
        return self.name in PLACES and not self.clues

    @property
    def main_clue(self) -> Clue | None:
        """The strongest on the side that the group comes down on."""
        return next((clue for clue in self.clues if clue.bits * self.bits > 0), None)


def groups_of(tally: Tally) -> list[Group]:
    """The starting point, each place, and the rows that belong to no place."""
    clues = clues_of(tally.bare_words, tally.word_bits())
    clues += [_finding(SENDER, row) for row in tally.of_sender if row.bits]
    clues += [_finding(TEXT, row._replace(name=_PADDING)) for row in tally.of_padding]
    by_place: dict[str, list[Clue]] = {place: [] for place in PLACES}
    for clue in sorted(clues, key=lambda clue: -abs(clue.bits)):
        by_place[clue.place].append(clue)
    groups = [Group(STARTING_POINT, tally.prior_bits)]
    groups += [
        Group(place, sum((clue.bits for clue in own), 0.0), own) for place, own in by_place.items()
    ]
    groups += [Group(row.name, row.bits) for row in tally.of_method]
    return groups + [Group(rule_name(row.name), row.bits) for row in tally.of_sensors]


def rule_name(sensor: str) -> str:
    return f"your rule {sensor}"


def _finding(place: str, row: Evidence) -> Clue:
    return Clue(place, label=row.name, bits=row.bits, is_finding=True)


def shown_clues(groups: Sequence[Group], count: int) -> list[Clue]:
    """Every finding, and `count` clues: first each group's main one, then the strongest."""
    clues = [clue for group in groups for clue in group.clues]
    main = [group.main_clue for group in groups]
    worthy = [clue for clue in clues if not clue.is_finding and abs(clue.bits) >= LEAST_BITS]
    worthy.sort(key=lambda clue: (clue not in main, -abs(clue.bits)))
    return [clue for clue in clues if clue.is_finding] + worthy[:count]
