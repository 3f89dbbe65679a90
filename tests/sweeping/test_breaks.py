"""Dropped connections, kills and other clients, at the worst moments."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from accounts import Maildir
from support import ROOT, made_up

import spamscore
from bench.relay import HangUp, Step

STEPS_OF_A_MOVE = [
    ("dovecot", rb"CREATE"),
    ("dovecot", rb"SELECT"),
    ("dovecot", rb"UID MOVE"),
    ("bare", rb"UID COPY"),
    ("bare", rb"UID STORE"),
    ("bare", rb"UID EXPUNGE"),
]


def hang_up():
    raise HangUp


@pytest.mark.parametrize("undo", [False, True], ids=["sweep", "undo"])
@pytest.mark.parametrize("is_after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize(("kind", "command"), STEPS_OF_A_MOVE)
def test_a_cut_at_any_step_of_a_move_is_mended(imap, user, new, kind, command, is_after, undo):
    account = imap(kind).fill()
    account.put("INBOX", new.third_spam)
    user.sweep(account)
    account.put("INBOX", new.spam, new.spam, new.other_spam, new.unsure)
    account.put("INBOX", new.ham, flags="T")  # another client's, and not ours to expunge
    before = account.contents()
    if undo:
        user.sweep(account)
        command = command.replace(b"CREATE", b"SELECT")
    account.relay.steps.append(Step(command, hang_up, is_after=is_after))
    (failure,) = spamscore.sweep(account.address, home=user.home, undo=undo).failures.values()
    assert failure.exit_code == 75
    assert {copy.raw for copy in account.copies()} == {copy.raw for copy in before}
    user.train(account)
    user.sweep(account, undo=undo)
    assert account.contents() == before
    assert account.where(new.spam) == ["INBOX" if undo else "Junk"] * 2
    assert account.where(new.unsure) == ["INBOX" if undo else "Unsure"]
    assert account.where(new.third_spam) == ["Junk"]
    user.train(account)
    assert spamscore.status(user.home).told == 0
    assert not any(
        line.split()[1:] in ([b"EXPUNGE"], [b"CLOSE"]) for line in account.relay.commands
    )


@pytest.mark.parametrize("command", [rb"UID COPY", rb"UID STORE"])
def test_a_kill_between_the_steps_is_mended(imap, user, new, command):
    account = imap("bare").fill()
    account.put("INBOX", new.spam)
    before = account.contents()
    account.relay.steps.append(Step(command, lambda: process.kill(), is_after=True))
    process = subprocess.Popen(user.argv("sweep", account.address))
    assert process.wait(120) == -signal.SIGKILL
    assert "cut short" in user.text("status")
    assert len(user.sweep(account).moved) == 1
    assert account.contents() == before
    assert account.where(new.spam) == ["Junk"]


def test_a_kill_at_any_write_to_a_maildir_or_the_home_is_mended(user, tmp_path, new):
    account = Maildir(tmp_path / "Maildir").fill()
    hooks = {"PYTHONPATH": str(ROOT / "tests/learning/hooks")}
    for step in range(1, 100):
        user.sweep(account)
        spam = made_up("spam", 100 + step)
        account.put("INBOX", spam)
        before = account.contents()
        settings = os.environ | hooks | {"KILL_AT_STEP": str(step)}
        done = user.run("sweep", account.address, env=settings, code=None)
        user.train(account)
        user.sweep(account)
        assert account.contents() == before
        assert (account.where(spam), user.teaches(spam)) == (["Junk"], None)
        if done.returncode == 0:
            break
    assert 10 < step < 99


def test_mail_that_the_user_flags_after_a_cut_ends_in_the_inbox_once(imap, user, new):
    account = imap("bare").fill()
    account.put("INBOX", new.spam)
    account.relay.steps.append(Step(rb"UID STORE", hang_up))
    spamscore.sweep(account.address, home=user.home)
    account.flag(new.spam, "INBOX", "F")
    user.sweep(account)
    assert (account.where(new.spam), user.teaches(new.spam)) == (["INBOX"], "told ham")


def test_an_undo_after_a_cut_counts_each_message_once(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam)
    account.relay.steps.append(Step(rb"UID MOVE", hang_up, is_after=True))
    spamscore.sweep(account.address, home=user.home)
    assert [each.to for each in user.sweep(account, undo=True).moved] == ["INBOX"]


def test_mail_that_is_moved_back_after_a_cut_is_a_rescue(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam)
    account.relay.steps.append(Step(rb"UID MOVE", hang_up, is_after=True))
    spamscore.sweep(account.address, home=user.home)
    account.move(new.spam, "Junk", "INBOX")
    assert user.sweep(account).moved == []
    assert user.teaches(new.spam) == "told ham"


@pytest.mark.parametrize("kind", ["dovecot", "bare"])
@pytest.mark.parametrize("moment", [rb"BODY.PEEK", rb"SELECT", rb"UID (MOVE|COPY)"])
def test_another_client_may_move_mail_meanwhile(imap, user, new, kind, moment):
    account = imap(kind).fill()
    user.sweep(account)
    account.put("INBOX", new.spam, new.other_spam)
    before = account.contents()
    account.relay.steps.append(Step(moment, lambda: account.move(new.spam, "INBOX", "Archive")))
    for _ in range(2):
        spamscore.sweep(account.address, home=user.home)
    user.sweep(account)
    assert account.contents() == before
    assert (account.where(new.spam), account.where(new.other_spam)) == (["Archive"], ["Junk"])
    assert spamscore.status(user.home).told == 0


def test_mail_that_is_flagged_while_it_is_judged_stays(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam)
    account.relay.steps.append(Step(rb"SELECT", lambda: account.flag(new.spam, "INBOX", "F")))
    assert user.sweep(account).moved == []
    assert account.where(new.spam) == ["INBOX"]


def test_a_train_that_listed_the_mail_before_a_sweep_moved_it_learns_no_rescue(imap, user, new):
    account = imap().fill()
    user.train(account)
    account.put("INBOX", new.spam)
    sweep = Step(rb"BODY.PEEK", lambda: user.run("sweep", account.address), is_after=True)
    account.relay.steps.append(sweep)
    user.train(account)
    assert account.where(new.spam) == ["Junk"]
    user.train(account)
    assert user.teaches(new.spam) is None


def renumber(account, folder):
    """As when a server has lost its index: the same mail, and UIDs that mean other messages."""
    path = account.server.mail_of(account.user) / folder
    for file in [*path.glob("dovecot*"), *path.parent.glob("dovecot.list*")]:
        if not file.name.startswith("dovecot-uidvalidity"):
            file.unlink()
    for at, file in enumerate(sorted(path.glob("cur/*"), reverse=True)):
        file.rename(file.with_name(f"{1000 + at}.{file.name}"))


def test_a_new_uidvalidity_changes_no_lesson_and_moves_nothing_wrong(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.ham, new.spam)
    user.sweep(account)
    account.move(new.spam, "Junk", "INBOX")
    user.sweep(account)
    account.put("INBOX", new.other_spam)
    before = account.contents()
    account.relay.steps.append(Step(rb"SELECT", lambda: renumber(account, "")))
    assert spamscore.sweep(account.address, home=user.home).failures, "Dovecot ends that session"
    report = user.sweep(account)
    assert (len(report.moved), report.learning.run) == (1, None)
    assert account.contents() == before
    assert [account.where(raw) for raw in (new.spam, new.other_spam)] == [["INBOX"], ["Junk"]]
    renumber(account, ".Junk")
    assert user.train(account).run is None
    user.sweep(account, undo=True)
    assert account.where(new.other_spam) == ["INBOX"]


def test_uids_of_an_earlier_uidvalidity_are_looked_up_again_before_a_move(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam)

    def change_validity():
        account.relay.to_client = lambda line: line.replace(b"[UIDVALIDITY 1", b"[UIDVALIDITY 2")

    account.relay.steps.append(Step(rb"SELECT", change_validity))
    assert len(user.sweep(account).moved) == 1
    after = b"".join(account.relay.commands).partition(b"SELECT")[2]
    assert after.index(b"BODY.PEEK") < after.index(b"UID MOVE")


def fetched(account):
    lines = (line for line in account.relay.commands if b"BODY.PEEK" in line)
    found = [int(uid) for line in lines for uid in line.split()[3].split(b",")]
    account.relay.commands.clear()
    return found


def test_a_first_run_takes_the_newest_first_and_resumes_after_a_kill(imap, user, tmp_path):
    account = imap()
    local = Maildir(account.server.mail_of(account.user))
    for number in range(2400):
        raw = made_up("ham", number, text="filler " * 1000)
        local.put("INBOX", raw, flags="S", days_old=3000 - number)
    account.server.hand_over(account.user)
    with account.client() as client:
        client.select_folder("INBOX", readonly=True)
        dates = {
            uid: each[b"INTERNALDATE"]
            for uid, each in client.fetch(client.search(), ["INTERNALDATE"]).items()
        }
    account.relay.steps.append(Step(rb"BODY.PEEK", lambda: process.kill(), skipping=4))
    on_one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    process = subprocess.Popen(user.argv("train", account.address), **on_one_core)
    assert process.wait(120) == -signal.SIGKILL
    assert fetched(account) == sorted(dates, key=dates.get, reverse=True)
    assert user.train(account).learned["ham"] == 2400
    assert len(fetched(account)) < 1000
    assert not list(user.home.glob("cache/unfinished*"))
    spamscore.train(local.address, home=tmp_path / "unbroken")
    assert (user.home / "model.json").read_bytes() == (
        tmp_path / "unbroken/model.json"
    ).read_bytes()


def test_a_real_sweep_does_not_fetch_again_what_a_dry_run_has(imap, user, new):
    account = imap().fill()
    user.sweep(account, dry_run=True)
    assert len(fetched(account)) == 30
    assert user.sweep(account).learning.learned == {"spam": 15, "ham": 15}
    assert fetched(account) == []


@pytest.mark.parametrize("kind", ["dovecot", "bare"])
def test_later_runs_fetch_only_what_is_new(imap, user, new, kind):
    account = imap(kind).fill()
    user.sweep(account)
    fetched(account)
    user.sweep(account)
    assert not any(b"FETCH" in line for line in account.relay.commands)
    account.put("INBOX", new.ham)
    account.flag(made_up("ham", 1), "INBOX", "SF")
    user.sweep(account)
    assert fetched(account) == [16]


def test_a_drop_while_reading_costs_nothing(imap, user):
    account = imap().fill()
    account.relay.steps.append(Step(rb"BODY.PEEK", hang_up, is_after=True))
    report = user.train(account)
    assert (report.learned, report.problems) == ({"spam": 15, "ham": 15}, [])


def test_one_message_that_the_server_cannot_read_stops_nothing_else(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam)
    account.copies()
    min(Path(account.server.mail_of(account.user), "cur").iterdir()).chmod(0)
    done = user.run("sweep", account.address)
    assert b"/INBOX#1: unreadable" in done.stderr
    assert b"1 to Junk" in done.stdout
