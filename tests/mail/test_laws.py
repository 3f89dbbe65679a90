"""No input raises, stamping changes no byte, and neither it nor CRLF changes a word."""

import random

import pytest

from bench.fuzz import FIXTURES, PIECES, check_laws, seeds
from spamscore.score.classifier import Classifier

ORIGINALS = [path.read_bytes() for path in sorted(FIXTURES.glob("*.eml"))]


@pytest.fixture(scope="module")
def classifier(sample_home):
    return Classifier(sample_home, many=True)


def mutated(chance):
    raw = chance.choice(ORIGINALS)
    for _ in range(chance.randint(1, 8)):
        line_starts = [0, *(place + 1 for place, byte in enumerate(raw) if byte == ord("\n"))]
        start = chance.choice([0, chance.choice(line_starts), chance.randint(0, len(raw))])
        end = start + chance.choice([0, 0, 0, 1, 1, 5, 5, 40, 40, len(raw)])
        other = chance.choice(ORIGINALS)
        borrowed = other[chance.randrange(len(other)) :][:60]
        new = chance.choice([b"", chance.randbytes(2), borrowed, *chance.sample(PIECES, 3)])
        raw = raw[:start] + new + raw[end:]
    return raw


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
