"""What `explain --sender` prints."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from spamscore.mail.authentication import SPF_HEADER
from spamscore.model.schema import Layout
from spamscore.reports.sender import SenderReport
from spamscore.show.amounts import towards
from spamscore.show.text import printable

_CASES = {
    "known": "Proven, and you have written to them",
    "proven": "Proven to be from that domain",
    "other_domain": "Proven only for another domain, such as a list's",
    "no_proof": "No proof is offered",
    "failed": "The checks fail",
}
_MEANINGS = {
    "genuine": "hidden: the sender is who From claims",
    "aligned": "SPF or DKIM passed for From's own domain",
    "known": "you have written to this address",
}
_NAMELESS = {"": "an unnamed server", SPF_HEADER: "Received-SPF"}


def sender_view(report: SenderReport, *, details: bool) -> RenderableType:
    parts: list[RenderableType] = [*_about_message(report), ""] if report.has_message else []
    cases = Table.grid(padding=(0, 2))
    for case, bits in report.typical.items():
        cases.add_row(_CASES[case], towards(bits))
    parts += [
        "Your mail server checks whether a message really comes from the domain in its From"
        " address (SPF, DKIM and DMARC). Going by your mail, the usual results add:",
        "",
        Padding.indent(cases, 2),
        "",
        *map(Text, _sources(report)),
        "",
    ]
    if details:
        return Group(*parts, *map(Text, _network_lines(report)))
    return Group(*parts, Text("--details names the servers, and shows the probabilities.", "dim"))


def _about_message(report: SenderReport) -> Iterator[Text]:
    if not report.observed:
        yield Text("This message has no checks by your own server, so they add nothing.", "bold")
        return
    yield Text.assemble(
        (f"This message: {report.name}.", "bold"), " That adds ", towards(report.bits), "."
    )
    chance = min(max(report.p_genuine, 0.01), 0.99)  # checks never make it certain
    yield Text(f"By these checks alone, the chance that its From is genuine is about {chance:.0%}.")
    if report.looks_forged:
        yield Text("Its From looks forged, so that address earns none of its usual credit.")


def _sources(report: SenderReport) -> Iterator[str]:
    sites = dict.fromkeys(layout["site"] or "an unnamed site" for layout in report.layouts)
    yield printable(
        f"Only the checks made at {' and '.join(sites)} are believed, since a sender could"
        " forge any others."
    )
    if count := report.correspondents:
        yield f"You have written to {count:,} {'address' if count == 1 else 'addresses'}."
    else:
        yield "Train on an account with a Sent folder, and people you write to will be known."


def _layout_line(layout: Layout) -> str:
    servers = ", ".join(_NAMELESS.get(name, name) for name in layout["servers"])
    if layout["relays"]:
        where = "below its internal hops"
    else:
        where = f"{'above' if layout['beneath'] is None else 'below'} the Received line"
    return f"Believes {servers} at {layout['site'] or 'an unnamed site'}, {where}."


def _network_lines(report: SenderReport) -> Iterator[str]:
    yield from map(printable, map(_layout_line, report.layouts))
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
