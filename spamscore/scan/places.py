"""The folders that a run is asked to read, each with its role."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spamscore.errors import SpamscoreError
from spamscore.home import StrPath
from spamscore.mailboxes import roles
from spamscore.mailboxes.layout import Folder, folder_name
from spamscore.mailboxes.mail_files import STANDARD_INPUT, is_mbox, numbered
from spamscore.mailboxes.sources import folders_at, no_mail_in
from spamscore.scan.reading import storable

UNLABELLED = "unlabelled"


class Place(NamedTuple):
    folder: Folder
    name: str
    role: str
    account: str  # empty when the user named the label
    is_inbox: bool = False

    @property
    def key(self) -> str:
        """The folder in a lesson's `places`."""
        return storable(self.folder.path).replace("\n", " ")


def real_path(path: StrPath) -> str:
    """So that a folder is the same whichever way it was named. Files keep their own names."""
    path = os.fspath(path)
    if path == STANDARD_INPUT or not (os.path.exists(path) or numbered(path)):
        return path
    return os.path.realpath(path) if os.path.isdir(path) else os.path.abspath(path)


def account_places(path: StrPath, overrides: Mapping[str, str]) -> list[Place]:
    account = real_path(path)
    folders = folders_at(account, mboxes_apart=True)
    if not os.path.isdir(account) and (folders[0].is_maildir or not is_mbox(account)):
        raise SpamscoreError(f"{os.fspath(path)} is not an account: put --spam or --ham before it")
    if not any(folder.files or folder.is_maildir for folder in folders):
        raise no_mail_in(path)
    top = _top_name(folders[0].path if folders[0].name == () else account, overrides)
    # A folder that holds an INBOX and no mail is an account of its own, as in ~/Mail/work.
    inner = {f.name[:-1] for f in folders if f.name and f.name[-1].casefold() == "inbox"}
    inner -= {folder.name for folder in folders if folder.is_maildir}
    inner = {name for name in inner if name and roles.role_of(top + name, overrides) == roles.HAM}
    places = []
    for folder in folders:
        full = top + folder.name
        depths = [len(name) for name in inner if folder.name[: len(name)] == name]
        name = folder.name[max(depths) :] if depths else full
        role = roles.configured_role(full, overrides) or roles.role_of(name, overrides)
        places.append(Place(folder, "/".join(full) or "INBOX", role, account, roles.is_inbox(name)))
    return places


def _top_name(path: str, overrides: Mapping[str, str]) -> tuple[str, ...]:
    """`train ~/Maildir/.Junk` names a folder of an account, and must not learn it as the inbox."""
    parent, base = os.path.split(path)
    name = folder_name(base)
    in_maildir = base.startswith(".") and os.path.isdir(os.path.join(parent, "cur"))
    return name if in_maildir or roles.role_of(name, overrides) != roles.HAM else ()


def unmatched_overrides(places: Sequence[Place], overrides: Mapping[str, str]) -> list[str]:
    """Names under [folders] that no scanned folder has. In one mbox they may be Gmail's labels."""
    scanned = [place for place in places if place.account]
    if not scanned or not all(os.path.isdir(account) for account in {p.account for p in scanned}):
        return []
    names = [place.name.split("/") for place in scanned]
    endings = [name[start:] for name in names for start in range(len(name))]
    return [
        folder
        for folder, role in overrides.items()
        if not any(roles.configured_role(ending, {folder: role}) for ending in endings)
    ]


def labelled_places(path: StrPath, label: str, overrides: Mapping[str, str]) -> list[Place]:
    """All below `path` takes the label, except folders such as Junk that say otherwise."""
    folders = folders_at(real_path(path))
    if not any(folder.files for folder in folders):
        raise no_mail_in(path)
    places = []
    for folder in folders:
        role = roles.role_of(folder.name, overrides) if folder.name else label
        role = label if label == UNLABELLED or role in (label, roles.HAM) else roles.IGNORE
        places.append(Place(folder, os.path.join(path, *folder.name), role, ""))
    return places
