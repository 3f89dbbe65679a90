"""A milter connection, from its options to its end, and each message that comes over it."""

from __future__ import annotations

import asyncio
import time

from spamscore.mail.limits import MIB
from spamscore.server.connection import Connection, OpenConnections, TooSlow
from spamscore.server.homes import Homes
from spamscore.server.log import log, one_word
from spamscore.server.milter.decision import decide, user_of
from spamscore.server.milter.protocol import END_OF_MESSAGE, QUIT, take_packets
from spamscore.server.milter.session import Session
from spamscore.server.milter.transaction import Transaction
from spamscore.server.refusal import Refusal
from spamscore.server.scorers import Scorers
from spamscore.server.settings import ServerSettings


class MilterService:
    def __init__(
        self, homes: Homes, settings: ServerSettings, open_now: OpenConnections, scorers: Scorers
    ) -> None:
        self._homes = homes
        self._settings = settings
        self._connections = open_now
        self._scorers = scorers

    async def serve(self, connection: Connection) -> None:
        session = Session(is_tcp=connection.is_tcp)
        try:
            while await connection.receive():
                if not await self._follow(connection, session):
                    return
            if session.transaction.size:
                raise ConnectionError
        except (Refusal, TooSlow) as reason:
            self.turn_away(connection, Refusal(str(reason)))
        except OSError:
            self.turn_away(connection, Refusal("the client left"))

    def turn_away(self, connection: Connection, refusal: Refusal) -> None:
        """The protocol has no reply for this. Postfix takes its milter_default_action."""
        log(f"{connection.peer} MILTER error: {refusal}")

    async def _follow(self, connection: Connection, session: Session) -> bool:
        """Act on the packets that have come. Returns whether the session goes on."""
        connection.may_idle = False  # a reply must be read promptly
        for command, data in take_packets(connection.received):
            if command == END_OF_MESSAGE:
                await connection.send(await self._answer(connection, session, last_chunk=data))
                await asyncio.sleep(0)  # or a peer that sent many at once would hold the loop
            elif command == QUIT:
                return False
            elif reply := session.follow(command, data):
                await connection.send(reply)
        self._apply_limits(connection, session.transaction)
        connection.may_idle = session.is_between_messages
        return True

    def _apply_limits(self, connection: Connection, transaction: Transaction) -> None:
        if transaction.size > self._settings.max_size:
            transaction.leave_unscored(f"over {self._settings.max_size} bytes")
        elif len(transaction.content) > MIB and self._connections.holds_too_much:
            transaction.leave_unscored("too many large messages at once")
        connection.kept_bytes = len(transaction.content)

    async def _answer(
        self, connection: Connection, session: Session, *, last_chunk: bytes
    ) -> bytes:
        began = time.monotonic()
        transaction = session.end_message(last_chunk)
        self._apply_limits(connection, transaction)
        async with self._scorers.turn(size=transaction.size):
            decision = await decide(
                session.client,
                transaction,
                self._homes,
                self._scorers,
                reject_from=self._settings.reject_from,
            )
        user = user_of(transaction) if self._settings.users else ""
        log(
            f"{connection.peer} MILTER id={one_word(transaction.queue_id)} user={one_word(user)}"
            f" bytes={transaction.size} ms={1000 * (time.monotonic() - began):.1f}"
            f" {decision.outcome}"
        )
        return decision.reply(transaction, keeps_space=session.keeps_space)
