"""Each verb, as stock clients use it."""

import os
import re
import stat
import subprocess
import sys
import zlib
from contextlib import ExitStack

import pytest
from daemons import read_all, request, serving
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore

LARGE = UNSEEN_HAM + b"more about the garden\n" * 50_000
MESSAGES = {
    "spam": UNSEEN_SPAM,
    "crlf": UNSEEN_HAM.replace(b"\n", b"\r\n"),
    "envelope": b"From sam Thu Jan  1 00:00:00 2026\n" + UNSEEN_HAM,
    "forged stamp": b"X-Spamscore-Verdict: ham\n" + UNSEEN_SPAM,
    "mixed line ends": b"Subject: a\n\r\nfirst\n\nsecond\n",
    "no header": b"\nfirst\n\nsecond\n",
    "large": LARGE,
}


@pytest.fixture(scope="module")
def site(sample_home):
    return Spamscore(sample_home)


@pytest.fixture(scope="module")
def server(site):
    with serving(site) as server:
        yield server


@pytest.mark.parametrize("name", MESSAGES)
def test_spamc_delivers_what_classify_would(server, site, name):
    expected = site.run("classify", stdin=MESSAGES[name]).stdout
    for options in ((), ("--headers",)):
        assert server.spamc(MESSAGES[name], "-s", "2000000", *options) == expected, options
    # Debian's spamc is built without zlib.
    reply = server.ask(request("PROCESS", zlib.compress(MESSAGES[name]), "Compress: zlib"))
    assert reply.split(b"\r\n\r\n", 1)[1] == expected


@pytest.mark.parametrize("has_model", [True, False])
def test_messages_that_come_together_each_get_their_own_stamp(site, fresh, has_model):
    command = site if has_model else fresh
    with serving(command, "--workers", "1") as server, ExitStack() as stack:
        clients = {raw: stack.enter_context(server.connect()) for raw in MESSAGES.values()}
        for raw, client in clients.items():
            client.sendall(request("PROCESS", raw))
        bodies = [read_all(client).split(b"\r\n\r\n", 1)[1] for client in clients.values()]
    assert bodies == [command.run("classify", stdin=raw).stdout for raw in clients]


def test_without_a_length_the_message_ends_with_the_input_as_from_haraka(server):
    for raw in (MESSAGES["crlf"], LARGE):
        reply = server.ask(b"HEADERS SPAMC/1.4\r\nUser: default\r\n\r\n" + raw)
        assert reply == server.ask(request("HEADERS", raw))
        assert b"X-Spamscore-Verdict: ham; bits=" in reply


def test_headers_leaves_the_body_out(server):
    body = server.ask(request("HEADERS", UNSEEN_SPAM)).split(b"\r\n\r\n", 1)[1]
    assert body == server.spamc(UNSEEN_SPAM).split(b"\n\n")[0] + b"\n\n"


def test_check_gives_bits_and_the_spam_threshold(server, site):
    tally = site.json("explain", stdin=UNSEEN_SPAM)
    score, threshold = map(float, server.spamc(UNSEEN_SPAM, "-c", code=1).split(b"/"))
    assert (score, threshold) == (round(tally["bits"], 1), round(tally["thresholds"]["spam"], 1))
    server.spamc(UNSEEN_HAM, "-c", code=0)


def test_symbols_are_the_verdict_and_the_strongest_words(server, site):
    verdict, *words = server.spamc(UNSEEN_SPAM, "-y").decode().split(",")
    assert verdict == "SPAMSCORE_SPAM"
    assert len(words) == 12


def report_rows(server):
    report = server.spamc(UNSEEN_SPAM, "-R").decode("ascii")
    return re.findall(r"(?m)^(.{45}) +([+-]\S+) +([#-]*)\|([#-]*) *(\S*)$", report)


def test_the_report_is_a_plain_balance_that_adds_up(server, site):
    _, headline, sentence, *_ = server.spamc(UNSEEN_SPAM, "-R").decode("ascii").splitlines()
    explained = site.json("explain", stdin=UNSEEN_SPAM)
    assert headline.startswith(f"spam  {explained['bits']:+.1f} bits")
    assert explained["summary"].startswith(sentence)
    groups = [row for row in report_rows(server) if not row[0].startswith(" ")]
    assert groups[0][0].startswith("Starting point")
    assert sum(float(row[1]) for row in groups) == pytest.approx(explained["bits"], abs=0.1)
    assert float(groups[-1][-1]) == pytest.approx(explained["bits"], abs=0.01)


def test_each_bar_of_the_report_lies_on_the_side_of_its_bits(server):
    rows = report_rows(server)
    for _, bits, ham, spam, _ in rows:
        assert not (spam if float(bits) < 0 else ham)
    assert max(rows, key=lambda row: abs(float(row[1]))) == max(rows, key=lambda row: len(row[3]))


def test_the_server_loads_neither_rich_nor_numpy():
    code = "import sys, spamscore.cli.serve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"rich", "numpy"}.isdisjoint(loaded)


def test_report_ifspam_is_empty_for_ham(server):
    assert b"Starting point" in server.spamc(UNSEEN_SPAM, "-r")
    assert server.spamc(UNSEEN_HAM, "-r") == b""


def test_ping_is_answered_and_skip_is_not(server):
    assert server.spamc(b"", "-K") == b"SPAMD/1.5 0\n"
    assert server.ask(b"PING SPAMC/1.2\r\n") == b"SPAMD/1.5 0 PONG\r\n"
    assert server.ask(b"SKIP SPAMC/1.5\r\n\r\n") == b""


def test_exim_gets_the_score_first_and_no_length(server):
    reply = server.ask(request("REPORT", UNSEEN_SPAM, "User: nobody", version="1.2"))
    assert re.match(rb"SPAMD/1.1 0 EX_OK\r\nSpam: True ; [\d.]+ / [\d.]+\r\n\r\nspam ", reply)


def test_a_score_just_under_the_threshold_is_not_rounded_up_to_it(trained):
    bits = trained.bits(UNSEEN_SPAM)
    with serving(trained) as server:
        for margin, is_spam in ((1e-6, False), (-1e-6, True)):
            trained.configure(f"[thresholds]\nspam = {bits + margin}\n")
            shown = server.spamc(UNSEEN_SPAM, "-c", code=int(is_spam))
            score, threshold = map(float, shown.split(b"/"))
            assert (score >= threshold) == is_spam


def test_without_a_model_mail_passes_as_unsure(fresh):
    with serving(fresh) as server:
        assert server.spamc(UNSEEN_SPAM) == fresh.run("classify", stdin=UNSEEN_SPAM).stdout
        score, report = server.spamc(UNSEEN_SPAM, "-R").splitlines()
        assert score == b"0.0/1.0"
        assert report.startswith(b"unsure; reason=no model")


def test_milter_headers_carry_the_verdict(site):
    with serving(site, "--milter-headers") as server:
        spam, ham = server.spamc(UNSEEN_SPAM), server.spamc(UNSEEN_HAM)
    assert re.search(rb"\nX-Spam-Flag: YES\nX-Spam-Status: Yes, score=\d", spam)
    assert b"\nX-Spam-Status: No, score=" in ham
    assert b"X-Spam-Flag" not in ham


def test_the_log_has_a_line_for_each_request_and_no_mail_text(server):
    before = server.log
    mail = b"Subject: marmalade\n\nmarmalade\n"
    server.spamc(mail, "-R", "-u", "sam\x1b[2J")
    server.ask(mail)
    server.ask(request("CHECK", zlib.compress(mail), "Compress: marmalade"))
    lines = server.log.removeprefix(before).splitlines()
    assert len(lines) == 3
    assert rf"REPORT user=sam\x1b[2J bytes={len(mail)}" in lines[0]
    assert "marmalade" not in server.log


def test_the_socket_is_private(server):
    assert stat.S_IMODE(os.stat(server.address).st_mode) == 0o600
