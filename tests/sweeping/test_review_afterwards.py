"""What becomes of an answer after the review: corrections, `forget`, mirrors and `status`."""

import shlex
import shutil
import time

import pytest
from accounts import Maildir
from daemons import running_redis
from reviews import answer_all, asked, hang_up, named, sitting_at
from support import made_up

import spamscore

MISSED = named("missed", made_up("spam", 100))
LOST = named("lost", made_up("ham", 100))
UNSURE = b"From: new@elsewhere.example\nSubject: unsure\n\nnothing known\n"
HOMES = {MISSED: "INBOX", LOST: "Junk", UNSURE: "Unsure"}


@pytest.fixture
def account(tmp_path):
    made = Maildir(tmp_path / "Maildir").fill()
    for raw, folder in HOMES.items():
        made.put(folder, raw, flags="S")
    return made


@pytest.fixture
def mirror(account, user, tmp_path):
    shutil.copytree(account.path, tmp_path / "mirror")
    made = Maildir(tmp_path / "mirror")
    user.train(account)
    user.train(made)
    return made


def last_review(user):
    return [run["id"] for run in spamscore.status(user.home).runs if run["command"] == "review"][-1]


@pytest.mark.parametrize(
    ("moved_to", "teaches"),
    [("Archive", "told ham"), ("Lists", "told ham"), ("Trash", "told spam")],
)
@pytest.mark.parametrize("raw", HOMES, ids=HOMES.values())
def test_a_move_from_junk_to_any_kept_folder_corrects_an_answer(
    account, user, raw, moved_to, teaches
):
    with sitting_at(raw, user, account) as sitting:
        sitting.answer("spam")
    account.move(raw, "Junk", moved_to)
    user.train(account)
    assert user.teaches(raw) == teaches


def test_forgetting_a_review_restores_no_label_against_the_folder(account, user):
    with spamscore.Sitting(account.address, home=user.home) as sitting:
        answer_all(sitting, missed="spam", lost="ham", unsure="spam")
    (problem,) = user.json("forget", "--run", last_review(user))["problems"]
    assert problem.startswith("no mail was moved back: 3 ")
    user.train(account)
    assert [user.teaches(raw) for raw in HOMES] == [None] * 3
    assert [account.where(raw) for raw in HOMES] == [["Junk"], ["INBOX"], ["Junk"]]
    assert spamscore.status(user.home).problems == []
    assert "unsure" in asked(user, account)
    account.move(MISSED, "Junk", "INBOX")
    user.train(account)
    assert user.teaches(MISSED) == "told ham"


def test_forgetting_a_review_restores_what_it_did_not_move(account, user):
    with sitting_at(UNSURE, user, account) as sitting:
        sitting.answer("spam")
        sitting.undo()
        while sitting.position:
            sitting.undo()
        answer_all(sitting, missed="ham", lost="spam")
    report = spamscore.forget(runs=[last_review(user)], home=user.home)
    assert (report.forgotten, report.problems) == (2, [])
    assert [user.teaches(raw) for raw in HOMES] == ["assumed ham", "assumed spam", None]
    assert set(asked(user, account)) == {"missed", "lost", "unsure"}


@pytest.mark.parametrize("is_late", [False, True], ids=["seen before the undo", "seen after"])
@pytest.mark.parametrize(
    ("raw", "label", "filed_in"),
    [(MISSED, "spam", "Junk"), (LOST, "ham", "INBOX"), (UNSURE, "spam", "Junk")],
    ids=HOMES.values(),
)
def test_a_mirror_that_follows_an_undo_teaches_nothing(
    account, mirror, user, raw, label, filed_in, is_late
):
    before = user.teaches(raw)
    with sitting_at(raw, user, account) as sitting:
        sitting.answer(label)
        mirror.move(raw, HOMES[raw], filed_in)
        if not is_late:
            user.train(mirror)
        sitting.undo()
    assert user.train(mirror).problems == []
    assert user.teaches(raw) == before
    mirror.move(raw, filed_in, HOMES[raw])
    user.train(mirror)
    user.train(account)
    assert (user.teaches(raw), spamscore.status(user.home).told) == (before, 0)
    for each in (mirror, account):
        each.move(raw, HOMES[raw], filed_in)
        user.train(each)
    assert user.teaches(raw) == f"told {label}"


def test_days_after_an_undo_a_move_in_the_mirror_alone_teaches(account, mirror, user, monkeypatch):
    with sitting_at(MISSED, user, account) as sitting:
        sitting.answer("spam")
        sitting.undo()
    later = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    mirror.move(MISSED, "INBOX", "Junk")
    user.train(mirror)
    assert user.teaches(MISSED) == "told spam"


def test_an_undo_beside_a_mirror_leaves_sweeps_and_figures_as_they_were(account, mirror, user):
    swept = b"From: ann@one.test\nSubject: swept\n\nquite strange words\n"
    unswept = b"From: bob@two.invalid\nSubject: unswept\n\nrather odd lines\n"
    for raw in (swept, unswept):
        account.put("INBOX", raw)
        mirror.put("INBOX", raw)
        user.train(mirror)
        if raw == swept:
            user.sweep(account)
    user.train(account)
    figures = spamscore.status(user.home).last_30_days
    for raw in (swept, unswept):
        with sitting_at(raw, user, account) as sitting:
            sitting.answer("spam")
            sitting.undo()
    assert spamscore.status(user.home).last_30_days == figures
    assert [each.subject for each in user.sweep(account, undo=True).moved] == ["swept"]
    assert [each.subject for each in user.sweep(account).moved] == ["unswept"]


def test_status_names_a_review_that_was_cut_short_and_how_to_finish_it(imap, user):
    account = imap().fill()
    account.put("INBOX", MISSED, flags="S")
    with sitting_at(MISSED, user, account) as sitting:
        account.relay.to_server = lambda _: hang_up()
        sitting.answer("spam")
    account.relay.to_server = bytes
    status = spamscore.status(user.home)
    (problem,) = status.problems
    assert problem.startswith("a review was cut short")
    assert shlex.split(status.next_step["command"])[:2] == ["spamscore", "review"]
    with spamscore.Sitting(home=user.home):
        pass
    assert (account.where(MISSED), spamscore.status(user.home).problems) == (["Junk"], [])


def test_status_says_that_waiting_mail_may_teach_by_itself(account, user):
    user.train(account)
    said = " ".join(user.text("status").split())
    assert "Waiting 1 message has taught nothing yet" in said
    assert "read or 7 days old" in said


def test_a_review_works_with_its_lessons_in_redis(account, user):
    with running_redis() as server:
        user.configure(f'store = "{server.address}"\n')
        with spamscore.Sitting(account.address, home=user.home) as sitting:
            answer_all(sitting, missed="ham", lost="spam", unsure="ham")
            user.train(account)
            while sitting.position:
                sitting.undo()
            answer_all(sitting, missed="spam", lost="ham")
        assert not user.train(account).run
        assert [user.teaches(raw) for raw in HOMES] == ["told spam", "told ham", None]
        assert [account.where(raw) for raw in HOMES] == [["Junk"], ["INBOX"], ["Unsure"]]
        assert spamscore.status(user.home).problems == []
