"""Each textbook method, through `train` and `explain`, against an outside answer."""

import math

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from support import made_up, maildir

from spamscore.fit.methods import noisy_or
from spamscore.mail.read import read_message
from spamscore.model.tally import Tally
from spamscore.stats.presence import Presence
from spamscore.words import words_of

SPAM = [made_up("spam", number, text="garden" * (number % 4 == 0)) for number in range(14)]
HAM = [made_up("ham", number, text="prize" * (number % 5 == 0)) for number in range(23)]
UNSEEN = [
    made_up("spam", 100),
    made_up("ham", 100, text="casino bonus neverseen"),
    b"Subject: zzz\n\nnothing known\n",
]


@pytest.mark.parametrize(
    ("method", "reference", "tolerance"),
    [
        ("bernoulli", BernoulliNB(), 1e-6),
        ("multinomial", MultinomialNB(), 1e-6),
        ("logistic", LogisticRegression(solver="newton-cg", tol=1e-10), 1e-3),
    ],
)
def test_the_score_is_scikit_learns(fresh, tmp_path, method, reference, tolerance):
    maildir(tmp_path / "mail", HAM)
    maildir(tmp_path / "mail/.Junk", SPAM)
    fresh.run("train", tmp_path / "mail", "--method", method)
    present = CountVectorizer(analyzer=words_of, binary=True)
    lessons = present.fit_transform(map(read_message, SPAM + HAM))
    reference.fit(lessons, [True] * len(SPAM) + [False] * len(HAM))

    for raw in UNSEEN:
        ham, spam = reference.predict_log_proba(present.transform([read_message(raw)]))[0]
        assert fresh.bits(raw) == pytest.approx((spam - ham) / math.log(2), abs=tolerance)


def test_noisy_or_finds_the_strengths_solved_by_hand():
    # Let L = 1 - leak, and A and B be P(ham) given "prize" and given "pills". With each word's
    # added failure (A/L and B/L), and the leak's added firing and failure, the likelihood is
    #   (1-L)^(1+1) L^(7+2+1-2) x (1-A)^6 A^(3+1) x (1-B)^8 B^(1+1),
    # which is greatest at L = 8/10, A = 4/10, B = 2/10: strengths of 1/2 and 3/4.
    counts = {(): (1, 7), ("prize",): (6, 3), ("pills",): (8, 1), ("tulips",): (0, 2)}
    lessons = [
        (words, is_spam)
        for words, (spam, ham) in counts.items()
        for is_spam in [True] * spam + [False] * ham
    ]
    is_spam = np.array([label for _, label in lessons])
    fitted = noisy_or.fit(Presence.of(words for words, _ in lessons), is_spam)
    model = fitted.model("noisy-or", is_spam)

    for words, p_spam in {
        "": 1 / 5,
        "tulips": 1 / 5,
        "prize": 6 / 10,
        "pills": 8 / 10,
        "prize pills": 1 - 4 / 5 * 1 / 2 * 1 / 4,
    }.items():
        assert Tally(model, words.split()).probability == pytest.approx(p_spam, abs=0.002)
