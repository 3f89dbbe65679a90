"""One process's event loop: it admits clients, and runs a task for each."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Callable

from spamscore.server.connection import Connection, OpenConnections
from spamscore.server.homes import Homes
from spamscore.server.listener import BACKLOG, Listener
from spamscore.server.log import log
from spamscore.server.refusal import Refusal
from spamscore.server.settings import ServerSettings
from spamscore.server.spamd.service import SpamdService

TICK_SECONDS = 0.2  # between looks at whether to stop: prompt to a person, and free when idle


class Worker:
    def __init__(self, listener: Listener, homes: Homes, settings: ServerSettings) -> None:
        self._listener = listener
        self._timeout = settings.timeout
        self._connections = OpenConnections(settings)
        self._spamd = SpamdService(homes, settings, self._connections)
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, is_stopping: Callable[[], bool]) -> None:
        """Serve until told to stop, then finish with every client that has connected."""
        loop = asyncio.get_running_loop()
        # Not `start_server`: it takes every waiting client at once, and leaves other workers idle.
        loop.add_reader(self._listener.socket, self._accept)
        while not is_stopping():
            await asyncio.sleep(TICK_SECONDS)
        loop.remove_reader(self._listener.socket)
        for _ in range(BACKLOG):
            if self._connections.is_full or not self._accept():
                break
            await asyncio.sleep(0)  # most are answered at once, which makes room for the next
        self._listener.socket.close()
        await asyncio.gather(*self._tasks)

    def _accept(self) -> bool:
        """Take one client. Returns whether there was one."""
        try:
            client, address = self._listener.socket.accept()
        except (BlockingIOError, ConnectionError):  # another worker took it, or it left
            return False
        except OSError as error:
            log(f"cannot accept: {error.strerror}; lower --max-connections")
            time.sleep(TICK_SECONDS)
            return False
        is_tcp = isinstance(address, tuple)
        peer = address[0] if is_tcp else "local"
        connection = Connection(client, peer=peer, timeout=self._timeout)
        if is_tcp and not self._listener.admits(peer):
            self._turn_away(connection, Refusal("this address is not allowed", os.EX_NOPERM))
        elif self._connections.is_full and not self._connections.make_room():
            self._turn_away(connection, Refusal("too many connections: retry", os.EX_TEMPFAIL))
        else:
            self._connections.add(connection)
            self._tasks.add(asyncio.create_task(self._serve(connection)))
        return True

    def _turn_away(self, connection: Connection, refusal: Refusal) -> None:
        self._spamd.turn_away(connection, refusal)
        connection.close()

    async def _serve(self, connection: Connection) -> None:
        try:
            await self._spamd.serve(connection)
        finally:
            connection.close()
            self._connections.discard(connection)
            self._tasks.discard(asyncio.current_task())
