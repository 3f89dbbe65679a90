"""Learning from a client, and following a shared store.

Both run the real command, whose memory and faults end with it and never touch a worker.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from spamscore.config.settings import Config
from spamscore.errors import NotStored, SpamscoreError
from spamscore.home import Home
from spamscore.lessons.open_store import redis_store
from spamscore.server.log import log

_FOLLOW_SECONDS = 1  # a look costs Redis one read
_RETRY_SECONDS = 3  # longer, to spare a Redis that is starting up


def learn(home: Home, raw: bytes, *, label: str) -> dict[str, Any]:
    """Returns the report of the run."""
    return _run(home, ["train", f"--{label}", "-"], message=raw)


def forget(home: Home, raw: bytes) -> dict[str, Any]:
    """Returns the report of the run."""
    return _run(home, ["forget", "-"], message=raw)


def follow(home: Home, is_stopping: Callable[[], bool]) -> None:
    """Bring the home up to date whenever any host changes the lessons in Redis."""
    followed, complaint = b"", ""
    while not is_stopping():
        try:
            if (config := Config(home.config)).store:
                with closing(redis_store(config)) as store:
                    version = store.version()
                if version not in (b"", followed):
                    _run(home, ["train"])
                    followed = version
            if complaint:
                log("following the store again")
            complaint = ""
        except SpamscoreError as error:
            if str(error) != complaint:
                log(f"scoring with the local model: {error}")
            complaint = str(error)
        time.sleep(_RETRY_SECONDS if complaint else _FOLLOW_SECONDS)


def _run(home: Home, arguments: list[str], *, message: bytes = b"") -> dict[str, Any]:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "spamscore", *arguments, "--json", "--home", home.path],
        input=message,
        capture_output=True,
        start_new_session=True,  # Ctrl-C drains the server, and must not end a lesson
    )
    if done.returncode == 0:
        report: dict[str, Any] = json.loads(done.stdout)
        return report
    # Only its own complaint is passed on: a traceback might quote the mail.
    said = re.findall(r"(?m)^spamscore: (.*)", done.stderr.decode(errors="replace"))
    if said and done.returncode == SpamscoreError.exit_code:
        raise SpamscoreError(said[-1])
    raise NotStored(said[-1] if said else f"{arguments[0]} ended with {done.returncode}: retry")
