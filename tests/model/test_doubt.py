"""Filing as a noisy sensor: what the default method makes of labels that may be wrong."""

import json
from itertools import pairwise

import numpy as np
import pytest
from support import Spamscore, made_up, maildir

from spamscore.fit.examples import Examples
from spamscore.fit.filing_errors import Cases, fit_filing_errors
from spamscore.fit.from_lessons import chances_wrong, fit_lessons
from spamscore.fit.inputs import Origins
from spamscore.fit.likeness import reads_like_spam
from spamscore.fit.margins import fit_margins
from spamscore.lessons.lesson import Basis, Label, Lesson, Step
from spamscore.mail.authentication import Report
from spamscore.mail.trace import Trace
from spamscore.model.tally import Tally
from spamscore.stats.presence import Presence


def mail_of(is_spam, seed=0):
    """Word sets whose classes overlap a little."""
    chance = np.random.default_rng(seed)
    numbers = [np.unique(chance.normal(90 * spam, 60, 30).astype(int)) for spam in is_spam]
    return [[f"w{number}" for number in row.tolist()] for row in numbers]


def lessons_of(is_spam, basis=Basis.FILED):
    labels = [Label.SPAM if spam else Label.HAM for spam in is_spam]
    return [Lesson(str(n), steps=(Step(1, label, basis),)) for n, label in enumerate(labels)]


TRUTH = np.arange(900) % 3 == 0
WORDS = Presence.of(mail_of(TRUTH))
IS_KEPT = TRUTH & (np.arange(900) % 10 < 3)  # 30% of the spam, lying in the inbox
FILED_AS_SPAM = TRUTH & ~IS_KEPT


def junked(model, *, is_spam):
    unseen = mail_of([is_spam] * 300, seed=1)
    return sum(Tally(model, words).verdict == "spam" for words in unseen)


def test_spam_in_the_inbox_is_doubted_and_the_filter_still_junks():
    right = fit_lessons(lessons_of(TRUTH), WORDS)
    kept = fit_lessons(lessons_of(FILED_AS_SPAM), WORDS)
    assert right.header["doubted"] == {"spam": 0, "ham": 0}
    assert kept.header["doubted"] == {"spam": 0, "ham": pytest.approx(IS_KEPT.sum(), abs=3)}
    assert junked(kept, is_spam=True) >= 0.9 * junked(right, is_spam=True) > 150
    assert junked(kept, is_spam=False) == 0


def test_the_chances_rank_the_wrong_labels_of_both_classes_first():
    is_wrong = np.arange(900) % 25 == 0
    chances = chances_wrong(lessons_of(TRUTH ^ is_wrong), WORDS)
    assert is_wrong[np.argsort(-chances)[: is_wrong.sum()]].mean() > 0.9


def test_what_a_person_told_is_never_doubted():
    assumed, told = lessons_of(FILED_AS_SPAM), lessons_of(FILED_AS_SPAM, Basis.MOVED)
    chances = chances_wrong(assumed, WORDS)
    row = chances.argmax()
    assert chances[row] > 0.99
    assumed[row] = told[row]
    assert chances_wrong(assumed, WORDS)[row] == 0


def test_one_hard_ham_in_a_small_home_still_counts_as_ham():
    is_spam = np.arange(31) < 15
    words = mail_of(is_spam)
    words[-1] = [*words[0][::2], *words[1][::2][:3], "allotment"]
    words[-1] = list(dict.fromkeys(words[-1]))
    model = fit_lessons(lessons_of(is_spam), Presence.of(words))
    assert model.header["doubted"] == {"spam": 0, "ham": 0}
    assert model.ratio(*model.words["allotment"][:2]) < 0


def test_labels_drawn_by_lot_junk_nothing():
    model = fit_lessons(lessons_of(np.random.default_rng(0).random(900) < 0.5), WORDS)
    assert junked(model, is_spam=True) == junked(model, is_spam=False) == 0


def test_the_textbook_methods_count_every_label_as_given():
    model = fit_lessons(lessons_of(FILED_AS_SPAM), WORDS, "bernoulli")
    spam, ham = WORDS.counts(FILED_AS_SPAM)
    assert [model.words[word][:2] for word in WORDS.words] == list(zip(spam, ham, strict=True))
    assert "doubted" not in model.header


def test_the_sender_network_is_not_fitted_on_doubted_labels():
    def bits_for_failing(labels):
        lessons = [
            lesson._replace(trace=Trace(reports=(Report("mx", 0, {"dmarc": result}),)))
            for lesson, result in zip(
                lessons_of(labels), np.where(TRUTH, "fail", "pass").tolist(), strict=True
            )
        ]
        return fit_lessons(lessons, WORDS).header["sender"]["answers"][",,fail,,"]

    assert bits_for_failing(FILED_AS_SPAM) > 0.75 * bits_for_failing(TRUTH) > 0


def test_em_recovers_known_rates_and_never_lowers_its_bound():
    chance = np.random.default_rng(0)
    margins = chance.normal(0, 0.8, 20_000)
    truth = chance.random(len(margins)) < 1 / (1 + 2 ** -(9 * margins + 1))
    labels = truth ^ (chance.random(len(margins)) < np.where(truth, 0.25, 0.03))
    cases = Cases(margins, labels, np.zeros(len(margins), bool), lessons=np.ones(len(margins)))
    errors, bounds = fit_filing_errors(cases)
    drawn = (~labels[truth]).mean(), labels[~truth].mean()
    assert (errors.spam_as_ham, errors.ham_as_spam) == pytest.approx(drawn, abs=0.02)
    assert errors.curve == pytest.approx((9, 1), abs=0.6)
    assert len(bounds) > 2
    assert all(later >= earlier for earlier, later in pairwise(bounds))


def test_a_left_out_margin_is_close_to_that_of_a_fit_without_the_lesson():
    rows = np.arange(150)
    examples = Examples.in_full(WORDS, FILED_AS_SPAM).take(rows)
    origins = Origins.of(WORDS.words)
    margins, some = fit_margins(examples, origins), rows[:40]
    exact = np.concatenate(
        [
            fit_margins(examples.take(rows[rows != n]), origins).of(WORDS.take(rows[[n]]))
            for n in some
        ]
    )
    error = np.abs(margins.left_out()[some] - exact).mean()
    assert error < np.abs(margins.of(WORDS.take(some)) - exact).mean() / 2


@pytest.mark.parametrize(("spam", "ham"), [(8, 600), (300, 8), (300, 600)])
def test_likeness_is_fair_to_lopsided_lessons_with_spam_among_the_ham(spam, ham):
    rows = np.concatenate([np.flatnonzero(TRUTH)[:spam], np.flatnonzero(~TRUTH)[:ham]])
    labels = (FILED_AS_SPAM if ham > 8 else TRUTH)[rows]
    truth = np.arange(200) < 100
    both = WORDS.extended(mail_of(truth, seed=2))
    found = reads_like_spam(both.take(rows), labels, both.take(np.arange(900, len(both))))
    assert found[truth].mean() > 0.85
    assert found[~truth].mean() < 0.15


def test_likeness_has_no_opinion_from_four_of_a_class():
    assert reads_like_spam(WORDS, np.arange(900) < 4, WORDS) is None


def test_a_doubting_model_adds_up_and_does_not_depend_on_the_order_of_teaching(tmp_path):
    maildir(tmp_path / "spam", [made_up("spam", number) for number in range(40)])
    maildir(tmp_path / "ham", [made_up("ham", number) for number in range(60)])
    maildir(tmp_path / "ham", [made_up("spam", number) for number in range(40, 55)])
    models = []
    for order in (("spam", "ham"), ("ham", "spam")):
        command = Spamscore(tmp_path / f"{order[0]}-first")
        for label in order:
            command.run("train", f"--{label}", tmp_path / label)
        model = json.loads((command.home / "model.json").read_bytes())
        models.append((model["doubted"], model["prior_bits"], model["words"]))
    assert models[0] == models[1]
    assert model["doubted"] == {"spam": 0, "ham": 15}

    tally = command.json("explain", stdin=made_up("spam", 99))
    assert tally["verdict"] == "spam"
    assert tally["prior_bits"] + sum(w["bits"] for w in tally["words"]) == pytest.approx(
        tally["bits"]
    )
    for word in tally["words"]:
        assert word["trust"] >= 0
        assert word["bits"] == pytest.approx(word["ratio"] * word["trust"])
    top = command.json("explain", "--top", "1")
    assert top["words"][0]["information"] == pytest.approx(top["class_entropy"], abs=0.02)
    assert "15 of the lessons" in top["notes"][0]
