"""Follows the commands of one connection, which lasts as long as an SMTP session. No I/O."""

from __future__ import annotations

from spamscore.server.milter import protocol
from spamscore.server.milter.protocol import macros_in, texts_in
from spamscore.server.milter.transaction import Recipient, SmtpClient, Transaction
from spamscore.server.refusal import Refusal

_IP_FAMILIES = (b"4", b"6")
_ADDRESS_START = 3  # after the family and the port


class Session:
    def __init__(self, *, is_tcp: bool) -> None:
        self._is_tcp = is_tcp
        self.client = SmtpClient()
        self.transaction = Transaction()
        self.is_negotiated = False
        self.keeps_space = False
        self._awaited: frozenset[int] = frozenset()
        self._macros = b""  # the latest, behind the letter of the command that they belong to

    @property
    def is_between_messages(self) -> bool:
        """Then the server is waiting on its SMTP client, and sends us nothing meanwhile."""
        return self.is_negotiated and not self.transaction.size

    def follow(self, command: int, data: bytes) -> bytes:
        """Take in any command but the end of a message or of the session. Returns the reply."""
        if not self.is_negotiated:
            return self._negotiate(command, data)
        match command:  # the commonest first
            case protocol.MACROS:
                self._macros = data
            case protocol.HEADER:
                name, _, value = data.partition(b"\0")
                value = value.removesuffix(b"\0")
                self.transaction.add_header(name, value if self.keeps_space else b" " + value)
            case protocol.BODY:
                self.transaction.add_body(data)
            case protocol.ABORT:
                self.transaction = Transaction()
            case protocol.CONNECT:
                self._connect(data)
            case protocol.HELO:
                self.client.helo = texts_in(data)[0]
                self.client.has_tls = bool(self._take_macros(command).get("tls_version"))
            case protocol.MAIL:
                self._mail(data)
            case protocol.RECIPIENT:
                self._recipient(data)
            case protocol.NEXT_CLIENT:
                self.client, self.transaction = SmtpClient(), Transaction()
            case protocol.DATA | protocol.END_OF_HEADERS | protocol.UNKNOWN:
                pass
            case _:
                raise Refusal("unexpected milter command")
        return protocol.CONTINUE if command in self._awaited else b""

    def end_message(self, last_chunk: bytes) -> Transaction:
        if not self.is_negotiated:
            raise _not_negotiated()
        ended, self.transaction = self.transaction, Transaction()
        ended.add_body(last_chunk)
        ended.queue_id = self._take_macros(protocol.END_OF_MESSAGE).get("i", "")
        return ended

    def _negotiate(self, command: int, offer: bytes) -> bytes:
        if command != protocol.NEGOTIATE:
            raise _not_negotiated()
        agreement = protocol.negotiate(offer, is_tcp=self._is_tcp)
        self.is_negotiated = True
        self._awaited, self.keeps_space = agreement.awaited, agreement.keeps_space
        return agreement.reply

    def _take_macros(self, command: int) -> dict[str, str]:
        data, self._macros = self._macros, b""
        return macros_in(data[1:]) if data and data[0] == command else {}

    def _connect(self, data: bytes) -> None:
        name, _, rest = data.partition(b"\0")
        self.client = SmtpClient(
            name=texts_in(name)[0],
            address=texts_in(rest[_ADDRESS_START:])[0] if rest.startswith(_IP_FAMILIES) else "",
            server_name=self._take_macros(protocol.CONNECT).get("j", ""),
        )

    def _mail(self, data: bytes) -> None:
        sender, *parameters = texts_in(data)
        self.transaction = Transaction(
            sender=sender.strip("<>"),
            is_authenticated=bool(self._take_macros(protocol.MAIL).get("auth_authen")),
            is_utf8="SMTPUTF8" in map(str.upper, parameters),
        )
        if self.transaction.is_authenticated:
            self.transaction.leave_unscored("authenticated")

    def _recipient(self, data: bytes) -> None:
        macros = self._take_macros(protocol.RECIPIENT)
        address = macros.get("rcpt_addr") or texts_in(data)[0].strip("<>")
        self.transaction.add_recipient(Recipient(address, transport=macros.get("rcpt_mailer", "")))


def _not_negotiated() -> Refusal:
    return Refusal("a milter session must start with its options")
