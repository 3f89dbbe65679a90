import os
import time

from support import account, made_up, maildir

WEEK = 7 * 24 * 3600


def test_an_idle_rescan_reports_what_a_full_one_does(fresh, tmp_path):
    mail = account(tmp_path / "mail")
    maildir(mail / ".Trash", [made_up("ham", 50)])
    maildir(mail / ".Archive", [made_up("ham", 0)])
    fresh.run("train", mail)
    idle = fresh.json("train", mail)
    (memo,) = (fresh.home / "cache").glob("idle-*")
    memo.write_text("[damaged")
    assert fresh.json("train", mail) == idle
    assert (idle["known"], idle["skipped"]) == (30, 2)


def test_an_idle_rescan_reads_nothing_of_what_is_in_each_file(mail, hooked, tmp_path):
    def opens_the_scan_cache():
        (log := tmp_path / "log").unlink(missing_ok=True)
        mail.command.run("train", mail.path, env=hooked(LOG_EVENTS=log))
        return "cache/scan-" in log.read_text()

    assert not opens_the_scan_cache()
    mail.flag(mail.first(""), "")
    assert opens_the_scan_cache()
    assert not opens_the_scan_cache()


def test_an_idle_rescan_notices_a_forgotten_lesson_and_a_lost_model(fresh, tmp_path):
    mail = account(tmp_path / "mail")
    fresh.run("train", mail)
    fresh.run("forget", next((mail / "cur").iterdir()))
    assert fresh.json("train", mail)["known"] == 29
    (fresh.home / "model.json").unlink()
    fresh.run("train", mail)
    assert fresh.json("status")["problems"] == []


def test_a_waiting_message_falls_due_though_no_file_changes(fresh, tmp_path):
    mail = account(tmp_path / "mail")
    fresh.run("train", mail)
    (path,) = maildir(mail, [made_up("ham", 99, headers="X-Spamscore-Verdict: ham\n")], flags="")
    due = time.time() + 3
    os.utime(path, (due - WEEK, due - WEEK))
    first = fresh.json("train", mail)  # on a slow machine it may be due already
    time.sleep(max(0, due - time.time()) + 0.1)
    assert first["learned"] + fresh.json("train", mail)["learned"] == 1
