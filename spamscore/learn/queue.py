"""Lets hundreds of learners start at once, as when a folder is dragged to Junk.

They wait for one of a few seats before they have loaded anything else, store their lessons and
leave. One of them stays until the queue is empty, and refits for all.
"""

from __future__ import annotations

import time

from spamscore.files.lock import Lock
from spamscore.home import Home

# Two may be taken by refits, and a long scan must not keep a correction from being stored.
_SEATS = 4
_SECONDS_BETWEEN_LOOKS = 0.01


def wait_for_seat(home: Home) -> Lock:
    home.create()
    with Lock(home.lock("queue"), shared=True), Lock(home.lock("head-of-queue")):
        while True:
            for number in range(_SEATS):
                if seat := _if_free(home.lock(f"seat-{number}")):
                    return seat
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def wait_to_refit(home: Home) -> bool:
    """False at once if another is waiting to refit, since that will cover our lessons too."""
    if not (next_to_refit := _if_free(home.lock("next-refit"))):
        return False
    with next_to_refit:
        Lock(home.lock("queue")).release()
        Lock(home.lock("refit")).release()  # one that is under way may have missed our lessons
    return True


def _if_free(path: str) -> Lock | None:
    try:
        return Lock(path, wait=False)
    except BlockingIOError:
        return None
