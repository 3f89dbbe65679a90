"""Lets unlabelled mail help when a class has few lessons, and keeps it from doing harm.

Like a doubted lesson, such a message has a hidden class and joins the examples in the likelier
one. But no filing speaks for it, so a second opinion must, and only the surer guesses count.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from spamscore.fit.calibration import HeldOut, calibrate, hold_out
from spamscore.fit.examples import Examples, Filing
from spamscore.fit.fitted import Fitted
from spamscore.fit.guessing import em_log_odds
from spamscore.fit.inputs import Origins
from spamscore.fit.margins import Margins, fit_margins
from spamscore.fit.methods import DEFAULT_METHOD
from spamscore.fit.thresholds import spam_threshold
from spamscore.model.schema import Counts, UnlabelledNote
from spamscore.stats.curve import probabilities
from spamscore.stats.gaussians import fit_gaussians
from spamscore.stats.presence import Bools, Floats, Ints, Presence

# These were chosen with bench/unlabelled.py.
_MOST_OF_THE_RARER_CLASS = 32  # at twice this, guesses did harm on one corpus
_FEWEST_UNLABELLED = 100  # fewer are too few for a mixture of word counts
_FEWEST_FOR_THE_SHARE = 20
_LESSONS_FOR_THE_SHARE = 1_000  # of each class; more cost time and hardly move the estimate
_FIRST_GUESS_SLOPE = 8.66  # bits for a margin of 1: soft, so that the mixture can disagree
_MIXTURE_VOTE = 0.3  # against 1 for the lessons' own model, as the mixture drifts towards topics
_STRONGEST_MIXTURE_VOTE = 1.5  # times its median
_SURER_SHARE = 0.55  # more guesses bring more words, and more mistakes
_LESSONS_SHARE_OF_TRUST = 0.3  # limits what a wrong cluster of guesses can undo
_SLOPE_DISCOUNT = 0.75  # a model that has taught itself is too sure
# A few held-out lessons can show only clear harm: this many times the error, and this much more.
_HARMFUL_FACTOR, _HARMFUL_EXCESS = 1.5, 0.01


class _Mail:
    """Lessons, then unlabelled messages. Methods take the rows of the lessons to use."""

    def __init__(self, messages: Presence, lessons: Examples) -> None:
        self.messages = messages
        self.lessons = lessons
        self.origins = Origins.of(messages.words)
        self.unlabelled = np.arange(len(lessons.is_spam), len(messages))

    def plain_margins(self, lessons: Ints, scored: Ints) -> Floats:
        return self.fit_plain(lessons).of(self.messages.take(scored))

    def helped_margins(self, lessons: Ints, scored: Ints) -> Floats:
        return self.fit_helped(lessons).of(self.messages.take(scored))

    def fit_plain(self, lessons: Ints) -> Margins:
        return fit_margins(self.lessons.take(lessons), self.origins)

    def fit_helped(self, lessons: Ints) -> Margins:
        """The fit to the lessons and then the guesses, drawn towards the plain one."""
        plain = self.fit_plain(lessons)
        margins = plain.of(self.messages.take(self.unlabelled))
        helped = fit_margins(self._with_guesses(lessons, margins), self.origins)
        weights = plain.inputs * plain.trust * plain.typical_scale / helped.typical_scale
        plain_trust = np.maximum(0, weights / np.where(helped.inputs, helped.inputs, np.inf))
        trust = helped.trust + _LESSONS_SHARE_OF_TRUST * (plain_trust - helped.trust)
        return replace(helped, fit=helped.fit._replace(unclipped=trust))

    def _with_guesses(self, lessons: Ints, margins: Floats) -> Examples:
        is_spam = self.lessons.is_spam[lessons]
        everything = self.messages.take(np.concatenate([lessons, self.unlabelled]))
        by_mixture, _ = em_log_odds(
            everything, is_spam, first_guess=probabilities(_FIRST_GUESS_SLOPE * margins)
        )
        second_opinion = np.clip(
            by_mixture / (np.median(np.abs(by_mixture)) + 1e-9),
            -_STRONGEST_MIXTURE_VOTE,
            _STRONGEST_MIXTURE_VOTE,
        )
        votes = margins + _MIXTURE_VOTE * np.median(np.abs(margins)) * second_opinion
        is_sure = _is_among_the_surer(votes) & ((by_mixture > 0) == (votes > 0))
        return Examples(
            messages=self.messages.take(np.concatenate([lessons, self.unlabelled[is_sure]])),
            is_spam=np.concatenate([is_spam, votes[is_sure] > 0]),
            weights=np.concatenate([self.lessons.weights[lessons], np.ones(is_sure.sum())]),
        )


def _is_among_the_surer(votes: Floats) -> Bools:
    is_surer = np.zeros(len(votes), bool)
    for side in (votes > 0, votes < 0):
        if side.any():
            is_surer |= side & (np.abs(votes) >= np.quantile(abs(votes[side]), 1 - _SURER_SHARE))
    return is_surer


def with_unlabelled(fitted: Fitted, lessons: Examples, messages: Presence, method: str) -> Fitted:
    """`fitted` is the fit to `lessons`, which `messages` has first, before the unlabelled mail.

    Its `extras` come to say what was done.
    """
    mail = _Mail(messages, lessons)
    is_counted = lessons.weights > 0
    plain = hold_out(lessons, mail.plain_margins)
    guesses = np.zeros(0, bool)
    refusal = _refusal(method, mail, plain)
    if not refusal:
        helped = hold_out(lessons, mail.helped_margins)
        if _roc_error(helped) > _HARMFUL_FACTOR * _roc_error(plain) + _HARMFUL_EXCESS:
            refusal = "held-out lessons scored worse with it"
    if refusal:
        summary = f"not used, as {refusal}"
    else:
        margins = mail.fit_helped(np.flatnonzero(is_counted))
        guesses = margins.examples.is_spam[is_counted.sum() :]
        curve = calibrate(helped, lessons.spam_share)
        curve = curve._replace(slope=_SLOPE_DISCOUNT * curve.slope)
        fitted = replace(
            margins.in_bits(curve),
            spam_threshold=spam_threshold(helped, curve, lessons, Filing.assumed(lessons.is_spam)),
            chances_wrong=fitted.chances_wrong,
        )
        summary = (
            f"its {len(guesses):,} surest guesses are used, as held-out lessons showed no harm"
        )
    share = _spam_share(mail, plain)
    estimate = "" if share is None else f", about {share:.0%} spam"
    note = UnlabelledNote(
        messages=len(mail.unlabelled),
        used=not refusal,
        guesses=Counts(spam=int(guesses.sum()), ham=int((~guesses).sum())),
        spam_share=share,
        summary=f"Unlabelled messages ({len(mail.unlabelled):,}{estimate}): {summary}.",
    )
    return replace(fitted, extras=fitted.extras | {"unlabelled": note})


def _refusal(method: str, mail: _Mail, held_out: HeldOut) -> str:
    if method != DEFAULT_METHOD:
        return f"only the {DEFAULT_METHOD} method can use it"
    if min(map(len, mail.lessons.rows_by_class())) > _MOST_OF_THE_RARER_CLASS:
        return f"it can do harm once both classes have over {_MOST_OF_THE_RARER_CLASS} lessons"
    if len(mail.unlabelled) < _FEWEST_UNLABELLED:
        return f"it takes at least {_FEWEST_UNLABELLED} messages"
    return "" if len(held_out.margins) else "there are too few lessons to check it against"


def _roc_error(held_out: HeldOut) -> float:
    margins, is_spam = held_out.margins, held_out.is_spam
    return float((margins[is_spam][:, None] <= margins[~is_spam]).mean())


def _spam_share(mail: _Mail, held_out: HeldOut) -> float | None:
    if not len(held_out.margins) or len(mail.unlabelled) < _FEWEST_FOR_THE_SHARE:
        return None
    newest = [rows[-_LESSONS_FOR_THE_SHARE:] for rows in mail.lessons.rows_by_class()]
    margins = mail.plain_margins(np.sort(np.concatenate(newest)), mail.unlabelled)
    mixture, _ = fit_gaussians(margins, held_out.margins, held_out.is_spam)
    return round(float(mixture.shares[1]), 4)
