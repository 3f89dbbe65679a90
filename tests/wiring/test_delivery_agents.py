"""The printed recipes, in the real procmail, maildrop and Dovecot Sieve."""

import os
import pwd
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from support import COMMAND, ROOT, UNSEEN_HAM, UNSEEN_SPAM, program

from spamscore.recipes import recipe

FAULTS = {"missing": "", "failing": "cat >/dev/null; echo half a message; exit 75"}


def rules_file(path, text):
    path.write_text(text)
    path.chmod(0o600)
    return path


def procmail(wiring, text, raw):
    settings = f"HOME={shlex.quote(str(wiring.top))}\nDEFAULT=$HOME/Maildir/\n"
    rules = rules_file(wiring.top.parent / "procmailrc", settings + text)
    subprocess.run([program("procmail"), "-m", rules], input=raw, env={}, check=True)


def maildrop(wiring, text, raw):
    rules = rules_file(wiring.top.parent / "mailfilter", f'{text}\nto "$1/"\n')
    subprocess.run([program("maildrop"), rules, wiring.maildir], input=raw, env={}, check=True)


def assert_filed(junk, inbox):
    for (raw,), verdict, sent in ((junk, b"spam", UNSEEN_SPAM), (inbox, b"ham", UNSEEN_HAM)):
        assert raw.startswith(b"X-Spamscore-Verdict: %s; bits=" % verdict)
        assert sent.rstrip() in raw


@pytest.mark.parametrize("agent", [procmail, maildrop])
def test_spam_goes_to_junk_and_ham_to_the_inbox(wiring, agent):
    text = wiring.recipe(agent.__name__)
    for raw in (UNSEEN_SPAM, UNSEEN_HAM):
        agent(wiring, text, raw)
    assert_filed(wiring.delivered(".Junk"), wiring.delivered())


def call_everything_unsure(wiring):
    wiring.command.configure("[thresholds]\nspam = 99\nham = -99\n")


@pytest.mark.parametrize("agent", [procmail, maildrop])
def test_unsure_mail_goes_to_a_new_folder_that_is_subscribed_once(wiring, agent):
    call_everything_unsure(wiring)
    (wiring.maildir / "subscriptions").write_text("V\t2\n\nJunk\n")
    (wiring.maildir / "courierimapsubscribed").write_text("INBOX.Junk\n")
    for raw in (UNSEEN_SPAM, UNSEEN_HAM):
        agent(wiring, wiring.recipe(agent.__name__), raw)
    assert (len(wiring.delivered(".Unsure")), wiring.delivered()) == (2, [])
    assert (wiring.maildir / "subscriptions").read_text() == "V\t2\n\nJunk\nUnsure\n"
    assert (wiring.maildir / "courierimapsubscribed").read_text() == "INBOX.Junk\nINBOX.Unsure\n"


@pytest.mark.parametrize("wiring", ["plain"], indirect=True)
@pytest.mark.parametrize("why", ["--no-unsure", "no model", "no room for the folder"])
@pytest.mark.parametrize("agent", [procmail, maildrop])
def test_unsure_mail_stays_in_the_inbox(wiring, agent, why):
    call_everything_unsure(wiring)
    if why == "no model":
        (wiring.command.home / "model.json").unlink()
    elif why == "no room for the folder":
        (wiring.maildir / ".Unsure").symlink_to("missing/folder")
    agent(wiring, wiring.recipe(agent.__name__, *[why] * (why == "--no-unsure")), UNSEEN_SPAM)
    (raw,) = wiring.delivered()
    assert raw.startswith(b"X-Spamscore-Verdict: unsure")


@pytest.mark.parametrize("wiring", ["plain"], indirect=True)
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("agent", [procmail, maildrop])
def test_a_broken_filter_costs_no_mail(wiring, agent, fault):
    text = wiring.recipe(agent.__name__)
    wiring.break_filter(FAULTS[fault])
    agent(wiring, text, UNSEEN_SPAM)
    assert [raw.rstrip() for raw in wiring.delivered()] == [UNSEEN_SPAM.rstrip()]


@pytest.mark.parametrize("wiring", ["plain"], indirect=True)
@pytest.mark.parametrize("agent", [procmail, maildrop])
def test_a_missing_junk_folder_costs_no_mail(wiring, agent):
    shutil.rmtree(wiring.maildir / ".Junk")
    agent(wiring, wiring.recipe(agent.__name__), UNSEEN_SPAM)
    (file,) = wiring.maildir.glob("**/new/*")
    assert UNSEEN_SPAM.rstrip() in file.read_bytes()


@pytest.mark.parametrize("wiring", ["plain"], indirect=True)
def test_the_readmes_recipe_files_mail_through_procmail(wiring):
    text = re.search(r"```procmail\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    for link, target in {"bin/spamscore": COMMAND, "share/spamscore": wiring.command.home}.items():
        (wiring.top / ".local" / link).parent.mkdir(parents=True)
        (wiring.top / ".local" / link).symlink_to(target)
    for raw in (UNSEEN_SPAM, UNSEEN_HAM):
        procmail(wiring, text, raw)
    assert_filed(wiring.delivered(".Junk"), wiring.delivered())


USUAL_DOVECOT = {
    "2.3": "mail_location = maildir:~/Maildir\nplugin {\n  sieve = ~/.dovecot.sieve\n}\n",
    "2.4": "dovecot_config_version = 2.4.0\ndovecot_storage_version = 2.4.0\n"
    "mail_driver = maildir\nmail_path = ~/Maildir\n"
    "sieve_script personal {\n  path = ~/.dovecot.sieve\n}\n",
}


class Sieve:
    """Dovecot set up as the recipe's comments say, in a folder of its own."""

    def __init__(self, top):
        self.top = top
        self.user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        os.chown(top, self.user.pw_uid, -1)

    def set_up(self, text):
        text = text.replace("/usr/local/lib/sieve-filters", str(self.top))
        wrapper, settings = (
            re.sub(r"(?m)^#   ", "", block) for block in re.findall(r"(?m)(?:^#   .*\n)+", text)
        )
        self.version = re.search(r"settings of Dovecot (2\.\d)", text)[1]
        usual = USUAL_DOVECOT[self.version] + (
            f"ssl = no\nmail_home = {self.top}\nbase_dir = {self.top}/run\nlog_path = /dev/stderr\n"
            "protocol lda {\n  mail_plugins = sieve\n}\n"
        )
        files = {"spamscore": wrapper, "dovecot.conf": usual + settings, ".dovecot.sieve": text}
        for name, content in files.items():
            (self.top / name).write_text(content)
            (self.top / name).chmod(0o755)

    def deliver(self, raw):
        (self.top / "message").write_bytes(raw)
        with open(self.top / "message", "rb") as message:
            self._run(program("/usr/lib/dovecot/dovecot-lda"), stdin=message)

    def subscribed(self):
        as_oneself = ["--no-userdb-lookup"] if self.version == "2.4" else []
        return self._run(program("doveadm"), "mailbox", "list", "-s", *as_oneself).decode().split()

    def _run(self, name, *arguments, **options):
        as_user = {"user": self.user.pw_uid, "group": self.user.pw_gid} if os.getuid() == 0 else {}
        return subprocess.check_output(
            [name, "-c", self.top / "dovecot.conf", *arguments],
            env={"HOME": str(self.top), "USER": self.user.pw_name},
            cwd=self.top,
            timeout=120,
            **as_user,
            **options,
        )

    def delivered(self, folder=""):
        return [
            file.read_bytes() for file in (self.top / "Maildir" / folder).glob("[nc][eu][wr]/*")
        ]


@pytest.fixture
def sieve():
    program("sievec")
    with tempfile.TemporaryDirectory() as top:  # pytest's own folders are closed to other users
        yield Sieve(Path(top))


def relay(top, messages):
    """A command that hands its arguments and input to the real one, through two pipes.

    Dovecot will not work as root, and its user may be unable to reach root's Python.
    """
    for name in ("request", "reply"):
        os.mkfifo(top / name)
        (top / name).chmod(0o666)
    script = top / "it's a relay"
    script.write_text(
        f"#!/bin/sh\n{{ printf '%s\\0' \"$@\"; /bin/cat; }} >{top}/request\n/bin/cat {top}/reply\n"
    )
    script.chmod(0o755)

    def answer():
        for _ in range(messages):
            *arguments, raw = (top / "request").read_bytes().split(b"\0")
            (top / "reply").write_bytes(
                subprocess.check_output([COMMAND, *arguments], input=raw, env={})
            )

    threading.Thread(target=answer, daemon=True).start()
    return script


def test_sieve_files_spam_in_junk_and_ham_in_the_inbox(wiring, sieve):
    command = relay(sieve.top, messages=2) if os.getuid() == 0 else wiring.path
    sieve.set_up(recipe("sieve", home=wiring.command.home, command=command))
    for raw in (UNSEEN_SPAM, UNSEEN_HAM):
        sieve.deliver(raw)
    assert_filed(sieve.delivered(".Junk"), sieve.delivered())


@pytest.mark.parametrize("wiring", ["plain"], indirect=True)
def test_sieve_files_only_scored_unsure_mail_in_a_folder_that_clients_see(wiring, sieve):
    call_everything_unsure(wiring)
    command = relay(sieve.top, messages=2) if os.getuid() == 0 else wiring.path
    sieve.set_up(recipe("sieve", home=wiring.command.home, command=command))
    sieve.deliver(UNSEEN_SPAM)
    (wiring.command.home / "model.json").unlink()
    sieve.deliver(UNSEEN_HAM)
    assert (len(sieve.delivered(".Unsure")), len(sieve.delivered())) == (1, 1)
    assert sieve.subscribed() == ["Unsure"]


@pytest.mark.parametrize("wiring", ["plain"], indirect=True)
def test_dovecot_lists_the_folder_that_procmail_made_as_subscribed(wiring, sieve):
    call_everything_unsure(wiring)
    procmail(wiring, wiring.recipe("procmail"), UNSEEN_SPAM)
    sieve.set_up(recipe("sieve", home=sieve.top))
    copy = shutil.copytree(wiring.maildir, sieve.top / "Maildir")
    for path in (copy, *copy.rglob("*")):
        os.chown(path, sieve.user.pw_uid, -1)
    assert sieve.subscribed() == ["Unsure"]


@pytest.mark.parametrize("fault", [*FAULTS, "no wrapper"])
def test_a_broken_filter_costs_no_mail_in_sieve(sieve, fault):
    command = sieve.top / "broken"
    if FAULTS.get(fault):
        command.write_text(f"#!/bin/sh\n{FAULTS[fault]}\n")
        command.chmod(0o755)
    sieve.set_up(recipe("sieve", home=sieve.top, command=command))
    if fault == "no wrapper":
        (sieve.top / "spamscore").unlink()
    sieve.deliver(UNSEEN_SPAM)
    assert sieve.delivered() == [UNSEEN_SPAM]
