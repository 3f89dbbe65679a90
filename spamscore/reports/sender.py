"""The sender network laid open: its graph, its tables, and what it makes of one message."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from spamscore.errors import SpamscoreError
from spamscore.fit.sender_network import HIDDEN, NETWORK, stored_tables
from spamscore.home import HomeLike
from spamscore.mail.read import read_message
from spamscore.model.layouts import layouts_of
from spamscore.model.schema import Layout
from spamscore.score.classifier import Classifier
from spamscore.score.sender import checks_of_message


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


def explain_sender(raw: bytes = b"", home: HomeLike = None) -> SenderReport:
    """Without a message, nothing is observed."""
    network = Classifier(home).model.header.get("sender")
    if not network:
        raise SpamscoreError(
            "the model has no sender network: it needs the weighed method and lessons of both"
            " classes that your server has checked with SPF, DKIM or DMARC"
        )
    observed = checks_of_message(network, read_message(raw)).observed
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
    )
