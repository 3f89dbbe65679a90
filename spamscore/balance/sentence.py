"""The verdict and what mainly decided it, in one sentence."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spamscore.balance.groups import STARTING_POINT, Group, rule_name
from spamscore.balance.meanings import ATTACHED
from spamscore.balance.places import LINKS, PLACES
from spamscore.model.tally import Tally

_LEAST_BITS = 0.5  # a weaker group decides nothing
_LEAST_SHARE = 0.4  # of the strongest group, for another to be named beside it
_MOST_NAMED = 2
# The rows of the textbook methods, whose names do not fit into a sentence.
_METHOD_ROWS = {
    "absent words": "the words that it lacks",
    "no cause fires": "a lack of strong spam words",
}


def sentence(tally: Tally, groups: Sequence[Group], *, escaped: Callable[[str], str]) -> str:
    """`escaped` makes the names of the user's rules safe for the medium."""
    verdict = tally.verdict.capitalize()
    if tally.reason:
        return f"{verdict}, because there are {tally.reason}."
    if tally.ruled_by:
        return f"{verdict}, because {escaped(rule_name(tally.ruled_by))} says so."
    for_spam, for_ham = (
        " and ".join(escaped(_called(group)) for group in side)
        for side in (leading(groups, side="spam"), leading(groups, side="ham"))
    )
    if tally.verdict == "unsure":
        if for_ham and tally.bits < tally.prior_bits - _LEAST_BITS:
            return f"{verdict}: signs of ham from {for_ham} do not outweigh the {STARTING_POINT}."
        return f"{verdict}, {_why_unsure(for_spam=for_spam, for_ham=for_ham)}."
    agreeing, opposed = (for_spam, for_ham) if tally.verdict == "spam" else (for_ham, for_spam)
    cause = f"mainly because of {agreeing}"
    if not agreeing:
        cause = f"mainly because of the {STARTING_POINT}"
    elif _starting_point_leads(groups, side=tally.verdict):
        cause = f"mainly because of the {STARTING_POINT}, helped by {agreeing}"
    return f"{verdict}, {cause}, in spite of {opposed}." if opposed else f"{verdict}, {cause}."


def leading(groups: Sequence[Group], *, side: str) -> list[Group]:
    """The groups that matter on one side, strongest first."""
    evidence = sorted(groups[1:], key=lambda group: -abs(group.bits))
    if not evidence:
        return []
    least = max(_LEAST_BITS, _LEAST_SHARE * abs(evidence[0].bits))
    sign = 1 if side == "spam" else -1
    return [group for group in evidence if sign * group.bits >= least][:_MOST_NAMED]


def _starting_point_leads(groups: Sequence[Group], *, side: str) -> bool:
    """Whether it gives this side more than all the evidence for it does."""
    start, *evidence = (group.bits if side == "spam" else -group.bits for group in groups)
    return start > sum(bits for bits in evidence if bits > 0)


def _called(group: Group) -> str:
    if group.name == LINKS and group.main_clue:
        return "its attachments" if group.main_clue.label.startswith(ATTACHED) else "its links"
    if group.name in PLACES:
        return f"its {group.name}"
    return _METHOD_ROWS.get(group.name, group.name)


def _why_unsure(*, for_spam: str, for_ham: str) -> str:
    if for_spam and for_ham:
        return f"with signs of spam from {for_spam}, but of ham from {for_ham}"
    if for_spam:
        return f"with signs of spam from {for_spam}, but too few to junk it"
    if for_ham:
        return f"with signs of ham from {for_ham}, but too few to be sure"
    return "because little in it points either way"
