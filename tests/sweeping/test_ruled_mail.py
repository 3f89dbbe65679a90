"""Mail that a rule blocks or allows: where it goes, and what it then teaches."""

import re

import pytest
from accounts import Maildir
from daemons import serving
from milter_peer import Peer, verdict_in
from support import made_up

import spamscore

RULES = """
[thresholds]
spam = 2
ham = -2
[sensors.blocked]
subject = 'pest'
verdict = 'spam'
[sensors.allowed]
subject = 'choirlist'
verdict = 'ham'
"""


def tagged(tag, label):
    return made_up(label, 100).replace(b"Subject:", b"Subject: " + tag)


# Each with its folder, and what it teaches once it has been read there.
CASES = [
    pytest.param(tagged(b"pest", "ham"), "Junk", None, id="blocked ham"),
    pytest.param(tagged(b"pest", "spam"), "Junk", "assumed spam", id="blocked spam"),
    pytest.param(tagged(b"choirlist", "spam"), "INBOX", None, id="allowed spam"),
    pytest.param(tagged(b"choirlist", "ham"), "INBOX", "assumed ham", id="allowed ham"),
]


@pytest.fixture
def account(tmp_path, user):
    made = Maildir(tmp_path / "Maildir").fill()
    user.configure(RULES)
    user.train(made)
    return made


@pytest.mark.parametrize(("raw", "folder", "teaches"), CASES)
def test_swept_mail_teaches_only_if_the_model_agreed(account, user, raw, folder, teaches):
    account.put("INBOX", raw)
    user.sweep(account)
    assert account.where(raw) == [folder]
    account.flag(raw, folder, "S")
    user.sweep(account)
    assert user.teaches(raw) == teaches


@pytest.mark.parametrize(("raw", "folder", "teaches"), CASES)
def test_delivered_mail_teaches_only_if_the_model_agreed(account, user, raw, folder, teaches):
    stamped = user.run("classify", stdin=raw).stdout
    assert stamped.partition(b"\n")[0].endswith(b"; by=rule") == (teaches is None)
    account.put(folder, stamped, flags="S")
    user.train(account)
    assert user.teaches(stamped) == teaches


def test_the_server_obeys_the_rules_and_says_so_to_each_client(account, user):
    blocked, allowed = tagged(b"pest", "ham"), tagged(b"choirlist", "spam")
    with serving(user, with_milter=True) as server:
        for raw, verdict in ((blocked, "spam"), (allowed, "ham")):
            with Peer(server) as peer:
                value = verdict_in(peer.ask(raw, "sam@example.net"))
            assert re.fullmatch(f"{verdict}; bits=.*; by=rule", value)
            assert server.spamc(raw).startswith(f"X-Spamscore-Verdict: {verdict};".encode())
        _, *report = server.spamc(blocked, "-R").splitlines()
    as_by_exim = b"X-Spamscore-Verdict: spam; bits=3.0\nX-Spamscore-Evidence: %b\n%b" % (
        b"\n ".join(report),
        blocked,
    )
    account.put("Junk", as_by_exim, flags="S")
    user.train(account)
    assert user.teaches(as_by_exim) is None


def test_overruled_mail_is_not_asked_about_and_a_move_still_teaches(account, user):
    stamped = user.run("classify", stdin=tagged(b"pest", "ham")).stdout
    account.put("Junk", stamped, flags="S")
    questions = user.json("review", account.address)["questions"]
    assert [each for each in questions if "pest" in each["subject"]] == []
    assert "only your rule" in user.text("explain", stdin=stamped)
    account.move(stamped, "Junk", "INBOX")
    user.train(account)
    assert user.teaches(stamped) == "told ham"


def test_rules_decide_before_there_is_a_model(user):
    user.configure(RULES)
    stamp = spamscore.Classifier(user.home).stamp
    assert stamp(tagged(b"pest", "ham")).startswith(b"X-Spamscore-Verdict: spam; bits=+3.0")
    assert stamp(tagged(b"choirlist", "spam")).startswith(b"X-Spamscore-Verdict: ham; bits=-3.0")
    assert stamp(made_up("ham", 1)).startswith(b"X-Spamscore-Verdict: unsure; reason=no model")


def test_a_first_sweep_files_blocked_mail_and_learns_allowed_mail(tmp_path, user):
    user.configure(RULES)
    account = Maildir(tmp_path / "Maildir")
    blocked, allowed = tagged(b"pest", "ham"), tagged(b"choirlist", "ham")
    account.put("INBOX", blocked, allowed)
    user.sweep(account)
    assert (account.where(blocked), account.where(allowed)) == (["Junk"], ["INBOX"])
    account.flag(blocked, "Junk", "S")
    account.flag(allowed, "INBOX", "S")
    user.sweep(account)
    assert (user.teaches(blocked), user.teaches(allowed)) == (None, "assumed ham")
