"""Five weeks of each ordinary habit, as `make bench-habits` lives them, on made-up mail."""

import random
from email.utils import formatdate

import pytest
from support import COMMAND, program

from bench.corpus import Message
from bench.five_weeks import Periods, live
from bench.habits import junks_more_ham, misses_more_spam
from bench.users import FROZEN, HABITS

DAYS_WITH_MAIL = 4  # Each costs a classify and a train for every habit.
VOCABULARY = 300
WORDS_IN_A_MESSAGE = 12
TELLING_SHARE = 0.6  # Of a message's words. The rest are as likely in either class.


def blurred(label, number):
    """Unlike `made_up` mail, its headers do not give the class away, and its words only may."""
    chance = random.Random(f"{label}{number}")
    kinds = chance.choices(
        [label, "either"], [TELLING_SHARE, 1 - TELLING_SHARE], k=WORDS_IN_A_MESSAGE
    )
    words = [f"{kind}{letters(chance.randrange(VOCABULARY))}" for kind in kinds]
    return (
        f"From: {letters(number)}@example.org\nTo: sam@example.net\nSubject: {words[0]}\n"
        f"Date: {formatdate(1_750_000_000 + 3600 * number)}\n"
        f"Message-ID: <{number}@example.org>\n\n{' '.join(words)}\n"
    ).encode()


def letters(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


@pytest.fixture(scope="module")
def five_weeks(tmp_path_factory):
    program("faketime")
    folder = tmp_path_factory.mktemp("corpus")
    messages = []
    for number in range(900):
        label = "spam" if number % 2 else "ham"
        path = folder / str(number)
        path.write_bytes(blurred(label, number))
        messages.append(Message(path, spam=label == "spam", position=number))
    mail = Periods(
        already_filed=messages[:160], arriving=messages[160:500], held_back=messages[500:]
    )
    return lambda habit: live(COMMAND, habit, mail, days_with_mail=DAYS_WITH_MAIL)


@pytest.fixture(scope="module")
def frozen(five_weeks):
    return five_weeks(HABITS[FROZEN]).final


def test_the_mail_is_hard_enough_for_habits_to_matter(frozen):
    assert 0.5 < frozen.share_of_spam_junked < 0.95


def test_a_tidy_user_gains_by_learning(five_weeks, frozen):
    final = five_weeks(HABITS["tidy"]).final
    assert final.spam_missed < frozen.spam_missed
    assert not junks_more_ham(final, frozen)


@pytest.mark.parametrize("habit", [name for name in HABITS if name not in (FROZEN, "tidy")])
def test_no_habit_ends_worse_than_learning_nothing(five_weeks, frozen, habit):
    final = five_weeks(HABITS[habit]).final
    assert not misses_more_spam(final, frozen)
    assert not junks_more_ham(final, frozen)


@pytest.mark.parametrize("habit", ["tidy", "ignores-unsure", "leaves-spam", "deletes-all"])
def test_nor_does_one_with_sweep_doing_the_filing(five_weeks, frozen, habit):
    outcome = five_weeks(HABITS[habit].with_sweep())
    assert outcome.lived.share_of_spam_junked > 0.5
    assert not misses_more_spam(outcome.final, frozen)
    assert not junks_more_ham(outcome.final, frozen)
