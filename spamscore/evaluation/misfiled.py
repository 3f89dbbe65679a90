"""The messages whose labels the fit itself doubts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spamscore.config.settings import Config
from spamscore.evaluation.labelled import LabelledMail
from spamscore.evaluation.trials import Trial, outcome_of
from spamscore.fit.doubt import is_doubted
from spamscore.fit.from_lessons import chances_wrong
from spamscore.fit.methods import DEFAULT_METHOD
from spamscore.stats.presence import Ints

# These were chosen on planted errors: lower ones list more right labels, higher ones fewer wrong.
_LEAST_CHANCE = 0.003  # the fit is slow to doubt, so even this much is rare for a right label
_LEAST_SHARE_OF_WORST = 0.05  # a few sure errors raise the doubt of all hard mail


@dataclass(frozen=True)
class Suspect:
    label: str
    chance_wrong: float
    bits: float  # by a model that learned none of the suspects
    path: str
    message_id: str
    sender: str
    subject: str


class Doubts(NamedTuple):
    suspects: list[Suspect]  # most doubted first
    doubted: Ints  # the rows of all whose labels are more likely wrong than right


def doubts_about(mail: LabelledMail, config: Config, method: str, most: int) -> Doubts:
    """Only the default method doubts, so `method` gives just the suspects' scores."""
    rows = mail.rows_in_fit(range(len(mail.lessons)), DEFAULT_METHOD)
    chances = chances_wrong([mail.lessons[row] for row in rows], mail.presence.take(rows))
    listed = np.argsort(-chances, kind="stable")[:most]
    least = max(_LEAST_CHANCE, _LEAST_SHARE_OF_WORST * chances.max())
    listed = listed[chances[listed] >= least]
    doubted = rows[is_doubted(chances)]
    if not len(listed):
        return Doubts(suspects=[], doubted=doubted)

    lessons = [mail.lessons[row] for row in rows[listed]]
    identities = {lesson.identity for lesson in lessons}
    others = np.flatnonzero([lesson.identity not in identities for lesson in mail.lessons])
    scores = outcome_of(mail, config, method, Trial(learned=others, scored=rows[listed])).bits
    suspects = [
        Suspect(
            label=lesson.state,
            chance_wrong=float(chance),
            bits=float(bits),
            path=lesson.origin,
            message_id=lesson.message_id,
            sender=lesson.sender,
            subject=lesson.subject,
        )
        for lesson, chance, bits in zip(lessons, chances[listed], scores, strict=True)
    ]
    return Doubts(suspects=suspects, doubted=doubted)
