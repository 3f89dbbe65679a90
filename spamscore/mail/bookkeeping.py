"""What filters, mailboxes and sync tools add to a message.

It gives the label away or changes after delivery, so it is no part of words or identity.
"""

import re
from functools import lru_cache

_ANYWHERE = (
    *("spam", "junk", "bogosity", "mailscanner", "virus", "phish", "bayes", "crm114", "sanitiz"),
    *("barracuda", "brightmail", "ironport", "proofpoint", "mimecast", "cloudmark", "sophos"),
    *("filteredbulk", "greylist", "quarantine", "offlineimap", "imapsync"),
)
_PREFIXES = (
    # Filters.
    *("x-amavis", "x-asg-", "x-assp", "x-bsf", "x-canit", "x-clamav", "x-cmae", "x-ctch", "x-dcc"),
    *("x-eset", "x-forefront", "x-hammie", "x-klms", "x-kse-", "x-me-vs", "x-pmx", "x-popfile"),
    *("x-purgate", "x-pyzor", "x-razor", "x-rbl", "x-scan", "x-sieve", "x-tm-as", "x-vade"),
    *("x-vr-", "x-ui-filterresults", "x-ui-out-filterresults", "x-ms-exchange-organization-"),
    *("x-ham-", "x-sa-", "x-cm-", "x-cnfs-", "x-fe-", "x-feas-", "x-halon", "x-kaspersky"),
    *("x-filter", "x-recommended-action", "x-ms-office365-filtering", "x-policyd", "x-mailwasher"),
    # Mailboxes, clients and sync tools.
    *("x-mozilla-", "x-evolution", "x-gmail-", "x-getmail-", "x-fetchmail-", "x-gnus-", "x-vm-"),
    *("x-imap", "x-sylpheed-", "x-claws-", "x-apple-mail-", "x-uid", "x-kmail-", "x-notmuch"),
)
_NAMES = frozenset(
    {
        *("status", "x-status", "x-keywords", "x-label", "x-labels", "x-tags", "x-flags", "x-tuid"),
        *("content-length", "lines", "x-lines", "xref", "x-from-line", "x-account-key", "x-folder"),
        *("x-gm-thrid", "x-gm-msgid", "x-gm-labels", "x-apple-content-length", "x-mailbox-line"),
        *("x-text-classification", "x-classification", "x-scl", "x-sbrs", "x-icloud-hme"),
        *("x-apple-action", "x-apple-movetofolder", "x-microsoft-mailbox-delivery", "x-mail-from"),
    }
)

_VERDICTS = ("spam", "junk", "bulk", "unsure", "phish", "virus", "suspicious")
_HEDGE = r"(?:(?:possibl[ey]|probabl[ey]|suspected|likely|maybe)[ _-])?"
_VERDICT = rf"{_HEDGE}(?:{'|'.join(_VERDICTS)})(?:ing)?"
_SCORE = r"(?:[\s\d.,:=/?!%()*+#_-]|score|low|medium|high|suspected|detected|mail|message){0,24}?"
# A tag ends at its first closing mark, since the subject itself may start with more.
_TAG = (
    rf"(?:[\[{{(<][* ]{{0,6}}{_VERDICT}(?: ?\([\d./+-]{{1,12}}\))?{_SCORE}[\]}})>]"
    rf"|([*+?!#])\1{{0,7}} ?{_VERDICT}{_SCORE}\1{{1,8}}"
    rf"|^{_HEDGE}(?:spam|junk|unsure)(?:-low|-med|-high)? ?:):?"
)


@lru_cache(maxsize=4096)
def is_bookkeeping(name: str) -> bool:
    """Whether a lower-case header name belongs to a filter or a mailbox."""
    return name in _NAMES or name.startswith(_PREFIXES) or any(part in name for part in _ANYWHERE)


def untagged(subject: str) -> str:
    """A subject without tags such as `***SPAM***`, its white space made single."""
    if any(map(subject.lower().__contains__, _VERDICTS)):
        subject = re.sub(_TAG, " ", subject.strip(), flags=re.IGNORECASE)
    return " ".join(subject.split())
