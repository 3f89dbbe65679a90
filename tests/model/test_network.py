from itertools import pairwise, product

import numpy as np
import pytest

from spamscore.fit.sender_network import NETWORK
from spamscore.stats.network import Network, Node

YES_NO = ("yes", "no")


def random_tables(network, chance):
    return {
        name: chance.dirichlet(
            np.full(len(node.states), 2.0), [len(network.nodes[p].states) for p in node.parents]
        )
        for name, node in network.nodes.items()
    }


def full_joint(network, tables):
    """Every complete case with its probability, by multiplying the tables out."""
    names = list(network.nodes)
    for states in product(*(network.nodes[name].states for name in names)):
        case = dict(zip(names, states, strict=True))
        place = {name: network.nodes[name].states.index(case[name]) for name in names}
        factors = (tables[n][tuple(place[m] for m in network.family(n))] for n in names)
        yield case, np.prod(list(factors))


@pytest.mark.parametrize("seed", range(5))
def test_variable_elimination_agrees_with_the_full_joint_table(seed):
    chance = np.random.default_rng(seed)
    tables = random_tables(NETWORK, chance)
    joint = list(full_joint(NETWORK, tables))
    for wanted in ("class", "genuine"):
        seen = {
            name: str(chance.choice(node.states))
            for name, node in NETWORK.nodes.items()
            if name != wanted and chance.random() < 0.6
        }
        matching = [(case, p) for case, p in joint if seen.items() <= case.items()]
        expected = np.array(
            [sum(p for c, p in matching if c[wanted] == s) for s in NETWORK.nodes[wanted].states]
        )
        found = NETWORK.posterior(tables, [seen], wanted)[0]
        assert found == pytest.approx(expected / expected.sum(), abs=1e-12)


def test_two_independent_causes_become_dependent_once_their_effect_is_seen():
    network = Network({"a": Node(YES_NO), "b": Node(YES_NO), "effect": Node(YES_NO, ("a", "b"))})
    either = [[[1, 0], [1, 0]], [[1, 0], [0, 1]]]
    tables = {"a": np.array([0.1, 0.9]), "b": np.array([0.2, 0.8]), "effect": np.array(either)}
    cases = [{}, {"b": "yes"}, {"effect": "yes"}, {"effect": "yes", "b": "yes"}]
    found = network.posterior(tables, cases, "a")[:, 0]
    assert found == pytest.approx([0.1, 0.1, 0.1 / 0.28, 0.1])


def test_em_recovers_known_tables_with_30_percent_missing_and_its_bound_never_falls():
    truth = {
        "class": [0.4, 0.6],
        "genuine": [[0.35, 0.65], [0.85, 0.15]],
        "spf": [[0.85, 0.05, 0.1], [0.2, 0.5, 0.3]],
        "dkim": [[0.8, 0.05, 0.15], [0.1, 0.3, 0.6]],
        "aligned": [[0.75, 0.25], [0.25, 0.75]],
        "dmarc": [[[0.8, 0.05, 0.15], [0.2, 0.2, 0.6]], [[0.3, 0.3, 0.4], [0.05, 0.7, 0.25]]],
        "known": [[0.05, 0.95], [0.4, 0.6]],
    }
    truth = {name: np.array(table) for name, table in truth.items()}
    chance = np.random.default_rng(1)
    complete, weights = zip(*full_joint(NETWORK, truth), strict=True)
    drawn = chance.choice(len(complete), 40_000, p=weights)
    shown = chance.random((len(drawn), len(truth))) > 0.3
    cases = [
        {
            k: v
            for (k, v), seen in zip(complete[n].items(), row, strict=True)
            if seen and k != "genuine"
        }
        for n, row in zip(drawn, shown, strict=True)
    ]
    flat = {name: np.ones_like(table) for name, table in truth.items()}
    flat["spf"][0, 0] = 3  # only says which hidden state is called "yes"
    tables, bounds = NETWORK.fit(cases, flat, tolerance=1e-9)
    for name, table in truth.items():
        assert tables[name] == pytest.approx(table, abs=0.04), name
    assert len(bounds) > 10
    assert all(later >= earlier - 1e-7 for earlier, later in pairwise(bounds))
