"""Keeps a worker on each core, and replaces them all when the model or the settings change."""

from __future__ import annotations

import asyncio
import os
import signal
import time
from collections.abc import Callable
from contextlib import closing
from multiprocessing import get_context
from multiprocessing.process import BaseProcess

from spamscore.errors import SpamscoreError
from spamscore.home import Home, HomeLike
from spamscore.parallel import collect_garbage_seldom, cores
from spamscore.score.classifier import Classifier
from spamscore.server.homes import Homes
from spamscore.server.learning import follow
from spamscore.server.listener import Listeners
from spamscore.server.log import log
from spamscore.server.milter.rejection import (
    FEWEST_LESSONS_TO_REJECT,
    check_reject_from,
    has_learned_enough,
)
from spamscore.server.settings import ServerSettings
from spamscore.server.worker import TICK_SECONDS, Worker

_RELOAD_SECONDS = 2  # apart at least, so that a stream of lessons leaves time for scoring
_MOST_RETIRING_SETS = 2  # of workers still finishing requests; each set holds an old model
_REPLACED = signal.SIGUSR1  # tells a worker that others have taken over the sockets


def serve(home: HomeLike = None, settings: ServerSettings | None = None) -> None:
    """Answer spamd and milter clients until SIGTERM or SIGINT, then finish those under way.

    It forks and takes over those signals, so call it from a program's only thread.
    """
    home, settings = Home(home), settings or ServerSettings()
    if settings.users is not None:
        if not os.path.isdir(settings.users):
            raise SpamscoreError(f"no folder {settings.users}: make it, or give another --users")
        settings = settings._replace(users=os.path.abspath(settings.users))
    if not settings.has_spamd and (settings.allow_tell or settings.milter_headers):
        option = "--allow-tell" if settings.allow_tell else "--milter-headers"
        raise SpamscoreError(f"{option} is for spamd's clients: give --socket or --listen too")
    if settings.reject_from is not None:
        if not settings.milter:
            raise SpamscoreError("--reject-from is for the milter: give --milter too")
        check_reject_from(settings.reject_from, Classifier(home))
    _Supervisor(home, settings).run()


class _Supervisor:
    def __init__(self, home: Home, settings: ServerSettings) -> None:
        self._home = home
        self._settings = settings
        self._count = settings.workers or cores()
        self._pid = os.getpid()
        self._is_signalled = False
        self._is_replaced = False
        self._workers: list[BaseProcess] = []
        self._retiring: list[BaseProcess] = []
        self._followers: list[BaseProcess] = []
        # Children inherit the handler, and each has its own copy of the flag.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._note_signal)
        signal.signal(_REPLACED, self._note_replaced)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # spamd's "reload", which needs no asking
        self._listeners = Listeners(home, settings)

    def run(self) -> None:
        try:
            with closing(self._listeners):
                # First, or it would keep this model in memory for good.
                self._followers = self._topped_up([], count=1, job=self._follow)
                self._load()
                self._replenish()
                log(f"listening on {self._listeners} with {self._count} workers")
                while not self._is_signalled:
                    time.sleep(TICK_SECONDS)
                    self._reload_if_due()
                    self._replenish()
        finally:
            for follower in self._followers:
                follower.kill()  # it may be waiting on Redis, and has nothing to finish
            self._retiring += self._workers + self._followers
            while self._retiring:
                self._signal_the_retiring(signal.SIGTERM)
                time.sleep(TICK_SECONDS / 10)
        log("stopped")

    def _note_signal(self, *_: object) -> None:
        self._is_signalled = True

    def _note_replaced(self, *_: object) -> None:
        self._is_replaced = os.getpid() != self._pid  # or every later worker would inherit it

    def _is_child_stopping(self) -> bool:
        return self._is_signalled or os.getppid() != self._pid

    def _load(self) -> None:
        self._homes = Homes(self._home, self._settings.users)
        self._loaded = time.monotonic()
        for problem in self._homes.problems:
            log(problem)
        if self._settings.reject_from and not has_learned_enough(self._homes.classifier("")):
            log(f"refusing no mail before {FEWEST_LESSONS_TO_REJECT} lessons of each class")

    def _reload_if_due(self) -> None:
        is_soon = time.monotonic() < self._loaded + _RELOAD_SECONDS
        is_crowded = len(self._retiring) > _MOST_RETIRING_SETS * self._count
        if self._homes.is_stale and not (is_soon or is_crowded):
            del self._homes  # so that the new model takes its place in memory
            self._load()
            self._retiring += self._workers
            self._workers = []
            log("loaded the new model and settings")

    def _replenish(self) -> None:
        """New workers start before the old are told to stop, so the socket is always served."""
        self._workers = self._topped_up(self._workers, count=self._count, job=self._work)
        self._followers = self._topped_up(self._followers, count=1, job=self._follow)
        if self._workers:
            self._signal_the_retiring(_REPLACED)

    def _topped_up(
        self, children: list[BaseProcess], *, count: int, job: Callable[[], None]
    ) -> list[BaseProcess]:
        living = []
        for child in children:
            if child.is_alive():
                living.append(child)
            elif not self._is_signalled:
                log(f"process {child.pid} ended with {child.exitcode}; starting another")
        while len(living) < count and not self._is_signalled:
            child = get_context("fork").Process(target=job)
            try:
                child.start()
            except OSError as error:
                log(f"cannot start a process: {error.strerror}")
                break
            living.append(child)
        return living

    def _signal_the_retiring(self, number: signal.Signals) -> None:
        self._retiring = [child for child in self._retiring if child.is_alive()]
        for child in self._retiring:
            if child.pid:
                os.kill(child.pid, number)

    def _work(self) -> None:
        collect_garbage_seldom()
        worker = Worker(self._listeners, self._homes, self._settings)
        asyncio.run(
            worker.run(is_replaced=lambda: self._is_replaced, is_stopping=self._is_child_stopping)
        )

    def _follow(self) -> None:
        for listener in self._listeners:
            listener.socket.close()
        follow(self._home, self._is_child_stopping)
