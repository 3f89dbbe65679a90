"""From lessons to the model's sender network: whose reports to believe, and what they said."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from spamscore.fit.sender_network import TRUST, answers_of, fit_tables
from spamscore.lessons.lesson import Lesson
from spamscore.mail.authentication import ServerReport
from spamscore.model.format import SenderNetwork
from spamscore.model.observed import observe

_RECENT_LESSONS = 5_000  # plenty for a few small tables, and senders' checks change over the years
_RECENT_HAM = 500  # fewer, so that a move to another server is soon followed
_FEWEST_OF_A_CLASS = 5  # with fewer, the tables would be little but their prior


def sender_network(
    lessons: Sequence[Lesson], correspondents: Mapping[str, float], configured: Sequence[str]
) -> SenderNetwork | None:
    """`lessons` are oldest first. None if too few of them were checked by the user's server."""
    lessons = lessons[-_RECENT_LESSONS:]
    ham = [lesson.reports for lesson in lessons if lesson.label == "ham"]
    servers = _own_servers(ham[-_RECENT_HAM:], configured)
    if not servers:
        return None
    cases, is_spam = [], []
    for lesson in lessons:
        sender, reports = lesson.sender_address, lesson.reports
        # A reply written later must not make the message that it answers look known.
        arrived = lesson.arrived if lesson.dated else np.inf
        is_known = correspondents.get(sender, np.inf) < arrived if correspondents else None
        if any(observed := observe(reports, servers, is_known)):
            cases.append(observed._asdict())
            is_spam.append(lesson.label == "spam")
    if min(sum(is_spam), len(is_spam) - sum(is_spam)) < _FEWEST_OF_A_CLASS:
        return None
    known = " ".join(address for address in correspondents if " " not in address)
    tables = fit_tables(cases, np.array(is_spam))
    return SenderNetwork(
        servers=servers,
        correspondents=known,
        trust=TRUST,
        tables={name: table.tolist() for name, table in tables.items()},
        answers=answers_of(tables),
    )


def _own_servers(
    ham: Sequence[Sequence[ServerReport]], configured: Sequence[str]
) -> dict[str, int]:
    """Each name to believe, with the number of hops that its headers usually lie under.

    Only ham is asked, since spam may forge reports. Unless configured, the name is the one on
    top of at least half of it, and must be of the server that took the message in.
    """
    if configured:
        return {name: _usual_hops(name, ham) for name in configured}
    tops = Counter(
        (top.server, top.hops)
        for top in (reports[0] for reports in ham if reports)
        if top.hops == 0 or (top.hops == 1 and top.is_receiver)
    )
    return {name: hops for (name, hops), count in tops.most_common(1) if 2 * count >= len(ham)}


def _usual_hops(server: str, ham: Sequence[Sequence[ServerReport]]) -> int:
    by_message = ([each.hops for each in reports if each.server == server] for reports in ham)
    counts = Counter(min(hops) for hops in by_message if hops)
    return max(counts, key=counts.__getitem__, default=0)
