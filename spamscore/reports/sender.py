"""The sender network laid open: its graph, its tables, and what it makes of one message."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from spamscore.errors import SpamscoreError
from spamscore.fit.sender_network import HIDDEN, NETWORK, stored_tables
from spamscore.home import HomeLike
from spamscore.mail.read import read_message
from spamscore.model.checked import looks_forged
from spamscore.model.layouts import layouts_of
from spamscore.model.observed import Observed
from spamscore.model.schema import Layout, SenderNetwork
from spamscore.score.classifier import Classifier
from spamscore.score.sender import checks_of_message

_PROVEN = Observed(spf="pass", dkim="pass", dmarc="pass", aligned="yes")


class SenderReport(NamedTuple):
    servers: list[str]  # whose Authentication-Results are believed
    layouts: list[Layout]
    correspondents: int
    graph: dict[str, list[str]]  # each node's parents
    tables: dict[str, dict[str, dict[str, float]]]  # node, its parents' states, its own state
    trust: float
    observed: dict[str, str]
    name: str
    bits: float
    p_genuine: float  # given what was observed, and nothing else of the message
    has_message: bool
    looks_forged: bool
    typical: dict[str, float]  # the bits for each of the usual ways in which checks end


def explain_sender(raw: bytes = b"", home: HomeLike = None) -> SenderReport:
    """Without a message, nothing is observed."""
    network = Classifier(home).model.header.get("sender")
    if not network:
        raise SpamscoreError(
            "checks of the sender count for nothing, as the model has no sender network: it needs"
            " 5 spam and 5 ham that your mail server has checked with SPF, DKIM or DMARC, and the"
            " weighed method"
        )
    checks = checks_of_message(network, read_message(raw))
    observed = checks.observed
    history = network.get("history")
    layouts = layouts_of(network)
    tables = stored_tables(network)
    named = {}
    for name, node in NETWORK.nodes.items():
        givens = product(*([f"{p}={s}" for s in NETWORK.nodes[p].states] for p in node.parents))
        rows = tables[name].reshape(-1, len(node.states)).tolist()
        named[name] = {
            ", ".join(given): dict(zip(node.states, row, strict=True))
            for given, row in zip(givens, rows, strict=True)
        }
    return SenderReport(
        servers=sorted({name for layout in layouts for name in layout["servers"]}),
        layouts=layouts,
        correspondents=len(network["correspondents"].split()),
        graph={name: list(node.parents) for name, node in NETWORK.nodes.items()},
        tables=named,
        trust=network["trust"],
        observed={name: state for name, state in observed._asdict().items() if state},
        name=observed.in_words(),
        bits=network["answers"][observed.key],
        p_genuine=float(NETWORK.posterior(tables, [observed._asdict()], HIDDEN)[0, 0]),
        has_message=bool(raw.strip()),
        looks_forged=bool(history and looks_forged(checks, history)),
        typical=_typical(network),
    )


def _typical(network: SenderNetwork) -> dict[str, float]:
    cases = {"proven": _PROVEN}
    if network["correspondents"]:
        cases = {"known": _PROVEN._replace(known="yes"), "proven": _PROVEN._replace(known="no")}
    cases |= {
        "other_domain": Observed(spf="pass", dkim="pass", dmarc="none", aligned="no"),
        "no_proof": Observed(spf="none", dkim="none", dmarc="none"),
        "failed": Observed(spf="fail", dkim="none", dmarc="fail"),
    }
    return {name: network["answers"][case.key] for name, case in cases.items()}
