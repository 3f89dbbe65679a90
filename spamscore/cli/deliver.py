"""`classify` as a filter. Whatever happens, the message comes out whole or the exit says not."""

from __future__ import annotations

import os
from functools import partial
from typing import IO

from spamscore.errors import TEMPORARY_FAILURE
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.mail.stamp import stamped, unscored_stamp

EXIT_CODES = {"spam": 0, "ham": 1, "unsure": 2}
EXIT_ERROR = 3


def deliver(home: str | None, *, exit_code: bool) -> int:
    try:
        # Opened first, or a closed descriptor would be taken by one of our own files.
        with open(0, "rb", closefd=False) as source:
            if exit_code:
                return _verdict_code(home, source)
            with open(1, "wb", closefd=False) as destination:
                _filter(home, source, destination)
            return 0
    except BaseException as error:  # exit 1 or 2 would bounce the mail, or read as a verdict
        _complain(error)
        return EXIT_ERROR if exit_code else TEMPORARY_FAILURE


def _filter(home: str | None, source: IO[bytes], destination: IO[bytes]) -> None:
    try:
        from spamscore.score.classifier import Classifier

        classifier = Classifier(home)
    except Exception as error:  # a broken install or home would defer all mail until it bounced
        stamp = unscored_stamp(f"failed to start: {type(error).__name__}")
        chunks = iter(partial(source.read, MESSAGE_BYTES), b"")
        destination.writelines(stamped(next(chunks, b""), chunks, stamp))
    else:
        classifier.filter(source, destination)


def _verdict_code(home: str | None, source: IO[bytes]) -> int:
    from spamscore.score.classifier import Classifier

    raw = source.read(MESSAGE_BYTES + 1)
    while source.read(MESSAGE_BYTES):  # the sender may count an unread pipe as a failure
        pass
    if not raw.strip():
        raise ValueError("no message on standard input")
    return EXIT_CODES[Classifier(home).tally(raw).verdict]


def _complain(error: BaseException) -> None:
    try:
        os.write(2, f"spamscore: {str(error) or type(error).__name__}\n".encode(errors="replace"))
    except OSError:
        return
