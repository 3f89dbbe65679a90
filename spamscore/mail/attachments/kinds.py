"""What an attached file opens as, which its declared type need not say."""

from __future__ import annotations

import re

from spamscore.mail.decode import decode_transfer
from spamscore.mail.parts import CALENDAR, HTML, PDF, Part

_BY_TYPE = {
    **dict.fromkeys((HTML, "application/xhtml+xml", "image/svg+xml"), HTML),
    **dict.fromkeys((CALENDAR, "application/ics", "text/x-vcalendar"), CALENDAR),
    PDF: PDF,
}
_BY_EXTENSION = {
    **dict.fromkeys(("html", "htm", "shtml", "shtm", "xhtml", "xht", "hta", "svg"), HTML),
    **dict.fromkeys(("ics", "ical", "vcs"), CALENDAR),
    "pdf": PDF,
}
_START_BYTES = 2_048  # encoded; PDF readers look for their mark in the first 1,024
_MARKUP = (
    rb"(?is)(?:\s|<\?xml.*?>|<!--.*?-->)*+"
    rb"<(?:!doctype\s+(?:html|svg)|html|head|body|meta|script|svg|iframe|title|style|form|table"
    rb"|div|font|img|h1|br|[abp])[\s>/]"
)
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"


def opens_as(part: Part, name: str) -> str:
    """HTML, CALENDAR or PDF, or else the declared one."""
    declared = part.content_type
    _, dot, extension = name.lower().rstrip(". ").rpartition(".")
    named = _BY_EXTENSION.get(extension) if dot else None
    kind = _BY_TYPE.get(declared) or named or declared
    if kind in (HTML, CALENDAR) or declared.startswith("multipart/"):
        return kind
    if declared.startswith("text/") and not part.is_attached:
        return kind  # it is shown as text, whatever it holds
    start = decode_transfer(part.data[:_START_BYTES], part.encoding, set())
    start = start.lstrip(_BYTE_ORDER_MARKS).replace(b"\0", b"")  # which leaves UTF-16 as ASCII
    if re.match(_MARKUP, start):
        return HTML
    if start.lstrip().upper().startswith(b"BEGIN:VCALENDAR"):
        return CALENDAR
    return PDF if b"%PDF-" in start else kind
