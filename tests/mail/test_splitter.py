"""The splitter finds the parts that the standard library finds, but for the named differences."""

import random
from collections import Counter

import pytest

from bench.fuzz import mutated, seeds
from bench.mime_oracle import INTENDED, SAME, UNEXPLAINED, comparison
from spamscore.mail.read import read_message
from spamscore.words import words_of

MIXED = b"Content-Type: multipart/mixed; boundary=cut\n\n"
LINES = [
    *(b"", b"", b"", b"beans", b" folded", b"From ada", b": x", b"--", b"Subject: rota", b"To: a"),
    *(b"--cut", b"--cut", b"--cut \t", b"--cut--", b"--cutlery", b"x--cut", b"--cut----"),
    *(b"--in", b"--in", b"--in--", b"--a:b", b"--a:b--"),
    b"Content-Type: multipart/alternative;\n boundary=in\n\n--in",
    b'Content-Type: multipart/digest; x="y;\\";"; BOUNDARY="in"\n',
    b'content-type: multipart/mixed; boundary="a:b"\n\n--a:b',
    b"Content-Type: multipart/mixed; boundary=cut\n",
    b"Content-Type: multipart/mixed; boundary=cut--\n",
    b"Content-Type: multipart/mixed\n",
    b"Content-Type: message/rfc822\n",
    b'Content-Type: text/html; name="a;b.html"',
]
# Each gives the word "beans". They are in the order of their names.
DIFFERENT = [
    b'Content-Type: "multipart/mixed"; boundary=cut\n\n--cut\n\nbeans\n--cut--',
    b"Content-Type: multipart/mixed; x=y boundary=cut\n\n--cut\n\nbeans\n--cut--",
    b'Content-Type: multipart/mixed; boundary="<cut>"\n\n--<cut>\n\nbeans\n--<cut>--',
    MIXED + b"--cut--\nbeans",
    b"Content-Type: message/delivery-status\n\nReporting-MTA: dns; mx\n\nAction: beans",
    MIXED + b"--cut\nTo: a\nFrom beans\n\nmore\n--cut--",
    MIXED + b"--cut\n--beans: a\n\nmore\n--cut--",
]


def test_whole_messages_have_the_same_parts():
    outcomes = Counter(map(comparison, seeds()))
    assert UNEXPLAINED not in outcomes
    assert outcomes[SAME] == outcomes.total() - 1  # damaged.eml


@pytest.mark.parametrize(("name", "raw"), [*zip(INTENDED, DIFFERENT, strict=True)], ids=INTENDED)
def test_each_intended_difference_is_one_and_costs_no_text(name, raw):
    assert comparison(raw) == name
    assert "beans" in words_of(read_message(raw))


def shuffled_lines(chance):
    return MIXED + b"--cut\n" + b"\n".join(chance.choices(LINES, k=chance.randint(0, 16)))


@pytest.mark.parametrize("make", [mutated, shuffled_lines])
def test_damaged_messages_differ_only_as_intended(make):
    chance = random.Random(0)
    outcomes = Counter()
    for _ in range(4000):
        raw = make(chance)
        outcome = comparison(raw)
        assert outcome != UNEXPLAINED, raw
        outcomes[outcome] += 1
    assert outcomes[SAME] > 0.75 * outcomes.total()
