"""What `status` notices, what it takes for chance, and the step that it gives."""

import json
import random
import time
from math import comb

import pytest
from accounts import Maildir
from daemons import running_redis
from support import made_up, maildir

from spamscore.lessons.visits import Visits
from spamscore.reports.schedule import is_overdue
from spamscore.stats.fisher import Share, chance_of_so_low

HOUR, DAY = 3600, 86400


def hourly(user, *arguments, until_hours_ago):
    for hours in reversed(range(7)):
        user.cron(*arguments, hours_ago=until_hours_ago + hours)


def only_problem(user):
    status = user.status()
    (problem,) = status["problems"]
    assert status["health"] == "needs attention"
    return problem


def test_a_new_user_is_led_from_step_to_step(user_of, tmp_path):
    user = user_of(Maildir(tmp_path / "Maildir").fill())
    assert user.screen().startswith("Not trained yet")
    assert "15 spam, 15 ham" in user.paste()
    assert user.screen().startswith("Ready")
    assert f"{user.mail.address}/.Junk/" in user.paste()


def test_mail_that_is_stamped_and_never_learned_from_calls_for_cron(user):
    user.ordinary_days([1])
    user.start(days_ago=0)
    assert "*/10 * * * *" in user.paste()


def test_unsure_mail_calls_for_a_review(user):
    user.start()
    user.ordinary_days([2])
    user.cron(hours_ago=5)
    user.cron()
    assert user.status()["next_step"] is None
    user.receive("spam", "Unsure", stamp="unsure", days_old=1)
    user.cron()
    assert user.status()["next_step"]["command"].startswith("spamscore review")
    assert "@spam.example" in user.paste()


def test_a_cron_job_that_stopped_is_told_from_a_quiet_mailbox(user):
    user.start(days_ago=20)
    hourly(user, until_hours_ago=5)
    user.run("train", "--spam", "-", stdin=made_up("spam", 99))
    user.run("train")
    user.cron("train", "--dry-run")
    assert only_problem(user).startswith("learning has stopped")
    assert only_problem(user).endswith("for 5 hours")
    user.paste()
    status = user.status()
    assert (status["problems"], status["next_step"], len(status["runs"])) == ([], None, 2)
    assert time.time() - status["last_runs"][0]["time"] < HOUR


def test_a_single_run_long_ago_is_noticed(user):
    user.start(days_ago=3)
    assert only_problem(user).startswith("learning does not run regularly")
    assert "*/10 * * * *" in user.paste()


def test_a_sweep_that_stopped_is_noticed_while_learning_goes_on(user):
    user.start()
    hourly(user, "sweep", "--no-unsure", until_hours_ago=30)
    user.cron()
    assert only_problem(user).startswith("sweeping has stopped")
    assert user.status()["next_step"]["command"].startswith("spamscore sweep --no-unsure ")
    user.ordinary_days([0])  # the user has gone over to procmail
    user.cron()
    assert user.status()["problems"] == []


def test_one_account_that_is_left_is_noticed_unless_it_was_read_only_once(user, user_of, tmp_path):
    user.start()
    other = user_of(Maildir(tmp_path / "other").fill(each=1))
    other.cron(hours_ago=100)
    user.cron()
    assert user.status()["problems"] == []
    hourly(other, until_hours_ago=50)
    assert other.mail.address in only_problem(user)


def test_a_cron_job_that_names_folders_is_watched_too(user, tmp_path):
    user.mail.fill()
    maildir(tmp_path / "spam", [made_up("spam", number) for number in range(20, 32)])
    hourly(user, "train", "--spam", tmp_path / "spam", "--ham", until_hours_ago=9)
    assert only_problem(user).startswith("learning has stopped")
    user.paste()
    assert user.status()["problems"] == []


@pytest.mark.parametrize(
    ("runs_at_hours", "silent_hours", "is_late"),
    [
        (range(400), 2, False),
        (range(400), 4, True),
        ([*range(100), *range(400, 500)], 4, True),  # after one outage
        (range(0, 240, 24), 30, False),
        (range(0, 240, 24), 50, True),
        (range(0, 1680, 168), 200, False),
        ([h for h in range(840) if h // 24 % 7 < 5 and 9 <= h % 24 < 17], 66, False),  # a laptop
        ([0, 1, 2], 20, False),
    ],
)
def test_a_run_is_late_by_its_own_schedule(runs_at_hours, silent_hours, is_late):
    times = [hour * HOUR for hour in runs_at_hours]
    visits = Visits("train", "/mail", [], is_account=True, first=0, times=times)
    assert is_overdue(visits, now=visits.last + silent_hours * HOUR) == is_late


def test_stamping_that_has_stopped_is_noticed_but_not_from_a_few_messages(user):
    user.start()
    user.ordinary_days(range(3, 9))
    user.receive("ham", "INBOX", many=4, days_old=2)
    user.cron()
    assert user.status()["problems"] == []
    user.receive("spam", "INBOX", many=2, days_old=1, flags="S")
    user.cron()
    assert only_problem(user).startswith("mail has stopped being stamped: 6 messages")
    assert ":0fw" in user.paste()
    user.ordinary_days([0])
    user.cron()
    assert user.status()["problems"] == []


def test_list_mail_that_always_passed_the_filter_by_is_no_alarm(user):
    user.start()
    user.ordinary_days(range(2, 20))
    for days_old in (15.5, 8.5, 1):
        user.receive("ham", "Lists", many=8, days_old=days_old)
    user.cron()
    assert user.status()["health"] == "working"


def test_mail_that_nothing_filters_is_said_to_be_so(user):
    user.start()
    user.receive("ham", "INBOX", many=6, days_old=1)
    user.cron()
    assert user.screen().startswith("Not filtering")
    assert ":0fw" in user.paste()


def test_delivery_with_another_home_is_noticed(user, fresh):
    user.start()
    raws = [fresh.run("classify", stdin=made_up("ham", n)).stdout for n in range(50, 53)]
    user.mail.put("INBOX", *raws)
    user.cron()
    assert "could not score the last 3 messages" in only_problem(user)
    assert "no model yet" in only_problem(user)


def test_a_forged_reason_cannot_steer_the_terminal(user):
    user.start()
    forged = b"X-Spamscore-Verdict: unsure; reason=%1B[2J%0A  rm -r x\n"
    user.mail.put("INBOX", *(forged + made_up("ham", number) for number in range(50, 53)))
    user.cron()
    assert r"\x1b[2J\n" in user.text("status")


def test_spam_that_is_stamped_and_no_longer_filed_is_noticed(user):
    user.start()
    user.ordinary_days(range(3, 9))
    user.receive("spam", "INBOX", stamp="spam", many=6, days_old=1)
    user.cron()
    assert only_problem(user).startswith("spam has stopped being filed")


@pytest.mark.parametrize("missed_spam_is_in", ["INBOX", "Unsure", "Junk"])
def test_a_drop_in_junking_is_noticed_whether_or_not_the_user_moves_spam(user, missed_spam_is_in):
    user.start()
    user.ordinary_days(range(8, 28))
    user.ordinary_days(range(1, 7), spam=0)
    for days_old in range(1, 7):
        user.receive(
            "spam", missed_spam_is_in, stamp="unsure", many=4, days_old=days_old, flags="S"
        )
    user.cron()
    assert only_problem(user).startswith("junking has dropped")
    advised = "review" if missed_spam_is_in == "Unsure" else "evaluate"
    assert user.status()["next_step"]["command"].startswith(f"spamscore {advised}")
    assert "spam" in user.paste()


@pytest.mark.parametrize(
    ("label", "folder", "stamp", "problem"),
    [
        ("spam", "INBOX", "ham", "it junks too little: 3 of 31 spams"),
        ("ham", "Junk", "spam", "it junks too much: you rescued 28 of the 31"),
    ],
)
def test_a_filter_that_never_did_well_is_not_called_working(user, label, folder, stamp, problem):
    user.start()
    user.ordinary_days([1], ham=30)
    days = [user.receive(label, folder, stamp=stamp, many=7, days_old=age) for age in range(2, 6)]
    user.cron()
    for mistakes in days:  # more at once would look like a slip
        for raw in mistakes:
            user.mail.move(raw, folder, "Junk" if folder == "INBOX" else "INBOX")
        user.cron()
    assert only_problem(user).startswith(problem)


def test_spam_that_dries_up_is_no_alarm(user):
    user.start()
    user.ordinary_days(range(8, 28))
    user.ordinary_days(range(7), spam=0)
    user.cron()
    assert user.status()["problems"] == []
    assert "0 junked in the last week, against a usual" in user.screen()


def test_a_flood_that_ends_and_small_numbers_are_no_alarm(user):
    user.start()
    user.ordinary_days(range(8, 29, 3), spam=1)
    user.ordinary_days([12], spam=80)
    user.receive("spam", "Junk", stamp="ham", days_old=3, flags="S")
    user.ordinary_days(range(7), spam=0)
    user.cron()
    status = user.status()
    assert (status["problems"], status["drop"]) == ([], None)


def test_one_missed_campaign_is_no_alarm(user):
    user.start()
    user.ordinary_days(range(1, 28))
    user.receive("spam", "Junk", stamp="ham", many=40, days_old=3, flags="S")
    user.cron()
    assert user.figures()["spam_moved_from_inbox"] == 40
    assert user.status()["problems"] == []


def test_fishers_test_agrees_with_counting():
    chance = random.Random(0)
    for _ in range(200):
        one, other = (Share(chance.randint(0, n), n) for n in chance.choices(range(30), k=2))
        parts = one.part + other.part
        ways = sum(comb(one.whole, k) * comb(other.whole, parts - k) for k in range(one.part + 1))
        expected = ways / comb(one.whole + other.whole, parts)
        assert chance_of_so_low(one, other) == pytest.approx(expected)


def test_any_host_of_a_redis_home_sees_the_runs_of_another(user_of, tmp_path):
    with running_redis() as server:
        settings, mail = f'store = "{server.address}"', Maildir(tmp_path / "mail")
        learner, other = (user_of(mail, home=name, settings=settings) for name in ("one", "other"))
        learner.start()
        learner.ordinary_days([2, 1])
        learner.cron(hours_ago=1)
        version = server.client.get("spamscore:version")
        learner.cron()
        assert server.client.get("spamscore:version") == version
        other.run("train")
        assert other.figures() == {"junked": 6, "kept": 6}
        assert other.status()["last_runs"] == learner.status()["last_runs"] != []


def test_a_sites_user_without_lessons_has_the_sites_model(user_of, tmp_path):
    site = user_of(Maildir(tmp_path / "teacher"), home="site").start(days_ago=0)
    user = user_of(Maildir(tmp_path / "kim"), home="site/users/kim")
    user.receive("spam", "Junk", stamp="spam", many=2, days_old=1)
    hourly(user, until_hours_ago=8)
    assert user.figures() == {"junked": 2}
    assert "the site's, until this user has enough lessons" in user.screen()
    assert only_problem(user) == only_problem(site)


@pytest.mark.parametrize("damage", ["{", "[[1]]", '[["train", "/a", [], true, 1e999, [1]]]', "7"])
def test_a_damaged_record_of_runs_starts_anew(user, damage):
    user.start(days_ago=0)
    (user.home / "cache/visits").write_text(damage)
    assert user.status()["health"] == "unknown"
    user.cron()
    assert len(json.loads((user.home / "cache/visits").read_text())) == 1


def test_status_writes_nothing_and_sees_a_model_that_is_behind(user):
    def files():
        return {path: path.stat().st_mtime_ns for path in user.home.rglob("*")}

    user.start(days_ago=0)
    model = (user.home / "model.json").read_bytes()
    user.run("train", "--spam", "-", stdin=made_up("spam", 99))
    (user.home / "model.json").write_bytes(model)
    before = files()
    assert only_problem(user).startswith("the model is behind")
    assert files() == before
    user.paste()
    assert user.status()["problems"] == []
