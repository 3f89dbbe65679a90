"""The reply to TELL, the verb that teaches."""

from __future__ import annotations

import os
import re

from spamscore.errors import NotStored, SpamscoreError
from spamscore.home import Home
from spamscore.server.learning import forget, learn
from spamscore.server.refusal import Refusal
from spamscore.server.spamd.protocol import Answer, Request, reply

_ENVELOPE = re.compile(rb"(?:From (?! *:).*\n)?")
_HEADER = re.compile(rb"[A-Za-z][\w.-]*[ \t]*:")


def tell_answer(request: Request, raw: bytes, home: Home) -> Answer:
    """Learn or forget the message."""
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
        report = learn(home, raw, label=label) if sets else forget(home, raw)
    except NotStored as error:
        raise Refusal(str(error), os.EX_TEMPFAIL) from None
    except SpamscoreError as error:
        raise Refusal(str(error), os.EX_DATAERR) from None
    if report["learned"] or report["relabelled"]:
        return Answer(reply=reply(request, headers=["DidSet: local"]), outcome=f"learned {label}")
    if report["forgotten"]:
        return Answer(reply=reply(request, headers=["DidRemove: local"]), outcome="forgotten")
    return Answer(reply=reply(request), outcome="unchanged")


def _names_local(request: Request, header: str) -> bool:
    return "local" in request.headers.get(header, "").lower().replace(",", " ").split()
