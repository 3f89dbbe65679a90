"""Stands between an IMAP client and a server on loopback, to list commands or step in at one."""

import re
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field


class HangUp(Exception):
    """Raised by a step, to drop the connection there."""


@dataclass
class Step:
    """Taken once: before the server gets a command, or before the client gets its answer."""

    command: bytes  # a pattern
    action: Callable[[], object]
    is_after: bool = False
    skipping: int = 0  # so many earlier matches
    was_taken: bool = False

    def is_due_at(self, line: bytes) -> bool:
        if self.was_taken or not re.search(self.command, line):
            return False
        self.skipping -= 1
        self.was_taken = self.skipping < 0
        return self.was_taken


@dataclass
class Relay:
    port: int
    server_port: int
    commands: list[bytes] = field(default_factory=list)  # each line that a client sent
    connections: int = 0
    steps: list[Step] = field(default_factory=list)
    to_server: Callable[[bytes], bytes] = bytes  # rewrites each line
    to_client: Callable[[bytes], bytes] = bytes
    _clients: list[socket.socket] = field(default_factory=list)

    def hang_up(self) -> None:
        while self._clients:
            _shut(self._clients.pop())

    def serve(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                self.connections += 1
                self._clients.append(client)
                threading.Thread(target=self._carry, args=(client,), daemon=True).start()

    def _carry(self, client: socket.socket) -> None:
        with client, socket.create_connection(("127.0.0.1", self.server_port)) as server:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            waiting: dict[bytes, Step] = {}  # by the tag of their command
            answers = threading.Thread(target=self._answer, args=(server, client, waiting))
            answers.start()
            with suppress(OSError, HangUp), client.makefile("rb") as lines:
                for line in lines:
                    self.commands.append(line)
                    for step in [step for step in self.steps if step.is_due_at(line)]:
                        if step.is_after:
                            waiting[line.split()[0]] = step
                        else:
                            step.action()
                    server.sendall(self.to_server(line))
            _shut(server)
            answers.join()

    def _answer(
        self, server: socket.socket, client: socket.socket, waiting: dict[bytes, Step]
    ) -> None:
        with suppress(OSError, HangUp), server.makefile("rb") as lines:
            for line in lines:
                if step := waiting.pop(line.partition(b" ")[0], None):
                    step.action()
                size = re.search(rb"\{(\d+)\}\r\n$", line)
                client.sendall(self.to_client(line) + (lines.read(int(size[1])) if size else b""))
        _shut(client)


@contextmanager
def relay_to(server_port: int) -> Iterator[Relay]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = Relay(listener.getsockname()[1], server_port)
        threading.Thread(target=relay.serve, args=(listener,), daemon=True).start()
        try:
            yield relay
        finally:
            _shut(listener)
            relay.hang_up()


def _shut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
