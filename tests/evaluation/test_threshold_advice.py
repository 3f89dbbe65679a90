"""The threshold that `evaluate` suggests, and the setting that it prints."""

import re
import tomllib

import numpy as np
import pytest
from evaluation.corpus_lists import alternating, index_of
from support import UNSEEN_SPAM

from spamscore.evaluation.advice import Advice, advice_for
from spamscore.evaluation.metrics import Scores

USUAL = {"spam": 7.0, "ham": 0.0}


def advice(*, spam, ham, doubted_ham=()):
    """Each is a count by score."""
    spam, ham, doubted = (
        np.repeat([*dict(counts)], [*dict(counts).values()] or 0).astype(float)
        for counts in (spam, ham, doubted_ham)
    )
    scores = Scores(spam=np.sort(spam), ham=np.sort(np.concatenate([ham, doubted])))
    return advice_for(scores, USUAL, undoubted_ham=np.sort(ham))


@pytest.mark.parametrize(
    ("mail", "expected"),
    [
        ({"spam": {5.5: 50, 20: 500}, "ham": {-9: 500}}, None),
        ({"spam": {5.5: 500}, "ham": {-9: 500, 3.5: 2}}, Advice(bits=5, ham=0, spam=500)),
        ({"spam": {5.5: 500}, "ham": {-9: 500, 6: 4}}, None),
        ({"spam": {5.5: 500}, "ham": {-9: 500}, "doubted_ham": {6: 4}}, None),
        ({"spam": {-3: 500}, "ham": {-9: 500}}, None),
        ({"spam": {8: 20, 20: 500}, "ham": {8.5: 3}}, Advice(bits=9, ham=3, spam=20)),
        ({"spam": {8: 400, 20: 500}, "ham": {8.5: 3}}, None),
        ({"spam": {8: 2, 20: 500}, "ham": {8.5: 1}}, None),
        ({"spam": {8: 20, 20: 500}, "ham": {-9: 5}, "doubted_ham": {8.5: 3}}, None),
    ],
)
def test_a_change_is_advised_only_when_it_clearly_pays(mail, expected):
    assert advice(**mail) == expected


def printed_setting(text):
    return re.search(r" +\[thresholds\]\n +spam = \S+\n", text)[0]


def test_the_printed_setting_does_what_was_promised(trained):
    trained.configure("[thresholds]\nspam = -30\n")  # which takes the ham threshold along
    before = trained.json("evaluate")
    text = trained.text("evaluate")
    assert str(trained.home / "config.toml") in text

    trained.configure(printed_setting(text))
    after, advised = trained.json("evaluate"), before["advised_threshold"]
    assert after["thresholds"]["spam"] == advised["bits"]
    assert before["ham_junked"]["count"] - after["ham_junked"]["count"] == advised["ham"] > 0
    assert before["spam_junked"]["count"] - after["spam_junked"]["count"] == advised["spam"]
    assert trained.json("explain", stdin=UNSEEN_SPAM)["thresholds"] == after["thresholds"]


def test_the_lowest_threshold_that_junked_no_ham_has_its_setting_too(fresh, tmp_path):
    hard = [("ham", b"Subject: winner\n\nprize claim urgent casino meeting\n")]
    index = index_of(tmp_path, alternating(45) + hard)
    setting = printed_setting(fresh.text("evaluate", index, "--misfiled", 0))
    lowest = tomllib.loads(setting)["thresholds"]["spam"]
    for bits, junked in ((lowest, 0), (lowest - 0.1, 1)):
        fresh.configure(f"[thresholds]\nspam = {bits}\n")
        assert fresh.json("evaluate", index)["ham_junked"]["count"] == junked


def test_another_methods_scores_suggest_no_setting(trained):
    trained.configure("[thresholds]\nspam = -30\n")
    assert "[thresholds]" not in trained.text("evaluate", "--method", "logistic")
