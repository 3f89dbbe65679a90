"""Whose model the milter uses, and what it refuses."""

import shutil

import pytest
from bare_postfix import running_postfix
from daemons import serving
from milter_peer import Peer, verdict_in
from support import UNSEEN_SPAM, Spamscore, account, made_up, maildir

SPAM, HAM = made_up("spam", 1000), made_up("ham", 1000)
REFUSED = b"y550 5.7.1 This message looks like spam"
SPAM_FROM_TWO_BITS = "[thresholds]\nspam = 2\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With enough lessons to refuse mail."""
    folder = tmp_path_factory.mktemp("site")
    site = Spamscore(folder / "home")
    site.configure(SPAM_FROM_TWO_BITS)
    site.run("train", account(folder / "mail", each=200))
    return site


@pytest.fixture(scope="module")
def server(site, tmp_path_factory):
    """Kim's taste is the opposite of the site's."""
    folder = tmp_path_factory.mktemp("kim")
    users = folder / "users"
    users.mkdir()
    maildir(folder / "mail", [made_up("spam", number) for number in range(30)])
    maildir(folder / "mail/.Junk", [made_up("ham", number) for number in range(30)])
    for name in ("kim@example.net", "lee"):
        Spamscore(users / name).configure(SPAM_FROM_TWO_BITS)
        Spamscore(users / name).run("train", folder / "mail")
    with serving(site, "--users", users, "--reject-from", 2, with_milter=True) as server:
        yield server


@pytest.fixture
def peer(server):
    with Peer(server) as peer:
        yield peer


def test_a_message_for_one_user_is_scored_by_their_model(peer):
    assert verdict_in(peer.ask(HAM, "sam@example.net")).startswith("ham")
    assert verdict_in(peer.ask(SPAM, "Kim@Example.NET")).startswith("ham")
    assert verdict_in(peer.ask(HAM, "kim@example.net", "sam@example.net")).startswith("ham")


def test_only_a_system_user_goes_by_the_local_part(peer):
    assert verdict_in(peer.ask(HAM, "lee@example.net", transport="local")).startswith("spam")
    assert verdict_in(peer.ask(HAM, "lee@example.net", transport="lmtp")).startswith("ham")


def test_one_users_model_refuses_nothing_alone(peer):
    assert verdict_in(peer.ask(HAM, "kim@example.net")).startswith("spam")


def test_sure_spam_is_refused_unless_it_is_for_the_postmaster_or_from_a_user(peer):
    (reply,) = peer.ask(SPAM)
    assert reply.startswith(REFUSED)
    assert verdict_in(peer.ask(SPAM, "Postmaster@example.net")).startswith("spam")
    assert peer.ask(SPAM, login="sam") == [b"c"]


@pytest.mark.parametrize("options", [(), ("--reject-from", 1000)])
def test_spam_is_accepted_by_default_and_below_the_bits_given(site, options):
    with serving(site, *options, with_milter=True) as server, Peer(server) as peer:
        assert verdict_in(peer.ask(SPAM)).startswith("spam")


def test_a_model_with_few_lessons_refuses_nothing(trained):
    trained.configure(SPAM_FROM_TWO_BITS)
    with serving(trained, "--reject-from", 2, with_milter=True) as server, Peer(server) as peer:
        assert verdict_in(peer.ask(UNSEEN_SPAM)).startswith("spam")
        assert "refusing no mail before 200 lessons" in server.log


def test_a_threshold_that_rises_past_the_bits_given_holds_refusals_back(site, tmp_path):
    copy = Spamscore(shutil.copytree(site.home, tmp_path / "home"))
    copy.run("train")
    with serving(copy, "--reject-from", 2, with_milter=True) as server, Peer(server) as peer:
        assert peer.ask(SPAM)[0].startswith(REFUSED)
        copy.configure("[thresholds]\nspam = 500\n")
        assert verdict_in(peer.ask(SPAM)).startswith("unsure; bits=")


def test_the_sender_hears_of_a_refusal_from_postfix_and_the_session_goes_on(site):
    with (
        serving(site, "--milter", "0", "--reject-from", 2) as server,
        running_postfix(f"smtpd_milters = inet:{server.milter}\n") as postfix,
        postfix.smtp() as session,
    ):
        session.mail("robin@example.org")
        session.rcpt("sam@example.net")
        code, text = session.data(SPAM.decode())
        assert (code, text[:5]) == (550, b"5.7.1")
        assert b"postmaster" in text
        assert b"X-Spamscore-Verdict: ham" in postfix.deliver(session, HAM)
