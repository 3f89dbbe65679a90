"""Postfix's side of the milter protocol, cheap enough to share the cores with the server."""

import re
import selectors
import socket
import struct
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from bench.filters import FilterError
from bench.spamd_load import PATIENCE_SECONDS

_CHUNK_BYTES = 65535
_HEADER = re.compile(rb"([!-9;-~]+):(.*(?:\n[ \t].*)*)\n")


def packet(command: bytes, data: bytes = b"") -> bytes:
    return struct.pack("!I", len(data) + 1) + command + data


def offer(*, version: int = 6, actions: int = 0x1FF, steps: int = 0x1FFFFF) -> bytes:
    """By default, Postfix's."""
    return packet(b"O", struct.pack("!III", version, actions, steps))


OFFER = offer()
ACCEPT = packet(b"c")
END = packet(b"E")
FAREWELL = packet(b"A") + packet(b"Q")


def _step(command: bytes, data: bytes, macros: Mapping[str, str]) -> bytes:
    defined = "".join(f"{name}\0{value}\0" for name, value in macros.items())
    return packet(b"D", command + defined.encode()) + packet(command, data)


def greeting(helo: str = "out.example.org") -> bytes:
    client = b"out.example.org\0" + b"4" + struct.pack("!H", 50000) + b"198.51.100.7\0"
    server = {"j": "mx.example.net", "{daemon_name}": "mx.example.net", "v": "Postfix 3.7.11"}
    return _step(b"C", client, server) + _step(b"H", f"{helo}\0".encode(), {})


def envelope(*recipients: str, login: str = "", transport: str = "lmtp") -> bytes:
    steps = _step(b"M", b"<robin@example.org>\0", {"{auth_authen}": login} if login else {})
    for address in recipients or ["sam@example.net"]:
        macros = {"{rcpt_addr}": address, "{rcpt_mailer}": transport}
        steps += _step(b"R", f"<{address}>\0".encode(), macros)
    return steps


def content(raw: bytes) -> bytes:
    """Postfix repeats the queue ID ahead of each header and chunk. END is the last packet."""
    queue_id = {"i": "4F2A11C0FE"}
    raw = re.sub(rb"\AFrom .*\n", b"", raw.replace(b"\r\n", b"\n"))
    steps, start = [], 0
    while header := _HEADER.match(raw, start):
        steps.append(_step(b"L", b"%b\0%b\0" % header.groups(), queue_id))
        start = header.end()
    body = raw[start:].removeprefix(b"\n").replace(b"\n", b"\r\n")
    for at in range(0, len(body), _CHUNK_BYTES):
        steps.append(_step(b"B", body[at : at + _CHUNK_BYTES], queue_id))
    return b"".join([*steps, _step(b"E", b"", queue_id)])


def session(raw: bytes) -> bytes:
    """All that follows the options, for one message."""
    return greeting() + envelope() + content(raw)


class Result(NamedTuple):
    is_scored: bool
    seconds: float


@dataclass
class _Exchange:
    client: socket.socket
    unsent: bytes
    began: float
    reply: bytes = b""

    def advance(self) -> bool:
        """Call it when there is something to read. Returns whether the exchange is over."""
        data = self.client.recv(65536)
        if data and self.unsent:  # that was the reply to the options
            self.client.sendall(self.unsent)
            self.unsent = b""
            return False
        self.reply += data
        if self.reply.endswith(ACCEPT):
            self.client.sendall(FAREWELL)
            return True
        return not data


def _connected(path: str, first: bytes) -> socket.socket:
    client = socket.socket(socket.AF_UNIX)
    client.connect(path)
    client.sendall(first)
    return client


def results(path: str, sessions: Sequence[bytes], count: int, connections: int) -> Iterator[Result]:
    """Send `count` messages in rotation, each over a new connection, which is the dearest way."""
    waiting = islice(cycle(sessions), count)
    with selectors.DefaultSelector() as selector:
        while True:
            for unsent in islice(waiting, connections - len(selector.get_map())):
                exchange = _Exchange(_connected(path, OFFER), unsent, began=time.perf_counter())
                selector.register(exchange.client, selectors.EVENT_READ, exchange)
            if not selector.get_map():
                return
            if not (ready := selector.select(PATIENCE_SECONDS)):
                raise FilterError(f"the milter gave no reply in {PATIENCE_SECONDS} s")
            for key, _ in ready:
                if key.data.advance():
                    selector.unregister(key.data.client)
                    key.data.client.close()
                    seconds = time.perf_counter() - key.data.began
                    yield Result(is_scored=b"; bits=" in key.data.reply, seconds=seconds)


@contextmanager
def stalled_peers(path: str, whole_session: bytes, count: int) -> Iterator[None]:
    """Some are silent, and others stop in the options, after them, or within a message."""
    stalls = [b"", OFFER[:7], OFFER, OFFER + whole_session[: -len(END) - 1]]
    with ExitStack() as peers:
        for sent in islice(cycle(stalls), count):
            peers.enter_context(_connected(path, sent))
        yield


def send_malformed(path: str, number: int) -> None:
    faults = [b"GET / HTTP/1.1\r\n\r\n", END, OFFER + packet(b"?"), OFFER + bytes(4)]
    _connected(path, faults[number % len(faults)]).close()
