"""Where a worker scores: small messages at once, and large ones on threads beside its loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

_QUICK_BYTES = 200_000  # a larger message would hold up the loop for tens of milliseconds
_THREADS = 2  # so that one slow message holds up no other; they share one core


class Scorers:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS)

    async def run(self, work: Callable[[], Result], *, size: int | None) -> Result:
        """`size` is the message's, in bytes, or None if that is not known yet."""
        if size is not None and size <= _QUICK_BYTES:
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)
