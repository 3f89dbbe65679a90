import shutil

import pytest
from support import made_up


def stamped(verdict, number=99):
    return made_up("spam", number, headers=f"X-Spamscore-Verdict: {verdict}; bits=+9.5; p=0.9\n")


def test_copies_of_a_message_are_one_lesson(mail):
    raw = mail.first(".Junk").read_bytes()
    copies = [
        raw.replace(b"\n", b"\r\n"),
        b"From a@example.org Thu Jan  1 00:00:00 2026\n" + raw,
        raw + b"\n\n",
        mail.command.run("classify", stdin=raw).stdout,
        b"X-TUID: abcdefghijkl\nStatus: RO\n" + raw,
    ]
    mail.first(".Junk").unlink()
    for number, copy in enumerate(copies):
        (mail.path / f".Junk/new/again{number}").write_bytes(copy)
    report = mail.scan()
    assert (report["learned"], report["known"]) == (0, 30)
    assert report["skipped_because"] == {"duplicate": 4}


def test_messages_that_share_a_message_id_or_have_none_are_distinct(mail):
    for text in ("one", "two"):
        mail.put(".Junk", made_up("spam", 0, text=text))
        mail.put(".Junk", f"Subject: no id\n\n{text}\n".encode())
    assert mail.scan()["learned"] == 4


def test_a_move_relabels_both_ways_and_shows_the_scores(mail):
    file = mail.move(mail.first(""), ".Junk")
    report = mail.scan()
    assert (report["relabelled_as"]["spam"], report["spam"], report["ham"]) == (1, 16, 14)
    assert report["correction"]["bits_after"] > report["correction"]["bits_before"]
    mail.move(file, ".Archive")
    assert "bits before, and" in mail.command.text("train", mail.path)
    assert mail.label(made_up("ham", 0)) == "ham"


def test_trashing_old_mail_and_emptying_junk_change_nothing(mail):
    model = (mail.command.home / "model.json").read_bytes()
    mail.move(mail.first(".Junk"), ".Trash")
    mail.move(mail.first(""), ".Trash")
    mail.first("").unlink()
    shutil.rmtree(mail.path / ".Junk/cur")
    assert mail.scan()["run"] is None
    assert (mail.command.home / "model.json").read_bytes() == model


def test_a_move_by_copy_and_deleted_flag_counts_at_once(mail):
    file = mail.first("")
    mail.put(".Junk", file.read_bytes())
    file.rename(f"{file}T")
    assert mail.scan()["relabelled_as"] == {"spam": 1, "ham": 0}


def test_subjects_that_differ_only_in_spaces_are_distinct_but_a_refolded_one_is_not(mail):
    for subject in ("the rapist", "therapist", "the\n rapist"):
        mail.put(".Junk", f"Subject: {subject}\n\nthe same text\n".encode())
    assert mail.scan()["learned"] == 2


@pytest.mark.parametrize(("moved_first", "label"), [(True, "ham"), (False, "spam")])
def test_between_two_scans_the_later_of_a_move_and_a_label_wins(mail, moved_first, label):
    file = mail.first("")
    raw = file.read_bytes()
    file = mail.move(file, ".Junk") if moved_first else file.rename(f"{file}F")
    mail.command.run("train", "--ham", "-", stdin=raw)
    if not moved_first:
        mail.move(file, ".Junk")
    mail.scan()
    assert mail.label(raw) == label


def test_the_report_accounts_for_every_file_and_quiet_prints_only_new_problems(mail):
    mail.put("", made_up("ham", 40))
    mail.put(".Junk", stamped("spam"), flags="")
    mail.put(".Trash", made_up("ham", 41))
    mail.move(mail.first(".Junk"), ".Archive")
    text = " ".join(mail.command.text("train", mail.path).split())
    assert "learned 1 (1 ham) relabelled 1 (1 to ham) known 29 waiting 1" in text
    assert "skipped 1 (1 deleted)" in text
    assert str(mail.command.home / "model.json") in text

    broken = mail.put("", b"\0\1\2")
    first, second = (mail.command.run("train", mail.path, "--quiet") for _ in range(2))
    assert (first.stdout, first.stderr.decode()) == (
        b"",
        f"spamscore: skipped {broken}: not mail\n",
    )
    assert second.stdout + second.stderr == b""


def test_an_unchanged_rescan_opens_no_mail_changes_no_lesson_and_loads_little(
    mail, hooked, tmp_path
):
    mail.put(".Junk", stamped("spam"), flags="")
    mail.put(".Sent", made_up("ham", 60))
    mail.scan()
    lessons = (mail.command.home / "lessons.db").read_bytes()
    mail.command.run("train", mail.path, env=hooked(LOG_EVENTS=tmp_path / "log"))
    events = (tmp_path / "log").read_text().splitlines()
    assert "import sqlite3" in events
    assert not {"import numpy", "import rich", "import selectolax"} & set(events)
    assert not [line for line in events if str(mail.path) in line]
    assert [line for line in events if line.startswith("os.rename")] == ["os.rename visits"]
    assert (mail.command.home / "lessons.db").read_bytes() == lessons


def test_a_waiting_message_in_an_mbox_is_learned_once_it_is_read(fresh, tmp_path):
    def scan(marks):
        messages = [made_up("ham", 0), marks + stamped("ham").replace(b"Date: ", b"X-Was: ")]
        envelope = b"From x Thu Jan  1 00:00:00 2026\n"
        (tmp_path / "Inbox").write_bytes(b"".join(envelope + raw + b"\n" for raw in messages))
        return fresh.json("train", tmp_path / "Inbox")

    assert scan(b"")["waiting"] == 1
    assert scan(b"Status: RO\n")["ham"] == 2


def test_unlabelled_mail_is_kept_without_a_label_until_it_is_filed(mail, tmp_path):
    raw = made_up("spam", 90)
    (tmp_path / "loose.eml").write_bytes(raw)
    text = mail.command.text("train", "--unlabelled", tmp_path / "loose.eml")
    report = mail.command.json("train", "--unlabelled", tmp_path / "loose.eml")
    assert (report["known"], report["spam"], mail.label(raw)) == (1, 15, None)
    assert report["unlabelled_mail"]["summary"] in text
    mail.put(".Junk", raw)
    run = mail.scan()["run"]
    assert mail.label(raw) == "spam"
    mail.command.run("forget", "--run", run)
    assert (mail.scan()["run"], mail.label(raw)) == (None, None)
