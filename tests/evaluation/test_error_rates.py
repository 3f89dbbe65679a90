"""The figures, against outside libraries and cases worked by hand."""

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score, roc_curve

from spamscore.evaluation import curves
from spamscore.evaluation.metrics import Scores, errors_of, rate, roc_error
from spamscore.model.tally import verdict_of


def scored(seed, count=300):
    """Whole numbers, so that there are ties, and scores right on a threshold."""
    chance = np.random.default_rng(seed)
    is_spam = chance.random(count) < 0.4
    return np.round(chance.normal(8 * is_spam - 2, 4)), is_spam


@pytest.mark.parametrize(("count", "of"), [(0, 1), (0, 400), (3, 400), (20, 20)])
def test_a_rate_has_wilsons_interval(count, of):
    found = rate(count, of)
    expected = binomtest(count, of).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_roc_error_and_curve_are_scikit_learns(seed):
    bits, is_spam = scored(seed)
    scores = Scores.of(bits, is_spam)
    assert roc_error(scores).share == pytest.approx(1 - roc_auc_score(is_spam, bits))
    ham, spam, _ = roc_curve(is_spam, bits, drop_intermediate=False)
    thinned = set(curves.roc_curve(scores))
    assert {(0, 0), (1, 1)} < thinned <= set(zip(ham.round(7), spam.round(7), strict=True))
    assert len(thinned) > len(ham) / 2


def test_the_roc_interval_holds_the_truth_about_19_times_in_20():
    chance, truth = np.random.default_rng(0), norm.cdf(-2.5 / np.sqrt(2))
    found = [
        roc_error(Scores(np.sort(chance.normal(2.5, 1, 150)), np.sort(chance.normal(0, 1, 300))))
        for _ in range(1000)
    ]
    assert 920 < sum(each.low <= truth <= each.high for each in found) < 980


@pytest.mark.parametrize(("ham", "spam"), [(0, 7), (3, 3), (-2.5, 0.25), (-1, 1e6)])
def test_counts_and_histogram_follow_the_verdicts(ham, spam):
    bits, is_spam = scored(0)
    thresholds = {"ham": ham, "spam": spam}
    verdicts = np.array([verdict_of(each, thresholds) for each in bits])
    errors = errors_of(bits, verdicts, is_spam)
    assert errors.ham_junked.count == sum(verdicts[~is_spam] == "spam")
    assert errors.ham_unsure.count == sum(verdicts[~is_spam] == "unsure")
    assert errors.spam_missed.count == sum(verdicts[is_spam] == "ham")
    assert errors.spam_unjunked.count == sum(verdicts[is_spam] != "spam")
    cuts = {cut.bits: cut for cut in curves.other_thresholds(Scores.of(bits, is_spam), [spam])}
    assert cuts[spam].ham_junked == errors.ham_junked
    assert cuts[spam].spam_unjunked == errors.spam_unjunked
    bins = curves.histogram(Scores.of(bits, is_spam), thresholds)
    for verdict in ("ham", "unsure", "spam"):
        assert sum(b.spam for b in bins if b.verdict == verdict) == sum(
            verdicts[is_spam] == verdict
        )
        assert sum(b.ham for b in bins if b.verdict == verdict) == sum(
            verdicts[~is_spam] == verdict
        )


def test_calibration_error_is_the_gap_between_promised_and_actual_spam():
    # Four are given 1/2 and one is spam; four are given 1 and three are: 2 messages out in 8.
    bits = np.array([0.0] * 4 + [100.0] * 4)
    found = curves.calibration(bits, np.array([1, 0, 0, 0, 1, 1, 1, 0], bool))
    assert found.error == pytest.approx(2 / 8)
    assert (found.confident.count, found.confident.of) == (3, 4)
