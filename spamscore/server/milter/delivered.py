"""A message as it will lie in the mailbox, which is the form that the model has learned.

A milter is not shown the server's own Received line, nor what delivery will add above it.
"""

from __future__ import annotations

import re

from spamscore.mail.received import SUPPLIED_DATE
from spamscore.server.milter.transaction import SmtpClient, Transaction

# The client chooses its greeting and addresses, which must not pose as more of a header.
_UNSAFE_IN_NAME = re.compile(r'[\x00-\x20<>()\\";@]')
_UNSAFE_IN_ADDRESS = re.compile(r'[\x00-\x20<>()\\";]')
_LONGEST_NAME = 255  # as in the DNS
_LONGEST_ADDRESS = 320  # a local part of 64, the sign, and a name


def as_delivered(client: SmtpClient, transaction: Transaction) -> bytes:
    """The Received line lies above every header that we were sent, so a sender's stay below it."""
    lines = [*_delivery_lines(client, transaction), _received(client, transaction), ""]
    return "\n".join(lines).encode() + transaction.content


def _received(client: SmtpClient, transaction: Transaction) -> str:
    """As Postfix's smtpd writes it. A milter is not told HELO from EHLO, which most clients say."""
    name = "unknown" if client.name[:1] in ("", "[") else _name(client.name)
    address = _name(client.address).removeprefix("IPv6:")
    literal = f"IPv6:{address}" if ":" in address else address or "unknown"
    dialect = ("UTF8SMTP" if transaction.is_utf8 else "ESMTP") + ("S" if client.has_tls else "")
    only = transaction.only_recipient
    recipient = f"\n\tfor <{_address(only.address)}>" if only else ""
    return (
        f"Received: from {_name(client.helo) or name} ({name} [{literal}])\n"
        f"\tby {_name(client.server_name) or 'localhost'} (Postfix) with {dialect}"
        f" id {_name(transaction.queue_id) or 'NOQUEUE'}{recipient}; {SUPPLIED_DATE}"
    )


def _delivery_lines(client: SmtpClient, transaction: Transaction) -> list[str]:
    """Those of the first recipient's copy."""
    sender = _address(transaction.sender)
    lines = [f"Return-Path: <{sender}>"]
    if not (recipient := transaction.first_recipient):
        return lines
    address = _address(recipient.address)
    if recipient.transport in ("local", "virtual"):  # Postfix's own agents
        lines += [f"X-Original-To: {address}", f"Delivered-To: {address}"]
    elif recipient.transport == "lmtp":  # as Dovecot writes them
        host = _name(client.server_name) or "localhost"
        lines += [
            f"Delivered-To: {address}",
            f"Received: from {host}\n\tby {host} with LMTP\n\tid 0\n"
            f"\t(envelope-from <{sender}>)\n\tfor <{address}>; {SUPPLIED_DATE}",
        ]
    return lines


def _name(text: str) -> str:
    return _UNSAFE_IN_NAME.sub("?", text[:_LONGEST_NAME])


def _address(text: str) -> str:
    return _UNSAFE_IN_ADDRESS.sub("?", text[:_LONGEST_ADDRESS])
