from __future__ import annotations

import os
import sys

from spamscore.cli.options import print_json
from spamscore.cli.reading import message_at
from spamscore.home import Home
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.reports.sender import explain_sender
from spamscore.show.console import rendered
from spamscore.show.sender import sender_view


def show_sender(home: Home, path: str | None, *, details: bool, as_json: bool) -> None:
    if path:
        raw = message_at(path, home)
    else:
        raw = b"" if os.isatty(0) else sys.stdin.buffer.read(MESSAGE_BYTES + 1)
    report = explain_sender(raw, home)
    if as_json:
        print_json(report._asdict())
    else:
        print(rendered(sender_view(report, details=details)), end="")
