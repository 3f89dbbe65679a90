"""Spares a rescan all its work when neither the folders nor the lessons have changed."""

from __future__ import annotations

import json
import marshal
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256

from spamscore.config.settings import Config
from spamscore.files import replace
from spamscore.fit.revision import FITTING
from spamscore.home import Home
from spamscore.learn.refit import current_header
from spamscore.learn.report import FolderCount, Report
from spamscore.model.index import fingerprint
from spamscore.scan.cache import PASSING_FAULTS
from spamscore.scan.places import Place
from spamscore.scan.rules import IN_BOTH
from spamscore.words import TOKENIZER


class IdleScan:
    """What the next scan of these accounts will report if it finds everything as it is now."""

    def __init__(self, home: Home, config: Config, places: Sequence[Place]) -> None:
        self._home = home
        accounts = _digest(ascii(sorted({place.account for place in places})).encode())
        self._path = home.file(f"cache/idle-{accounts[:16]}")
        folders = [
            (p.name, p.role, p.folder.problem, [*map(tuple, p.folder.files)]) for p in places
        ]
        settings = [TOKENIZER, FITTING, config.folders, config.mail_servers]
        self._mail = _digest(marshal.dumps([settings, folders], 2))

    def state(self, notes: Mapping[str, str]) -> str:
        """A digest of the mail and the store, every write to which shows in its notes."""
        lessons = fingerprint(self._home.lessons) if os.path.exists(self._home.lessons) else ""
        return _digest(json.dumps([self._mail, lessons, notes], sort_keys=True).encode())

    def recall(self, state: str, report: Report) -> bool:
        """Fills in the report, if there is nothing to do."""
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            was, until, revision, known, waiting, skipped, folders, conflicts = json.load(file)
            if was == state and time.time() < until:
                report.header = current_header(self._home, revision)
            if report.header:
                report.known, report.waiting, report.skipped = known, waiting, skipped
                report.folders = list(map(FolderCount._make, folders))
                report.problems += conflicts
                return True
        return False

    def remember(self, state: str, until: float, report: Report) -> None:
        """`until` is when the first waiting message falls due."""
        if any(reason.startswith(PASSING_FAULTS) for reason in report.skipped):
            return
        conflicts = [problem for problem in report.problems if problem.startswith(IN_BOTH)]
        known = report.known + sum(report.learned.values()) + sum(report.relabelled.values())
        counts = [known, report.waiting, report.skipped, report.folders, conflicts]
        revision = report.header.get("revision") if report.header else ""
        data = json.dumps([state, until, revision, *counts]).encode()
        with suppress(OSError):  # it is only a saving
            replace(self._path, data, durable=False)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
