"""One function over many items, in order, on every core when the work pays for it."""

from __future__ import annotations

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from spamscore.errors import NotStored

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_WEIGHT = 1_500_000  # a few hundred messages, beside which passing a batch costs little
_BATCHES_WORTH_WORKERS = 3  # less is done in about the time that starting workers takes
_MOST_WORKERS = 8  # each costs memory, and one parent must take in all their results
_BATCHES_AHEAD = 3  # for each worker: none goes idle, and results do not pile up
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # reading mail makes many objects and few cycles

_work: Callable[[Any], Any]  # set in each worker; it arrives by fork and so need not pickle


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], weight: Callable[[Item], int]
) -> Iterator[Result]:
    """`map(work, items)`. An item's weight is about the bytes of mail that it costs."""
    batches = _batches(items, weight)
    first = list(islice(batches, _BATCHES_WORTH_WORKERS))
    batches = chain(first, batches)
    if len(first) < _BATCHES_WORTH_WORKERS or cores() < 2:
        return map(work, chain.from_iterable(batches))
    return _in_workers(work, batches)


def _batches(items: Iterable[Item], weight: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= _BATCH_WEIGHT:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _in_workers(work: Callable[[Item], Result], batches: Iterator[list[Item]]) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    workers = min(cores(), _MOST_WORKERS)
    pool = ProcessPoolExecutor(
        max_workers=workers,
        mp_context=get_context("fork"),
        initializer=_start_worker,
        initargs=(work,),
    )
    running: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            running.append(pool.submit(_do_batch, batch))
            if len(running) > _BATCHES_AHEAD * workers:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    except BrokenExecutor:
        raise NotStored("a worker process was killed: check for free memory, then retry") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    _work = work
    gc.freeze()  # or each collection would copy the parent's pages
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()


def _do_batch(batch: list[Any]) -> list[Any]:
    return [_work(item) for item in batch]
