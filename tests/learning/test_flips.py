"""No label turns over without a clear sign that the user meant it."""

import os
import shutil

import pytest
from support import account, made_up, maildir, stamped

INBOX = ""
AS_TRAINED = {"spam": 15, "ham": 15}


def move_all(mail, source, target, count=None):
    for file in sorted((mail.path / source / "cur").iterdir())[:count]:
        mail.move(file, target)


@pytest.mark.parametrize("name", [".Junk-2026", ".Old Spam", ".Kept for the police"])
def test_renaming_junk_teaches_no_ham(mail, name):
    waiting = stamped("spam", made_up("spam", 50))
    mail.put(".Junk", waiting, flags=None)
    mail.put(".Junk", made_up("spam", 51), flags=None)
    mail.cron()
    (mail.path / ".Junk").rename(mail.path / name)
    maildir(mail.path / ".Junk")
    assert bool(mail.cron().problems) == ("police" in name)
    for file in (mail.path / name / "new").iterdir():
        mail.flag(file, "S")
    mail.put(name, made_up("spam", 52))
    assert not mail.cron().problems
    assert mail.counts()["ham"] == 15


def test_renaming_a_small_junk_teaches_no_ham(fresh, tmp_path):
    top = account(tmp_path / "mail", 2)
    fresh.run("train", top)
    (top / ".Junk").rename(top / ".Heap")
    assert fresh.json("train", top)["relabelled"] == 0


@pytest.mark.parametrize(
    ("source", "target", "option"), [(".Junk", INBOX, "--ham"), (INBOX, ".Junk", "--spam")]
)
def test_dragging_a_whole_folder_flips_nothing_until_it_is_confirmed(mail, source, target, option):
    move_all(mail, source, target)
    (problem,) = mail.cron().problems
    assert problem.endswith(f"spamscore train {option} {mail.path / target}")
    mail.flag(mail.first(target), "")
    assert (mail.cron().problems, mail.counts()) == ([], AS_TRAINED)
    assert (
        mail.scan("--dry-run")["problems"] == mail.command.json("status")["problems"] == [problem]
    )
    assert mail.command.json("train", option, mail.path / target)["relabelled"] == 15
    assert mail.cron().run is None
    assert "turned up" not in mail.command.text("status")


def test_a_dragged_inbox_teaches_nothing_of_its_unread_mail_either(mail):
    files = [mail.put(INBOX, made_up("ham", number), flags="") for number in range(50, 80)]
    maildir(mail.path / ".Archive", [made_up("ham", number) for number in range(100, 115)])
    mail.cron()
    move_all(mail, INBOX, ".Junk")
    assert len(mail.cron().problems) == 1
    for file in files:
        mail.age(mail.path / ".Junk/cur" / file.name, 8)
    assert (mail.cron().run, mail.counts()["spam"]) == (None, 15)


def test_confirming_rescued_mail_works_though_it_is_stamped_as_spam(mail):
    files = [mail.put(".Junk", stamped("spam", made_up("spam", n))) for n in range(50, 64)]
    mail.cron()
    for file in files:
        mail.move(file, INBOX)
    assert "--ham" in mail.cron().problems[0]
    assert mail.command.json("train", "--ham", mail.path)["relabelled"] == 14


def test_a_few_of_a_large_junk_are_rescued_however_they_read(mail):
    maildir(mail.path / ".Junk", [made_up("spam", number) for number in range(50, 80)])
    mail.cron()
    move_all(mail, ".Junk", INBOX, 14)
    assert mail.cron().relabelled["ham"] == 14


def test_one_message_can_be_rescued_from_a_slip(mail):
    move_all(mail, ".Junk", ".Archive")
    mail.cron()
    mail.move(mail.first(".Archive"), INBOX)
    assert mail.cron().relabelled["ham"] == 1


def test_renaming_unsure_or_a_kept_folder_teaches_nothing(mail):
    maildir(mail.path / ".Unsure", [stamped("unsure", made_up("ham", n)) for n in range(50, 55)])
    maildir(mail.path / ".Work", [made_up("ham", number) for number in range(60, 64)])
    mail.cron()
    (mail.path / ".Unsure").rename(mail.path / ".Review")
    (mail.path / ".Work").rename(mail.path / ".Junk.Work")
    assert (mail.cron().run, mail.counts()) == (None, {"spam": 15, "ham": 19})


def test_renaming_the_only_junk_to_a_name_that_we_know_relabels_it(fresh, tmp_path):
    top = account(tmp_path / "mail")
    (top / ".Junk").rename(top / ".Roskaposti")
    fresh.run("train", top)
    (top / ".Roskaposti").rename(top / ".Junk")
    assert fresh.json("train", top)["relabelled_as"]["spam"] == 15


def test_corrections_survive_a_move_of_the_whole_account(mail):
    spam, ham = mail.first(INBOX), mail.first(".Junk")
    mail.move(spam, ".Junk")
    mail.move(ham, INBOX)
    mail.path = mail.path.rename(mail.path.with_name("Mail"))
    report = mail.cron()
    assert (report.relabelled, report.problems) == ({"spam": 1, "ham": 1}, [])


def test_a_move_into_another_accounts_junk_is_told(mail, tmp_path):
    maildir(tmp_path / "work/.Junk")
    maildir(tmp_path / "work")
    shutil.move(mail.first(INBOX), tmp_path / "work/.Junk/cur")
    report = mail.command.json("train", tmp_path / "work")
    assert (report["relabelled"], report["problems"]) == (1, [])


def test_at_gmail_all_mail_shows_a_rescue_but_not_a_deletion_from_unsure(mail):
    rescued, deleted = stamped("spam", made_up("ham", 50)), stamped("unsure", made_up("spam", 50))
    files = [mail.put(".Junk", rescued, flags=None), mail.put(".Unsure", deleted, flags=None)]
    mail.put(".[Gmail].All Mail", deleted)
    mail.cron()
    for file in files:
        file.unlink()
    mail.put(".[Gmail].All Mail", rescued)
    mail.cron()
    assert (mail.label(rescued), mail.label(deleted)) == ("ham", None)


def test_a_teaching_folder_inside_the_account_has_the_last_word(mail):
    file = mail.put(".Unsure", raw := stamped("unsure", made_up("spam", 50)))
    mail.cron()
    mail.move(file, ".Teach")
    for _ in range(2):
        mail.cron()
        mail.command.run("train", "--spam", mail.path / ".Teach")
        assert mail.label(raw) == "spam"
    assert mail.cron().run is None


def test_a_message_in_the_folders_of_two_commands_does_not_flip_with_each(mail, tmp_path):
    for label in ("spam", "ham"):
        maildir(tmp_path / f"for-{label}", [made_up("ham", 50), made_up(label, 51)])
    runs = [
        mail.command.json("train", f"--{label}", tmp_path / f"for-{label}")["run"]
        for label in ("spam", "ham") * 2
    ]
    assert runs == [2, 3, None, None]


@pytest.mark.parametrize("folder", [".Unsure", ".Junk"])
def test_named_spam_stays_spam_when_it_is_archived_from_junk_or_unsure(mail, folder):
    file = mail.put(folder, raw := made_up("spam", 50))
    mail.cron()
    mail.command.run("train", "--spam", file)
    mail.move(file, ".Archive")
    assert (mail.cron().run, mail.label(raw)) == (None, "spam")


def test_archiving_most_of_junk_teaches_no_ham(mail):
    for number in range(50, 80):
        mail.put(".Junk", made_up("spam", number))
        mail.put(".Archive", made_up("ham", number))
    mail.cron()
    move_all(mail, ".Junk", ".Archive", 20)
    assert mail.cron().relabelled["ham"] == 0


def test_many_corrections_at_once_are_all_learned(mail):
    missed = [mail.put(INBOX, stamped("ham", made_up("spam", n))) for n in range(100, 200)]
    lost = [mail.put(".Junk", stamped("spam", made_up("ham", n))) for n in range(100, 112)]
    mail.cron()
    for files, folder in ((missed, ".Junk"), (lost, INBOX)):
        for file in files:
            mail.move(file, folder)
    report = mail.cron()
    assert (report.relabelled, report.problems) == ({"spam": 100, "ham": 12}, [])


def test_picking_out_a_campaign_that_reads_like_ham_is_learned(mail):
    files = [mail.put(INBOX, made_up("ham", number)) for number in range(100, 120)]
    mail.cron()
    for file in files:
        mail.move(file, ".Junk")
    assert mail.cron().relabelled["spam"] == 20


@pytest.mark.parametrize("piped", [False, True])
def test_archiving_a_message_does_not_reverse_spam(mail, piped):
    file = mail.first(INBOX)
    raw = file.read_bytes()
    mail.command.run("train", "--spam", "-" if piped else file, stdin=raw)
    file = mail.flag(file, "FS")
    assert mail.cron().run is None
    mail.move(file, ".Archive")
    assert mail.cron().run is None
    (mail.path / ".Archive").rename(mail.path / ".Archive 2026")
    assert (mail.cron().run, mail.label(raw)) == (None, "spam")


@pytest.mark.parametrize("scanned_first", [False, True])
def test_renaming_a_folder_does_not_reverse_spam(mail, scanned_first):
    maildir(mail.path / ".Bad", [made_up("spam", number) for number in range(50, 53)])
    mail.command.run("train", "--spam", mail.path / ".Bad")
    if scanned_first:
        mail.cron()
    (mail.path / ".Bad").rename(mail.path / ".Worse")
    mail.cron()
    assert mail.counts() == {"spam": 18, "ham": 15}


def test_a_message_in_both_is_named_once_and_flips_only_when_the_kept_copy_goes(mail):
    old = mail.first(INBOX)
    copy = mail.put(".Junk", raw := old.read_bytes())
    (problem,) = mail.cron().problems
    assert str(old) in problem and str(copy) in problem
    assert (mail.cron().problems, mail.label(raw)) == ([], "ham")
    assert mail.scan("--dry-run")["problems"] == [problem]
    old.unlink()
    assert mail.cron().relabelled["spam"] == 1


def test_emptying_junk_never_turns_a_message_in_both_into_ham(mail):
    old, new = mail.first(".Junk").read_bytes(), made_up("ham", 70)
    for folder, raw in ((INBOX, old), (INBOX, new), (".Junk", new)):
        mail.put(folder, raw)
    mail.cron()
    shutil.rmtree(mail.path / ".Junk/cur")
    for _ in range(2):
        mail.cron()
        mail.move(max((mail.path / "cur").iterdir()), ".Archive")
    mail.cron()
    assert (mail.label(old), mail.label(new)) == ("spam", None)


def test_two_accounts_that_disagree_are_named_and_only_a_move_decides(mail, tmp_path):
    raw = mail.first(".Junk").read_bytes()
    (copy,) = maildir(tmp_path / "work", [raw])
    maildir(tmp_path / "work/.Junk")
    (problem,) = mail.command.json("train", tmp_path / "work")["problems"]
    assert str(copy) in problem and str(mail.path / ".Junk") in problem
    for _ in range(2):
        assert mail.command.json("train", mail.path, tmp_path / "work")["run"] is None

    shared = mail.first(INBOX).read_bytes()
    (copy,) = maildir(tmp_path / "work", [shared])
    mail.command.run("train", tmp_path / "work")
    shutil.move(copy, tmp_path / "work/.Junk/cur")
    report = mail.command.json("train", tmp_path / "work")
    assert (report["relabelled"], len(report["problems"])) == (1, 1)
    assert (mail.cron().run, mail.label(raw), mail.label(shared)) == (None, "spam", "spam")


def test_a_folder_that_reads_like_spam_is_named_and_teaches_nothing_until_it_has_a_role(mail):
    maildir(mail.path / ".Roskaposti", [made_up("spam", number) for number in range(50, 70)])
    maildir(mail.path / ".Choir", [made_up("ham", number) for number in range(50, 70)])
    (problem,) = mail.cron().problems
    assert ".Roskaposti reads like spam" in problem
    mail.put(".Roskaposti", made_up("ham", 80))
    assert (mail.cron().problems, mail.counts()) == ([], {"spam": 15, "ham": 35})
    assert mail.command.json("status")["problems"] == [problem]
    mail.command.configure('[folders]\nRoskaposti = "spam"\n')
    assert mail.cron().learned["spam"] == 21
    assert mail.command.json("status")["problems"] == []


@pytest.mark.parametrize(("name", "sender"), [(".Newsletters", "spam"), (".Seeds", "seeds")])
def test_wanted_bulk_mail_is_known_by_its_folders_name_or_its_steady_senders(mail, name, sender):
    issues = [made_up("spam", 24 * day) for day in range(5, 15)]
    maildir(mail.path / name, [raw.replace(b"@spam.", f"@{sender}.".encode()) for raw in issues])
    report = mail.cron()
    assert (report.learned["ham"], report.problems) == (10, [])


def test_such_a_folder_is_found_once_there_is_spam_to_compare_it_with(fresh, tmp_path):
    top = tmp_path / "mail"
    maildir(top, [made_up("ham", number) for number in range(15)])
    maildir(top / ".Roskaposti", [made_up("spam", number) for number in range(50, 70)])
    assert "no folder is Junk" in fresh.json("train", top)["problems"][0]
    maildir(top / ".Junk", [made_up("spam", number) for number in range(15)])
    report = fresh.json("train", top)
    assert (report["taken_back"], report["ham"]) == (20, 15)


def test_a_role_that_the_settings_change_relabels_its_folder(mail):
    maildir(mail.path / ".Offers", [made_up("ham", number) for number in range(50, 70)])
    mail.cron()
    for role, counts in (("spam", (35, 15)), ("ham", (15, 35)), ("ignore", (15, 15))):
        mail.command.configure(f'[folders]\nOffers = "{role}"\n')
        mail.cron()
        assert tuple(mail.counts().values()) == counts


def test_mail_in_a_folder_that_cannot_be_listed_has_not_gone(mail):
    mail.put(".Choir", raw := made_up("ham", 50))
    mail.cron()
    shutil.move(mail.path / ".Choir/cur", mail.path.parent / "away")
    os.symlink("cur", mail.path / ".Choir/cur")  # a loop stops even root
    assert "unreadable" in mail.cron().problems[0]
    assert mail.label(raw) == "ham"
