"""The formulas of docs/model.md, written out again and held to what `explain` prints."""

import json
import math

import pytest
from support import UNSEEN_HAM, UNSEEN_SPAM


@pytest.mark.parametrize("raw", [b"Subject: Prize\n\nclaim\n", UNSEEN_SPAM, UNSEEN_HAM])
def test_the_page_is_enough_to_work_out_a_score(trained, raw):
    model = json.loads((trained.home / "model.json").read_text())
    told = trained.json("explain", stdin=raw)
    known = [each for each in told["words"] if each["word"] in model["words"]]
    rows = [model["words"][each["word"]] for each in known]
    spams, hams = model["spam"], model["ham"]
    lessons = spams + hams
    k = 0.25 / (4 * spams * hams / lessons**2) ** 1.5
    whole = sum(size for *_, size, _ in rows)

    score = model["prior_bits"] + sum(row["bits"] for row in told["other"])
    for word, (spam, ham, weight, size, budget) in zip(known, rows, strict=True):
        p_spam = (spam + k * spams / lessons) / (spams + 2 * k * spams / lessons)
        p_ham = (ham + k * hams / lessons) / (hams + 2 * k * hams / lessons)
        assert word["ratio"] == pytest.approx(math.log2(p_spam / p_ham))
        if spam + ham == 1 and ":" not in word["word"]:  # no echoes, and no emphasis
            rarity = 0.1 + math.log(lessons + 1) / 5
            magnitude = abs(word["ratio"] * math.log(2)) ** 0.6 * rarity**0.7
            assert size == pytest.approx(magnitude**2, abs=0.001)
        own = sum(size for *_, size, other in rows if other == budget)
        bits = weight * (10 + 0.7 * own + 0.3 * whole) ** -0.62
        assert word["bits"] == pytest.approx(bits)
        score += bits
    assert told["bits"] == pytest.approx(score)
    assert told["probability"] == pytest.approx(1 / (1 + 2**-score))
