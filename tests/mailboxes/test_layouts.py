"""Mail that lies in a form which could be mistaken for another."""

import os
import subprocess

import pytest
from support import SAMPLE, account, made_up, maildir, program

import spamscore


def test_each_users_junk_in_a_domains_folder_is_junk(fresh, tmp_path):
    layouts = {
        "ada": ("ada", "ada/.Junk"),
        "bin": ("bin", "bin/.Junk"),
        "bo.li": ("bo.li/Maildir", "bo.li/Maildir/.Spam"),
        "cy": ("cy", "cy/Junk"),
        "di": ("di/mail/INBOX", "di/mail/Junk"),
    }
    domain = tmp_path / "vmail/example.org"
    for number, (inbox, junk) in enumerate(layouts.values()):
        maildir(domain / inbox, [made_up("ham", number)])
        maildir(domain / junk, [made_up("spam", number)])
    maildir(domain / "ada/.Archive.Spam", [made_up("spam", 8)])
    maildir(domain / "ed", [made_up("ham", 9)])
    for path in (domain, domain.parent):
        report = fresh.json("train", "--dry-run", path)
        assert report["learned_as"] == {"spam": 5, "ham": 6}


@pytest.mark.parametrize("storage", ["mdbox", "sdbox"])
def test_dovecots_own_formats_are_refused_by_name(fresh, tmp_path_factory, storage):
    folder = tmp_path_factory.mktemp("dovecot")
    (folder / "mail").mkdir()
    (folder / "dovecot.conf").write_text(f"mail_location = {storage}:mail\nssl = no\n")
    as_nobody = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
    for path in (folder, folder / "mail"):
        path.chmod(0o777)
    for number in range(2):
        # Relative paths, since the user `nobody` cannot reach the test's folder from the top.
        subprocess.run(
            [program("doveadm"), "-c", "dovecot.conf", "save"],
            input=made_up("spam", number),
            env={"USER": "sam", "HOME": "/proc/self/cwd"},
            cwd=folder,
            check=True,
            **as_nobody,
        )
    for option in ([], ["--ham"]):
        (line,) = fresh.run("train", *option, folder / "mail", code=1).stderr.decode().splitlines()
        assert storage in line and "IMAP" in line
    assert fresh.json("status")["ham"] == 0


def test_apple_mails_attachments_are_not_mail(fresh, tmp_path):
    data = tmp_path / "Mail/INBOX.mbox/A1/Data"
    for name in ("Messages", "Attachments/1/2"):
        (data / name).mkdir(parents=True)
    raw = made_up("ham", 0)
    (data / "Messages/1.emlx").write_bytes(b"%d\n%s<plist/>" % (len(raw), raw))
    (data / "Attachments/1/2/forwarded.eml").write_bytes(made_up("spam", 0))
    assert fresh.json("train", tmp_path / "Mail")["learned"] == 1


def test_a_junk_mbox_in_a_folder_given_to_ham_is_not_ham(fresh, tmp_path):
    envelope = b"From x Thu Jan  1 00:00:00 2026\n"
    (tmp_path / "mail").mkdir()
    for name, label in (("Inbox", "ham"), ("Junk", "spam")):
        (tmp_path / "mail" / name).write_bytes(envelope + made_up(label, 0))
    assert fresh.json("train", "--ham", tmp_path / "mail")["learned"] == 1


def test_classify_names_a_subfolder_that_it_cannot_list(trained, tmp_path):
    top = account(tmp_path / "mail", 1)
    (top / "Shut").mkdir()
    (top / "Shut/cur").symlink_to("cur")  # a loop stops even root
    done = trained.run("classify", top)
    assert len(done.stdout.splitlines()) == 2
    assert f"skipped {top / 'Shut'}: unreadable" in done.stderr.decode()


def test_a_path_that_ends_in_a_dash_is_not_standard_input(fresh, tmp_path):
    maildir(tmp_path / "old-", [made_up("ham", 0)])
    with subprocess.Popen(
        fresh.argv("train", "-q", "--ham", tmp_path / "old-"), stdin=subprocess.PIPE
    ) as learner:
        assert learner.wait(120) == 0


@pytest.mark.parametrize("kind", [str, type(SAMPLE)])
def test_the_library_takes_one_path_as_well_as_many(tmp_path, kind):
    home, junk = tmp_path / "home", kind(SAMPLE / ".Junk")
    assert spamscore.train(kind(SAMPLE), home=home).learned == {"spam": 42, "ham": 52}
    assert spamscore.train(spam=junk, home=home).known == 42
    assert [type(each) for each in spamscore.classify(junk, home)] == [spamscore.Verdict] * 42
    assert spamscore.forget(junk, home=home).forgotten == 42


@pytest.mark.parametrize(
    "date", ["1 Jan 2026 00:00 +99999999999999999999", "1 Jan 2999 00:00 +0000", "1 Jan 1900 00:00"]
)
def test_an_absurd_date_is_no_date(trained, tmp_path, date):
    raw = f"From: a@example.org\nDate: {date}\nSubject: xylophonic\n\nxylophonic\n".encode()
    (file,) = maildir(tmp_path / "junk", [raw])
    trained.run("train", "--spam", file)
    trained.run("campaigns", tmp_path / "junk")
    trained.run("explain", "--word", "xylophonic", "--lessons")
    assert trained.json("explain", file)["lesson"]["arrived"] == file.stat().st_mtime


def test_a_senders_date_does_not_stand_in_for_the_servers(trained, tmp_path):
    (file,) = maildir(tmp_path / "junk", [made_up("spam", 1, headers="Received: by mx\n")])
    trained.run("train", "--spam", file)
    assert trained.json("explain", file)["lesson"]["arrived"] == file.stat().st_mtime
