"""Tells the accounts in a folder apart, so that each one's Junk is known for what it is."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from spamscore.mailboxes.layout import Listing, Name
from spamscore.mailboxes.roles import Role, role_of


def inner_accounts(
    listings: Sequence[Listing], top: Name, overrides: Mapping[str, str]
) -> set[Name]:
    """The names of the accounts below the top, as in ~/Mail/work or vmail/example.org/sam."""
    maildirs = {listing.name: listing for listing in listings if listing.is_maildir}
    holding_an_inbox = {each.name[:-1] for each in listings if _ends_in(each.name, "inbox")}
    found = holding_an_inbox - maildirs.keys()
    whole: set[Name] = set()
    if () not in holding_an_inbox and () not in maildirs:  # the top is no account itself
        found |= (whole := _maildirs_with_own_folders(maildirs))
        # A user who has made no folder yet has an account like their neighbours'.
        neighbourhoods = {name[:-1] for name in found if name}
        found |= {name for name in maildirs if name[:-1] in neighbourhoods}
    # A user may be called "bin", but what is sent to the address "spam" is no ham.
    roles = {name: role_of(top + name, overrides) for name in found if name}
    return {
        name
        for name, role in roles.items()
        if role == Role.HAM or (name in whole and role != Role.SPAM and not top)
    }


def _maildirs_with_own_folders(maildirs: Mapping[Name, Listing]) -> set[Name]:
    by_path = {listing.path: name for name, listing in maildirs.items()}
    found = {name for name in maildirs if _ends_in(name, "maildir")}
    for name, listing in maildirs.items():
        parent, base = os.path.split(listing.path)
        if parent in by_path and (base.startswith(".") or role_of(name[-1:], {}) != Role.HAM):
            found.add(by_path[parent])
    # What lies inside an account is its folder, whatever lies inside that.
    return {name for name in found if not any(name[:end] in found for end in range(len(name)))}


def _ends_in(name: Name, last: str) -> bool:
    return bool(name) and name[-1].casefold() == last
