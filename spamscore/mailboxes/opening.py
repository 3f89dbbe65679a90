"""Opens what a command's arguments name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from spamscore.home import Paths, each_path
from spamscore.mailboxes.local import open_account, open_labelled
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.roles import Role, configured_role
from spamscore.mailboxes.sources import no_mail_in


def open_mailboxes(
    accounts: Paths,
    overrides: Mapping[str, str],
    *,
    spam: Paths = (),
    ham: Paths = (),
    unlabelled: Paths = (),
) -> list[Mailbox]:
    mailboxes: list[Mailbox] = [open_account(path, overrides) for path in each_path(accounts)]
    labelled = {Role.SPAM: spam, Role.HAM: ham, Role.UNLABELLED: unlabelled}
    named = [(path, role) for role, paths in labelled.items() for path in each_path(paths)]
    mailboxes += [open_labelled(path, role, overrides) for path, role in named]
    # One of several may be empty, as a folder for teaching mostly is.
    if named and not any(folder.entries for mailbox in mailboxes for folder in mailbox.folders):
        raise no_mail_in(named[0][0])
    return mailboxes


def unmatched_overrides(mailboxes: Sequence[Mailbox], overrides: Mapping[str, str]) -> list[str]:
    """Names under [folders] that no scanned folder has."""
    accounts = [each for each in mailboxes if any(folder.account for folder in each.folders)]
    if not accounts or any(each.has_hidden_folders for each in accounts):
        return []
    names = [folder.name.split("/") for each in accounts for folder in each.folders]
    endings = [name[start:] for name in names for start in range(len(name))]
    return [
        folder
        for folder, role in overrides.items()
        if not any(configured_role(ending, {folder: role}) for ending in endings)
    ]
