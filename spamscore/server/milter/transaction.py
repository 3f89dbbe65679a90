"""What the mail server has told us of one message and of the client that sent it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from spamscore.mail.stamp import EVIDENCE, VERDICT

_OUR_NAMES = {name.lower().encode(): name for name in (VERDICT, EVIDENCE)}


@dataclass
class SmtpClient:
    name: str = ""  # from the DNS
    address: str = ""
    helo: str = ""
    has_tls: bool = False
    server_name: str = ""  # of the host that it called


@dataclass(frozen=True)
class Recipient:
    address: str
    transport: str  # by which the server will deliver to it, such as `lmtp`


@dataclass
class Transaction:
    sender: str = ""
    is_authenticated: bool = False
    is_utf8: bool = False  # MAIL FROM said SMTPUTF8
    first_recipient: Recipient | None = None
    recipient_count: int = 0
    is_for_postmaster: bool = False
    queue_id: str = ""
    content: bytearray = field(default_factory=bytearray)  # headers, an empty line, the body
    size: int = 0  # of the content, kept or not
    has_body: bool = False
    old_stamps: Counter[str] = field(default_factory=Counter)  # by the header's name
    unscored_because: str = ""

    @property
    def only_recipient(self) -> Recipient | None:
        return self.first_recipient if self.recipient_count == 1 else None

    def add_recipient(self, recipient: Recipient) -> None:
        self.first_recipient = self.first_recipient or recipient
        self.recipient_count += 1
        self.is_for_postmaster |= recipient.address.lower().partition("@")[0] == "postmaster"

    def add_header(self, name: bytes, value: bytes) -> None:
        """The `value` is all that follows the colon."""
        if ours := _OUR_NAMES.get(name.rstrip().lower()):
            self.old_stamps[ours] += 1
        else:
            self._add(b"%b:%b\n" % (name, value))

    def add_body(self, chunk: bytes) -> None:
        if not self.has_body:
            self.has_body = True
            self._add(b"\n")
        self._add(chunk)

    def leave_unscored(self, reason: str) -> None:
        """From here the content is not kept, though old stamps are still counted."""
        self.unscored_because = self.unscored_because or reason
        self.content = bytearray()

    def _add(self, data: bytes) -> None:
        self.size += len(data)
        if not self.unscored_because:
            self.content += data
