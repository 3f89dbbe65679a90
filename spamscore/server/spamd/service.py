"""A connection's one request, from its first byte to the last of the reply."""

from __future__ import annotations

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from spamscore.mail.limits import MIB
from spamscore.server.connection import Connection, OpenConnections, TooSlow
from spamscore.server.homes import Homes
from spamscore.server.log import log, one_word
from spamscore.server.refusal import Refusal
from spamscore.server.scorers import Scorers
from spamscore.server.settings import ServerSettings
from spamscore.server.spamd.protocol import (
    PONG,
    WITHOUT_MESSAGE,
    Answer,
    Request,
    message_of,
    parse_head,
    refused,
    too_large,
)
from spamscore.server.spamd.scoring import score_answer
from spamscore.server.spamd.tell import tell_answer

_LEARNING_THREADS = 4  # each waits on a whole `train` process, so this bounds memory


class SpamdService:
    def __init__(
        self, homes: Homes, settings: ServerSettings, open_now: OpenConnections, scorers: Scorers
    ) -> None:
        self._homes = homes
        self._settings = settings
        self._connections = open_now
        self._scorers = scorers
        self._learners = ThreadPoolExecutor(_LEARNING_THREADS)
        self._waiting_lessons = 0

    async def serve(self, connection: Connection) -> None:
        request = None
        try:
            while not (request := parse_head(connection.received, self._settings.max_size)):
                await self._receive(connection)
            end = await self._receive_message(connection, request)
            request, may_send_more = request._replace(end=end), len(connection.received) > end
            answer = await self._answer(request, connection.received)
        except Refusal as refusal:
            answer, may_send_more = refused(refusal), True
        except TooSlow as slowness:
            self.turn_away(connection, Refusal(str(slowness)), request)
            return
        except OSError:
            _log(connection, request, "error: the client left")
            return
        _log(connection, request, answer.outcome)
        connection.received = bytearray()
        try:
            await connection.send(answer.reply)
            if may_send_more:
                await connection.linger()
        except TooSlow:
            log(f"{connection.peer} did not read its reply")
        except OSError:
            return

    def turn_away(
        self, connection: Connection, refusal: Refusal, request: Request | None = None
    ) -> None:
        answer = refused(refusal)
        _log(connection, request, answer.outcome)
        connection.send_without_waiting(answer.reply)

    async def _receive_message(self, connection: Connection, request: Request) -> int:
        """Returns where it ends. With no length, as from Haraka, it ends with the input."""
        if request.end is not None:
            while len(connection.received) < request.end:
                await self._receive(connection)
            return request.end
        while len(connection.received) - request.start <= self._settings.max_size:
            if not await connection.receive():
                return len(connection.received)
            self._check_memory(connection)
        raise too_large(self._settings.max_size)

    async def _receive(self, connection: Connection) -> None:
        if not await connection.receive():
            raise Refusal("the request ended early")
        self._check_memory(connection)

    def _check_memory(self, connection: Connection) -> None:
        if len(connection.received) > MIB and self._connections.holds_too_much:
            raise Refusal("too many large messages at once: retry", os.EX_TEMPFAIL)

    async def _answer(self, request: Request, received: bytearray) -> Answer:
        """Never raises."""
        if request.verb in WITHOUT_MESSAGE:
            return Answer(reply=PONG if request.verb == "PING" else b"", outcome="ok")
        try:
            if request.verb == "TELL":
                return await self._learn(request, received)
            return await self._score(request, received)
        except Refusal as refusal:
            return refused(refusal)
        except Exception as error:  # its text might quote the mail
            return refused(Refusal(f"failed with {type(error).__name__}: retry", os.EX_TEMPFAIL))

    async def _score(self, request: Request, received: bytearray) -> Answer:
        settings, scorers = self._settings, self._scorers
        size = None if "compress" in request.headers else request.end
        async with scorers.turn(size=size):
            unpack = partial(message_of, request, received, settings.max_size)
            raw = await scorers.run(unpack, size=size)
            classifier = self._homes.classifier(request.headers.get("user", ""))
            judgement = await scorers.judge(classifier, raw)
            answer = partial(score_answer, for_milter=settings.milter_headers)
            return await scorers.run(partial(answer, request, raw, judgement), size=len(raw))

    async def _learn(self, request: Request, received: bytearray) -> Answer:
        if not self._settings.allow_tell:
            raise Refusal("TELL is off: start the server with --allow-tell", os.EX_NOPERM)
        # Lessons may wait long for a refit, so half the connections are kept for scoring.
        if 2 * self._waiting_lessons >= self._settings.max_connections:
            raise Refusal("too many lessons at once: retry", os.EX_TEMPFAIL)

        def learn() -> Answer:
            raw = message_of(request, received, self._settings.max_size)
            home = self._homes.for_learning(request.headers.get("user", ""))
            return tell_answer(request, raw, home)

        self._waiting_lessons += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._learners, learn)
        finally:
            self._waiting_lessons -= 1


def _log(connection: Connection, request: Request | None, outcome: str) -> None:
    about = "-"
    if request:
        user = one_word(request.headers.get("user", ""))
        end = len(connection.received) if request.end is None else request.end
        about = f"{request.verb} user={user} bytes={end - request.start}"
    milliseconds = 1000 * (time.monotonic() - connection.began)
    log(f"{connection.peer} {about} ms={milliseconds:.1f} {outcome}")
