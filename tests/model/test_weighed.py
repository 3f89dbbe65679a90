import json
import math

import numpy as np
import pytest
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore, made_up, maildir

from spamscore.fit import from_lessons
from spamscore.fit.calibration import HeldOut, calibrate
from spamscore.fit.examples import Examples
from spamscore.fit.inputs import Origins
from spamscore.fit.margins import fit_margins
from spamscore.fit.methods import weighed
from spamscore.lessons.lesson import Basis, Label, Lesson, Step
from spamscore.model.tally import Tally
from spamscore.stats.curve import Curve
from spamscore.stats.presence import Presence


def noisy_mail(seed, spam, ham):
    """Word sets whose classes overlap."""
    chance = np.random.default_rng(seed)
    is_spam = chance.permutation(spam + ham) < spam
    numbers = [np.unique(chance.normal(40 * label, 60, 30).astype(int)) for label in is_spam]
    return [[f"{'subject:' * (n % 3 == 0)}w{n}" for n in row.tolist()] for row in numbers], is_spam


def test_a_word_never_pulls_against_its_own_counts(trained):
    for raw in (UNSEEN_SPAM, UNSEEN_HAM):
        words = trained.json("explain", stdin=raw)["words"]
        assert any(word["bits"] for word in words)
        for word in words:
            assert word["trust"] >= 0
            assert word["ratio"] == pytest.approx(math.log2(word["p_spam"] / word["p_ham"]))
            assert word["bits"] == pytest.approx(word["ratio"] * word["trust"])


def test_the_documented_formula_gives_the_score_from_model_json(trained):
    model = json.loads((trained.home / "model.json").read_text())
    found = trained.json("explain", stdin=UNSEEN_SPAM)
    rows = [model["words"][w["word"]] for w in found["words"] if w["word"] in model["words"]]
    floor, shared, power = (model["scaling"][key] for key in ("floor", "shared", "power"))
    bits = model["prior_bits"] + sum(row["bits"] for row in found["other"])
    for _, _, weight, _, budget in rows:
        own, whole = sum(r[3] for r in rows if r[4] == budget), sum(r[3] for r in rows)
        bits += weight / (floor + (1 - shared) * own + shared * whole) ** power
    assert bits == pytest.approx(found["bits"])


def test_the_tally_scores_as_the_fit_did():
    words, is_spam = noisy_mail(0, 100, 100)
    # Headers that tell the class, and ham with enough words of its own to pad a spam with.
    for number, (message, spam) in enumerate(zip(words, is_spam, strict=True)):
        message += [f"from:{spam}{(number + step) % 40}" for step in range(20)]
        message += [] if spam else [f"own{number}-{step}" for step in range(5)]
    mail = Presence.of(words)
    margins = fit_margins(Examples.in_full(mail, is_spam), Origins.of(mail.words))
    model = margins.in_bits(Curve(slope=9, shift=1)).model("weighed", is_spam)
    padding = [word for word in mail.words if word.startswith("own")]
    padded = [[*words[is_spam.argmax()], *padding[:length]] for length in range(0, 500, 25)]
    tallies = [Tally(model, message) for message in words + padded]
    assert any(tally.other for tally in tallies)
    expected = 9 * margins.of(mail.extended(padded)) + 1
    assert [tally.bits for tally in tallies] == pytest.approx(expected, abs=0.01)


def test_calibration_recovers_a_known_curve():
    chance = np.random.default_rng(0)
    margins = chance.normal(0, 0.6, 40_000)
    is_spam = chance.random(len(margins)) < 1 / (1 + 2 ** -(5 * margins + 0.5))
    held_out = HeldOut(margins, is_spam, weights=np.ones(len(margins)))
    assert calibrate(held_out, is_spam.mean()) == pytest.approx((5, 0.5), abs=0.15)


@pytest.mark.parametrize(("spam", "ham"), [(40, 2000), (2000, 40)])
def test_class_size_alone_does_not_decide(spam, ham):
    words, is_spam = noisy_mail(1, spam, ham)
    model = weighed.fit(Presence.of(words), is_spam).model("weighed", is_spam)
    unseen, truth = noisy_mail(2, 200, 200)
    is_right = np.array([Tally(model, message).bits > 0 for message in unseen]) == truth
    assert min(is_right[truth].mean(), is_right[~truth].mean()) > 0.7


def test_hidden_text_earns_no_ham_credit_even_when_only_ham_has_it(tmp_path):
    html, preview = "Content-Type: text/html\n", '<p style="display:none">preview</p>'
    maildir(tmp_path / "mail", [made_up("ham", n, headers=html, text=preview) for n in range(15)])
    maildir(tmp_path / "mail/.Junk", [made_up("spam", n, headers=html) for n in range(15)])
    command = Spamscore(tmp_path / "home")
    command.run("train", tmp_path / "mail")
    filler = '<p style="display:none">meeting garden agenda</p>'
    plain, padded = (made_up("spam", 99, headers=html, text=text) for text in ("", filler))
    assert command.bits(padded) >= command.bits(plain)


def test_old_lessons_leave_the_fit_but_corrections_and_the_rarer_class_stay():
    def lesson(identity, label, basis=Basis.FILED, arrived=0):
        return Lesson(identity, steps=(Step(1, label, basis),), arrived=arrived, dated=True)

    lessons = [lesson("correction", Label.HAM, Basis.MOVED), lesson("spam", Label.SPAM)]
    count = from_lessons.NEWEST_OF_A_CLASS + 10
    lessons += [lesson(str(n), Label.HAM, arrived=n) for n in range(1, count)]
    kept = {lesson.identity for lesson in from_lessons.lessons_in_fit(lessons)}
    assert {"correction", "spam", str(count - 1)} <= kept
    assert "1" not in kept
