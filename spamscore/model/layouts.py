"""Which of a message's reports the user's own servers wrote, going by the learned layouts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from spamscore.mail.authentication import Report
from spamscore.mail.received import Hop, family_of
from spamscore.mail.trace import Trace

if TYPE_CHECKING:
    from spamscore.model.schema import Layout, SenderNetwork, UsualHeader

ANY_CHECK = "any"


def believed_reports(trace: Trace, layouts: Sequence[Layout]) -> list[Report]:
    """Above the first hop, a known name is enough, since a sender's headers start below it."""
    found = [
        report
        for report in trace.reports
        if report.depth == 0 and any(is_named(report, layout["servers"]) for layout in layouts)
    ]
    for layout in layouts:
        if layout["site"] == trace.site:
            block = _up_to_last_usual(within_reach(trace, layout), layout, trace)
            found += [report for report in block if report.depth > 0]
    return _before_any_repeat(found)


def _before_any_repeat(reports: list[Report]) -> list[Report]:
    """A server reports SPF and DMARC once. This holds where a proxy on its host hides the hop."""
    heard: set[tuple[str, str]] = set()
    for at, report in enumerate(reports):
        said = {(family_of(report.server), check) for check in report.results if check != "dkim"}
        if said & heard:
            return reports[:at]
        heard |= said
    return reports


def is_named(report: Report, servers: Collection[str]) -> bool:
    return report.server in servers or family_of(report.server) in servers


def relay_name(hop: Hop) -> str:
    return f"{hop.receiver} from {hop.networks}"


def relays_passed(trace: Trace, relays: Collection[str]) -> int:
    """How many of the first hops were from these relays."""
    others = (at for at, hop in enumerate(trace.hops) if relay_name(hop) not in relays)
    return next(others, len(trace.hops))


def within_reach(trace: Trace, layout: Layout) -> list[Report]:
    """The reports that lie no deeper than the layout's servers write."""
    depth = relays_passed(trace, layout["relays"])
    came_the_usual_way = depth > 0 or not layout["relays"]
    if came_the_usual_way and depth < len(trace.hops):
        depth += trace.hops[depth].receiver == layout["beneath"]
    deepest = max(depth, int(trace.is_undelivered))
    return [report for report in trace.reports if report.depth <= deepest]


def is_due(header: UsualHeader, trace: Trace) -> bool:
    """Many servers write a DKIM header only for a message with a signature."""
    return header["check"] != "dkim" or trace.is_signed


def _up_to_last_usual(reports: Iterable[Report], layout: Layout, trace: Trace) -> list[Report]:
    """Nothing marks where a server's headers end and a sender's begin.

    But the first copy of a header that the server always writes is real, and so is all above it.
    """
    named = [report for report in reports if is_named(report, layout["servers"])]
    ends = [
        next((at for at, report in enumerate(named, 1) if _stands_for(report, header)), 0)
        for header in layout["usual"]
        # OpenDKIM passes over a malformed signature in silence, which leaves a sender's on top.
        if header["check"] != "dkim" or (trace.is_fit_for_checking and not trace.is_undelivered)
    ]
    return named[: max(ends, default=0)]


def _stands_for(report: Report, header: UsualHeader) -> bool:
    """A header with several checks, or with none to report, is all that its server has to say."""
    is_of_kind = header["check"] in (ANY_CHECK, *report.results) or len(report.results) != 1
    return is_of_kind and family_of(report.server) == header["server"]


def layouts_of(network: SenderNetwork) -> list[Layout]:
    """A model of format 1 has only names, each with the number of hops above its headers."""
    if "layouts" in network:
        return network["layouts"]
    return [
        {
            "site": family_of(name),
            "servers": [name],
            "relays": [],
            "beneath": family_of(name) if hops else None,
            "usual": [{"server": family_of(name), "check": ANY_CHECK}],
        }
        for name, hops in network["servers"].items()
    ]
