"""One process's event loop: it admits clients, and runs a task for each."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Callable

from spamscore.server.connection import Connection, OpenConnections
from spamscore.server.homes import Homes
from spamscore.server.listener import BACKLOG, Listener, Listeners
from spamscore.server.log import log
from spamscore.server.milter.service import MilterService
from spamscore.server.refusal import Refusal
from spamscore.server.scorers import Scorers
from spamscore.server.settings import ServerSettings
from spamscore.server.spamd.service import SpamdService

TICK_SECONDS = 0.2  # between looks at whether to stop: prompt to a person, and free when idle
# Enough to be scored together (see `Scorers.judge`), and few enough to leave other workers some.
_CLIENTS_AT_ONCE = 8

Service = SpamdService | MilterService


class Worker:
    def __init__(self, listeners: Listeners, homes: Homes, settings: ServerSettings) -> None:
        self._timeout = settings.timeout
        self._connections = OpenConnections(settings)
        self._tasks: set[asyncio.Task[None]] = set()
        self._services: dict[Listener, Service] = {}
        shared = (homes, settings, self._connections, Scorers(self._connections))
        if listeners.spamd:
            self._services[listeners.spamd] = SpamdService(*shared)
        if listeners.milter:
            self._services[listeners.milter] = MilterService(*shared)

    async def run(
        self, *, is_replaced: Callable[[], bool], is_stopping: Callable[[], bool]
    ) -> None:
        """Serve until one of these is true, then finish with every client that has connected.

        A mail server does not reconnect within an SMTP session, so a replaced worker sees its
        sessions out. A server that stops cannot wait minutes for them.
        """
        loop = asyncio.get_running_loop()
        # Not `start_server`: it takes every waiting client at once, and leaves other workers idle.
        for listener in self._services:
            loop.add_reader(listener.socket, self._accept_a_few, listener)
        while not (is_replaced() or is_stopping()):
            await asyncio.sleep(TICK_SECONDS)
        for listener in self._services:
            loop.remove_reader(listener.socket)
            await self._accept_the_waiting(listener)
            listener.socket.close()
        while self._tasks:
            await asyncio.wait(self._tasks, timeout=TICK_SECONDS)
            if is_stopping():
                self._connections.drop_the_idle("the server is stopping")

    async def _accept_the_waiting(self, listener: Listener) -> None:
        for _ in range(BACKLOG):
            if self._connections.is_full or not self._accept(listener):
                break
            await asyncio.sleep(0)  # most are answered at once, which makes room for the next

    def _accept_a_few(self, listener: Listener) -> None:
        for _ in range(_CLIENTS_AT_ONCE):
            if not self._accept(listener) or self._connections.is_full:
                break

    def _accept(self, listener: Listener) -> bool:
        """Take one client. Returns whether there was one."""
        try:
            client, address = listener.socket.accept()
        except (BlockingIOError, ConnectionError):  # another worker took it, or it left
            return False
        except OSError as error:
            log(f"cannot accept: {error.strerror}; lower --max-connections")
            time.sleep(TICK_SECONDS)
            return False
        peer = address[0] if isinstance(address, tuple) else "local"
        connection = Connection(client, peer=peer, timeout=self._timeout)
        service = self._services[listener]
        if connection.is_tcp and not listener.admits(peer):
            refusal = Refusal("this address is not allowed", os.EX_NOPERM)
        elif self._connections.is_full and not self._connections.make_room():
            refusal = Refusal("too many connections: retry", os.EX_TEMPFAIL)
        else:
            self._connections.add(connection)
            self._tasks.add(asyncio.create_task(self._serve(connection, service)))
            return True
        service.turn_away(connection, refusal)
        connection.close()
        return True

    async def _serve(self, connection: Connection, service: Service) -> None:
        try:
            await service.serve(connection)
        finally:
            connection.close()
            self._connections.discard(connection)
            self._tasks.discard(asyncio.current_task())
