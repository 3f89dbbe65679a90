"""No input raises, stamping changes no byte, and neither it nor CRLF changes a word."""

import random

import pytest

from bench.fuzz import PIECES, check_laws, mutated, seeds
from spamscore.score.classifier import Classifier


@pytest.fixture(scope="module")
def classifier(sample_home):
    return Classifier(sample_home, many=True)


def test_the_laws_hold_for_whole_messages(classifier, ended):
    assert len(seeds()) > 100
    for raw in seeds():
        check_laws(classifier, ended(raw.replace(b"\r\n", b"\n")))


@pytest.mark.parametrize("seed", range(4))
def test_the_laws_hold_for_mutated_messages(classifier, seed):
    chance = random.Random(seed)
    for _ in range(750):
        check_laws(classifier, mutated(chance))


def test_the_laws_hold_for_scraps_of_syntax(classifier):
    chance = random.Random(0)
    scraps = [*PIECES[:10], b" ", b"\t", b"To: a", b"text", b":"]
    for _ in range(3000):
        check_laws(classifier, b"".join(chance.choices(scraps, k=chance.randint(0, 6))))
