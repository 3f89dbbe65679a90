"""What `status` says became of the last 30 days' mail."""

import gzip
import os
import time

import format1
import pytest
from accounts import Imap
from support import program

from bench.dovecot import PASSWORD, running_dovecot

UNSURE = b"From: new@elsewhere.example\nSubject: quite else\n\nnothing known\n"


def test_each_verdict_and_each_correction_is_counted_once(user):
    user.start()
    user.ordinary_days([35, 25, 15, 5])
    (missed,) = user.receive("spam", "INBOX", stamp="ham", days_old=25)
    (junked,) = user.receive("ham", "Junk", stamp="spam", days_old=15)
    doubtful, _ = user.receive("spam", "Unsure", stamp="unsure", many=2, days_old=5)
    (wanted,) = user.receive("ham", "Unsure", stamp="unsure", days_old=5)
    user.cron()
    user.mail.move(missed, "INBOX", "Junk")
    user.mail.move(junked, "Junk", "INBOX")
    user.mail.move(doubtful, "Unsure", "Junk")
    user.mail.move(wanted, "Unsure", "INBOX")
    user.cron()
    assert user.figures() == {
        "junked": 10,
        "unsure": 3,
        "kept": 10,
        "spam_moved_from_inbox": 1,
        "spam_moved_from_unsure": 1,
        "rescued_from_junk": 1,
        "rescued_from_unsure": 1,
        "unsure_unsorted": 1,
    }
    screen = user.screen()
    assert screen.startswith("Working. In 30 days it junked 10. You moved 2 to Junk and 1 out")
    assert "Junked 3 4 3 10 Unsure 0 0 3 3 Kept 4 3 3 10" in screen
    assert "Share of known spam junked 75% 100% 75% 82%" in screen
    assert max(len(line) for line in user.text("status").splitlines() if "/" not in line) <= 80
    assert "\x1b" not in screen


def test_corrections_count_though_no_run_saw_the_mail_before_them(user):
    user.start()
    user.ordinary_days([4, 3])
    user.receive("spam", "Junk", stamp="ham", days_old=2, flags="S")
    user.receive("ham", "INBOX", stamp="spam", days_old=2, flags="S")
    user.cron()
    expected = {"junked": 7, "kept": 7, "spam_moved_from_inbox": 1, "rescued_from_junk": 1}
    assert user.figures() == expected


def test_mail_that_was_there_before_the_filter_is_not_its_work(user):
    user.receive("ham", "INBOX", many=12, days_old=3, flags="S")
    spam = user.receive("spam", "INBOX", many=2, days_old=3)
    user.start(days_ago=0)
    for raw in spam:
        user.mail.move(raw, "INBOX", "Junk")
    user.cron()
    status = user.status()
    assert (user.figures(), status["told"], status["problems"]) == ({}, 2, [])
    assert status["health"] == "no new mail"


@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_fresh_copy_of_old_stamped_mail_is_old(user, is_first_run):
    if not is_first_run:
        user.start()
    user.receive("ham", "INBOX", stamp="ham", many=60, days_old=400, flags="S")
    user.receive("spam", "Junk", stamp="ham", many=12, days_old=400, flags="S")
    user.receive("spam", "Junk", stamp="spam", many=2, days_old=3)
    now = time.time()
    for file in user.mail.path.glob("**/*.test*"):
        os.utime(file, (now, now))
    user.cron()
    assert user.figures() == {"junked": 2}


def test_a_user_who_moves_nothing_is_promised_no_perfect_filter(user):
    user.start()
    user.ordinary_days(range(3, 20))
    missed = user.receive("spam", "INBOX", stamp="ham", many=4, days_old=2)
    user.cron()
    for raw in missed:
        user.mail.delete(raw, "INBOX")
    user.cron()
    assert user.figures() == {"junked": 51, "kept": 55, "discarded": 4}
    screen = user.screen()
    assert "%" not in screen
    assert "More spam may be among the 4 that you deleted" in screen


def test_spam_that_is_only_stamped_is_neither_junked_nor_rescued(user):
    user.start()
    first, *_ = user.receive("spam", "INBOX", stamp="spam", many=8, days_old=3)
    user.receive("spam", "INBOX", stamp="spam", days_old=2, flags="S")
    user.cron()
    user.mail.move(first, "INBOX", "Junk")
    user.cron()
    assert user.figures() == {"unfiled": 9, "spam_moved_from_inbox": 1}
    assert user.status()["problems"] == []


def test_mistakes_that_are_piped_in_are_no_sample_of_the_mail(trained):
    trained.run("train", "--spam", "-", stdin=b"X-Spamscore-Verdict: ham; bits=-1\n" + UNSURE)
    assert trained.json("status")["last_30_days"]["kept"] == 0


@pytest.fixture(params=["maildir", "imap"])
def sweeper(request, user_of, monkeypatch):
    if request.param == "maildir":
        yield request.getfixturevalue("user")
        return
    program("dovecot")
    monkeypatch.setenv("SPAMSCORE_PASSWORD", PASSWORD)
    with running_dovecot() as server:
        yield user_of(Imap(server))


def test_a_sweep_is_credited_with_its_own_moves_alone(sweeper):
    user = sweeper.start(command="sweep")
    junked, *_ = user.receive("spam", "INBOX", many=4, days_old=2)
    kept, *_ = user.receive("ham", "INBOX", many=3, days_old=2)
    user.mail.put("INBOX", UNSURE)
    user.receive("ham", "INBOX", many=6, days_old=1, flags="S")
    providers, _ = user.receive("ham", "Junk", many=2, days_old=1)
    user.cron("sweep")
    user.mail.move(junked, "Junk", "INBOX")
    user.mail.move(providers, "Junk", "INBOX")
    user.mail.move(kept, "INBOX", "Junk")
    user.cron("sweep")
    assert user.figures() == {
        "junked": 4,
        "unsure": 1,
        "kept": 3,
        "found_in_junk": 2,
        "unfiltered": 6,
        "spam_moved_from_inbox": 1,
        "rescued_from_junk": 1,
        "unsure_unsorted": 1,
    }
    status = user.status()
    assert (status["health"], status["last_runs"][0]["mailbox"]) == ("working", user.mail.address)


def test_a_sweep_that_was_undone_junked_nothing(user):
    user.start(command="sweep")
    user.receive("spam", "INBOX", many=2)
    user.cron("sweep")
    user.cron("sweep", "--undo")
    assert user.figures() == {"unfiltered": 2}


@pytest.mark.parametrize(
    ("missed_at_first", "missed_lately", "direction"),
    [(2, 0, "better"), (0, 1, "worse"), (1, 1, "steady")],
)
def test_the_trend(user, missed_at_first, missed_lately, direction):
    user.start()
    for days_old in range(4, 28):
        missed = missed_at_first if days_old >= 16 else missed_lately
        user.ordinary_days([days_old], spam=4 - missed)
        user.receive("spam", "Junk", stamp="ham", many=missed, days_old=days_old, flags="S")
    user.cron()
    status = user.status()
    assert status["problems"] == []
    assert status["trend"] == {
        "direction": direction,
        "earlier": 1 - missed_at_first / 4,
        "later": 1 - missed_lately / 4,
    }


def test_a_home_of_the_release_shows_its_old_mail_as_old(fresh, tmp_path):
    mail = tmp_path / "Maildir"
    format1.live(mail, lambda *arguments, **options: None)
    fresh.home.mkdir(mode=0o700)
    for name in ("lessons.db", "model.json"):
        (fresh.home / name).write_bytes(
            gzip.decompress((format1.FILES / f"{name}.gz").read_bytes())
        )
    before = fresh.json("status")
    assert (before["spam"], before["last_runs"]) == (42, [])
    fresh.run("train", mail)
    after = fresh.json("status")
    assert (after["health"], after["newest_mail"]) == ("no new mail", None)
    assert before["last_30_days"] == after["last_30_days"]
