"""Clients that are slow, silent, malformed or too many, and options that cannot work."""

import grp
import os
import random
import stat
import time
import zlib

import pytest
from daemons import eventually, read_all, request, serving
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore

from spamscore.server.listener import Listener
from spamscore.server.settings import ServerSettings

CHECK = request("CHECK", UNSEEN_SPAM)
OK = b"SPAMD/1.1 0 EX_OK\r\n"
MALFORMED = {
    "ended early": CHECK[:-1],
    "start with VERB": b"GET / HTTP/1.1\r\n\r\n",
    "unknown verb": request("EAT", b"x"),
    "Content-length must": b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n",
    "bad header": request("CHECK", b"x", "Content-Length: 5"),
    "headers are over": b"CHECK SPAMC/1.5\r\n" + b"x" * 9000,
    "longer than": CHECK + b"more",
    "over 100000 bytes: see": request("CHECK", b"x" * 2_000_000),
    "over 100000 bytes": request("CHECK", zlib.compress(bytes(50_000_000)), "Compress: zlib"),
    "is over 100000": b"CHECK SPAMC/1.4\r\n\r\n" + b"x" * 100_001,
    "not zlib": request("CHECK", b"plain", "Compress: zlib"),
    "one whole zlib": request("CHECK", zlib.compress(UNSEEN_HAM)[:-9], "Compress: zlib"),
}


@pytest.fixture(scope="module")
def site(sample_home):
    return Spamscore(sample_home)


@pytest.fixture(scope="module")
def server(site):
    with serving(site, "--workers", 1, "--max-size", 100_000) as server:
        yield server


@pytest.mark.parametrize("reason", MALFORMED)
def test_a_malformed_request_gets_a_protocol_error(server, reason):
    (line,) = server.ask(MALFORMED[reason]).decode().splitlines()
    assert line.startswith("SPAMD/1.1 76 ")
    assert reason in line


def test_no_damaged_request_ends_a_worker(server):
    chance = random.Random(1)
    for _ in range(500):
        data = bytearray(request("PROCESS", UNSEEN_HAM, "User: sam"))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(70)
            data[at : at + chance.randint(0, 3)] = chance.randbytes(chance.randint(0, 3))
        assert server.ask(data).startswith(b"SPAMD/1.1 ")
    assert "starting another" not in server.log
    assert "failed with" not in server.log


def test_spamc_fails_on_a_refusal_and_does_not_pass_it_for_mail(server):
    assert b"SPAMD" not in server.spamc(UNSEEN_HAM + b"x" * 200_000, code=None)


def test_a_request_may_come_a_byte_at_a_time(server):
    connection = server.connect()
    for byte in CHECK[:60]:
        connection.sendall(bytes([byte]))
        time.sleep(0.002)
    connection.sendall(CHECK[60:])
    assert read_all(connection) == server.ask(CHECK)


def test_stalled_clients_delay_nobody(site):
    with (
        serving(site, "--workers", 1, "--timeout", 600) as server,
        server.connect(),
        server.connect() as halted,
        server.connect() as deaf,
    ):
        halted.sendall(CHECK[:100])
        deaf.sendall(request("PROCESS", UNSEEN_HAM + b"\n" * 3_000_000))
        eventually(lambda: "PROCESS" in server.log)
        assert server.ask(CHECK).startswith(OK)


def test_silence_and_a_trickle_both_time_out(site):
    with serving(site, "--timeout", 0.5) as server:
        silent, trickling = server.connect(), server.connect()
        with trickling, pytest.raises(ConnectionError):
            for byte in CHECK[:-1]:
                trickling.sendall(bytes([byte]))
                time.sleep(0.02)
        assert read_all(silent).startswith(b"SPAMD/1.1 76 timed out")


def test_at_the_connection_limit_a_stalled_client_makes_way(site):
    with serving(site, "--workers", 1, "--max-connections", 2, "--timeout", 600) as server:
        first, second = server.connect(), server.connect()
        time.sleep(1.5)
        assert server.ask(CHECK).startswith(OK)
        assert read_all(first).startswith(b"SPAMD/1.1 76 too slow")
        second.close()


def test_connections_beyond_the_limit_are_told_to_retry(site):
    with serving(site, "--workers", 1, "--max-connections", 2) as server:
        connections = [server.connect() for _ in range(10)]
        eventually(lambda: "error 75: too many connections" in server.log)
        for connection in connections:
            connection.close()


def test_tcp_is_on_loopback_unless_told_otherwise(site):
    with serving(site, "--listen", "0") as server:
        assert server.address.startswith("127.0.0.1:")
        server.spamc(UNSEEN_SPAM, "-c", code=1)


def test_only_loopback_and_the_allowed_networks_are_admitted():
    settings = ServerSettings(allow=["192.0.2.0/24"])
    listener = Listener("0", settings, option="--listen", is_tcp=True)
    listener.close()
    hosts = ["127.0.0.1", "::1", "192.0.2.9", "192.0.3.9", "2001:db8::1"]
    assert [host for host in hosts if listener.admits(host)] == hosts[:3]


def test_a_group_can_be_given_the_socket(site):
    group = grp.getgrgid(os.getgid()).gr_name
    with serving(site, "--socket-group", group, with_milter=True) as server:
        for path in (server.address, server.milter):
            assert stat.S_IMODE(os.stat(path).st_mode) == 0o660


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--listen 192.0.2.1:0", "--allow NETWORK"),
        ("--listen here", "HOST:PORT"),
        ("--listen 0 --allow everyone", "like 192.0.2.0/24"),
        ("--listen 0 --socket s", "not both"),
        ("--allow 192.0.2.0/24", "--listen"),
        ("--socket s --socket-group no-such-group", "no group"),
        ("--socket missing/s", "cannot listen"),
        ("--milter 192.0.2.1:0", "--allow NETWORK"),
        ("--milter localhost:milter", "--milter takes HOST:PORT"),
        ("--milter inet:127.0.0.1:0", "without main.cf's inet:"),
        ("--milter missing/m", "another --milter"),
        ("--milter s --socket s", "a server is listening"),
        ("--milter m --allow 192.0.2.0/24", "--allow is for TCP"),
        ("--milter 0 --socket-group mail", "--socket-group is for a socket"),
        ("--milter m --milter-headers", "is for spamd's clients"),
        ("--milter m --allow-tell", "is for spamd's clients"),
        ("--reject-from 20", "give --milter"),
        ("--milter m --reject-from 1", "not called spam"),
        ("--milter m --reject-from nan", "a number of bits"),
        ("--users missing", "no folder"),
    ],
)
def test_options_that_cannot_work_get_one_line(site, tmp_path, options, advice):
    (line,) = site.run("serve", *options.split(), code=1, cwd=tmp_path).stderr.splitlines()
    assert advice in line.decode()
    assert list(tmp_path.iterdir()) == []


def test_neither_a_live_socket_nor_a_file_is_replaced(site, server, tmp_path):
    assert b"is listening" in site.run("serve", "--socket", server.address, code=1).stderr
    assert server.ask(CHECK).startswith(OK)
    (tmp_path / "notes").write_text("mine")
    assert b"not a socket" in site.run("serve", "--socket", tmp_path / "notes", code=1).stderr
    assert (tmp_path / "notes").read_text() == "mine"
