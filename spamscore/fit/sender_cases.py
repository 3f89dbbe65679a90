"""From lessons to the model's sender network: whose reports to believe, and what they said."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from spamscore.fit.sender_history import sender_history
from spamscore.fit.sender_layouts import learned_layouts
from spamscore.fit.sender_network import TRUST, answers_of, fit_tables
from spamscore.lessons.lesson import Lesson
from spamscore.model.checked import checked
from spamscore.model.schema import SenderNetwork

_RECENT_LESSONS = 5_000  # plenty for a few small tables, and senders' checks change over the years
_FEWEST_OF_A_CLASS = 5  # with fewer, the tables would be little but their prior


def sender_network(
    lessons: Sequence[Lesson], correspondents: Mapping[str, float], configured: Sequence[str]
) -> SenderNetwork | None:
    """`lessons` are oldest first. None if too few of them were checked by the user's servers."""
    lessons = lessons[-_RECENT_LESSONS:]
    layouts = learned_layouts(lessons, configured)
    if not layouts:
        return None
    cases, is_spam, ham = [], [], []
    for lesson in lessons:
        sender = lesson.sender_address
        # A reply written later must not make the message that it answers look known.
        arrived = lesson.arrived if lesson.dated else np.inf
        is_known = correspondents.get(sender, np.inf) < arrived if correspondents else None
        checks = checked(lesson.trace, sender, layouts, is_known=is_known)
        if any(checks.observed):
            cases.append(checks.observed._asdict())
            is_spam.append(lesson.label == "spam")
            if lesson.label == "ham":
                ham.append((lesson, checks))
    if min(sum(is_spam), len(is_spam) - sum(is_spam)) < _FEWEST_OF_A_CLASS:
        return None
    known = " ".join(address for address in correspondents if " " not in address)
    tables = fit_tables(cases, np.array(is_spam))
    return SenderNetwork(
        layouts=layouts,
        history=sender_history(ham),
        correspondents=known,
        trust=TRUST,
        tables={name: table.tolist() for name, table in tables.items()},
        answers=answers_of(tables),
    )
