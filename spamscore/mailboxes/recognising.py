"""Tells mail from other things that lie among it."""

from __future__ import annotations

import re

from spamscore.mailboxes.mailbox import Fault

_KNOWN_HEADER = re.compile(
    rb"(?i)(?:^|[\r\n])(?:\xef\xbb\xbf)?(?:from|to|subject|date|received|message-id|return-path"
    rb"|mime-version|content-type|delivered-to|sender|reply-to|cc)[ \t]*:"
)
_USUAL_START = re.compile(rb"Re(?:ceived|turn-Path): |Delivered-To: |X-Spamscore-Verdict: ")
_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:>?From |[!-9;-~]+[ \t]*:)")
_EMPTY_LINE = re.compile(rb"\n\r?\n")
_HEAD_BYTES = 65536  # within which a file must show that it is mail


def fault_in(raw: bytes, *, is_in_folder: bool, is_in_mbox: bool = False) -> Fault | None:
    """`is_in_folder` means a maildir or a server's folder, where nothing but mail belongs."""
    if _USUAL_START.match(raw):
        return None
    if not raw or raw.isspace():
        return Fault("empty")
    start = raw[:_HEAD_BYTES]
    empty = _EMPTY_LINE.search(start, len(start) - len(start.lstrip()))
    head = start[: empty.end()] if empty else start
    starts_with_header = bool(_FIRST_LINE.match(head))
    if b"\0" in head[:512] and not starts_with_header:
        return Fault("not mail")
    # Odd mail may have no usual header, but then its place or its length must vouch for it.
    is_vouched_for = is_in_folder or len(head) == _HEAD_BYTES or head.startswith(b"From ")
    if not (_KNOWN_HEADER.search(head) or (is_vouched_for and starts_with_header)):
        return Fault("not mail")
    if is_in_mbox and b"\nFrom: Mail System Internal Data <" in head and b"\nX-IMAP:" in head:
        return Fault("the mailbox's own record, not mail")
    return None
