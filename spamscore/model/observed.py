"""What the sender network is told of a message, alike in fitting and in scoring."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spamscore.mail.authentication import ServerReport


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

    def in_words(self) -> str:
        said = ["known correspondent"] if self.known == "yes" else []
        checks = {"DMARC": self.dmarc} if self.dmarc in ("pass", "fail") else {}
        for name, result in (checks or {"SPF": self.spf, "DKIM": self.dkim}).items():
            said += {"pass": [f"{name} passed"], "fail": [f"{name} failed"]}.get(result, [])
        if self.aligned == "no" and not checks:
            said.append("not for From")
        if said:
            return ", ".join(said)
        return "sender not authenticated" if any(self) else "sender not checked"


def observe(
    reports: Iterable[ServerReport], servers: Mapping[str, int], is_known: bool | None
) -> Observed:
    """What the user's own servers reported. `servers` has the hops above each one's headers."""
    results: dict[str, str] = {}
    heard = set()
    for server, hops, _, found in reports:
        if server not in servers or hops > servers[server]:
            continue
        # Below a Received line, the sender's own headers may follow our server's at once.
        if hops and server in heard:
            continue
        heard.add(server)
        if results.get("aligned") == "no" and found.get("aligned"):
            del results["aligned"]
        results = found | results
    dmarc, aligned = results.get("dmarc", ""), results.get("aligned", "")
    # Anyone can write a friend's address, so it counts only when the domain vouches for it.
    is_vouched = dmarc == "pass" or (aligned == "yes" and dmarc != "fail")
    known = "" if is_known is None or not is_vouched else "yes" if is_known else "no"
    return Observed(results.get("spf", ""), results.get("dkim", ""), dmarc, aligned, known)
