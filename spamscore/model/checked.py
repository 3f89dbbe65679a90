"""How one message checked out, and whether that is how its sender's ham has done before."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from spamscore.mail.trace import Trace
from spamscore.model.layouts import believed_reports
from spamscore.model.observed import Observed, observe
from spamscore.words.links import domains

if TYPE_CHECKING:
    from spamscore.model.schema import Layout, SenderHistory


class Checks(NamedTuple):
    sender: str = ""  # the address in From
    observed: Observed = Observed()
    has_failed: bool = False  # From's domain did not vouch, and not for want of a check
    passed_for: tuple[str, ...] = ()  # domains, such as that of a list which carried the message

    @property
    def host(self) -> str:
        return self.sender.rpartition("@")[2]

    def failures(self, name: str) -> list[str]:
        """How `SenderHistory` notes this failure, under the sender's address or host."""
        return [f"{name}>{domain}" for domain in self.passed_for or ("",)]


def checked(
    trace: Trace, sender: str, layouts: Sequence["Layout"], *, is_known: bool | None
) -> Checks:
    reports = believed_reports(trace, layouts)
    observed = observe(reports, sender, is_known=is_known)
    # A check that was not made, or a look-up that timed out, might have vouched for it.
    was_cut_short = any("error" in report.results.values() for report in reports)
    is_unverified = trace.is_signed and not observed.dkim and observed.spf != "fail"
    is_complete = bool(observed.spf or observed.dmarc) and not is_unverified and not was_cut_short
    is_settled = observed.dmarc == "fail" or is_complete
    return Checks(
        sender=sender,
        observed=observed,
        has_failed=any(observed) and is_settled and not observed.is_vouched,
        passed_for=tuple(dict.fromkeys(name for each in reports for name in each.passed_for)),
    )


def usually_passes(checks: Checks, history: "SenderHistory") -> bool:
    """Ham from this address, or from a domain that it lies in, has been vouched for."""
    names = [checks.sender, *(f"@{domain}" for domain in domains(checks.host))]
    return any(is_listed(name, history["passing"]) for name in names)


def looks_forged(checks: Checks, history: "SenderHistory") -> bool:
    if not checks.has_failed or _has_failed_so_before(checks, history):
        return False
    # A From with several addresses earns the words of each, and no domain can vouch for it.
    return checks.observed.dmarc == "fail" or not checks.sender or usually_passes(checks, history)


def _has_failed_so_before(checks: Checks, history: "SenderHistory") -> bool:
    """Lists and forwarders break the checks of wanted mail."""
    if any(is_listed(domain, history["forwarders"]) for domain in checks.passed_for):
        return True
    failures = checks.failures(checks.sender)
    if not is_listed(checks.sender, history["passing"]):
        failures += checks.failures(f"@{checks.host}")
    return any(is_listed(failure, history["failing"]) for failure in failures)


def is_listed(name: str, names: str) -> bool:
    """`names` are between spaces."""
    return bool(name) and f" {name} " in f" {names} "
