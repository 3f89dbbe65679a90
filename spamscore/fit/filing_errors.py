"""Filing as a noisy sensor of the true class: how often it errs, and on which lessons.

    margin -> true class -> label

A curve gives the odds of the hidden class, and each class is misfiled at a rate of its own. Hard
mail lies near the line, where the curve expects it; misfiled mail lies as far out as any other.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spamscore.fit.calibration import OUTLIERS
from spamscore.fit.examples import Filing
from spamscore.stats.curve import Curve, CurvePrior, improved, probabilities
from spamscore.stats.em import run_em
from spamscore.stats.presence import Bools, Floats

# The slope is the low end of what real mail supports, which is slow to doubt hard mail. Misfiled
# lessons drag every margin towards their label, so the shift is left nearly free.
_CURVE_PRIOR = CurvePrior(usual=Curve(slope=10.0, shift=0.0), spread=Curve(slope=2.5, shift=3.0))
# As if this many more of each class were filed well. More protects hard mail in a small home, and
# hides its errors. Spam is often left in an inbox, and ham seldom in Junk.
_WELL_FILED_SPAM = 5
_WELL_FILED_HAM = 50
# Any mailbox has a few lessons that only look misfiled. With none excused, one real error in a
# small home cast doubt on its hardest ham; with more, such a home's errors went unnoticed.
_EXCUSED = 2  # of each class
_LEAST_RATE = 1e-4  # not zero, so that lessons can still be ranked by doubt
_FIRST_RATE = 0.05  # EM climbs very slowly from near zero
_MARGIN_STEP = 0.02  # lessons this close are one case, so that EM costs the same at any size
# Beyond these limits, the likelier story is that the margins are wrong and not the labels.
_MOST_OF_BOTH_RATES = 0.65  # labels drawn by lot give 1
_MOST_WRONG_IN_JUNK = 1 / 3
_MOST_WRONG_IN_INBOX = 2 / 3


class Cases(NamedTuple):
    margins: Floats
    is_spam: Bools  # by label
    is_believed: Bools
    lessons: Floats  # how many each case stands for


class FilingErrors(NamedTuple):
    curve: Curve
    spam_as_ham: float  # P(assumed ham | spam)
    ham_as_spam: float

    def joint(self, cases: Cases) -> tuple[Floats, Floats]:
        """P(spam, its label | its margin) for each case, and the same for ham."""
        spam_as_ham = np.where(cases.is_believed, OUTLIERS, self.spam_as_ham)
        ham_as_spam = np.where(cases.is_believed, OUTLIERS, self.ham_as_spam)
        p_spam = probabilities(self.curve.bits(cases.margins))
        return (
            p_spam * np.where(cases.is_spam, 1 - spam_as_ham, spam_as_ham),
            (1 - p_spam) * np.where(cases.is_spam, ham_as_spam, 1 - ham_as_spam),
        )


def chances_wrong(margins: Floats, filing: Filing) -> Floats:
    """Each lesson's chance of a wrong label, from margins that owe nothing to that label."""
    cases = Cases(margins, filing.is_spam, filing.is_believed, filing.is_counted.astype(np.float64))
    errors, _ = fit_filing_errors(_merged(cases))
    errors = _with_a_few_excused(errors, cases)
    as_spam, as_ham = errors.joint(cases)
    chances = np.where(filing.is_spam, as_ham, as_spam) / (as_spam + as_ham)
    chances[filing.is_believed] = 0
    is_credible = (
        errors.spam_as_ham + errors.ham_as_spam < _MOST_OF_BOTH_RATES
        and chances[filing.is_counted & filing.is_spam].mean() < _MOST_WRONG_IN_JUNK
        and chances[filing.is_counted & ~filing.is_spam].mean() < _MOST_WRONG_IN_INBOX
    )
    return chances if is_credible else np.zeros(len(chances))


def fit_filing_errors(cases: Cases) -> tuple[FilingErrors, list[float]]:
    """The most probable curve and rates, and EM's bounds."""
    assumed = cases.lessons * ~cases.is_believed

    def expect(errors: FilingErrors) -> tuple[tuple[Curve, Floats], float]:
        as_spam, as_ham = errors.joint(cases)
        rates = np.array([errors.spam_as_ham, errors.ham_as_spam])
        bound = (cases.lessons * np.log(as_spam + as_ham)).sum()
        of_one_more = OUTLIERS * np.log(rates) + (1 - OUTLIERS) * np.log1p(-rates)
        bound += of_one_more @ [_WELL_FILED_SPAM, _WELL_FILED_HAM]
        bound += _CURVE_PRIOR.log_density(errors.curve)
        return (errors.curve, as_spam / (as_spam + as_ham)), float(bound)

    def rate(in_class: Floats, is_misfiled: Bools, well_filed: int) -> float:
        misfiled = (assumed * in_class)[is_misfiled].sum() + well_filed * OUTLIERS
        return float(misfiled / ((assumed * in_class).sum() + well_filed))

    def maximise(beliefs: tuple[Curve, Floats]) -> FilingErrors:
        curve, p_spam = beliefs
        return FilingErrors(
            curve=improved(
                curve, _CURVE_PRIOR, scores=cases.margins, outcomes=p_spam, weights=cases.lessons
            ),
            spam_as_ham=rate(p_spam, is_misfiled=~cases.is_spam, well_filed=_WELL_FILED_SPAM),
            ham_as_spam=rate(1 - p_spam, is_misfiled=cases.is_spam, well_filed=_WELL_FILED_HAM),
        )

    start = FilingErrors(_CURVE_PRIOR.usual, spam_as_ham=_FIRST_RATE, ham_as_spam=_FIRST_RATE)
    errors, _, bounds = run_em(start, expect, maximise, most_steps=200)
    return errors, bounds


def _with_a_few_excused(errors: FilingErrors, cases: Cases) -> FilingErrors:
    as_spam, as_ham = errors.joint(cases)
    assumed = cases.lessons * ~cases.is_believed
    spam, ham = (float((assumed * side / (as_spam + as_ham)).sum()) for side in (as_spam, as_ham))
    return errors._replace(
        spam_as_ham=max(_LEAST_RATE, errors.spam_as_ham - _EXCUSED / max(spam, 1)),
        ham_as_spam=max(_LEAST_RATE, errors.ham_as_spam - _EXCUSED / max(ham, 1)),
    )


def _merged(cases: Cases) -> Cases:
    steps = np.rint(cases.margins / _MARGIN_STEP)
    keys = 4 * steps + 2 * cases.is_spam + cases.is_believed
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return Cases(
        margins=_MARGIN_STEP * steps[firsts],
        is_spam=cases.is_spam[firsts],
        is_believed=cases.is_believed[firsts],
        lessons=np.bincount(groups, cases.lessons).astype(np.float64),
    )
