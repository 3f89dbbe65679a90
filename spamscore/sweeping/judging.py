"""Verdicts for the mail that a sweep has chosen.

Mail that has lain in the inbox for long is learned as ham, and a model that has learned it so
would only say so again. It is therefore judged by models that have not met it.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from spamscore.home import Home
from spamscore.lessons.lesson import Label, Lesson
from spamscore.lessons.store import Store
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.scan.judging import BENEFIT_OF_THE_DOUBT
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import MANY_MESSAGES, Verdict
from spamscore.sweeping.choosing import Candidate
from spamscore.sweeping.scoring import scored

_FOLDS = 5  # each costs a fit, and lacks this share of the read mail


def verdicts(
    candidates: Sequence[Candidate], home: Home, store: Store, *, just_learned: Collection[str]
) -> dict[str, Verdict]:
    """By identity, for those that can still be read. Raises NoModel."""
    classifier = Classifier(home, many=len(candidates) >= MANY_MESSAGES)
    ham_lessons = classifier.model.ham
    assumed = [each for each in candidates if _is_unquestioned_ham(each.lesson, just_learned)]
    if not assumed:
        return dict(scored(candidates, classifier, store))

    # Most spam is among the unread, so they are all left out if the other ham can do without.
    unread = [each for each in assumed if not each.lesson.is_read]
    unread = unread if ham_lessons - len(unread) >= FEWEST_LESSONS else []
    found = _scored_unmet([unread], classifier, store)
    suspects = _suspects(unread, found)

    # In turn by date, so that each fit has most of a sender's mail.
    others = [each for each in assumed if each.lesson.identity not in found]
    folds = [others[first::_FOLDS] for first in range(_FOLDS)]
    found |= _scored_unmet(folds, classifier, store, also_without=suspects)
    suspects += _suspects(others, found)

    # The last word is with a model that knows the ham among them, and none of the suspects.
    new = [each for each in candidates if each.lesson.identity not in found]
    return found | _scored_unmet([suspects + new], classifier, store)


def _is_unquestioned_ham(lesson: Lesson, just_learned: Collection[str]) -> bool:
    """It was learned for lying in the inbox, and not because a model has just called it ham."""
    was_just_scored = lesson.identity in just_learned and lesson.verdict and not lesson.stamp
    return lesson.label == Label.HAM and not was_just_scored


def _suspects(candidates: Sequence[Candidate], found: Mapping[str, Verdict]) -> list[Candidate]:
    """Those that would not have been learned as ham, had they just arrived."""
    doubtful = {key for key, verdict in found.items() if verdict.bits >= BENEFIT_OF_THE_DOUBT}
    return [each for each in candidates if each.lesson.identity in doubtful]


def _scored_unmet(
    groups: Sequence[Sequence[Candidate]],
    classifier: Classifier,
    store: Store,
    *,
    also_without: Sequence[Candidate] = (),
) -> dict[str, Verdict]:
    """Each group by a model of all the lessons but its own."""
    from spamscore.learn.fitting import models_without

    groups = [group for group in groups if group]
    left_out = [{each.lesson.identity for each in (*group, *also_without)} for group in groups]
    models = models_without(left_out, classifier.home, classifier.config, store)
    found: dict[str, Verdict] = {}
    for group, model in zip(groups, models, strict=False):
        found.update(scored(group, classifier.with_model(model), store))
    return found
