"""Where a worker scores: small messages at once, and large ones on threads beside its loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import TypeVar

from spamscore.mail.read import read_message
from spamscore.score.classifier import Classifier, Judgement, judgement_of
from spamscore.server.connection import OpenConnections
from spamscore.words import words_of

Given = TypeVar("Given")
Result = TypeVar("Result")

_QUICK_BYTES = 200_000  # a larger message would hold up the loop for tens of milliseconds
_THREADS = 2  # so that one slow message holds up no other; they share one core


class Scorers:
    def __init__(self, open_now: OpenConnections) -> None:
        self._connections = open_now
        self._threads = ThreadPoolExecutor(_THREADS)
        self._turns = asyncio.Semaphore(_THREADS)

    def turn(self, *, size: int | None) -> AbstractAsyncContextManager[object]:
        """Copy or unpack a message within this, so that large ones wait while they cost least."""
        return nullcontext() if _is_quick(size) else self._turns

    async def run(self, work: Callable[[], Result], *, size: int | None) -> Result:
        """`size` is the message's, in bytes, or None if that is not known yet."""
        if _is_quick(size):
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def judge(self, classifier: Classifier, raw: bytes) -> Judgement:
        """`classifier.judge(raw)`, giving way to other clients between its steps.

        Messages that came together then take each step together, and find its code and tables in
        the processor's caches.
        """
        if not _is_quick(len(raw)) or len(self._connections) == 1:
            return await self.run(partial(classifier.judge, raw), size=len(raw))
        try:
            message = await _giving_way(read_message, raw)
            words = await _giving_way(words_of, message)
            tally = await _giving_way(partial(classifier.tally, message), words)
            return await _giving_way(judgement_of, tally)
        except Exception:
            return classifier.judge(raw)  # which names the fault in the stamp


def _is_quick(size: int | None) -> bool:
    return size is not None and size <= _QUICK_BYTES


async def _giving_way(step: Callable[[Given], Result], given: Given) -> Result:
    result = step(given)
    await asyncio.sleep(0)
    return result
