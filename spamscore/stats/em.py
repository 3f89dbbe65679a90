"""The one expectation-maximisation loop."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

Parameters = TypeVar("Parameters")
Beliefs = TypeVar("Beliefs")


def run_em(
    start: Parameters,
    expect: Callable[[Parameters], tuple[Beliefs, float]],
    maximise: Callable[[Beliefs], Parameters],
    *,
    most_steps: int = 100,
    tolerance: float = 1e-6,
) -> tuple[Parameters, Beliefs, list[float]]:
    """The fitted parameters, the beliefs under them, and the lower bound after each step.

    `expect` gives the posterior over what is hidden, and the log-likelihood plus the log-prior
    of the parameters, which the bound then equals. The bound never falls.
    """
    parameters = start
    beliefs, bound = expect(parameters)
    bounds = [bound]
    for _ in range(most_steps):
        parameters = maximise(beliefs)
        beliefs, bound = expect(parameters)
        bounds.append(bound)
        if bound - bounds[-2] <= tolerance * abs(bound):
            break
    return parameters, beliefs, bounds
