import json
import shutil
from contextlib import closing

import pytest
from support import SAMPLE, UNSEEN_HAM, UNSEEN_SPAM, account, made_up, maildir

from spamscore import Classifier
from spamscore.lessons.sqlite import SqliteStore


def scores(command):
    classifier = Classifier(command.home)
    probes = (UNSEEN_HAM, UNSEEN_SPAM, made_up("spam", 200), made_up("ham", 200))
    return [classifier.tally(raw).bits for raw in probes]


def test_forgetting_gives_the_scores_of_a_home_that_never_learned_it(trained, fresh, tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "less")
    files = sorted(SAMPLE.glob(".Junk/cur/[!.]*"))[:5]
    for file in files:
        (tmp_path / "less/.Junk/cur" / file.name).unlink()
    fresh.run("train", tmp_path / "less")
    assert scores(trained) != pytest.approx(scores(fresh), abs=0.01)
    assert trained.json("forget", *files)["forgotten"] == 5
    assert scores(trained) == pytest.approx(scores(fresh), abs=0.01)


@pytest.mark.parametrize("by", ["run", "folder", "file", "message id"])
def test_lessons_are_forgotten_after_their_files_are_gone(mail, tmp_path, by):
    before = scores(mail.command)
    (file,) = maildir(tmp_path / "new", [made_up("spam", 200)])
    run = mail.command.json("train", "--ham", tmp_path / "new/cur")["run"]
    assert scores(mail.command) != before
    shutil.rmtree(tmp_path / "new")
    arguments = {
        "run": ["--run", run],
        "folder": [tmp_path / "new"],
        "file": [file],
        "message id": ["--message-id", "spam200@example.org"],
    }
    mail.command.run("forget", *arguments[by])
    assert scores(mail.command) == before


def test_undoing_a_run_restores_the_labels_it_replaced_and_a_rescan_leaves_them(mail):
    before = scores(mail.command)
    mail.move(mail.first(""), ".Junk")
    mail.put(".Junk", made_up("ham", 200))
    mail.command.run("forget", "--run", mail.scan()["run"])
    report = mail.scan()
    assert (report["run"], report["skipped_because"]) == (None, {"forgotten earlier": 1})
    assert scores(mail.command) == before


def test_a_forgotten_message_returns_only_if_it_changes_sides_or_is_named(mail):
    file = mail.first("")
    raw = file.read_bytes()
    mail.command.run("forget", "-", stdin=raw)
    file = mail.move(file, ".Archive")
    assert (mail.scan()["run"], mail.label(raw)) == (None, None)
    file = mail.move(file, ".Junk")
    assert (mail.scan()["learned"], mail.label(raw)) == (1, "spam")
    mail.command.run("forget", file)
    done = mail.command.run("train", "--spam", mail.path / ".Junk", "--quiet")
    assert b"had been forgotten" in done.stderr
    assert mail.label(raw) == "spam"


def test_sent_mail_makes_correspondents_and_undoing_its_run_takes_them_back(mail, tmp_path):
    def correspondents():
        with closing(SqliteStore(str(mail.command.home / "lessons.db"))) as store:
            return set(json.loads(store.notes()["correspondents"]))

    mail.put(".Sent", made_up("ham", 60))
    assert mail.scan()["learned"] == 0
    other = account(tmp_path / "other", 16)
    maildir(other / ".Sent", [made_up("ham", 1, headers="Cc: kim@example.com\n")])
    run = mail.command.json("train", other)["run"]
    assert correspondents() == {"sam@example.net", "kim@example.com"}
    mail.command.run("forget", "--run", run)
    mail.command.run("train", other)
    assert correspondents() == {"sam@example.net"}


def test_a_forgotten_message_leaves_no_words_in_the_home(mail):
    def holders():
        files = (file for file in mail.command.home.rglob("*") if file.is_file())
        return [file.name for file in files if b"xylophonic" in file.read_bytes()]

    file = mail.put("", made_up("ham", 77, text="xylophonic"))
    mail.scan()
    assert "lessons.db" in holders()
    mail.command.run("forget", file)
    assert holders() == []


def test_forgetting_everything_leaves_a_filter_that_passes_mail(mail):
    assert mail.command.json("forget", "--run", 1)["forgotten"] == 30
    assert mail.command.text("classify", stdin=UNSEEN_SPAM).startswith(
        "X-Spamscore-Verdict: unsure"
    )


def test_status_shows_the_home_counts_runs_age_and_faults(mail):
    mail.command.run("forget", mail.first(""))
    text = " ".join(mail.command.text("status").split())
    assert f"Home {mail.command.home} Lessons 15 spam, 14 ham, 1 forgotten" in text
    assert all(part in text for part in (" ago", "train 30 learned", "forget 1 forgotten"))
    assert "Problem" not in text
    (mail.command.home / "model.json").write_text("{")
    assert "model.json is damaged" in mail.command.text("status")


def test_explain_tells_the_lesson_and_the_score_at_delivery(mail):
    raw = made_up("spam", 88, headers="X-Spamscore-Verdict: ham; bits=-3.5; p=0.08\n")
    assert "not been learned. At delivery: ham, -3.5 bits." in mail.command.text(
        "explain", stdin=raw
    )
    file = mail.put(".Junk", raw)
    mail.scan()
    there = mail.command.json("explain", "--message-id", "<spam88@example.org>")
    file.unlink()
    gone = mail.command.json("explain", "--message-id", "spam88@example.org")
    for found in (there, gone):
        assert (found["learned"], found["lesson"]["runs"]) == ("spam", [2])
        assert found["at_delivery"] == {"verdict": "ham", "bits": -3.5}
    assert gone["bits"] == pytest.approx(there["bits"])


def test_a_word_leads_to_the_bad_lesson_behind_it(mail):
    file = mail.put(".Junk", made_up("ham", 66, text="xylophonic"))
    mail.scan()
    found = mail.command.text("explain", "--word", "xylophonic", "--lessons", "--json")
    assert str(file) in found
    assert "ham66@example.org" in found
