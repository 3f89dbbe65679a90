from contextlib import ExitStack
from functools import cache

import pytest
from accounts import Imap, Maildir
from support import Spamscore, made_up, program

import spamscore
from bench.dovecot import PASSWORD, running_dovecot
from bench.relay import relay_to

SERVERS = {
    "dovecot": {},
    "mdbox": {"storage": "mdbox"},
    # No MOVE, SPECIAL-USE, CONDSTORE or IDLE, and every folder lies below the inbox.
    "bare": {
        "settings": "imap_capability = IMAP4rev1 UIDPLUS NAMESPACE\n"
        "namespace {\ninbox = yes\nprefix = INBOX.\nseparator = .\n}\n"
    },
}


@pytest.fixture(scope="session")
def dovecot():
    """Starts a server with these options, or gives the one that has them."""
    with ExitStack() as running:

        @cache
        def started(**options):
            program("dovecot")
            return running.enter_context(running_dovecot(**options))

        yield started


@pytest.fixture(autouse=True)
def password(monkeypatch, tmp_path):
    monkeypatch.setenv("SPAMSCORE_PASSWORD", PASSWORD)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def imap(dovecot):
    """Makes an empty account on a server of a kind, reached through its `relay`."""
    with ExitStack() as relays:

        def account(kind="dovecot", **options):
            server = dovecot(**SERVERS[kind] | options)
            relay = relays.enter_context(relay_to(server.port))
            made = Imap(server, port=relay.port, prefix="INBOX." if kind == "bare" else "")
            made.relay = relay
            return made

        yield account


@pytest.fixture(params=["maildir", *SERVERS])
def anywhere(request, tmp_path, imap):
    """An account with 15 ham and 15 spam, in each kind of mailbox."""
    kind = request.param
    return (Maildir(tmp_path / "Maildir") if kind == "maildir" else imap(kind)).fill()


class User(Spamscore):
    """The command, and calls without a process of their own for the tests that make many."""

    def sweep(self, account, **options):
        report = spamscore.sweep(account.address, home=self.home, **options)
        assert not report.failures
        return report

    def train(self, account):
        return spamscore.train(account.address, home=self.home)

    def lesson(self, raw):
        return spamscore.explain(raw, self.home).lesson

    def teaches(self, raw):
        lesson = self.lesson(raw)
        return lesson.label and f"{'told' if lesson.is_told else 'assumed'} {lesson.label}"


@pytest.fixture
def user(tmp_path):
    """With thresholds that put the made-up mail clearly on each side."""
    made = User(tmp_path / "home")
    made.configure("[thresholds]\nspam = 2\nham = -2\n")
    return made


@pytest.fixture
def new():
    """Mail that no account has, by the verdict that it gets."""

    class New:
        spam, other_spam, third_spam = (made_up("spam", number) for number in (100, 101, 102))
        ham = made_up("ham", 100)
        unsure = b"From: new@elsewhere.example\nSubject: quite else\n\nnothing known\n"

    return New
