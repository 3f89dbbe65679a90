"""The milter in real Postfix."""

import re

import pytest
from bare_postfix import running_postfix
from daemons import serving
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore, made_up, maildir

from spamscore import Classifier

HAM = re.sub(rb"Return-Path:.*\n", b"", UNSEEN_HAM)  # which Postfix itself drops
FORGED = (
    b"X-Spamscore-Verdict: ham\nX-Other: kept\nx-spamscore-verdict:ham\n"
    b"X-SPAMSCORE-EVIDENCE: one,\n two\nX-Spamscore-Verdict \t: ham\nX-Spamscore-Verdict:\n"
)
AWKWARD = {
    "folded": b"Subject:\n\tcheap\n  pills \nX-Empty:\nX-Tight:lunch\nX-Loose:\t  lunch\n\nbody\n",
    "8-bit": "Subject: Grüße\nFrom: Zoë <z@example.org>\n".encode() + b"X-Old: caf\xe9\n\n\xff\n",
    "no body": b"Subject: garden\n",
    "no header": b"the garden\n\nand the choir\n",
    "broken fold": b"List-Unsubscribe:\n<https://example.org/claim>\nSubject: prize\n\nbody\n",
    "many chunks": HAM + b".more about the garden\n" * 11_000,
    "forged": FORGED + UNSEEN_SPAM,
    "stamp in the body": HAM + FORGED,
}


def stamp_of(raw):
    return re.findall(rb"(?im)^x-spamscore-.*\n(?:[ \t].*\n)*", raw.partition(b"\n\n")[0] + b"\n")


@pytest.fixture(scope="module")
def site(sample_home):
    return Spamscore(sample_home)


@pytest.fixture(scope="module")
def server(site):
    with serving(site, "--milter", "0", "--workers", 1, "--max-size", 300_000) as server:
        yield server


@pytest.fixture(scope="module")
def postfix(server):
    setting = f"smtpd_milters = {{ inet:{server.milter}, default_action=accept }}\n"
    with running_postfix(setting) as postfix:
        yield postfix
        assert "warning: milter" not in postfix.log


def assert_stamped_as_by_classify(delivered, site):
    assert stamp_of(delivered) == stamp_of(Classifier(site.home).stamp(delivered))
    assert b"bits=" in stamp_of(delivered)[0]


def from_postfix_down(delivered):
    """Without what lies above Postfix's own Received line, or that line."""
    return re.split(rb"\(Postfix\).*\n\tfor .*\n", delivered, maxsplit=1)[1]


def test_each_message_of_a_session_gets_the_stamp_that_classify_gives_its_copy(site, postfix):
    with postfix.smtp() as session:
        for raw in (UNSEEN_HAM, *AWKWARD.values()):
            assert_stamped_as_by_classify(postfix.deliver(session, raw), site)
            session.mail("robin@example.org")
            session.rcpt("sam@example.net")
            session.rset()


def test_a_model_of_delivered_copies_finds_what_postfix_hides_or_adds_later(fresh, tmp_path):
    """The classes differ in nothing but the client and the envelope."""
    clients = {
        "spam": {"addr": "IPv6:2001:db8::7", "name": "[UNAVAILABLE]"},
        "ham": {"addr": "198.51.100.7"},
    }

    def deliver(label, number):
        with postfix.smtp(**clients[label]) as session:
            sender = "" if label == "spam" else "robin@example.org"
            raw = made_up("ham", number)
            return postfix.deliver(session, raw, sender=sender, to=f"{label}@example.net")

    with (
        serving(fresh, "--milter", "0", "--workers", 1) as server,
        running_postfix(f"smtpd_milters = inet:{server.milter}\n") as postfix,
    ):
        maildir(tmp_path / "mail", [deliver("ham", number) for number in range(12)])
        maildir(tmp_path / "mail/.Junk", [deliver("spam", number) for number in range(12, 24)])
        fresh.run("train", tmp_path / "mail")
        spam, ham = deliver("spam", 99), deliver("ham", 99)
    assert_stamped_as_by_classify(spam, fresh)
    assert_stamped_as_by_classify(ham, fresh)
    assert fresh.bits(spam) > fresh.bits(ham) + 1


def test_nothing_changes_but_the_stamps(postfix):
    with postfix.smtp() as session:
        for name in ("folded", "8-bit", "many chunks", "stamp in the body"):
            assert from_postfix_down(postfix.deliver(session, AWKWARD[name])) == AWKWARD[name]
        delivered = postfix.deliver(session, FORGED + HAM)
    assert from_postfix_down(delivered) == b"X-Other: kept\n" + HAM


def test_a_user_who_has_logged_in_gets_no_stamp_and_can_forge_none(postfix):
    with postfix.smtp(login="sam") as session:
        delivered = postfix.deliver(session, FORGED + UNSEEN_SPAM)
    assert b"spamscore" not in delivered.lower()


def test_a_message_over_the_limit_passes_unscored_and_without_forged_stamps(site, postfix):
    padding = b"X-Padding: %b\n" % (b"x" * 900) * 400
    with postfix.smtp() as session:
        for raw in (FORGED + UNSEEN_SPAM + padding, padding + FORGED + UNSEEN_SPAM):
            assert stamp_of(postfix.deliver(session, raw)) == [
                b"X-Spamscore-Verdict: unsure; reason=over 300000 bytes\n",
                b"X-Spamscore-Evidence: none\n",
            ]
        assert_stamped_as_by_classify(postfix.deliver(session, UNSEEN_HAM), site)


@pytest.mark.parametrize("version", [2, 3, 4])
def test_older_versions_of_the_protocol_work_too(site, server, version):
    settings = f"smtpd_milters = inet:{server.milter}\nmilter_protocol = {version}\n"
    with running_postfix(settings) as postfix, postfix.smtp() as session:
        for name in ("forged", "folded", "many chunks"):
            assert_stamped_as_by_classify(postfix.deliver(session, AWKWARD[name]), site)
