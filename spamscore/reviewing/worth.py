"""Which messages are most worth an answer. docs/review.md gives the reasoning and the figures.

An answer is worth more the likelier it is to change the fit, and the more other such mail
resembles its message. Once a message is chosen, those like it are worth less.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from spamscore.lessons.lesson import Label
from spamscore.reviewing.opinions import Opinions
from spamscore.reviewing.question import Kind
from spamscore.reviewing.resemblance import Resemblance
from spamscore.stats.curve import probabilities
from spamscore.stats.presence import Bools, Floats

# These were chosen with bench/review.py, whose figures change little around them.
_MISSED_SPAM_BITS = 2.0  # the spam that was learned as ham has taught the model to lean to ham
_OVERCONFIDENCE = 2.0  # wrong labels also make bits too large
_MENDED_BY_DOUBT = 0.8  # of the harm of a wrong label, once the fit has turned it
_COMPANY_POWER = 0.5
_COMPANY_OF_A_LONE_MESSAGE = 0.3
_RESEMBLANCE_POWER = 2
# These serve the person, and not the model.
_LEAST_GAIN = 0.15  # as for ham that scores -7 bits; below it, a question wastes their time
_NEAR_COPY, _MOST_WORDS = 0.8, 0.5  # for messages that reach both, one question is enough
_SHARE_FOR_HAM_IN_JUNK = 0.25  # wanted mail comes first, even if it would teach little
_WORTH_ONCE_SKIPPED = 1e-3


def most_worth_asking(
    opinions: Opinions, kinds: Mapping[str, Kind], count: int, *, skipped: Collection[str]
) -> list[str]:
    """At most `count` identities, best first. `kinds` has those that may be asked about."""
    identities = [lesson.identity for lesson in opinions.lessons]

    def is_of(*wanted: Kind) -> Bools:
        return np.array([kinds.get(each) in wanted for each in identities], bool)

    gains = _gains(opinions) * is_of(*Kind)
    is_open = (gains >= _LEAST_GAIN) | is_of(Kind.HAM_IN_JUNK, Kind.DOUBTED, Kind.UNSURE)
    if not is_open.any():
        return []
    resemblance = Resemblance(opinions.lessons, opinions.words)
    company = resemblance.to_all_others(gains) + _COMPANY_OF_A_LONE_MESSAGE
    is_skipped = np.array([each in skipped for each in identities], bool)
    worth = gains * company**_COMPANY_POWER * np.where(is_skipped, _WORTH_ONCE_SKIPPED, 1)
    is_urgent = is_of(Kind.HAM_IN_JUNK) & ~is_skipped

    chosen: list[str] = []
    while len(chosen) < count and is_open.any():
        has_room = len(chosen) < _SHARE_FOR_HAM_IN_JUNK * count
        among = is_open & is_urgent if has_room and (is_open & is_urgent).any() else is_open
        best = int(np.where(among, worth, -1).argmax())
        chosen.append(identities[best])
        alike = resemblance.to(best)
        worth *= (1 - alike) ** _RESEMBLANCE_POWER
        is_open &= (alike < _NEAR_COPY) | (resemblance.shares_of_words(best) < _MOST_WORDS)
        is_open[best] = False
    return chosen


def _gains(opinions: Opinions) -> Floats:
    """For each message, roughly the chance that an answer tells the fit something new."""
    labels = np.array([lesson.label or "" for lesson in opinions.lessons], str)
    if np.isnan(opinions.bits).any():
        return np.where(labels == "", 1.0, 0.0)
    p_spam = probabilities((opinions.bits + _MISSED_SPAM_BITS) / _OVERCONFIDENCE)
    p_wrong = np.where(labels == Label.SPAM.value, 1 - p_spam, p_spam)
    of_a_lesson = p_wrong * (1 - _MENDED_BY_DOUBT * opinions.chances_wrong)
    # Mail without a label has only the model's own guess to contradict.
    return np.where(labels == "", 2 * p_spam * (1 - p_spam), of_a_lesson)
