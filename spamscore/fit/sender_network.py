"""The sender network: its graph, its prior, and the answers that delivery looks up."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from spamscore.model.schema import SenderNetwork
from spamscore.stats.network import Case, Network, Node, Tables
from spamscore.stats.presence import Bools, Floats

_RESULTS = ("pass", "fail", "none")
_YES_NO = ("yes", "no")
HIDDEN = "genuine"  # is the sender who From claims?
OBSERVED = ("spf", "dkim", "dmarc", "aligned", "known")
NETWORK = Network(
    {
        "class": Node(("spam", "ham")),
        HIDDEN: Node(_YES_NO, ("class",)),
        "spf": Node(_RESULTS, (HIDDEN,)),
        "dkim": Node(_RESULTS, (HIDDEN,)),
        "aligned": Node(_YES_NO, (HIDDEN,)),
        "dmarc": Node(_RESULTS, (HIDDEN, "aligned")),
        "known": Node(_YES_NO, ("class",)),
    }
)
# Spam and ham start alike in the checks, so only lessons can make one count for either.
_PSEUDO_COUNTS = {
    "class": [1, 1],
    HIDDEN: [[3, 2], [3, 2]],
    "spf": [[9, 0.3, 0.7], [3, 4, 3]],
    "dkim": [[8, 0.3, 1.7], [2, 2, 6]],
    "aligned": [[9.5, 0.5], [0.5, 9.5]],
    "dmarc": [[[8, 0.1, 1.9], [1, 1, 8]], [[1, 4, 5], [0.1, 6, 3.9]]],
    "known": [[0.1, 2.4], [0.7, 1.8]],
}
# Words such as the sender's domain already carry much of this evidence.
TRUST = 0.5


def fit_tables(cases: Sequence[Case], is_spam: Bools) -> Tables:
    labels = np.where(is_spam, "spam", "ham").tolist()
    labelled = [{**case, "class": label} for case, label in zip(cases, labels, strict=True)]
    prior = {name: np.array(counts, np.float64) for name, counts in _PSEUDO_COUNTS.items()}
    # In proportion to the classes, as for words, so that the smaller class gains nothing.
    shares = 2 * np.array([[is_spam.mean()], [1 - is_spam.mean()]])
    prior[HIDDEN] *= shares
    prior["known"] *= shares
    tables, _ = NETWORK.fit(labelled, prior)
    return {name: np.maximum(np.round(table, 6), 1e-6) for name, table in tables.items()}


def answers_of(tables: Tables) -> dict[str, float]:
    """The bits for every combination of observed and missing values."""
    states = list(product(*(("", *NETWORK.nodes[name].states) for name in OBSERVED)))
    every_case = [dict(zip(OBSERVED, case, strict=True)) for case in states]
    bits = ratios(tables, every_case)
    # With few spam that pass the checks, the prior alone could make a friend look the worse.
    as_strangers = ratios(tables, [case | {"known": "no"} for case in every_case])
    is_known = [case["known"] == "yes" for case in every_case]
    bits = np.round(TRUST * np.where(is_known, np.minimum(bits, as_strangers), bits), 3) + 0.0
    return dict(zip(map(",".join, states), bits.tolist(), strict=True))


def ratios(tables: Tables, cases: Sequence[Case]) -> Floats:
    """log2 P(case | spam) / P(case | ham)."""
    given_class = NETWORK.joint(tables, NETWORK.evidence(cases), ["class"]) / tables["class"]
    bits: Floats = np.log2(given_class[:, 0] / given_class[:, 1])
    return bits


def stored_tables(network: SenderNetwork) -> Tables:
    return {name: np.array(table) for name, table in network["tables"].items()}
