"""The accounts that `review` takes when none is named."""

from __future__ import annotations

import os
from collections.abc import Iterator

from spamscore.config.settings import Config
from spamscore.home import Home
from spamscore.lessons.store import Store
from spamscore.mailboxes.addresses import is_remote, is_whole_account


def known_accounts(home: Home, config: Config, store: Store) -> list[str]:
    """Those in the settings, and those that were given to `train` or `sweep` in this very home.

    A lesson may come from a backup, and so must not choose a server to log in to or a folder to
    move mail in. It only suggests addresses, and a scan's cache, which no backup holds, confirms.
    """
    lessons = (each for each in store.lessons().values() if not each.is_forgotten)
    folders = {place.folder for each in lessons for place in each.places if not place.is_gone}
    suggested = {address for folder in folders for address in _at_and_above(folder)}
    scanned = [each for each in suggested if os.path.exists(home.cache_of("scan", each))]
    usable = set(filter(_may_be_opened, scanned))
    outermost = [each for each in usable if usable & set(_at_and_above(each)) == {each}]
    return [*config.accounts, *sorted(outermost)]


def _at_and_above(address: str) -> Iterator[str]:
    while address:
        yield address
        address = address.rpartition("/")[0]


def _may_be_opened(address: str) -> bool:
    if is_remote(address):
        return is_whole_account(address) and address.startswith("imap")
    return os.path.exists(address)
