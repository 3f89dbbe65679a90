"""TELL, and following a shared store.

Both run the real command, whose memory and faults end with it and never touch a worker.
"""

from __future__ import annotations

import json
import os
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
from spamscore.server.protocol import Refusal, Request, reply

_FOLLOW_SECONDS = 1
_RETRY_SECONDS = 3
_ENVELOPE = re.compile(rb"(?:From (?! *:).*\n)?")
_HEADER = re.compile(rb"[A-Za-z][\w.-]*[ \t]*:")


def tell_reply(request: Request, raw: bytes, home: Home) -> tuple[bytes, str]:
    """Learn or forget the message. Returns the reply, and its outcome for the log."""
    sets, removes = (_names_local(request, name) for name in ("set", "remove"))
    label = request.headers.get("message-class", "").lower()
    if sets == removes:
        raise Refusal("TELL needs either Set: local or Remove: local")
    if sets and label not in ("spam", "ham"):
        raise Refusal("Message-class must be spam or ham")
    # Without its envelope, and starting with a header, it cannot pass for an mbox or an archive.
    raw = _ENVELOPE.sub(b"", raw, count=1)
    if not _HEADER.match(raw):
        raise Refusal("this is not a mail message", os.EX_DATAERR)
    try:
        report = _run(home, ["train", f"--{label}", "-"] if sets else ["forget", "-"], raw)
    except NotStored as error:
        raise Refusal(str(error), os.EX_TEMPFAIL) from None
    except SpamscoreError as error:
        raise Refusal(str(error), os.EX_DATAERR) from None
    if report["learned"] or report["relabelled"]:
        return reply(request, ["DidSet: local"]), f"learned {label}"
    if report["forgotten"]:
        return reply(request, ["DidRemove: local"]), "forgotten"
    return reply(request, []), "unchanged"


def _names_local(request: Request, header: str) -> bool:
    return "local" in request.headers.get(header, "").lower().replace(",", " ").split()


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


def _run(home: Home, arguments: list[str], message: bytes = b"") -> dict[str, Any]:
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
