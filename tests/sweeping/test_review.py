"""What a review asks, and what answers do, in every kind of mailbox."""

import json
import shutil

import pytest
from accounts import Maildir
from reviews import answer_all, asked, hang_up, named, sitting_at
from support import SAMPLE, made_up

import spamscore

MISSED = named("missed", made_up("spam", 100))
LOST = named("lost", made_up("ham", 100))
UNSURE = b"From: new@elsewhere.example\nSubject: unsure\n\nnothing known\n"


@pytest.fixture
def maildir(tmp_path):
    return Maildir(tmp_path / "Maildir").fill()


def untidy(account):
    account.put("INBOX", MISSED, flags="S")
    account.put("Junk", LOST, days_old=30)
    account.put("Unsure", UNSURE)
    return account


def state(user, account, raw):
    return user.teaches(raw), account.where(raw)


def test_it_lists_each_kind_of_doubt_and_changes_no_mail(anywhere, user):
    before = untidy(anywhere).copies()
    questions = user.json("review", anywhere.address)["questions"]
    assert {it["subject"]: it["kind"] for it in questions if it["kind"] != "close call"} == {
        "lost": "ham in junk",
        "missed": "doubted",
        "unsure": "unsure",
    }
    assert questions[0]["subject"] == "lost"
    verdicts = {each["subject"]: each["tally"]["verdict"] for each in questions}
    assert (verdicts["lost"], verdicts["missed"]) == ("ham", "spam")  # not their own labels
    listed = user.text("review", anywhere.address, stdin=b"sss")
    assert all(f"Path:    {each['path']}\n" in listed for each in questions)
    assert anywhere.copies() == before
    assert spamscore.status(user.home).told == 0


def test_answers_are_told_and_filed_for_good(anywhere, user):
    before = untidy(anywhere).contents()
    with spamscore.Sitting(anywhere.address, home=user.home) as sitting:
        for filed in answer_all(sitting, missed="spam", lost="ham", unsure="ham"):
            assert filed.has_moved and not filed.problem
    (run,) = (each for each in spamscore.status(user.home).runs if each["command"] == "review")
    assert run["learned"] == 3
    assert spamscore.Classifier(user.home).model.ham == 17
    for later in (user.train, lambda it: user.sweep(it, read_too=True), user.train):
        assert not getattr(later(anywhere), "run", None)
        assert state(user, anywhere, MISSED) == ("told spam", ["Junk"])
        assert state(user, anywhere, LOST) == ("told ham", ["INBOX"])
        assert state(user, anywhere, UNSURE) == ("told ham", ["INBOX"])
    assert user.sweep(anywhere, undo=True).undone is None
    assert anywhere.contents() == before
    assert asked(user, anywhere) == []


@pytest.mark.parametrize("trains_between", [False, True])
def test_undo_restores_the_lesson_and_the_folder(anywhere, user, trains_between):
    before = untidy(anywhere).contents()
    with spamscore.Sitting(anywhere.address, home=user.home) as sitting:
        states = [state(user, anywhere, raw) for raw in (MISSED, LOST, UNSURE)]
        answer_all(sitting, missed="spam", lost="ham", unsure="spam")
        if trains_between:
            user.train(anywhere)
        while sitting.position:
            sitting.undo()
    report = user.train(anywhere)
    assert (report.run, report.problems) == (None, [])
    assert (report.header["spam"], report.header["ham"]) == (16, 16)
    assert [state(user, anywhere, raw) for raw in (MISSED, LOST, UNSURE)] == states
    assert anywhere.contents() == before
    assert set(asked(user, anywhere)) == {"missed", "lost", "unsure"}


def test_an_answer_can_be_changed_after_an_undo(anywhere, user):
    with sitting_at(UNSURE, user, untidy(anywhere)) as sitting:
        sitting.answer("spam")
        sitting.undo()
        sitting.answer("ham")
    assert "review  2 learned, 1 taken back" in user.text("status")
    user.train(anywhere)
    assert state(user, anywhere, UNSURE) == ("told ham", ["INBOX"])


def test_a_later_move_by_hand_still_corrects_an_answer(anywhere, user):
    with sitting_at(MISSED, user, untidy(anywhere)) as sitting:
        sitting.answer("spam")
    anywhere.move(MISSED, "Junk", "INBOX")
    user.train(anywhere)
    assert user.teaches(MISSED) == "told ham"


def test_ham_stays_in_an_archive_and_spam_returns_there_when_undone(anywhere, user):
    anywhere.put("Archive", MISSED, flags="S")
    with sitting_at(MISSED, user, anywhere) as sitting:
        assert sitting.answer("spam").folder.endswith("Junk")
        assert sitting.undo().folder.endswith("Archive")
        assert not sitting.answer("ham").has_moved
    user.train(anywhere)
    assert state(user, anywhere, MISSED) == ("told ham", ["Archive"])


def test_undoing_an_answer_gives_the_message_back_to_its_sweep(anywhere, user):
    anywhere.put("INBOX", UNSURE)
    user.sweep(anywhere)
    with sitting_at(UNSURE, user, anywhere) as sitting:
        sitting.answer("spam")
        sitting.undo()
    assert len(user.sweep(anywhere, undo=True).moved) == 1
    assert state(user, anywhere, UNSURE) == (None, ["INBOX"])


@pytest.mark.parametrize("kind", ["maildir", "dovecot", "bare"])
def test_a_first_answer_makes_junk_in_an_account_with_no_spam(kind, imap, user, tmp_path):
    account = Maildir(tmp_path / "Maildir") if kind == "maildir" else imap(kind)
    account.put("INBOX", *(made_up("ham", number) for number in range(5)), flags="S")
    offer = b"From: shop@offers.example\nSubject: cheap pills\n\nclaim your prize\n"
    account.put("INBOX", offer, UNSURE)
    with spamscore.Sitting(account.address, home=user.home) as sitting:
        assert [each.kind for each in sitting.review.questions] == ["waiting"] * 2
        assert all(sitting.answer("spam").has_moved for _ in range(2))
    assert state(user, account, offer) == state(user, account, UNSURE) == ("told spam", ["Junk"])


def test_a_message_in_two_folders_is_learned_and_left(maildir, user):
    untidy(maildir).put("Archive", MISSED, flags="S")
    with sitting_at(MISSED, user, maildir) as sitting:
        assert "more than one folder" in sitting.answer("spam").problem
    user.train(maildir)
    assert state(user, maildir, MISSED) == ("told spam", ["Archive", "INBOX"])


def test_mail_in_an_mbox_is_learned_and_left(user, tmp_path):
    def mbox(raws):
        return b"".join(b"From a@b Thu Jan  1 00:00:00 2025\n" + raw + b"\n" for raw in raws)

    inbox = mbox([MISSED, *(made_up("ham", number) for number in range(15))])
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail/INBOX").write_bytes(inbox)
    (tmp_path / "mail/Junk").write_bytes(mbox(made_up("spam", number) for number in range(15)))
    with spamscore.Sitting(tmp_path / "mail", home=user.home) as sitting:
        (filed,) = answer_all(sitting, missed="spam")
    assert "can be filed" in filed.problem
    spamscore.train(tmp_path / "mail", home=user.home)
    assert spamscore.status(user.home).told == 1
    assert (tmp_path / "mail/INBOX").read_bytes() == inbox


def test_of_two_synced_accounts_only_one_is_filed(maildir, user, tmp_path):
    shutil.copytree(untidy(maildir).path, tmp_path / "mirror")
    mirror = Maildir(tmp_path / "mirror")
    with sitting_at(MISSED, user, maildir, mirror) as sitting:
        sitting.answer("spam")
    assert (maildir.where(MISSED), mirror.where(MISSED)) == (["Junk"], ["INBOX"])
    assert spamscore.train([maildir.address, mirror.address], home=user.home).problems == []
    assert user.teaches(MISSED) == "told spam"


def test_one_campaign_takes_one_question(maildir, user):
    letter = "Subject: parcel {0}\n\nyour parcel waits at our depot, pay its customs fee, ref{0}\n"
    campaign = [f"From: a{n}@b{n}.example\n{letter.format(n)}".encode() for n in range(30)]
    untidy(maildir).put("Unsure", *campaign)
    subjects = asked(user, maildir)
    assert sum(each.startswith("parcel") for each in subjects) == 1
    assert set(subjects) >= {"missed", "lost", "unsure"}


def test_what_was_skipped_comes_last_next_time(maildir, user):
    with spamscore.Sitting(untidy(maildir).address, home=user.home) as sitting:
        skipped = sitting.question.subject
        sitting.skip()
    assert asked(user, maildir)[-1] == skipped


def test_a_tidy_account_has_no_questions(maildir, user):
    assert user.text("review", maildir.address) == "No message needs an answer.\n"


def test_the_sample_can_be_reviewed_under_another_method(fresh):
    fresh.run("train", SAMPLE, "--method", "bernoulli")
    assert len(fresh.json("review", "--count", 2)["questions"]) == 2


def test_with_no_account_it_takes_those_that_this_home_has_scanned(anywhere, user):
    assert b"give an account" in user.run("review", code=1).stderr
    user.train(untidy(anywhere))
    assert set(asked(user)) == {"missed", "lost", "unsure"}


def test_a_backup_cannot_choose_the_account(anywhere, user, tmp_path):
    user.train(untidy(anywhere))
    spamscore.backup(tmp_path / "backup", home=user.home)
    spamscore.restore(tmp_path / "backup", home=tmp_path / "other")
    with pytest.raises(spamscore.SpamscoreError, match="give an account"):
        spamscore.review(home=tmp_path / "other")


def test_an_account_that_fails_does_not_stop_the_others(maildir, user, tmp_path):
    done = user.run("review", "--json", tmp_path / "missing", untidy(maildir).address, code=1)
    assert json.loads(done.stdout)["questions"][0]["subject"] == "lost"
    assert done.stderr.count(b"missing") == 1


def test_a_server_that_keeps_moved_copies_as_deleted_misleads_no_later_run(imap, user):
    account = untidy(imap(settings="imap_capability = IMAP4rev1\n").fill())
    with sitting_at(LOST, user, account) as sitting:
        sitting.answer("ham")
        sitting.undo()
        assert sitting.answer("ham").has_moved
    live = [each.folder for each in account.copies() if each.raw == LOST and "T" not in each.flags]
    assert live == ["INBOX"]
    with account.at(LOST, "INBOX") as (client, _):
        client.delete_messages(client.search(["SUBJECT", "lost"]))
    user.train(account)
    assert user.teaches(LOST) == "told ham"


def test_all_mail_is_no_second_folder_and_is_never_moved_from(imap, user):
    account = untidy(imap().fill())
    archived = named("archived", made_up("spam", 101))
    account.put("All Mail", MISSED, archived, flags="S")
    with sitting_at(MISSED, user, account) as sitting:
        assert sitting.answer("spam").has_moved
    with sitting_at(archived, user, account) as sitting:
        assert "All Mail" in sitting.answer("spam").problem
    user.train(account)
    assert state(user, account, MISSED) == ("told spam", ["All Mail", "Junk"])
    assert state(user, account, archived) == ("told spam", ["All Mail"])


def test_an_answer_that_was_cut_short_survives_a_backup_with_its_sweep(imap, user, tmp_path):
    account = imap().fill()
    account.put("INBOX", UNSURE)
    user.sweep(account)
    swept = user.lesson(UNSURE).swept
    with sitting_at(UNSURE, user, account) as sitting:
        account.relay.to_server = lambda _: hang_up()
        sitting.answer("ham")
    account.relay.to_server = bytes
    spamscore.backup(tmp_path / "backup", home=user.home)
    shutil.rmtree(user.home)
    spamscore.restore(tmp_path / "backup", home=user.home)
    user.sweep(account)
    assert state(user, account, UNSURE) == ("told ham", ["INBOX"])
    assert user.lesson(UNSURE).swept == swept
