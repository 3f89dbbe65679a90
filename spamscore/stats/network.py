"""A small discrete Bayesian network: queries by variable elimination, tables by EM."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spamscore.stats.em import run_em
from spamscore.stats.presence import Floats

# Node to state. A node that is left out, or has the empty state, was not observed.
Case = Mapping[str, str]
Tables = dict[str, Floats]


@dataclass(frozen=True)
class Node:
    states: tuple[str, ...]
    parents: tuple[str, ...] = ()


class Network:
    """A node's table has an axis for each parent, then one for its own states."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self.nodes = nodes
        self._axes = {name: axis for axis, name in enumerate(nodes)}
        self._orders: dict[tuple[str, ...], Any] = {}

    def family(self, name: str) -> tuple[str, ...]:
        return (*self.nodes[name].parents, name)

    def evidence(self, cases: Sequence[Case]) -> Tables:
        """For each node, a row for each case with ones at the states that the case allows."""
        return {
            name: np.array(
                [[case.get(name, "") in ("", state) for state in node.states] for case in cases],
                np.float64,
            ).reshape(len(cases), len(node.states))
            for name, node in self.nodes.items()
        }

    def joint(self, tables: Tables, evidence: Tables, wanted: Sequence[str]) -> Floats:
        """P(wanted, what was observed) for each case. Every other node is summed out in turn."""
        case_axis = len(self.nodes)
        operands: list[Any] = []
        for name, axis in self._axes.items():
            operands += [tables[name], [self._axes[member] for member in self.family(name)]]
            operands += [evidence[name], [case_axis, axis]]
        operands.append([case_axis, *(self._axes[name] for name in wanted)])
        if (key := tuple(wanted)) not in self._orders:
            self._orders[key] = np.einsum_path(*operands, optimize=("greedy", 10**9))[0]
        joint: Floats = np.einsum(*operands, optimize=self._orders[key])
        return joint

    def posterior(self, tables: Tables, cases: Sequence[Case], name: str) -> Floats:
        joint = self.joint(tables, self.evidence(cases), [name])
        return _normalised(joint)

    def fit(
        self, cases: Iterable[Case], pseudo_counts: Tables, tolerance: float = 1e-5
    ) -> tuple[Tables, list[float]]:
        """The most probable tables, and EM's bounds.

        `pseudo_counts` are the prior and the start; they also give a hidden node its meaning.
        """
        distinct = sorted(Counter(tuple(sorted(case.items())) for case in cases).items())
        evidence = self.evidence([dict(case) for case, _ in distinct])
        repeats = np.array([count for _, count in distinct], np.float64)

        def expect(tables: Tables) -> tuple[Tables, float]:
            likelihoods = self.joint(tables, evidence, [])
            counts = {
                name: np.tensordot(
                    repeats / likelihoods, self.joint(tables, evidence, self.family(name)), 1
                )
                for name in self.nodes
            }
            prior = sum((pseudo_counts[name] * np.log(tables[name])).sum() for name in tables)
            return counts, float(repeats @ np.log(likelihoods) + prior)

        def maximise(counts: Tables) -> Tables:
            return {name: _normalised(counts[name] + pseudo_counts[name]) for name in counts}

        start = {name: _normalised(counts) for name, counts in pseudo_counts.items()}
        tables, _, bounds = run_em(start, expect, maximise, most_steps=200, tolerance=tolerance)
        return tables, bounds


def _normalised(table: Floats) -> Floats:
    normalised: Floats = table / table.sum(axis=-1, keepdims=True)
    return normalised
