"""What a training run tells the user to do next."""

from __future__ import annotations

from collections.abc import Sequence

from spamscore.errors import SpamscoreError
from spamscore.lessons.lesson import Label
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.roles import Role
from spamscore.model.schema import Header
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.scan.counting import Counts
from spamscore.scan.scan import Scan


def check_for_mail(scan: Scan) -> None:
    """Raises if all that the user pointed at is something that cannot be read."""
    if scan.sightings:
        return
    for unread in scan.unread:
        if unread.fault.is_whole_mailbox:
            raise SpamscoreError(f"{unread.where} is {unread.fault.reason}")
    if scan.unread and not any(folder.account for folder in scan.folders):
        first = scan.unread[0]
        raise SpamscoreError(
            f"no mail to learn: {first.where} is {first.fault.reason}; give mail messages"
        )


def about_junk(mailboxes: Sequence[Mailbox], counts: Counts) -> list[str]:
    has_account = any(folder.account for mailbox in mailboxes for folder in mailbox.folders)
    if not has_account or any(folder.role == Role.SPAM for folder in counts.folders):
        return []
    names = ", ".join(dict.fromkeys(folder.name for folder in counts.folders))
    return [
        f"no folder is Junk (found: {names}): name yours under [folders] in config.toml,"
        " or train with --spam PATH"
    ]


def about_no_model(mailboxes: Sequence[Mailbox], counts: Counts) -> list[str]:
    """Raises if there was not even any mail."""
    if not any(folder.messages for folder in counts.folders) and not counts.skipped:
        cause = f"no messages in {mailboxes[0].address}" if mailboxes else "nothing to learn from"
        raise SpamscoreError(f"{cause}: give a maildir with mail, or --spam PATH --ham PATH")
    return ["nothing learned yet: no message teaches a label"]


def about_too_few(header: Header) -> list[str]:
    lessons = {Label.SPAM: header["spam"], Label.HAM: header["ham"]}
    options = [f"--{label} PATH" for label in Label if lessons[label] < FEWEST_LESSONS]
    if not options:
        return []
    return [
        f"only {header['spam']} spam and {header['ham']} ham lessons, and verdicts need"
        f" {FEWEST_LESSONS} of each: add more with {' and '.join(options)}"
    ]
