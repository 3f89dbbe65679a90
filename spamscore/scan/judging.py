"""Gives new mail that has no stamp the verdict that delivery would have given it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from spamscore.errors import NoModel
from spamscore.home import Home
from spamscore.scan.accounts import Accounts
from spamscore.scan.scan import Scan
from spamscore.scan.tracking import Track

# In bits. This user saw no verdict and had no cause to act, and mail that is unlike anything
# learned so far scores near zero.
BENEFIT_OF_THE_DOUBT = 2.0


def add_verdicts(tracks: Iterable[Track], scan: Scan, accounts: Accounts, home: Home) -> None:
    """Mail that was there before the first scan gets none: the user has sorted it already."""
    unjudged = [
        track
        for track in tracks
        if track.is_first_sight
        and not track.lesson.verdict
        and any(accounts.is_watched(each.folder) for each in track.copies)
    ]
    if not unjudged:
        return
    from spamscore.score.classifier import Classifier
    from spamscore.score.verdicts import MANY_MESSAGES, tally_of_lesson

    classifier = Classifier(home, many=len(unjudged) >= MANY_MESSAGES)
    with suppress(NoModel):
        for track in unjudged:
            words = scan.words[track.lesson.identity]
            tally = tally_of_lesson(classifier, track.lesson, words)
            if not tally.reason:
                leans_little = tally.verdict == "unsure" and tally.bits < BENEFIT_OF_THE_DOUBT
                verdict = "ham" if leans_little else tally.verdict
                track.lesson = track.lesson._replace(verdict=verdict, bits=round(tally.bits, 1))
