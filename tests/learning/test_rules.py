"""The table of rules in docs/learning.md, row by row."""

import shutil

import pytest
from support import made_up, maildir, stamped

import spamscore

INBOX = ""


def message(verdict, number=99, label="ham"):
    raw = made_up(label, number)
    return stamped(verdict, raw) if verdict else raw


def newsletter(number, verdict="unsure"):
    raw = made_up("spam", 24 * 7 * number, text="allotment weekly seedlings compost")
    raw = raw.replace(b"From: sender0@spam.example", b"From: news@allotment.example")
    return stamped(verdict, raw) if verdict else raw


@pytest.mark.parametrize("chance", ["read", "a week old"])
@pytest.mark.parametrize(
    ("verdict", "reads_like", "folder", "label"),
    [
        ("ham", "ham", INBOX, "ham"),
        (None, "ham", INBOX, "ham"),
        ("spam", "spam", ".Junk", "spam"),
        (None, "spam", ".Junk", "spam"),
        ("unsure", "spam", INBOX, None),
        ("spam", "spam", INBOX, None),
        (None, "spam", INBOX, None),
        ("unsure", "ham", ".Unsure", None),
    ],
)
def test_new_mail_waits_and_then_teaches_only_what_its_verdict_allows(
    mail, chance, verdict, reads_like, folder, label
):
    raw = message(verdict, label=reads_like)
    file = mail.put(folder, raw, flags=None, days_old=6.9)
    assert (mail.cron().waiting, mail.label(raw)) == (1, None)
    mail.flag(file, "S") if chance == "read" else mail.age(file, 7.1)
    assert (mail.cron().waiting, mail.label(raw)) == (0 if label else 1, label)
    assert not mail.is_told(raw)


def test_a_fresh_copy_of_old_unread_mail_is_learned_at_once(fresh, tmp_path):
    maildir(tmp_path / "copy", [made_up("ham", number) for number in range(3)], flags="")
    assert fresh.json("train", tmp_path / "copy")["learned"] == 3


@pytest.mark.parametrize(
    ("verdict", "first", "then", "label"),
    [
        ("ham", INBOX, ".Junk", "spam"),
        ("unsure", ".Unsure", ".Junk", "spam"),
        ("unsure", ".Unsure", INBOX, "ham"),
        ("spam", ".Junk", INBOX, "ham"),
        ("spam", ".Junk", ".Archive", "ham"),
        ("spam", INBOX, ".Junk", "spam"),
        (None, INBOX, ".Junk", "spam"),
    ],
)
def test_a_move_into_or_out_of_junk_or_unsure_is_told_at_once(mail, verdict, first, then, label):
    raw = message(verdict)
    file = mail.put(first, raw, flags=None)
    mail.cron()
    mail.move(file, then)
    mail.cron()
    assert (mail.label(raw), mail.is_told(raw)) == (label, True)


def test_a_move_into_unsure_takes_the_label_away(mail):
    file = mail.move(mail.first(INBOX), ".Unsure")
    assert (mail.cron().taken_back, mail.label(file.read_bytes())) == (1, None)


def test_a_move_by_way_of_trash_still_counts(mail):
    file = mail.move(mail.first(".Junk"), ".Trash")
    mail.cron()
    file = mail.move(file, INBOX)
    mail.cron()
    assert mail.label(file.read_bytes()) == "ham"


def test_missed_spam_that_was_junked_between_two_scans_is_told(mail):
    by_hand, by_another_filter = message("ham", 50), message("ham", 51)
    mail.put(".Junk", by_hand, flags="")
    mail.put(".Junk", by_another_filter, flags=None)
    mail.cron()
    assert (mail.label(by_hand), mail.is_told(by_hand)) == ("spam", True)
    assert mail.label(by_another_filter) is None


@pytest.mark.parametrize(("others_lie_in", "label"), [(".Junk", "ham"), (INBOX, None)])
def test_a_spam_stamp_in_the_inbox_is_a_rescue_only_if_a_recipe_files_spam(
    mail, others_lie_in, label
):
    for number in range(50, 54):
        mail.put(others_lie_in, message("spam", number, "spam"), flags=None, days_old=1)
    mail.put(INBOX, raw := message("spam"))
    mail.cron()
    assert mail.label(raw) == label


@pytest.mark.parametrize("flags", ["RS", "F"])
@pytest.mark.parametrize(
    ("verdict", "folder"), [("unsure", INBOX), ("spam", INBOX), ("spam", ".Junk"), ("ham", INBOX)]
)
def test_answering_or_flagging_tells_that_it_is_ham(mail, flags, verdict, folder):
    file = mail.put(folder, raw := message(verdict), flags=None)
    mail.cron()
    file = mail.flag(file, flags)
    mail.cron()
    mail.move(file, ".Trash")
    mail.cron()
    assert (mail.label(raw), mail.is_told(raw)) == ("ham", True)


def test_a_fraud_that_was_answered_and_then_junked_is_spam(mail):
    mail.put(".Junk", raw := message("ham"), flags="RS")
    mail.cron()
    assert mail.label(raw) == "spam"


@pytest.mark.parametrize("how", ["trashed", "deleted", "flagged as deleted"])
@pytest.mark.parametrize(("days_old", "label"), [(13.9, None), (14.1, "ham")])
def test_assumed_ham_is_taken_back_if_it_is_soon_thrown_away(mail, how, days_old, label):
    model = (mail.command.home / "model.json").read_bytes()
    file = mail.put(INBOX, raw := message("ham"), days_old=days_old)
    assert mail.cron().learned["ham"] == 1
    {
        "trashed": lambda: mail.move(file, ".Trash"),
        "deleted": file.unlink,
        "flagged as deleted": lambda: mail.flag(file, "ST"),
    }[how]()
    report = mail.cron()
    assert (report.taken_back, mail.label(raw)) == (0 if label else 1, label)
    assert ((mail.command.home / "model.json").read_bytes() == model) == (label is None)


def test_what_was_taken_back_returns_from_trash_and_by_undo(mail):
    file = mail.put(INBOX, raw := message("ham"))
    mail.cron()
    for folder, label in ((".Trash", None), (INBOX, "ham"), (".Trash", None)):
        file = mail.move(file, folder)
        run = mail.cron().run
        assert mail.label(raw) == label
    spamscore.forget(runs=[run], home=mail.command.home)
    assert (mail.cron().run, mail.label(raw)) == (None, "ham")


@pytest.mark.parametrize("how", ["trashed unseen", "deleted once seen"])
def test_someone_who_deletes_all_they_read_still_gets_ham_lessons(mail, how):
    ham = [message("ham", number) for number in range(100, 150)]
    unsure = [message("unsure", number, "spam") for number in range(100, 110)]
    files = [mail.put(".Trash" if "trashed" in how else INBOX, raw) for raw in ham + unsure]
    mail.cron()
    for file in files:
        file.unlink()
    mail.cron()
    assert mail.counts() == {"spam": 15, "ham": 65}


def test_an_account_with_nothing_but_junk_and_trash_gives_ham(fresh, tmp_path):
    maildir(tmp_path / "mail")
    maildir(tmp_path / "mail/.Junk", [made_up("spam", number) for number in range(15)])
    maildir(tmp_path / "mail/.Trash", [made_up("ham", number) for number in range(25)])
    assert fresh.json("train", tmp_path / "mail")["learned_as"] == {"spam": 15, "ham": 25}


def test_trashing_much_missed_spam_is_not_taken_for_deleting_everything(mail):
    for number in range(100, 160):
        mail.put(".Trash", message("unsure" if number % 4 else "ham", number, "spam"))
    mail.cron()
    assert mail.counts() == {"spam": 15, "ham": 15}


def test_emptying_junk_early_teaches_what_was_waiting_there(mail):
    file = mail.put(".Junk", raw := message("spam", label="spam"), flags=None)
    mail.cron()
    file.unlink()
    mail.cron()
    assert (mail.label(raw), mail.is_told(raw)) == ("spam", False)


def test_mail_that_went_without_teaching_is_erased_after_a_month(mail):
    file = mail.put(INBOX, stamped("unsure", made_up("spam", 99, text="xylophonic")), days_old=31)
    mail.cron()
    assert b"xylophonic" in (mail.command.home / "lessons.db").read_bytes()
    file.unlink()
    mail.cron()
    assert b"xylophonic" not in (mail.command.home / "lessons.db").read_bytes()


@pytest.mark.parametrize("folder", [INBOX, ".Unsure"])
def test_a_newsletter_that_is_read_and_kept_gets_out_of_unsure(mail, folder):
    def next_verdict():
        return spamscore.Classifier(mail.command.home).tally(newsletter(9, None)).verdict

    assert next_verdict() != "ham"
    for week in range(6):
        mail.put(folder, newsletter(week), days_old=7 * (6 - week))
        assert mail.cron().learned["ham"] == [0, 0, 3, 1, 1, 1][week]
    assert next_verdict() == "ham"


@pytest.mark.parametrize("against", ["unread", "one was junked"])
def test_a_sender_is_no_regular_by_persistence_alone(mail, against):
    if against == "one was junked":
        mail.put(".Junk", newsletter(8))
    for week in range(5):
        mail.put(INBOX, newsletter(week), "" if against == "unread" else "S", days_old=7 * week)
    assert mail.cron().learned["ham"] == 0


def test_mail_that_fails_its_checks_has_none_of_a_regular_senders_standing(mail):
    for week in range(1, 4):
        mail.put(INBOX, newsletter(week), days_old=7 * week)
    forged = b"Authentication-Results: mx.example.net; dmarc=fail\n" + newsletter(4)
    mail.put(INBOX, forged)
    assert mail.cron().learned["ham"] == 3
    assert mail.label(forged) is None


def test_unsure_mail_is_ham_once_it_is_put_away_but_not_where_a_rule_delivered_it(mail):
    put_away, delivered = message("unsure", 50), message("unsure", 51)
    file = mail.put(INBOX, put_away)
    mail.put(".Lists", delivered)
    mail.cron()
    mail.move(file, ".Receipts")
    mail.cron()
    assert (mail.label(put_away), mail.label(delivered)) == ("ham", None)


def test_one_named_message_is_told_and_a_named_folder_is_not(mail, tmp_path):
    one, other = maildir(tmp_path / "heap", [message(None, 50), message(None, 51)])
    mail.command.run("train", "--spam", one)
    report = mail.command.json("train", "--ham", tmp_path / "heap")
    assert report["skipped_because"] == {"labelled otherwise by you": 1}
    found = [(mail.label(raw), mail.is_told(raw)) for raw in (one.read_bytes(), other.read_bytes())]
    assert found == [("spam", True), ("ham", False)]


def test_a_move_between_two_named_folders_is_told(mail):
    options = ["--ham", mail.path, "--spam", mail.path / ".Junk"]
    mail.command.run("train", *options)
    raw = mail.move(mail.first(INBOX), ".Junk").read_bytes()
    mail.command.run("train", *options)
    assert (mail.label(raw), mail.is_told(raw)) == ("spam", True)


def test_an_inbox_given_to_ham_does_not_vouch_for_what_we_did_not_call_ham(mail, tmp_path):
    file = mail.put(INBOX, raw := message("spam", label="spam"))
    mail.command.run("train", "--ham", mail.path)
    assert mail.label(raw) is None
    maildir(tmp_path / "rescued")
    shutil.copy(file, tmp_path / "rescued/cur")
    mail.command.run("train", "--ham", tmp_path / "rescued")
    assert mail.label(raw) == "ham"


def test_status_and_explain_say_what_was_told_and_what_waits(mail):
    file = mail.move(mail.first(INBOX), ".Junk")
    mail.put(INBOX, message("unsure"))
    mail.cron()
    text = " ".join(mail.command.text("status").split())
    assert "1 told by you, 29 assumed" in text
    assert "Waiting 1 " in text
    assert "Learned as spam in run 2: you moved it." in mail.command.text("explain", file)
