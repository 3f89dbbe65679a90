from itertools import pairwise

import numpy as np
import pytest
from support import account, made_up, maildir

from spamscore.fit.examples import Examples
from spamscore.fit.guessing import em_log_odds
from spamscore.fit.methods import weighed
from spamscore.fit.unlabelled import with_unlabelled
from spamscore.stats.gaussians import fit_gaussians
from spamscore.stats.presence import Presence


def never_falls(bounds):
    return len(bounds) > 2 and all(b >= a - 1e-9 * abs(a) for a, b in pairwise(bounds))


def unsorted_mail(path):
    """A quarter is spam, and only it says "sweepstake", which no lesson does."""
    spam = [made_up("spam", number, text="sweepstake") for number in range(100, 150)]
    maildir(path, spam + [made_up("ham", number) for number in range(100, 250)])
    return path


def test_unlabelled_mail_teaches_new_words_but_is_no_lesson(fresh, tmp_path):
    mail, unsorted = account(tmp_path / "mail"), unsorted_mail(tmp_path / "unsorted")
    note = fresh.json("train", mail, "--unlabelled", unsorted)["unlabelled_mail"]
    assert note["used"]
    assert note["spam_share"] == pytest.approx(0.25, abs=0.03)
    words = fresh.json("explain", stdin=b"Subject: x\n\nsweepstake\n")["words"]
    assert {word["word"]: word["bits"] for word in words}["sweepstake"] > 0
    top = fresh.json("explain", "--top", "3")
    assert top["words"][0]["information"] == pytest.approx(top["class_entropy"])
    status = fresh.json("status")
    assert (status["spam"], status["ham"], status["unlabelled"]) == (15, 15, 200)


def test_a_few_spams_and_a_large_inbox_are_few_lessons(fresh, tmp_path):
    mail, unsorted = account(tmp_path / "mail"), unsorted_mail(tmp_path / "unsorted")
    maildir(mail, [made_up("ham", number) for number in range(300, 600)])
    assert fresh.json("train", mail, "--unlabelled", unsorted)["unlabelled_mail"]["used"]


def test_with_many_lessons_it_is_not_used_and_the_run_says_so(trained, tmp_path):
    probe = made_up("spam", 999, text="sweepstake")
    before = trained.bits(probe)
    assert "not used" in trained.text("train", "--unlabelled", unsorted_mail(tmp_path / "unsorted"))
    assert trained.bits(probe) == pytest.approx(before, abs=0.01)


def test_mail_that_misleads_is_refused_by_the_held_out_lessons():
    # Each lesson has a word of its class and some of its own. The unlabelled mail looks like one
    # class, and is full of the own words of the other's lessons.
    def own(label, number):
        return [f"{label}{number}.{k}" for k in range(40)]

    def look(label):
        return [f"{label}-like{k}" for k in range(16)]

    lessons = [
        [label, look(label)[n], look(label)[n - 1], *own(label, n)]
        for label in ("spam", "ham")
        for n in range(16)
    ]
    unlabelled = [
        [label, *look(label), *own(other, n % 16)]
        for label, other in (("spam", "ham"), ("ham", "spam"))
        for n in range(160)
    ]
    mail = Presence.of(lessons + unlabelled)
    examples = Examples.in_full(mail.take(np.arange(32)), is_spam=np.arange(32) < 16)
    plain = weighed.fit(examples.messages, examples.is_spam)
    fitted = with_unlabelled(plain, examples, mail, "weighed")
    assert not fitted.extras["unlabelled"]["used"]
    assert "scored worse" in fitted.extras["unlabelled"]["summary"]


def test_the_two_class_em_never_lowers_its_bound():
    chance = np.random.default_rng(0)
    is_spam = chance.random(200) < 0.4
    mail = Presence.of(
        [[str(w) for w in chance.choice(40, 12, replace=False) + 15 * spam] for spam in is_spam]
    )
    odds, bounds = em_log_odds(mail, is_spam[:20], chance.random(180))
    assert never_falls(bounds)
    assert ((odds > 0) == is_spam[20:]).mean() > 0.9


def test_the_gaussian_mixture_recovers_a_known_one():
    chance = np.random.default_rng(0)
    is_spam = chance.random(20_020) < 0.3
    scores = chance.normal(np.where(is_spam, 4.0, -3.0), 2.5)
    mixture, bounds = fit_gaussians(scores[20:], scores[:20], is_spam[:20])
    assert mixture.shares == pytest.approx([0.7, 0.3], abs=0.015)
    assert mixture.means == pytest.approx([-3, 4], abs=0.1)
    assert mixture.variance == pytest.approx(2.5**2, rel=0.05)
    assert never_falls(bounds)
