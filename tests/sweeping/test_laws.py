"""What holds for every kind of mailbox."""

import json
import random
import subprocess

import pytest
from accounts import Maildir
from support import SAMPLE, UNSEEN_SPAM, made_up, stamped

import spamscore
from spamscore.lessons.sqlite import SqliteStore


def stored_words(home):
    store = SqliteStore(str(home / "lessons.db"))
    return dict(store.words(store.lessons()))


def test_a_message_has_one_identity_and_one_set_of_words_wherever_it_lies(anywhere, user, tmp_path):
    reference = Maildir(tmp_path / "reference").fill()
    varied = [path.read_bytes() for path in sorted(SAMPLE.glob("**/cur/[!.]*"))[::4]]
    for account in (anywhere, reference):
        account.put("Archive", *varied, flags="S")
    user.train(anywhere)
    spamscore.train(reference.address, home=tmp_path / "other")
    assert len(stored_words(user.home)) == 30 + len(varied) > 40
    assert stored_words(user.home) == stored_words(tmp_path / "other")


def test_every_command_reads_it_and_changes_nothing_in_it(anywhere, user, new):
    anywhere.put("INBOX", *(made_up("ham", number) for number in range(20, 40)), days_old=9)
    anywhere.put("Junk", *(made_up("spam", number) for number in range(20, 40)), days_old=9)
    before = anywhere.copies()
    junk = anywhere.folder_address("Junk")
    assert user.json("train", anywhere.address)["learned_as"] == {"spam": 35, "ham": 35}
    rows = [json.loads(line) for line in user.text("classify", "--json", junk).splitlines()]
    assert [row["verdict"] for row in rows] == ["spam"] * 35
    explained = user.json("explain", rows[0]["path"])
    assert (explained["bits"], explained["learned"]) == (rows[0]["bits"], "spam")
    assert user.json("evaluate", anywhere.address)["spam"] == 35
    found = user.json("campaigns", junk)
    assert len(found["outliers"]) + sum(len(each["messages"]) for each in found["campaigns"]) == 35
    assert user.json("forget", rows[0]["path"])["forgotten"] == 1
    assert user.json("forget", junk)["forgotten"] == 34
    assert user.json("train", "--spam", junk)["learned"] == 35
    assert anywhere.copies() == before


def test_learning_twice_is_learning_once_and_a_move_is_told(anywhere, user):
    user.train(anywhere)
    assert user.train(anywhere).run is None
    anywhere.move(made_up("ham", 1), "INBOX", "Junk")
    anywhere.flag(made_up("ham", 2), "INBOX", "RS")
    anywhere.put("INBOX", made_up("ham", 99), flags="S")
    assert user.train(anywhere).learned["ham"] == 1
    anywhere.delete(made_up("ham", 99), "INBOX")
    user.train(anywhere)
    taught = [user.teaches(made_up("ham", number)) for number in (0, 1, 2, 99)]
    assert taught == ["assumed ham", "told spam", "told ham", None]


def test_old_ham_that_went_to_junk_and_was_deleted_there_between_runs_is_spam(anywhere, user):
    moved, rescued = made_up("ham", 1), made_up("ham", 2)
    anywhere.put("Junk", rescued, flags="ST")  # what a client left behind, long ago
    user.train(anywhere)
    anywhere.move(moved, "INBOX", "Junk")
    anywhere.flag(moved, "Junk", "ST")
    anywhere.delete(rescued, "INBOX")
    for _ in range(2):
        user.train(anywhere)
        assert [user.teaches(moved), user.teaches(rescued)] == ["told spam", "assumed ham"]
        anywhere.put("INBOX", made_up("ham", 99))


def test_a_sweep_files_by_verdict_and_does_nothing_else(anywhere, user, new):
    anywhere.put("INBOX", new.spam, new.ham, new.unsure, days_old=1)
    anywhere.put("INBOX", made_up("ham", 50), flags="ST")
    before = anywhere.contents()
    printed = user.text("sweep", anywhere.address)
    assert anywhere.where(new.spam) == ["Junk"]
    assert anywhere.where(new.unsure) == ["Unsure"]
    assert anywhere.where(new.ham) == ["INBOX"]
    assert anywhere.contents() == before
    assert "new@elsewhere.example" in printed and "quite else" in printed
    assert "and left 1 ham in the inbox" in printed
    assert user.text("sweep", anywhere.address) == "Moved nothing.\n"


def test_our_move_is_no_lesson_and_the_users_is(anywhere, user, new):
    user.sweep(anywhere)
    anywhere.put("INBOX", new.spam, new.other_spam, new.unsure, new.ham)
    user.sweep(anywhere)
    assert user.train(anywhere).run is None
    assert [user.teaches(raw) for raw in (new.spam, new.unsure, new.ham)] == [None] * 3
    assert user.json("explain", stdin=new.spam)["at_delivery"]["verdict"] == "spam"
    anywhere.move(new.spam, "Junk", "INBOX")
    anywhere.flag(new.other_spam, "Junk", "S")
    anywhere.move(new.unsure, "Unsure", "INBOX")
    anywhere.move(new.ham, "INBOX", "Junk")
    assert user.sweep(anywhere, read_too=True).moved == []
    taught = [user.teaches(raw) for raw in (new.spam, new.other_spam, new.unsure, new.ham)]
    assert taught == ["told ham", "assumed spam", "told ham", "told spam"]


def test_a_rescue_that_is_seen_halfway_is_told_and_a_second_delivery_is_not(anywhere, user, new):
    copied, uploaded, repeated = new.spam, new.other_spam, new.third_spam
    anywhere.put("INBOX", copied, uploaded, repeated, days_old=2)
    user.sweep(anywhere)
    anywhere.copy(copied, "Junk", "INBOX")
    anywhere.put("INBOX", uploaded)
    anywhere.put("INBOX", repeated, days_old=1)
    assert user.sweep(anywhere).moved == []
    for raw in (copied, uploaded, repeated):
        anywhere.delete(raw, "Junk")
    assert user.sweep(anywhere).moved == []
    taught = [user.teaches(raw) for raw in (copied, uploaded, repeated)]
    assert taught == ["told ham", "told ham", None]


def test_what_the_user_has_touched_stays(anywhere, user, new):
    user.sweep(anywhere)
    spams = {flags: made_up("spam", 100 + at) for at, flags in enumerate(["S", "R", "F", "T"])}
    for flags, raw in spams.items():
        anywhere.put("INBOX", raw, flags=flags)
    for folder in ("INBOX", "Projects"):
        anywhere.put(folder, made_up("spam", 110))
    assert user.sweep(anywhere).moved == []
    before = anywhere.contents()
    assert len(user.sweep(anywhere, read_too=True).moved) == 1
    assert anywhere.where(spams["S"]) == ["Junk"]
    assert anywhere.contents() == before
    assert user.teaches(spams["S"]) is None, "it was read before we moved it"


def test_a_dry_run_lists_what_a_real_one_moves_and_learns_nothing(anywhere, user, new):
    anywhere.put("INBOX", new.spam, new.ham, new.unsure)
    before = anywhere.copies()
    listed = user.json("sweep", anywhere.address, "--dry-run")["moved"]
    assert anywhere.copies() == before
    assert not {"lessons.db", "model.json"} & {path.name for path in user.home.iterdir()}
    moved = user.json("sweep", anywhere.address)["moved"]
    assert len(moved) == 2
    assert [each | {"to": ""} for each in listed] == [each | {"to": ""} for each in moved]


def test_undo_puts_back_one_sweep_at_a_time_and_teaches_nothing(anywhere, user, new):
    anywhere.put("INBOX", new.third_spam)
    user.sweep(anywhere)
    anywhere.put("INBOX", new.spam, new.other_spam, new.unsure)
    user.sweep(anywhere)
    anywhere.flag(new.spam, "Junk", "S")
    anywhere.move(new.other_spam, "Junk", "Trash")
    user.sweep(anywhere)
    assert user.teaches(new.spam) == "assumed spam"
    before = anywhere.contents()
    assert "Would put back 2" in user.text("sweep", "--undo", "--dry-run")
    assert "Put back 2" in user.text("sweep", "--undo")
    places = [anywhere.where(raw) for raw in (new.spam, new.unsure, new.other_spam, new.third_spam)]
    assert places == [["INBOX"], ["INBOX"], ["Trash"], ["Junk"]]
    assert user.sweep(anywhere, read_too=True).moved == []
    assert [user.teaches(new.spam), user.teaches(new.unsure)] == [None, None]
    assert len(user.sweep(anywhere, undo=True).moved) == 1
    assert user.sweep(anywhere, undo=True).undone is None
    assert anywhere.contents() == before


def test_an_inbox_that_is_already_full_is_cleaned_though_it_was_learned(anywhere, user):
    anywhere.put("Junk", *(made_up("spam", number) for number in range(20, 50)), flags="S")
    spams = [made_up("spam", number) for number in range(100, 106)]
    anywhere.put("INBOX", *spams, *(made_up("ham", at) for at in range(100, 110)), days_old=60)
    user.train(anywhere)
    assert user.teaches(spams[0]) == "assumed ham"
    report = user.sweep(anywhere)
    assert {each.sender.partition("@")[2] for each in report.moved} == {"spam.example"}
    assert len(report.moved) == 6
    assert {user.teaches(raw) for raw in spams} == {None}, "the user has not seen them in Junk"
    assert report.learning.header["ham"] == 25
    user.sweep(anywhere, undo=True)
    assert {user.teaches(raw) for raw in spams} == {"assumed ham"}


def test_so_is_one_that_holds_far_more_spam_than_junk_does(user, tmp_path):
    account = Maildir(tmp_path / "Maildir").fill()
    account.put("INBOX", *(made_up("spam", number) for number in range(100, 300)), days_old=60)
    account.put("INBOX", *(made_up("ham", number) for number in range(100, 120)), days_old=60)
    report = user.sweep(account)
    assert (len(report.moved), report.left) == (200, {"ham": 20})


def test_a_stamp_that_the_sender_wrote_decides_nothing(anywhere, user, new):
    anywhere.put("INBOX", stamped("ham", new.spam), stamped("spam", new.ham))
    user.sweep(anywhere, unsure=False)
    assert anywhere.where(stamped("ham", new.spam)) == ["Junk"]
    assert anywhere.where(stamped("spam", new.ham)) == ["INBOX"]


def test_unsure_mail_can_be_left_and_then_teaches_nothing(anywhere, user, new):
    anywhere.put("INBOX", new.unsure)
    assert user.json("sweep", anywhere.address, "--no-unsure")["left"] == {"unsure": 1}
    assert user.sweep(anywhere).moved == []
    anywhere.flag(new.unsure, "INBOX", "S")
    user.sweep(anywhere)
    assert user.teaches(new.unsure) is None


def test_sensors_count(anywhere, user, new):
    user.configure('[sensors.odd]\nsubject = "quite else"\nbits = 30\n')
    anywhere.put("INBOX", new.unsure)
    assert user.sweep(anywhere).problems == []
    assert anywhere.where(new.unsure) == ["Junk"]


def test_two_sweeps_and_a_train_at_once_move_each_message_once(anywhere, user):
    user.train(anywhere)
    spams = [made_up("spam", number) for number in range(100, 120)]
    anywhere.put("INBOX", *spams, spams[0])
    before = anywhere.contents()
    runs = [
        subprocess.Popen(user.argv(command, anywhere.address, "--json"), stdout=subprocess.PIPE)
        for command in ("sweep", "train", "sweep")
    ]
    reports = [json.loads(run.communicate(timeout=120)[0]) for run in runs]
    assert sorted(len(report["moved"]) for report in reports[::2]) == [0, 20]
    assert anywhere.contents() == before
    assert anywhere.where(spams[0]) == ["Junk", "Junk"]
    user.train(anywhere)
    assert spamscore.status(user.home).told == 0


@pytest.mark.parametrize("seed", range(2))
def test_whatever_the_user_does_between_sweeps_they_only_move(anywhere, user, seed):
    chance = random.Random(seed)
    touched = set()
    for day in range(5):
        labels = chance.choices(["spam", "ham"], k=3)
        anywhere.put(
            "INBOX", *(made_up(each, 100 + 3 * day + at) for at, each in enumerate(labels))
        )
        before = anywhere.contents()
        stay = {raw: anywhere.where(raw) for raw in touched}
        user.sweep(anywhere, read_too=chance.random() < 0.5)
        assert anywhere.contents() == before
        assert {raw: anywhere.where(raw) for raw in touched} == stay
        for copy in chance.sample([each for each in anywhere.copies() if not each.flags], 2):
            target = chance.choice(
                [each for each in ("INBOX", "Junk", "Trash") if each != copy.folder]
            )
            anywhere.move(copy.raw, copy.folder, target)
            touched.add(copy.raw)


def test_with_too_few_lessons_it_moves_nothing_and_says_what_it_needs(user, tmp_path, new):
    account = Maildir(tmp_path / "Maildir")
    assert b"it takes 10 spams" in user.run("sweep", account.address).stderr
    account.put("INBOX", new.spam, UNSEEN_SPAM)
    for each in (0, 5):
        account.fill(each)
        for _ in range(2):
            assert b"it takes 10 spams" in user.run("sweep", account.address).stderr
        assert account.where(new.spam) == ["INBOX"]
    account.fill()
    user.sweep(account)
    assert account.where(new.spam) == ["Junk"]
