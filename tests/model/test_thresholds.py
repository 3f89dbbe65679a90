"""Each model's spam threshold follows the user's own mail."""

import json

import numpy as np
import pytest

from spamscore.fit.calibration import HeldOut, calibrate
from spamscore.fit.examples import Examples, Filing
from spamscore.fit.from_lessons import fit_lessons
from spamscore.fit.thresholds import spam_threshold
from spamscore.lessons.lesson import Basis, Label, Lesson, Step
from spamscore.stats.curve import Curve
from spamscore.stats.presence import Presence

SPAM = np.linspace(0, 20, 400)
HAM = np.linspace(-25, -3, 400)
AS_GIVEN = Curve(slope=1, shift=0)


def held_out_of(*, spam, ham):
    scores = np.concatenate([spam, ham])
    return HeldOut(scores, np.arange(len(scores)) < len(spam), weights=np.ones(len(scores)))


def threshold(*, spam=SPAM, ham=HAM, curve=AS_GIVEN):
    """For held-out lessons with these scores."""
    held_out = held_out_of(spam=spam, ham=ham)
    examples = Examples.in_full(Presence.of([["word"]] * len(held_out.margins)), held_out.is_spam)
    return spam_threshold(held_out, curve, examples, Filing.assumed(held_out.is_spam))


def test_hard_ham_is_kept_out_of_junk_but_one_odd_ham_changes_little():
    def least_junked_margin(*, more_ham):
        margins = {"spam": np.linspace(0, 1.4, 400), "ham": [*np.linspace(-2, 0, 400), *more_ham]}
        curve = calibrate(held_out_of(**margins), spam_share=0.5)
        return (threshold(**margins, curve=curve) - curve.shift) / curve.slope

    usual = least_junked_margin(more_ham=[])
    assert usual < 0.5 < least_junked_margin(more_ham=[0.5] * 20)
    assert least_junked_margin(more_ham=[2]) == pytest.approx(usual, abs=0.02)


def test_it_follows_the_median_spam_even_if_hard_spam_stays_low():
    assert threshold(spam=1.5 * SPAM) > threshold() + 0.5


def test_it_is_cautious_while_ham_is_scarce_or_a_class_is_outnumbered():
    assert threshold(spam=SPAM[::40], ham=HAM[::40]) > threshold() + 2
    assert threshold(ham=HAM[::10]) > threshold(spam=SPAM[::10], ham=HAM[::10]) + 1.5
    assert threshold(spam=SPAM[::40]) > threshold() + 2


def test_it_rises_where_that_costs_little_spam():
    spam = np.linspace(10, 12, 400)
    assert np.mean(spam >= threshold(spam=spam)) == pytest.approx(0.95, abs=0.03)


def mail(count, label, *, centre, bits=None):
    """Lessons with their words, which overlap more as the centres near. `bits` is their stamp."""
    chance = np.random.default_rng([count, centre])
    verdict = "" if bits is None else label.value
    lesson = Lesson("", steps=(Step(1, label, Basis.FILED),), verdict=verdict, bits=bits)
    numbers = (np.unique(chance.normal(centre, 60, 30).astype(int)) for _ in range(count))
    return [(lesson, [f"w{number}" for number in row.tolist()]) for row in numbers]


def fitted(learned):
    lessons, words = zip(*learned, strict=True)
    return fit_lessons(lessons, Presence.of(words))


def test_self_taught_easy_ham_does_not_lower_it():
    first = mail(20, Label.SPAM, centre=260) + mail(20, Label.HAM, centre=200)
    later = mail(300, Label.SPAM, centre=260, bits=12) + mail(300, Label.HAM, centre=100, bits=-20)
    assert fitted(first + later).thresholds["spam"] > fitted(first).thresholds["spam"] - 0.3


def test_it_rises_little_for_safety_when_most_lessons_are_self_taught():
    first = mail(100, Label.SPAM, centre=400) + mail(200, Label.HAM, centre=200)
    later = mail(400, Label.SPAM, centre=400, bits=12) + mail(800, Label.HAM, centre=200, bits=-20)
    checked = mail(400, Label.SPAM, centre=400) + mail(800, Label.HAM, centre=200)
    assert fitted(first + checked).thresholds["spam"] == 11
    assert fitted(first + later).thresholds["spam"] < 9


def test_doubted_ham_is_not_taken_for_hard_ham():
    right = mail(300, Label.SPAM, centre=270) + mail(600, Label.HAM, centre=200)
    with_misfiled = fitted(right + mail(30, Label.HAM, centre=270))
    assert with_misfiled.header["doubted"]["ham"] > 20
    assert with_misfiled.thresholds["spam"] < fitted(right).thresholds["spam"] + 1


def test_it_is_in_force_until_the_settings_give_another(trained):
    own = json.loads((trained.home / "model.json").read_text())["thresholds"]
    assert trained.json("status")["thresholds"] == own
    trained.run("train", "--method", "logistic")
    assert trained.json("status")["thresholds"] == {"spam": 7, "ham": 0} != own
    trained.configure("[thresholds]\nspam = 3\n")
    trained.run("train", "--method", "weighed")
    assert trained.json("status")["thresholds"] == {"spam": 3, "ham": 0}
