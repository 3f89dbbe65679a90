"""What the sender network is told of a message, alike in fitting and in scoring."""

from collections.abc import Sequence
from typing import NamedTuple

from spamscore.mail.alignment import are_aligned
from spamscore.mail.authentication import CHECKS, Report, best_of


class Observed(NamedTuple):
    """Each is one of its node's states, or empty when it was not observed."""

    spf: str = ""
    dkim: str = ""
    dmarc: str = ""
    aligned: str = ""
    known: str = ""

    @property
    def key(self) -> str:
        return ",".join(self)

    @property
    def is_vouched(self) -> bool:
        """From's domain answers for the message."""
        return self.dmarc == "pass" or (self.aligned == "yes" and self.dmarc != "fail")

    @property
    def shows_failure(self) -> bool:
        """A check failed, and no other made up for it."""
        return "fail" in (self.spf, self.dkim, self.dmarc) and not self.is_vouched

    def in_words(self) -> str:
        said = ["known correspondent"] if self.known == "yes" else []
        has_dmarc = self.dmarc in ("pass", "fail")
        checks = {"DMARC": self.dmarc} if has_dmarc else {"SPF": self.spf, "DKIM": self.dkim}
        passed = " and ".join(name for name, result in checks.items() if result == "pass")
        failed = " and ".join(name for name, result in checks.items() if result == "fail")
        if passed:
            is_for_another = self.aligned == "no" and not has_dmarc
            said.append(f"{passed} passed" + (" for another domain" if is_for_another else ""))
        if failed:
            said.append(f"{failed} failed")
        if said:
            return ", ".join(said)
        return "sender not authenticated" if any(self) else "sender not checked"


def observe(reports: Sequence[Report], sender: str, *, is_known: bool | None) -> Observed:
    """What the believed `reports` say of the address in From."""
    outcomes = (best_of("", *(each.results.get(check, "") for each in reports)) for check in CHECKS)
    spf, dkim, dmarc = ("" if outcome == "error" else outcome for outcome in outcomes)
    aligned = ""
    if domains := [domain for report in reports for domain in report.passed_for]:
        host = sender.rpartition("@")[2]
        # Either of the first two spares nearly all mail the list of public suffixes.
        is_aligned = (
            dmarc == "pass" or host in domains or any(are_aligned(each, host) for each in domains)
        )
        aligned = "yes" if is_aligned else "no"
    observed = Observed(spf=spf, dkim=dkim, dmarc=dmarc, aligned=aligned)
    # Anyone can write a friend's address, so it counts only when the domain vouches for it.
    if is_known is None or not observed.is_vouched:
        return observed
    return observed._replace(known="yes" if is_known else "no")
