"""What a server is asked to do, and its limits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from spamscore.mail.limits import MESSAGE_BYTES


class ServerSettings(NamedTuple):
    socket: str | None = None
    socket_group: str | None = None
    listen: str | None = None  # HOST:PORT, in place of the socket
    allow: Sequence[str] = ()  # networks, besides loopback
    users: str | None = None  # the folder of their homes
    allow_tell: bool = False
    milter_headers: bool = False
    workers: int | None = None  # by default, one for each core
    max_size: int = MESSAGE_BYTES
    max_connections: int = 256  # for each worker
    timeout: float = 30.0
    milter: str | None = None  # a path or HOST:PORT
    reject_from: float | None = None  # bits; by default the milter accepts everything

    @property
    def has_spamd(self) -> bool:
        return bool(self.socket or self.listen or not self.milter)
