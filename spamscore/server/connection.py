"""A client's socket, with the limits on time and memory that hold for any protocol."""

from __future__ import annotations

import asyncio
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from spamscore.mail.limits import MIB
from spamscore.server.settings import ServerSettings

_CHUNK_BYTES = 65536
_SLOWEST_BYTES_A_SECOND = 4096  # a dial-up line's pace, which any real client beats
_STALLED_SECONDS = 1  # a mail server has the whole message before it connects, and never pauses
# A mail server is silent for as long as its SMTP client takes. This is libmilter's own limit.
_IDLE_SECONDS = 2 * 3600
_HELD_BYTES = 256 * MIB  # four messages of the largest size


class TooSlow(Exception):
    """The client has used up its time. The argument says how, in words fit for a reply."""


class Connection:
    def __init__(self, client: socket.socket, *, peer: str, timeout: float) -> None:
        client.setblocking(False)
        self.peer = peer
        self.is_tcp = client.family != socket.AF_UNIX
        self.began = time.monotonic()
        self.deadline = self.began + timeout
        self.received = bytearray()
        self.kept_bytes = 0  # of mail that was taken out of `received`, and is still in memory
        self.may_idle = False  # whether it may stay silent far past its deadline
        self._has_read = False
        self._unsent = memoryview(b"")
        self._socket = client
        self._timeout = timeout
        self._wake: asyncio.Future[None] | None = None  # present while it waits on the client
        self._evicted_because = ""

    @property
    def held_bytes(self) -> int:
        return len(self.received) + self.kept_bytes + len(self._unsent)

    @property
    def is_waiting_on_client(self) -> bool:
        return self._wake is not None and not self._wake.done()

    async def receive(self) -> bool:
        """Add the next bytes to `received`. Returns False once the client has finished."""
        # The first bytes usually come with the connection. Later reads give others their turn.
        data = None if self._has_read else self._read_now()
        while data is None:
            await self._until_readable()
            data = self._read_now()
        self._has_read = True
        self.received += data
        if self.may_idle:
            self.deadline = time.monotonic() + self._timeout
        self._earn_time(len(data))
        return bool(data)

    async def send(self, data: bytes) -> None:
        self.deadline = time.monotonic() + self._timeout
        self._unsent = memoryview(data)
        while self._unsent:
            try:
                count = self._socket.send(self._unsent)
            except BlockingIOError:
                await self._until_writable()
            else:
                self._unsent = self._unsent[count:]
                self._earn_time(count)
        self._unsent = memoryview(b"")  # an empty slice would keep all the data alive

    async def linger(self) -> None:
        """Wait for the client to finish. To close on unread bytes would lose it the reply."""
        self._socket.shutdown(socket.SHUT_WR)
        with suppress(TooSlow):
            while self._read_now() != b"":
                await self._until_readable()

    def send_without_waiting(self, data: bytes) -> None:
        """Do what can be done at once, ahead of closing."""
        with suppress(OSError):
            self._socket.send(data)
            self._read_now()

    def evict(self, reason: str) -> None:
        """End its wait on the client with TooSlow."""
        self._evicted_because = reason
        self._stop_waiting()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.close()

    def _read_now(self) -> bytes | None:
        try:
            return self._socket.recv(_CHUNK_BYTES)
        except BlockingIOError:
            return None

    def _earn_time(self, byte_count: int) -> None:
        """Bytes buy time, so that a trickle ends as silence does."""
        earned = self.deadline + byte_count / _SLOWEST_BYTES_A_SECOND
        self.deadline = min(earned, time.monotonic() + self._timeout)

    async def _until_readable(self) -> None:
        loop = asyncio.get_running_loop()
        await self._until_ready(watch=loop.add_reader, unwatch=loop.remove_reader)

    async def _until_writable(self) -> None:
        loop = asyncio.get_running_loop()
        await self._until_ready(watch=loop.add_writer, unwatch=loop.remove_writer)

    async def _until_ready(
        self, *, watch: Callable[[int, Callable[[], None]], None], unwatch: Callable[[int], bool]
    ) -> None:
        loop = asyncio.get_running_loop()
        self._wake = loop.create_future()
        latest = self.deadline + (_IDLE_SECONDS if self.may_idle else 0)
        timer = loop.call_at(latest, self.evict, "timed out waiting for the request")
        try:
            watch(self._socket.fileno(), self._stop_waiting)
            await self._wake
        finally:
            self._wake = None
            timer.cancel()
            unwatch(self._socket.fileno())
        if self._evicted_because:
            raise TooSlow(self._evicted_because)

    def _stop_waiting(self) -> None:
        if self._wake and not self._wake.done():
            self._wake.set_result(None)


class OpenConnections(set[Connection]):
    """Those of one worker."""

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings

    @property
    def is_full(self) -> bool:
        return len(self) >= self._settings.max_connections

    @property
    def holds_too_much(self) -> bool:
        held = sum(connection.held_bytes for connection in self)
        return held > max(_HELD_BYTES, 2 * self._settings.max_size)

    def make_room(self) -> bool:
        """Drop the client that is furthest behind, so that stalled ones cannot fill the server.

        One that has a right to be idle goes only if there is no other.
        """
        stalled = self._stalled()
        if not stalled:
            return False
        slowest = min(stalled, key=lambda connection: (connection.may_idle, connection.deadline))
        slowest.evict("too slow while others are waiting")
        self.remove(slowest)
        return True

    def drop_the_idle(self, reason: str) -> None:
        for connection in self:
            if connection.may_idle and connection.is_waiting_on_client:
                connection.evict(reason)

    def _stalled(self) -> list[Connection]:
        latest = time.monotonic() + self._settings.timeout - _STALLED_SECONDS
        return [each for each in self if each.is_waiting_on_client and each.deadline <= latest]
