"""The balance in a few words, for the evidence header and for lists of messages."""

from __future__ import annotations

from collections.abc import Sequence

from spamscore.balance.clues import Spelling
from spamscore.balance.groups import Group, groups_of
from spamscore.mail.stamp import plain
from spamscore.model.tally import Evidence, Tally

# In the header, a comma ends a row.
_IN_HEADER = Spelling(escaped=plain, separator=" / ")
_HEADER_NAME_WIDTH = 69  # with its bits, a row then fits the 78 columns that RFC 5322 advises
_LEAST_CLUE_WIDTH = 30


def header_rows(tally: Tally) -> list[Evidence]:
    """Each group with its findings and main clue, safe for a header. They add up to the score."""
    return [
        Evidence(_header_name(group), group.bits)
        for group in groups_of(tally)
        if not group.is_empty
    ]


def _header_name(group: Group) -> str:
    name = plain(group.name)
    # A clue has no bits of its own here, so one that disagrees with its group must say so.
    texts = [
        ("but " if clue.bits * group.bits < 0 else "")
        + clue.text(width=_HEADER_NAME_WIDTH, spelling=_IN_HEADER)
        for clue in group.clues
        if clue.is_finding
    ]
    if (main := group.main_clue) and not main.is_finding:
        room = _HEADER_NAME_WIDTH - len(f"{name} ({' / '.join(['', *texts])})")
        texts.insert(0, main.text(width=max(room, _LEAST_CLUE_WIDTH), spelling=_IN_HEADER))
    return f"{name} ({' / '.join(texts)})" if texts else name


def main_reason(tally: Tally, groups: Sequence[Group], *, width: int, spelling: Spelling) -> str:
    """The group that did most for the verdict, with its main clue, or the two that disagree."""
    from spamscore.balance.sentence import leading  # which a delivery does without

    if tally.reason:
        return spelling.cut(tally.reason, width)
    if tally.ruled_by:
        named = [groups[-1]]
    else:
        sides = ("spam", "ham") if tally.verdict == "unsure" else (tally.verdict,)
        named = [group for side in sides for group in leading(groups, side=side)[:1]]
    heading = " against ".join(f"{group.name} {group.bits:+.1f}" for group in named or groups[:1])
    if len(named) != 1 or not (clue := named[0].main_clue):
        return spelling.cut(heading, width)
    return f"{heading} ({clue.text(width=width - len(heading) - len(' ()'), spelling=spelling)})"
