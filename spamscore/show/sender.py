"""What `explain --sender` prints."""

from __future__ import annotations

from collections.abc import Iterator

from spamscore.mail.authentication import SPF_HEADER
from spamscore.model.schema import Layout
from spamscore.reports.sender import SenderReport
from spamscore.show.text import printable

_MEANINGS = {
    "genuine": "hidden: the sender is who From claims",
    "aligned": "SPF or DKIM passed for From's own domain",
    "known": "you have written to this address",
}
_NAMELESS = {"": "an unnamed server", SPF_HEADER: "Received-SPF"}


def _layout_line(layout: Layout) -> str:
    servers = ", ".join(_NAMELESS.get(name, name) for name in layout["servers"])
    if layout["relays"]:
        where = "below its internal hops"
    else:
        where = f"{'above' if layout['beneath'] is None else 'below'} the Received line"
    return f"Believes {servers} at {layout['site'] or 'an unnamed site'}, {where}."


def sender_lines(report: SenderReport) -> Iterator[str]:
    yield from map(printable, map(_layout_line, report.layouts))
    yield f"Knows {report.correspondents:,} correspondents."
    yield ""
    for node, parents in report.graph.items():
        if parents:
            arrow = f"{', '.join(parents):>18} -> {node}"
            yield f"{arrow:32}{_MEANINGS.get(node, '')}".rstrip()
    for node, rows in report.tables.items():
        states = next(iter(rows.values()))
        yield f"\n{f'P({node})':30}" + "".join(f"{state:>8}" for state in states)
        for given, row in rows.items():
            yield f"  {given:28}" + "".join(f"{share:8.3f}" for share in row.values())
    observed = ", ".join(f"{name}={state}" for name, state in report.observed.items())
    yield f"\nObserved: {observed or 'nothing'}"
    yield f"P(genuine | observed) = {report.p_genuine:.3f}"
    yield f"Row: {report.name}, {report.bits:+.2f} bits (the ratio x a trust of {report.trust})"
