"""Notices new mail in an inbox, by IDLE or by asking."""

from __future__ import annotations

import select
import time

from spamscore.mailboxes.imap.connection import Connection, Selected

# Far below RFC 2177's 29 minutes: routers forget a silent connection, and so lose its news.
_SECONDS_OF_AN_IDLE = 60
_SECONDS_BETWEEN_LOOKS = 15  # more often would be a burden on a provider
_SECONDS_BETWEEN_LOOKS_ON_LOOPBACK = 1


class ImapLookout:
    def __init__(self, connection: Connection, listed: Selected) -> None:
        self._connection = connection
        self._listed = listed
        self._next_look = 0.0
        self._is_idling = False

    def has_news(self) -> bool:
        if time.monotonic() < self._next_look and not self._has_been_told():
            return False
        self.stop()
        # Whatever the server said meanwhile, this is the answer that cannot be missed.
        now, listed = self._connection.select("INBOX"), self._listed
        if (now.validity, now.next_uid) != (listed.validity, listed.next_uid):
            return True
        if not now.next_uid and now.count != listed.count:
            return True
        self._next_look = time.monotonic() + self._start_waiting()
        return False

    def stop(self) -> None:
        if self._is_idling:
            self._is_idling = False
            with self._connection.asking("wait for mail") as client:
                client.idle_done()

    def _start_waiting(self) -> float:
        """The seconds until the next look."""
        if self._connection.offers("IDLE"):
            with self._connection.asking("wait for mail") as client:
                client.idle()
            self._is_idling = True
            return _SECONDS_OF_AN_IDLE
        if self._connection.account.is_on_loopback:
            return _SECONDS_BETWEEN_LOOKS_ON_LOOPBACK
        return _SECONDS_BETWEEN_LOOKS

    def _has_been_told(self) -> bool:
        if not self._is_idling:
            return False
        with self._connection.asking("wait for mail") as client:
            readable, _, _ = select.select([client.socket()], [], [], 0)
        return bool(readable)
