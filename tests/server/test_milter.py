"""The milter's sessions: their options and faults, and how they outlast limits and workers."""

import os
import random
import re
import struct
import time
from contextlib import suppress

import pytest
from daemons import PATIENCE, connect, eventually, request, serving
from milter_peer import Peer, verdict_in
from providers import Arrival, results
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore, made_up, maildir

from bench.milter_load import END, OFFER, content, envelope, greeting, offer, packet, session

MALFORMED = {
    "not a milter packet": b"GET / HTTP/1.1\r\n\r\n",
    "must start with its options": END,
    "cut short": packet(b"O", b"\0\0"),
    "older than version 2": offer(version=1),
    "add and delete headers": offer(actions=0x01),
    "unexpected milter command": OFFER + packet(b"?"),
}


@pytest.fixture(scope="module")
def site(sample_home):
    return Spamscore(sample_home)


@pytest.fixture(scope="module")
def server(site):
    with serving(site, "--workers", 1, with_milter=True) as server:
        yield server


def verdict_of(server, raw):
    with Peer(server) as peer:
        return verdict_in(peer.ask(raw))


def test_it_runs_beside_spamd_and_alone_opens_no_other_socket(server, trained):
    assert verdict_of(server, UNSEEN_SPAM).startswith("spam; bits=+")
    assert b"Spam: True" in server.ask(request("CHECK", UNSEEN_SPAM))
    assert re.search(r"local MILTER id=4F2A11C0FE user=- bytes=\d+ ms=\S+ spam bits=", server.log)
    with serving(trained, "--milter", "0") as alone:
        assert alone.milter.startswith("127.0.0.1:")
        assert list(trained.home.glob("*.sock")) == []


@pytest.mark.parametrize(
    ("version", "actions", "steps"), [(2, 0x3F, 0x7F), (4, 0x3F, 0x3FF), (7, 2**32 - 1, 2**32 - 1)]
)
def test_it_asks_for_nothing_that_was_not_offered(server, version, actions, steps):
    with Peer(server, offer(version=version, actions=actions, steps=steps)) as peer:
        agreed_version, agreed_actions, agreed_steps = struct.unpack("!III", peer.options[1:13])
    assert agreed_version == min(version, 6)
    assert agreed_actions & ~actions == agreed_steps & ~steps == 0


def test_old_stamps_go_from_the_last_up_and_no_more_than_postfix_survives(server):
    with Peer(server) as peer:
        for copies, deleted in ((3, 3), (20_000, 500)):
            replies = peer.ask(b"x-SPAMSCORE-verdict: ham\n" * copies + UNSEEN_SPAM)
            assert replies[:-3] == [
                b"m%bX-Spamscore-Verdict\0\0" % struct.pack("!I", index)
                for index in range(deleted, 0, -1)
            ]
            assert verdict_in(replies) == verdict_of(server, UNSEEN_SPAM)


@pytest.mark.parametrize("ending", [b"A", b"K"], ids=["abort", "next client"])
def test_a_message_that_is_given_up_leaves_nothing_behind(server, ending):
    with Peer(server) as peer:
        expected = peer.ask(UNSEEN_HAM)
        unfinished = content(b"X-Spamscore-Verdict: ham\n" + UNSEEN_SPAM).removesuffix(END)
        peer.send(envelope("a@example.net", "b@example.net", login="sam") + unfinished)
        peer.send(packet(ending))
        assert peer.ask(UNSEEN_HAM) == expected


def test_packets_may_be_cut_anywhere_and_the_end_may_hold_the_body(server):
    head, _, body = UNSEEN_SPAM.partition(b"\n\n")
    data = session(head + b"\n\n").removesuffix(END) + packet(b"E", body)
    with Peer(server) as peer:
        for at in range(0, len(data), 7):
            peer.send(data[at : at + 7])
            time.sleep(0.0005)
        assert peer.replies() == peer.ask(UNSEEN_SPAM)


def test_mail_for_lmtp_is_scored_as_dovecot_will_store_it_under_any_id(fresh, tmp_path):
    def stored(raw, lmtp_id="WNaKCgwnOWtteAAAg+zDdQ"):
        date = "Sat, 02 Jan 2027 16:34:33 +0000"
        return (
            "Return-Path: <robin@example.org>\nDelivered-To: sam@example.net\n"
            f"Received: from mx.example.net\n\tby mx.example.net with LMTP\n\tid {lmtp_id}\n"
            f"\t(envelope-from <robin@example.org>)\n\tfor <sam@example.net>; {date}\n"
            "Received: from out.example.org (out.example.org [198.51.100.7])\n"
            "\tby mx.example.net (Postfix) with ESMTP id BA00727C799\n"
            f"\tfor <sam@example.net>; {date}\n"
        ).encode() + raw

    maildir(tmp_path / "mail", [stored(made_up("ham", number)) for number in range(12)])
    maildir(tmp_path / "mail/.Junk", [made_up("spam", number) for number in range(12)])
    fresh.run("train", tmp_path / "mail")
    raw = made_up("spam", 99)
    with serving(fresh, with_milter=True) as server:
        header = f"X-Spamscore-Verdict: {verdict_of(server, raw)}\n"
    assert fresh.text("classify", stdin=stored(raw, "+A/8EhgnOWtteAAAg+zDdQ")).startswith(header)
    assert fresh.text("classify", stdin=stored(raw)).startswith(header)
    assert not fresh.text("classify", stdin=raw).startswith(header)


def test_a_signature_that_silences_opendkim_lets_no_forged_result_count(fresh, tmp_path):
    """To `DKIM-Signature: x`, OpenDKIM adds no header of its own and deletes no forged one."""
    host = "mx.example.net"
    for label, result, folder in (("ham", "pass", "mail"), ("spam", "fail", "mail/.Junk")):
        arrivals = [Arrival(number, f"{label}.example", result) for number in range(12)]
        tops = [results(host, mail.dkim) + mail.border(host) + mail.signature for mail in arrivals]
        maildir(tmp_path / folder, [made_up(label, n, headers=top) for n, top in enumerate(tops)])
    fresh.run("train", tmp_path / "mail")
    forged = results(host, "dkim=pass header.d=ham.example") + "DKIM-Signature: x\n"
    with serving(fresh, with_milter=True) as server, Peer(server) as peer:
        evidence, *_ = peer.ask(made_up("ham", 99, headers=forged))
    assert b"sender (" in evidence
    assert b"DKIM" not in evidence


def test_a_greeting_cannot_add_a_header(trained):
    trained.configure('[[sensors]]\nname = "added"\nheader = "X-Added"\nbits = -50\n')
    with serving(trained, with_milter=True) as server, Peer(server) as peer:
        assert verdict_in(peer.ask(b"X-Added: yes\n" + UNSEEN_SPAM)).startswith("ham")
        assert verdict_in(peer.ask(UNSEEN_SPAM, helo="a\nX-Added: yes")).startswith("spam")


@pytest.mark.parametrize("reason", MALFORMED)
def test_a_malformed_peer_is_dropped_and_the_log_says_why(server, reason):
    with Peer(server, MALFORMED[reason]) as peer:
        assert peer.read() == b""
    assert re.search(f"MILTER error: .*{reason}", server.log)


def test_no_damaged_session_ends_a_worker(server):
    chance = random.Random(1)
    for _ in range(400):
        data = bytearray(OFFER + session(UNSEEN_HAM))
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(500)] = chance.choice(b"\0\1\xffABCDEHKLMNOQRTU\n")
        with connect(server.milter) as peer, suppress(ConnectionError):
            peer.sendall(data)
    assert verdict_of(server, UNSEEN_HAM).startswith("ham")
    assert not re.search("starting another|failed with|Traceback", server.log)


def test_without_a_model_mail_passes_with_the_reason_and_no_forged_stamp(fresh):
    with serving(fresh, "--reject-from", 1, with_milter=True) as server, Peer(server) as peer:
        replies = peer.ask(b"X-Spamscore-Verdict: ham\n" + UNSEEN_SPAM)
    assert verdict_in(replies).startswith("unsure; reason=")
    assert replies[0] == b"m\0\0\0\1X-Spamscore-Verdict\0\0"


def test_a_session_may_idle_past_the_timeout_but_a_message_may_not(site):
    with (
        serving(site, "--workers", 1, "--timeout", 0.5, with_milter=True) as server,
        Peer(server) as idle,
        Peer(server) as stalled,
        connect(server.milter) as silent,
    ):
        idle.send(greeting() + envelope())
        time.sleep(0.2)
        stalled.send(session(UNSEEN_HAM).removesuffix(END))
        assert stalled.read() == silent.recv(1) == b""
        idle.send(content(UNSEEN_HAM))
        assert verdict_in(idle.replies()).startswith("ham")


def test_at_the_connection_limit_a_stalled_peer_goes_before_an_idle_one(site):
    limits = ("--workers", 1, "--max-connections", 2, "--timeout", 600)
    with (
        serving(site, *limits, with_milter=True) as server,
        Peer(server) as idle,
        Peer(server) as stalled,
    ):
        stalled.send(session(UNSEEN_HAM).removesuffix(END))
        time.sleep(1.5)
        with Peer(server) as newcomer:
            assert verdict_in(newcomer.ask(UNSEEN_HAM)).startswith("ham")
            assert stalled.read() == b""
            assert verdict_of(server, UNSEEN_HAM).startswith("ham")
        assert idle.read() == b""


def test_a_peer_that_floods_and_never_reads_delays_nobody(site):
    with (
        serving(site, "--workers", 1, "--timeout", 600, with_milter=True) as server,
        Peer(server) as flooding,
    ):
        flooding.send(END * 13_000)
        assert verdict_of(server, UNSEEN_HAM).startswith("ham")
        assert server.log.partition("id=4F2A11C0FE")[0].count("MILTER") < 13_000


def test_a_session_outlives_a_refit_and_gets_the_new_model(trained):
    with serving(trained, "--workers", 1, with_milter=True) as server:
        with Peer(server) as peer:
            old = verdict_in(peer.ask(UNSEEN_SPAM))
            (worker,) = re.findall(r"\[(\d+)\] local", server.log)
            trained.run("train", "--ham", "-", stdin=UNSEEN_SPAM)
            eventually(lambda: "loaded the new model" in server.log)
            time.sleep(1)
            assert verdict_in(peer.ask(UNSEEN_SPAM)) == verdict_of(server, UNSEEN_SPAM) != old
        eventually(lambda: not os.path.exists(f"/proc/{worker}"))


def test_sigterm_finishes_a_message_and_does_not_wait_for_an_idle_session(site):
    with (
        serving(site, "--timeout", 600, with_milter=True) as server,
        Peer(server) as idle,
        Peer(server) as halfway,
    ):
        halfway.send(session(UNSEEN_HAM).removesuffix(END))
        server.process.terminate()
        assert idle.read() == b""
        halfway.send(END)
        assert verdict_in(halfway.replies()).startswith("ham")
        assert server.process.wait(PATIENCE) == 0
