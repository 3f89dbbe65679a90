import math
import shutil

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score
from support import account, made_up, maildir

from spamscore.stats.information import (
    conditional_information,
    entropy,
    mutual_information,
    overlap,
)
from spamscore.stats.presence import Presence


def test_two_numbers_of_one_parity_share_only_that_parity():
    table = np.zeros((8, 4, 2))
    for x, y in np.ndindex(8, 4):
        table[x, y, x % 2] = x % 2 == y % 2
    assert mutual_information(table.sum(2)) == pytest.approx(1)
    assert conditional_information(table) == pytest.approx(0, abs=1e-12)
    assert entropy(table, 3) == pytest.approx(4)


def test_overlap_is_scikit_learns_information_averaged_over_the_classes():
    chance = np.random.default_rng(0)
    is_spam = chance.random(300) < 0.3
    first = chance.random(300) < np.where(is_spam, 0.7, 0.2)
    echo = first ^ (chance.random(300) < 0.1)
    names = np.array(["first", "echo", "opposite"])
    lessons = Presence.of([names[row].tolist() for row in np.array([first, echo, ~first]).T])
    bits, _ = overlap(lessons, is_spam, lessons.words.index("first"))
    nats = sum(c.mean() * mutual_info_score(first[c], echo[c]) for c in (is_spam, ~is_spam))
    assert bits[lessons.words.index("echo")] == pytest.approx(nats / math.log(2))
    assert bits[lessons.words.index("opposite")] == 0


@pytest.fixture
def twins(fresh, tmp_path):
    """`castor` and `pollux` always come together, in 6 of 21 spam."""
    mail = account(tmp_path / "mail")
    text = "castor pollux Größe 免费电影"
    headers = "Content-Type: text/plain; charset=utf-8\nX-Mailer: \x1b[31m[bold]\n"
    extra = [made_up("spam", 20 + n, text=text, headers=headers) for n in range(6)]
    maildir(mail / ".Junk", extra)
    fresh.run("train", mail)
    return fresh


def test_top_words_are_ranked_by_information_and_a_perfect_one_has_it_all(twins):
    found = twins.json("explain", "--top", 40)
    information = [word["information"] for word in found["words"]]
    assert found["class_entropy"] == pytest.approx(
        -sum(n / 36 * math.log2(n / 36) for n in (21, 15))
    )
    assert information[0] == pytest.approx(found["class_entropy"])
    assert information == sorted(information, reverse=True)
    assert len(information) == 40


def test_a_word_names_its_twin_and_its_lessons(twins):
    (word,) = twins.json("explain", "--word", "castor", "--lessons")["words"]
    assert (word["spam"], word["ham"]) == (6, 0)
    assert word["p_spam"] > word["p_ham"]
    assert word["bits"] == pytest.approx(word["ratio"] * word["trust"])
    assert len(word["overlaps"]) > 1
    assert all(each["share"] == pytest.approx(1) for each in word["overlaps"])
    assert {each["message_id"] for each in word["lessons"]} == {
        f"<spam{20 + n}@example.org>" for n in range(6)
    }


def test_typed_words_are_folded_as_mail_is(twins):
    typed = "ＣＡＳＴＯＲ!", "GRÖSSE", "From:Spam.Example", "免费电", "absent"
    words = twins.json("explain", "--word", *typed)["words"]
    assert {word["word"]: word["known"] for word in words} == {
        **dict.fromkeys(["castor", "grösse", "from:spam.example", "免费", "费电"], True),
        "absent": False,
    }
    assert words[-1]["bits"] == 0


def test_a_model_without_lessons_still_explains_a_word(twins):
    before = twins.json("explain", "--word", "castor")["words"][0]
    shutil.rmtree(twins.home / "cache")
    for path in twins.home.glob("lessons.db*"):
        path.unlink()
    del before["overlaps"]
    assert twins.json("explain", "--word", "castor")["words"] == [before]
    assert "no lessons" in twins.text("explain", "--word", "castor")


def test_word_tables_fit_the_terminal_and_hold_no_control_characters(twins):
    for arguments in (["--top", 500], ["--word", "castor", "\x1b[2J", "免费"]):
        text = twins.text("explain", *arguments, env={"COLUMNS": "80"})
        assert "castor" in text
        assert "\x1b" not in text
        assert max(map(len, text.splitlines())) <= 80


def test_without_a_model_the_fix_is_named(fresh):
    assert b"spamscore train" in fresh.run("explain", "--top", 3, code=1).stderr
