"""`review` as a person meets it, through a real pseudo-terminal."""

import re
import signal
import time
from base64 import b64encode

import pytest
from accounts import Maildir
from reviews import named
from rich.cells import cell_len
from support import made_up
from terminal import Terminal

import spamscore
from bench.dovecot import PASSWORD
from bench.relay import Step

MISSED = named("missed", made_up("spam", 100))
LOST = named("lost", made_up("ham", 100))
PROMPT = "[q] quit\n"


@pytest.fixture
def maildir(tmp_path):
    return Maildir(tmp_path / "Maildir").fill()


def untidy(account):
    """The ham in Junk is asked about first."""
    account.put("Junk", LOST, days_old=30)
    account.put("INBOX", MISSED, flags="S")
    return account


def review(user, account, count=2, **options):
    return Terminal(user.argv("review", account.address, "--count", count), **options)


def press(terminal, key):
    terminal.type(key)
    return terminal.until(PROMPT)


def pause():
    """Long enough that what is typed next is not taken for part of the same burst."""
    time.sleep(0.5)


def is_model_current(user):
    return not any("behind" in each for each in spamscore.status(user.home).problems)


def test_a_whole_sitting(anywhere, user):
    before = untidy(anywhere).contents()
    with review(user, anywhere) as terminal:
        first = terminal.until(PROMPT)
        for part in (
            "1 of 2, in ",
            "Junk ─",
            "From:    lost.",
            "Subject: lost",
            "reads like wanted mail",
        ):
            assert part in first
        assert f"  > {LOST.splitlines()[-1].decode().strip()[:30]}" in first
        assert re.search(r"Filter:  Ham, mainly .*\n(.*\n)? +-\d+\.\d  text \(ham", first)
        assert "[u]" not in first
        assert "Subject: missed" in press(terminal, " ")
        assert "Subject: lost" in press(terminal, "u")
        assert "Learned as ham, and moved to INBOX." in press(terminal, "h")
        assert "Learned as ham, and left in INBOX.\n\nThat was the last" in press(terminal, "h")
        assert "Subject: missed" in press(terminal, "u")
        assert re.match(r"Learned as spam, and moved to (INBOX/)?Junk\.", press(terminal, "s"))
        assert "Undone, and put back in INBOX." in press(terminal, "u")
        assert (user.teaches(MISSED), anywhere.where(MISSED)) == ("assumed ham", ["INBOX"])
        press(terminal, "s")
        terminal.type("q")
        terminal.until("stored: 1 spam and 1 ham.\nThe model is up to date.")
        assert terminal.exit_code() == 0
        assert terminal.modes() == terminal.modes_at_start
    assert (user.teaches(MISSED), anywhere.where(MISSED)) == ("told spam", ["Junk"])
    assert (user.teaches(LOST), anywhere.where(LOST)) == ("told ham", ["INBOX"])
    assert anywhere.contents() == before
    assert is_model_current(user)
    with review(user, anywhere) as terminal:
        terminal.until("No message needs an answer.")
        assert terminal.exit_code() == 0


def test_stray_keys_never_answer(maildir, user):
    strays = [
        ["\x1b[A\x1b[B"],
        ["\x1bOS"],  # F4
        ["\x1bs"],  # Alt-s
        ["\x1b", "s"],  # the same on a slow link
        ["\x1b[115;3", "u"],
        ["she shouts"],
        ["\x1b[200~s\x1b[201~"],
        ["\x1b[200~", "h", "s", "\x1b[201~"],
        ["S", "x", "\r", "ſ", "\x1a"],
    ]
    with review(user, untidy(maildir)) as terminal:
        terminal.type("s")  # before there is anything to see
        terminal.until(PROMPT)
        assert b"\x1b[?2004h" in terminal.output
        for pieces in strays:
            for piece in pieces:
                terminal.type(piece)
                time.sleep(0.2)
        pause()
        terminal.type("q")
        assert terminal.until("Nothing was answered.").split() == [
            "\x1b[?2004l",
            "Nothing",
            "was",
            "answered.",
        ]
        assert terminal.exit_code() == 0
    assert spamscore.status(user.home).told == 0


@pytest.mark.parametrize(
    ("end", "code"),
    [
        (lambda terminal: terminal.type("\x03"), 130),
        (lambda terminal: terminal.type("\x04"), 0),
        (lambda terminal: terminal.process.terminate(), 130),
        (Terminal.close, None),
    ],
    ids=["Ctrl-C", "Ctrl-D", "SIGTERM", "closed"],
)
def test_however_it_ends_the_answers_reach_the_model(maildir, user, end, code):
    with review(user, untidy(maildir)) as terminal:
        terminal.until(PROMPT)
        press(terminal, "h")
        end(terminal)
        found = terminal.exit_code()
        if code is not None:
            assert (found, terminal.modes()) == (code, terminal.modes_at_start)
    assert (user.teaches(LOST), maildir.where(LOST)) == ("told ham", ["INBOX"])
    assert is_model_current(user)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_an_end_in_the_middle_of_a_move_loses_nothing(imap, user, number):
    account = untidy(imap("bare").fill())
    before = account.contents()
    with review(user, account) as terminal:
        terminal.until(PROMPT)
        ends = Step(rb"UID COPY", lambda: terminal.process.send_signal(number), is_after=True)
        account.relay.steps.append(ends)
        terminal.type("h")
        assert terminal.exit_code() in (128 + number, -number)
    if number == signal.SIGKILL:
        user.train(account)
        with review(user, account) as terminal:
            assert "1 of 1" in terminal.until(PROMPT)
    assert (user.teaches(LOST), account.where(LOST)) == ("told ham", ["INBOX"])
    assert account.contents() == before


def test_a_watch_goes_on_filing_during_a_sitting(imap, user, new):
    account = untidy(imap().fill())
    with (
        review(user, account) as terminal,
        Terminal(user.argv("sweep", "--watch", account.address)) as watch,
    ):
        watch.until("Watching")
        terminal.until(PROMPT)
        press(terminal, "h")
        account.put("INBOX", new.other_spam)
        watch.until("@spam.example")
        assert account.where(new.other_spam) == ["Junk"]
    assert user.train(account).problems == []
    assert (user.teaches(LOST), account.where(LOST)) == ("told ham", ["INBOX"])


def test_a_typed_password_serves_again_after_a_dropped_connection(imap, user):
    account = untidy(imap().fill())
    with review(user, account, SPAMSCORE_PASSWORD="") as terminal:
        terminal.until("Password for")
        terminal.type(f"{PASSWORD}\r")
        terminal.until(PROMPT)
        account.relay.hang_up()
        assert "moved to INBOX" in press(terminal, "h")
        assert PASSWORD.encode() not in terminal.output


@pytest.mark.parametrize("columns", [40, 80])
def test_mail_cannot_steer_the_terminal_or_overflow_it(maildir, user, columns):
    hostile = "\x1b]0;title\x07\x1b[2J\x9b6n\r\u202e[red]界 " * 40
    encoded = f"=?utf-8?b?{b64encode(hostile[:99].encode()).decode()}?="
    raw = (
        f"From: {encoded} <real@evil.example>\nSubject: {encoded}\n"
        'Content-Type: multipart/mixed; boundary="b"\n\n'
        f"--b\nContent-Type: text/plain; charset=utf-8\n\n{hostile}\n[s] spam\n"
        f'--b\nContent-Type: application/zip; name="{encoded}"\n\nAAAA\n--b--\n'
    )
    maildir.put("Unsure/\x1b[2J", raw.encode())
    with review(user, maildir, count=1, columns=columns, NO_COLOR="1") as terminal:
        screen = terminal.until("[h]").removeprefix("\x1b[?2004h").split("1 of 1")[1]
    lines = screen.splitlines()
    assert all(line.isprintable() and cell_len(line) <= columns for line in lines), lines
    assert "<real@evil.example>" in screen and "Files:" in screen
    assert len(lines) < 23
    listed = user.text("review", maildir.address)
    assert all(map(str.isprintable, listed.split("\n")))
    assert "\\x1b[2J" in listed
