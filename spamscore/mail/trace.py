"""The top of a message: the last hops that it took, and the checks reported between them."""

from typing import NamedTuple

from spamscore.mail.authentication import (
    RESULTS_HEADER,
    SPF_HEADER,
    Report,
    results_report,
    spf_report,
)
from spamscore.mail.message import Message
from spamscore.mail.received import SUPPLIED_DATE, Hop, hop_of
from spamscore.mail.signatures import is_fit_for_checking

_MOST_HOPS = 5  # Microsoft 365 writes its header beneath three, and a gateway may add one
_MOST_REPORTS = 10  # Proton writes up to six


class Trace(NamedTuple):
    """Both lists are topmost first. From some point down, they are the sender's own work."""

    hops: tuple[Hop, ...] = ()  # only the first, if there are no reports
    reports: tuple[Report, ...] = ()
    is_signed: bool = False  # it has a DKIM signature, sound or not
    is_undelivered: bool = False  # a milter supplied its first hop, and put that above all reports
    is_fit_for_checking: bool = False  # a DKIM checker is sure to have reported on it

    @property
    def site(self) -> str:
        """Whose server the message came to, which tells one account from another."""
        return self.hops[0].receiver if self.hops else ""


def has_reports(message: Message) -> bool:
    names = dict(message.headers)
    return RESULTS_HEADER in names or SPF_HEADER in names


def trace_of(message: Message, sender: str) -> Trace:
    """`sender` is the address in From."""
    if not has_reports(message):
        for name, value in message.headers:
            if name == "received" and (hop := hop_of(value)):
                return Trace(hops=(hop,))
        return Trace()
    hops: list[Hop] = []
    reports: list[Report] = []
    is_undelivered = False
    for name, value in message.headers:
        if name == "received" and (hop := hop_of(value)):
            is_undelivered |= not hops and value.endswith(SUPPLIED_DATE)
            hops.append(hop)
        elif name == SPF_HEADER:
            reports.append(spf_report(value, depth=len(hops)))
        elif name == RESULTS_HEADER:
            report = results_report(value, depth=len(hops), from_host=sender.rpartition("@")[2])
            reports += [report] if report else []
        if len(hops) == _MOST_HOPS or len(reports) == _MOST_REPORTS:
            break
    return Trace(
        hops=tuple(hops[: reports[-1].depth + 1 if reports else 1]),
        reports=tuple(reports),
        is_signed="dkim-signature" in dict(message.headers),
        is_undelivered=is_undelivered,
        is_fit_for_checking=is_fit_for_checking(message),
    )
