import os
import re
import shlex
import subprocess
from contextlib import contextmanager

import pytest
from accounts import Maildir
from daemons import PATIENCE, eventually
from support import program

import spamscore
from bench.dovecot import PASSWORD
from bench.relay import Step


@contextmanager
def watching(command, log):
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        eventually(lambda: "Watching" in log.read_text() or process.poll() is not None)
        yield process
    finally:
        process.terminate()
        assert process.wait(PATIENCE) == 0, log.read_text()
    assert "Traceback" not in log.read_text()


def test_it_files_mail_as_it_comes_and_leaves_a_rescue(anywhere, user, new, tmp_path):
    with watching(user.argv("sweep", anywhere.address, "--watch"), tmp_path / "log"):
        anywhere.put("INBOX", new.spam)
        eventually(lambda: "spam.example" in (tmp_path / "log").read_text())
        anywhere.move(new.spam, "Junk", "INBOX")
        eventually(lambda: user.teaches(new.spam) == "told ham")
        anywhere.put("INBOX", new.unsure)
        eventually(lambda: "quite else" in (tmp_path / "log").read_text())
    assert (anywhere.where(new.spam), anywhere.where(new.unsure)) == (["INBOX"], ["Unsure"])
    if relay := getattr(anywhere, "relay", None):
        assert relay.connections == 1


def test_it_reconnects_and_meanwhile_watches_the_others(imap, user, new, tmp_path):
    remote, local = imap().fill(), Maildir(tmp_path / "Maildir").fill()
    with watching(user.argv("sweep", remote.address, local.address, "--watch"), tmp_path / "log"):
        eventually(lambda: remote.relay.commands[-1].endswith(b"IDLE\r\n"))
        remote.relay.hang_up()
        remote.put("INBOX", new.spam)
        local.put("INBOX", new.other_spam)
        eventually(lambda: (tmp_path / "log").read_text().count("spam.example") == 2)
    assert remote.where(new.spam) == local.where(new.other_spam) == ["Junk"]


def pauses_of(reports, count):
    return [next(reports).pauses.popitem()[1] for _ in range(count)]


def test_pauses_grow_while_the_server_hangs_up(imap, user):
    account = imap().fill()
    account.relay.steps += [Step(rb"LIST", account.relay.hang_up, skipping=at) for at in range(3)]
    assert pauses_of(spamscore.watch(account.address, home=user.home), 3) == [1, 2, 4]


def test_a_refused_login_ends_it_at_the_start_and_pauses_it_for_long_later(imap, user, tmp_path):
    account = imap().fill()
    secret = tmp_path / "secret"
    user.configure(
        f'[accounts.me]\naddress = "{account.address}"\npassword_command = "cat {secret}"\n'
    )
    secret.write_text("wrong")
    (line,) = user.run("sweep", "--watch", code=1).stderr.splitlines()
    assert b"login refused" in line and account.relay.connections == 1
    secret.write_text(PASSWORD)
    reports = spamscore.watch(home=user.home)
    assert not next(reports).failures
    secret.write_text("changed")
    account.relay.hang_up()
    assert pauses_of(reports, 2) == [1, 600]


@pytest.mark.parametrize("kind", ["imap", "maildir"])
def test_the_recipes_run_as_printed(imap, user, new, tmp_path, monkeypatch, kind):
    account = (imap() if kind == "imap" else Maildir(tmp_path / "my 100% $mail")).fill()
    if kind == "imap":
        (tmp_path / "secret").write_text(PASSWORD)
        user.configure(
            f'[thresholds]\nspam = 2\n[accounts.me]\naddress = "{account.address}"\n'
            f'password_command = "cat {tmp_path}/secret"\n'
        )
    monkeypatch.delenv("SPAMSCORE_PASSWORD")
    name = "me" if kind == "imap" else account.address
    account.put("INBOX", new.spam)
    printed = user.text("recipe", "sweep", "--account", name)
    line = re.search(r"(?m)^# +\*/5 \* \* \* \* (.*)", printed)[1]
    assert "%" not in line.replace("\\%", "")
    done = subprocess.run(["/bin/sh", "-c", line.replace("\\%", "%")], env={}, capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")
    assert account.where(new.spam) == ["Junk"]

    unit = tmp_path / "spamscore-sweep.service"
    unit.write_text(printed)
    verify = [program("systemd-analyze"), "--user", "--man=no", "verify", unit]
    done = subprocess.run(
        verify, capture_output=True, env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    )
    assert done.returncode == 0 and unit.name.encode() not in done.stderr, done.stderr
    start = re.search(r"(?m)^ExecStart=(.*)", unit.read_text())[1]
    with watching(shlex.split(start.replace("%%", "%").replace("$$", "$")), tmp_path / "log"):
        account.put("INBOX", new.other_spam)
        eventually(lambda: "spam.example" in (tmp_path / "log").read_text())
    assert account.where(new.other_spam) == ["Junk"]
