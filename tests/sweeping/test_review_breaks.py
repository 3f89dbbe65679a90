"""Dropped connections, kills, other clients and other runs, while a person answers."""

import os
import subprocess
import sys

import pytest
from accounts import Maildir
from reviews import hang_up, named, sitting_at
from support import ROOT, made_up

import spamscore
from bench.relay import Step
from spamscore.config.settings import Config
from spamscore.files.lock import Lock
from spamscore.home import Home
from spamscore.learn.training import Training
from spamscore.lessons.open_store import open_store
from spamscore.mailboxes.opening import Opener

MISSED = named("missed", made_up("spam", 100))
STEPS_OF_A_MOVE = [
    ("dovecot", rb"SELECT"),
    ("dovecot", rb"UID MOVE"),
    ("bare", rb"UID COPY"),
    ("bare", rb"UID STORE"),
    ("bare", rb"UID EXPUNGE"),
]


def with_missed(account, flags="S"):
    account.put("INBOX", MISSED, flags=flags)
    return account


def settled(user, account):
    user.train(account)
    user.sweep(account)
    return user.teaches(MISSED), account.where(MISSED)


@pytest.mark.parametrize("is_after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize(("kind", "command"), STEPS_OF_A_MOVE)
def test_a_cut_at_any_step_of_an_answer_or_its_undo_is_mended(imap, user, kind, command, is_after):
    account = with_missed(imap(kind).fill())
    before = account.contents()
    with sitting_at(MISSED, user, account) as sitting:
        account.relay.steps.append(Step(command, hang_up, is_after=is_after))
        assert sitting.answer("spam").has_moved
        assert (user.teaches(MISSED), account.where(MISSED)) == ("told spam", ["Junk"])
        account.relay.steps.append(Step(command, hang_up, is_after=is_after))
        assert sitting.undo().has_moved
    assert all(step.was_taken for step in account.relay.steps)
    assert settled(user, account) == ("assumed ham", ["INBOX"])
    assert account.contents() == before


def test_a_connection_that_dropped_during_a_long_thought_is_made_again(imap, user):
    account = with_missed(imap().fill())
    with sitting_at(MISSED, user, account) as sitting:
        for act in (lambda: sitting.answer("spam"), sitting.undo, lambda: sitting.answer("ham")):
            account.relay.hang_up()
            assert not act().problem
    assert settled(user, account) == ("told ham", ["INBOX"])


@pytest.mark.parametrize("finisher", ["sweep", "review"])
def test_an_answer_outlasts_a_server_that_stays_away(imap, user, finisher):
    account = with_missed(imap().fill())
    with sitting_at(MISSED, user, account) as sitting:
        account.relay.to_server = lambda _: hang_up()
        assert "next review or sweep" in sitting.answer("spam").problem
        with pytest.raises(spamscore.SpamscoreError):
            sitting.undo()
    account.relay.to_server = bytes
    user.train(account)
    assert (user.teaches(MISSED), account.where(MISSED)) == ("told spam", ["INBOX"])
    if finisher == "sweep":
        assert user.sweep(account).moved == []
    else:
        with spamscore.Sitting(home=user.home) as sitting:
            assert not sitting.question
    assert account.where(MISSED) == ["Junk"]
    assert settled(user, account) == ("told spam", ["Junk"])


def test_a_move_that_the_server_refuses_keeps_the_answer_and_holds_nothing_up(imap, user):
    account = with_missed(imap().fill())
    with sitting_at(MISSED, user, account) as sitting:
        account.relay.to_server = lambda line: line.replace(b"UID MOVE", b"UID MOVX")
        assert "cannot move mail" in sitting.answer("spam").problem
        assert "cut short" not in user.text("status")
    assert settled(user, account) == ("told spam", ["INBOX"])


_ANSWER_AND_UNDO = """
import sys, sitecustomize, spamscore
sitting = spamscore.Sitting(home=sys.argv[1])
sitecustomize.kill_at_step(int(sys.argv[2]))
sitting.answer("spam")
print("answered", flush=True)
sitting.undo()
"""


def test_a_kill_at_any_write_leaves_the_lesson_and_the_folder_in_step(user, tmp_path):
    account = Maildir(tmp_path / "Maildir").fill()
    hooks = {"PYTHONPATH": str(ROOT / "tests/learning/hooks")}
    outcomes = set()
    for step in range(1, 100):
        with_missed(account)
        user.train(account)
        before = account.contents()
        done = subprocess.run(
            [sys.executable, "-c", _ANSWER_AND_UNDO, user.home, str(step)],
            env=os.environ | hooks,
            capture_output=True,
        )
        assert not done.stderr
        teaches, (folder,) = settled(user, account)
        assert (teaches, folder) in (("told spam", "Junk"), ("assumed ham", "INBOX"))
        assert account.contents() == before
        outcomes.add((bool(done.stdout), folder))
        if not done.returncode:
            break
        account.delete(MISSED, folder)
        for name in ("lessons.db", "model.json"):
            (user.home / name).unlink()
    assert len(outcomes) == 4  # the answer and its undoing were each both missed and made


@pytest.mark.parametrize("undoes", [False, True])
def test_a_scan_that_listed_the_message_before_it_moved_reverses_nothing(anywhere, user, undoes):
    home = Home(user.home)
    config = Config(home.config)
    with sitting_at(MISSED, user, with_missed(anywhere)) as sitting, Opener(home, config) as opener:
        if undoes:
            sitting.answer("spam")
        training = Training(home, config, [opener.account(anywhere.address)])
        scan = training.scan(resumes_in=home)
        sitting.undo() if undoes else sitting.answer("spam")
        with open_store(home, config, create=True) as store:
            assert not training.store(scan, store).plan.changes
    expected = ("assumed ham", ["INBOX"]) if undoes else ("told spam", ["Junk"])
    assert settled(user, anywhere) == expected


def test_a_sweep_in_the_middle_of_a_move_neither_waits_nor_joins_in(imap, user):
    account = with_missed(imap("bare").fill())
    before = account.contents()
    with sitting_at(MISSED, user, account) as sitting:
        sweeps = Step(rb"UID COPY", lambda: user.run("sweep", account.address))
        account.relay.steps.append(sweeps)
        assert sitting.answer("spam").has_moved
    assert sweeps.was_taken
    assert sum(b"UID COPY" in line for line in account.relay.commands) == 1
    assert account.contents() == before


def test_an_answer_waits_for_no_refit_and_no_sweep(anywhere, user):
    home = Home(user.home)
    with sitting_at(MISSED, user, with_missed(anywhere)) as sitting:
        model = (user.home / "model.json").read_bytes()
        with Lock(home.lock("refit"), wait=False), Lock(home.lock("sweep"), wait=False):
            assert sitting.answer("spam").has_moved
            assert sitting.undo().has_moved
            sitting.answer("spam")
        assert (user.home / "model.json").read_bytes() == model
    assert (user.home / "model.json").read_bytes() != model


@pytest.mark.parametrize(
    ("label", "moved_to", "ends_in"),
    [("ham", "Junk", "INBOX"), ("spam", "Archive", "Junk"), ("spam", "Junk", "Junk")],
)
def test_an_answer_outranks_a_move_that_was_made_while_it_was_asked(
    anywhere, user, label, moved_to, ends_in
):
    with sitting_at(MISSED, user, with_missed(anywhere)) as sitting:
        anywhere.move(MISSED, "INBOX", moved_to)
        assert sitting.answer(label).folder.endswith(ends_in)
    assert settled(user, anywhere) == (f"told {label}", [ends_in])


def test_a_message_that_was_flagged_meanwhile_is_filed_with_its_flags(anywhere, user):
    with sitting_at(MISSED, user, with_missed(anywhere)) as sitting:
        anywhere.flag(MISSED, "INBOX", "FS")
        before = anywhere.contents()
        assert sitting.answer("spam").has_moved
    assert settled(user, anywhere) == ("told spam", ["Junk"])
    assert anywhere.contents() == before


def test_a_message_that_a_sweep_filed_meanwhile_is_found(anywhere, user):
    anywhere.put("INBOX", MISSED, days_old=30)
    with sitting_at(MISSED, user, anywhere) as sitting:
        assert len(user.sweep(anywhere).moved) == 1
        assert sitting.answer("ham").has_moved
    assert settled(user, anywhere) == ("told ham", ["INBOX"])


def test_a_message_that_was_deleted_meanwhile_still_teaches(anywhere, user):
    with sitting_at(MISSED, user, with_missed(anywhere)) as sitting:
        anywhere.delete(MISSED, "INBOX")
        assert "deleted" in sitting.answer("spam").problem
    assert settled(user, anywhere) == ("told spam", [])


def test_a_message_that_was_forgotten_meanwhile_is_left_alone(user, tmp_path):
    account = with_missed(Maildir(tmp_path / "Maildir").fill())
    with sitting_at(MISSED, user, account) as sitting:
        spamscore.forget(sitting.question.path, home=user.home)
        assert sitting.answer("spam").is_forgotten
        assert sitting.answers == []
    assert settled(user, account) == (None, ["INBOX"])


def test_undo_leaves_a_message_that_the_user_has_moved_since(anywhere, user):
    with sitting_at(MISSED, user, with_missed(anywhere)) as sitting:
        sitting.answer("spam")
        anywhere.move(MISSED, "Junk", "Archive")
        assert not sitting.undo().has_moved
    assert settled(user, anywhere)[1] == ["Archive"]


def test_a_second_review_is_refused_but_a_list_is_not(user, tmp_path):
    with sitting_at(MISSED, user, with_missed(Maildir(tmp_path / "Maildir").fill())):
        with pytest.raises(spamscore.SpamscoreError, match="another review"):
            spamscore.Sitting(home=user.home)
        assert len(spamscore.review(home=user.home).questions) == 1


def test_a_move_by_a_client_that_leaves_a_deleted_copy_is_noticed(imap, user):
    account = with_missed(imap().fill())
    with sitting_at(MISSED, user, account) as sitting:
        account.copy(MISSED, "INBOX", "Junk")
        account.flag(MISSED, "INBOX", "ST")
        assert sitting.answer("ham").has_moved
    assert settled(user, account) == ("told ham", ["INBOX", "INBOX"])
