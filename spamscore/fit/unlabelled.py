"""Lets unlabelled mail help when there are few lessons, and keeps it from doing harm."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from spamscore.fit.calibration import calibrate, held_out_margins
from spamscore.fit.fitted import Fitted
from spamscore.fit.guessing import em_log_odds
from spamscore.fit.methods import DEFAULT_METHOD, method_named
from spamscore.fit.methods.weighed import Margins, Origins, fit_margins
from spamscore.model.format import UnlabelledNote
from spamscore.stats.gaussians import fit_gaussians
from spamscore.stats.presence import Bools, Floats, Ints, Presence

_MOST_LESSONS = 64
_FEWEST_UNLABELLED = 100
_FEWEST_FOR_THE_SHARE = 20
_LESSONS_FOR_THE_SHARE = 1_000  # of each class
# The lessons' own model has the main say in a guess, and only the surer guesses are used.
_EM_SAY = 0.3
_SURER_SHARE = 0.55
_USUAL_SLOPE = 6.0
_LESSONS_SAY = 0.3  # in the final trust
_CAUTION = 0.75  # a model that has taught itself is too sure


class _Mail:
    """Lessons, then unlabelled messages. Methods take the numbers of the lessons to use."""

    def __init__(self, mail: Presence, is_spam: Bools) -> None:
        self.mail = mail
        self.is_spam = is_spam
        self.origins = Origins.of(mail.words)
        self.unlabelled = np.arange(len(is_spam), len(mail))

    def plain(self, lessons: Ints, scored: Ints) -> Floats:
        return self.fit_plain(lessons).of(self.mail.take(scored))

    def helped(self, lessons: Ints, scored: Ints) -> Floats:
        return self.fit_helped(lessons)[0].of(self.mail.take(scored))

    def fit_plain(self, lessons: Ints) -> Margins:
        return fit_margins(self.mail.take(lessons), self.is_spam[lessons], self.origins)

    def fit_helped(self, lessons: Ints) -> tuple[Margins, Bools]:
        """The fit to lessons and guesses, drawn towards the plain one; and the guesses made."""
        plain = self.fit_plain(lessons)
        both, labels = self._with_guesses(lessons, plain.of(self.mail.take(self.unlabelled)))
        helped = fit_margins(both, labels, self.origins)
        weights = plain.inputs * plain.trust * plain.typical_scale / helped.typical_scale
        plain_trust = np.maximum(0, weights / np.where(helped.inputs, helped.inputs, np.inf))
        trust = (1 - _LESSONS_SAY) * helped.trust + _LESSONS_SAY * plain_trust
        return replace(helped, trust=trust), labels[len(lessons) :]

    def _with_guesses(self, lessons: Ints, margins: Floats) -> tuple[Presence, Bools]:
        everything = self.mail.take(np.concatenate([lessons, self.unlabelled]))
        first_guess = 1 / (1 + np.exp(-_USUAL_SLOPE * margins))
        by_em, _ = em_log_odds(everything, self.is_spam[lessons], first_guess)
        em_vote = np.clip(by_em / (np.median(np.abs(by_em)) + 1e-9), -1.5, 1.5)
        votes = margins + _EM_SAY * np.median(np.abs(margins)) * em_vote
        is_sure = np.zeros(len(votes), bool)
        for side in (votes > 0, votes < 0):
            if side.any():
                is_sure |= side & (np.abs(votes) >= np.quantile(abs(votes[side]), 1 - _SURER_SHARE))
        is_sure &= (by_em > 0) == (votes > 0)
        rows = np.concatenate([lessons, self.unlabelled[is_sure]])
        return self.mail.take(rows), np.concatenate([self.is_spam[lessons], votes[is_sure] > 0])


def fit_with_unlabelled(presence: Presence, is_spam: Bools, method: str) -> Fitted:
    """`presence` has the lessons, then the unlabelled mail. `extras` says what was done."""
    mail = _Mail(presence, is_spam)
    lessons = np.arange(len(is_spam))
    held_out, labels = held_out_margins(is_spam, mail.plain)
    refusal = _refusal(method, len(lessons), len(mail.unlabelled), len(labels))
    if not refusal:
        helped, _ = held_out_margins(is_spam, mail.helped)
        # So few lessons can show only clear harm.
        if _misordered(helped, labels) > 1.5 * _misordered(held_out, labels) + 0.01:
            refusal = "held-out lessons scored worse with it"
    if refusal:
        fitted, guesses = method_named(method)(presence.take(lessons), is_spam), is_spam[:0]
        summary = f"not used, as {refusal}"
    else:
        margins, guesses = mail.fit_helped(lessons)
        slope, shift = calibrate(helped, labels, float(is_spam.mean()))
        fitted = margins.in_bits(_CAUTION * slope, shift)
        summary = (
            f"its {len(guesses):,} surest guesses are used, as held-out lessons showed no harm"
        )
    is_enough = len(labels) and len(mail.unlabelled) >= _FEWEST_FOR_THE_SHARE
    share = _spam_share(mail, held_out, labels) if is_enough else None
    estimate = "" if share is None else f", about {share:.0%} spam"
    note: UnlabelledNote = {
        "messages": len(mail.unlabelled),
        "used": not refusal,
        "guesses": {"spam": int(guesses.sum()), "ham": int((~guesses).sum())},
        "spam_share": share,
        "summary": f"Unlabelled messages ({len(mail.unlabelled):,}{estimate}): {summary}.",
    }
    return replace(fitted, extras=fitted.extras | {"unlabelled": note})


def _refusal(method: str, lessons: int, unlabelled: int, held_out: int) -> str:
    if method != DEFAULT_METHOD:
        return f"only the {DEFAULT_METHOD} method can use it"
    if lessons > _MOST_LESSONS:
        return f"it can do harm beyond {_MOST_LESSONS} lessons"
    if unlabelled < _FEWEST_UNLABELLED:
        return f"it takes at least {_FEWEST_UNLABELLED} messages"
    return "" if held_out else "there are too few lessons to check it against"


def _misordered(margins: Floats, is_spam: Bools) -> float:
    return float((margins[is_spam][:, None] <= margins[~is_spam]).mean())


def _spam_share(mail: _Mail, held_out: Floats, labels: Bools) -> float:
    sides = (mail.is_spam, ~mail.is_spam)
    recent = np.concatenate([np.flatnonzero(side)[-_LESSONS_FOR_THE_SHARE:] for side in sides])
    mixture, _ = fit_gaussians(mail.plain(np.sort(recent), mail.unlabelled), held_out, labels)
    return round(float(mixture.shares[1]), 4)
