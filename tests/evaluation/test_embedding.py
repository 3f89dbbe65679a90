"""Whether a scorer embeds naive Bayes, on scorers whose answer is known."""

import math
import random

import pytest
from support import SAMPLE

from spamscore.evaluation.embedding import HAM_SURPRISE, SCORE, embedding_of

_chance = random.Random(0)
TERMS = {f"w{number}": _chance.uniform(-2, 2) for number in range(200)}
MESSAGES = [_chance.sample(sorted(TERMS), _chance.randint(3, 60)) for _ in range(50)]
STRONGEST, SECOND = sorted(TERMS, key=TERMS.get)[:-3:-1]


def total(words):
    return 0.5 + sum(TERMS[word] for word in words)


def noisy_or(words):
    p_ham = 0.99 * math.prod(1 - abs(TERMS[word]) / 10 for word in words)
    return math.log2((1 - p_ham) / p_ham)


def mean(words):
    return total(words) / (1 + len(words))


def each_side_scaled(words):
    sides = ([TERMS[w] for w in words if sign * TERMS[w] > 0] for sign in (1, -1))
    return sum(sum(side) / math.sqrt(1 + len(side)) for side in sides)


def strongest_few(words):
    """As Paul Graham's filter scores."""
    return total(sorted(words, key=lambda word: -abs(TERMS[word]))[:5])


def pairing(words):
    """A sum, but for one pair of words that cancel."""
    return total(words) - 3 * (STRONGEST in words and SECOND in words)


def test_a_sum_embeds_it_and_no_effect_changes():
    found = embedding_of(total, MESSAGES)
    assert (found.embeds, found.sum_of) == (True, SCORE)
    assert found.largest_change.bits == pytest.approx(0, abs=1e-9)


def test_noisy_or_embeds_it_though_its_effects_change():
    found = embedding_of(noisy_or, MESSAGES)
    assert (found.embeds, found.sum_of) == (True, HAM_SURPRISE)
    assert found.largest_change.bits > 0.1


@pytest.mark.parametrize("score", [mean, each_side_scaled, strongest_few, pairing])
@pytest.mark.parametrize("disguise", [float, math.atan])
def test_a_no_comes_with_words_that_change_places(score, disguise):
    found = embedding_of(lambda words: disguise(score(words)), MESSAGES)
    assert (found.embeds, found.sum_of) == (False, None)
    assert min(found.reversal.ahead, found.reversal.behind) > 0


@pytest.mark.parametrize(
    "rising", [lambda x: x**3, math.atan, math.tanh, lambda x: 1e-4 * x**3, lambda x: max(x, 0)]
)
def test_no_rising_function_of_a_sum_is_ever_refused(rising):
    assert embedding_of(lambda words: rising(total(words)), MESSAGES).embeds is None


def test_a_pairing_too_slight_to_reverse_anything_still_prevents_a_yes():
    weakest = min(MESSAGES[0], key=lambda word: abs(TERMS[word]))
    pair = {weakest, max(MESSAGES[0], key=TERMS.get)}
    assert not embedding_of(lambda words: total(words) + 1e-4 * (pair <= {*words}), MESSAGES).embeds


def test_a_scorer_that_ignores_words_proves_nothing():
    found = embedding_of(lambda _: 3.0, MESSAGES)
    assert (found.embeds, found.largest_change) == (None, None)


def test_the_figures_are_those_of_a_case_worked_by_hand():
    def score(words):  # "free" is worth 1 alone, and -2 beside "software"
        return ("free" in words) * (-2.0 if "software" in words else 1.0)

    found = embedding_of(score, [["free", "software"], ["free", "pills"]])
    change, reversal = found.largest_change, found.reversal
    assert (change.word, change.least, change.most, change.bits) == ("free", -2, 1, 3)
    assert (reversal.words, reversal.others, reversal.ahead, reversal.behind) == (
        ["free"],
        [],
        1,
        2,
    )


def test_each_method_is_measured_through_its_tally(fresh):
    methods = fresh.json("evaluate", SAMPLE, "--method", "all")["methods"]
    found = {each["method"]: each["naive_bayes"] for each in methods}
    assert {method: (each["embeds"], each["sum_of"]) for method, each in found.items()} == {
        "weighed": (False, None),
        "bernoulli": (True, SCORE),
        "multinomial": (True, SCORE),
        "logistic": (True, SCORE),
        "noisy-or": (True, HAM_SURPRISE),
    }
    assert fresh.json("evaluate", SAMPLE)["naive_bayes"] is None
