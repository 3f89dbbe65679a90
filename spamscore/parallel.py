"""One function over many items, in order, on every core when the work pays for it."""

from __future__ import annotations

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from spamscore.errors import NotStored

Item = TypeVar("Item")
Between = TypeVar("Between")
Result = TypeVar("Result")

_BATCH_WEIGHT = 1_500_000  # a few hundred messages, beside which passing a batch costs little
_BATCHES_WORTH_WORKERS = 3  # less is done in about the time that starting workers takes
_MOST_WORKERS = 8  # each costs memory, and one parent must take in all their results
_BATCHES_AHEAD = 3  # for each worker: none goes idle, and results do not pile up
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # reading mail makes many objects and few cycles

# Set in each worker; it arrives by fork and so need not pickle.
_work: Callable[[list[Any]], Iterable[Any]]


class TwoSteps(Generic[Item, Result]):
    """`then(first(item))`, where a whole batch takes the first step before any takes the second.

    A step then finds more of its code and tables in the processor's caches. `then` may itself
    be two steps.
    """

    def __init__(self, first: Callable[[Item], Between], then: Callable[[Between], Result]) -> None:
        self.first = first
        self.then = then

    def __call__(self, item: Item) -> Result:
        return self.then(self.first(item))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """For a forked process that reads mail."""
    gc.freeze()  # or each collection would copy the parent's pages
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], weight: Callable[[Item], int]
) -> Iterator[Result]:
    """`map(work, items)`. An item's weight is about the bytes of mail that it costs."""
    return map_batches(partial(map_here, work, weight=weight), items, weight)


def map_batches(
    work: Callable[[list[Item]], Iterable[Result]],
    items: Iterable[Item],
    weight: Callable[[Item], int],
) -> Iterator[Result]:
    """The same for work that takes a batch of items, and gives any number of results."""
    batches = _batches(items, weight)
    first = list(islice(batches, _BATCHES_WORTH_WORKERS))
    batches = chain(first, batches)
    if len(first) < _BATCHES_WORTH_WORKERS or cores() < 2:
        return chain.from_iterable(map(work, batches))
    return _in_workers(work, batches)


def map_here(
    work: Callable[[Item], Result], items: Iterable[Item], weight: Callable[[Item], int]
) -> Iterator[Result]:
    """`map(work, items)` in this process."""
    if isinstance(work, TwoSteps):
        for batch in _batches(items, weight):
            yield from _step_by_step(work, batch)
    else:
        yield from map(work, items)


def _step_by_step(work: Callable[[Item], Result], batch: list[Item]) -> Iterator[Result]:
    if isinstance(work, TwoSteps):
        return _step_by_step(work.then, list(map(work.first, batch)))
    return map(work, batch)


@contextmanager
def alongside(saving: Callable[[], object]) -> Iterator[None]:
    """Does what is only a saving on a second core, if there is one, and waits for it at the end."""
    if cores() < 2:
        yield
        return
    from multiprocessing import get_context

    def work() -> None:
        _settle_in()
        saving()

    worker = get_context("fork").Process(target=work)
    worker.start()
    try:
        yield
        worker.join()
    finally:
        worker.kill()
        worker.join()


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


def _in_workers(
    work: Callable[[list[Item]], Iterable[Result]], batches: Iterator[list[Item]]
) -> Iterator[Result]:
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


def _start_worker(work: Callable[[list[Any]], Iterable[Any]]) -> None:
    global _work
    _work = work
    _settle_in()


def _settle_in() -> None:
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()


def _do_batch(batch: list[Any]) -> list[Any]:
    return list(_work(batch))
