"""What a client is told, in either protocol, and what the log says of it."""

from __future__ import annotations

from typing import NamedTuple

from spamscore.model.tally import Tally


class Answer(NamedTuple):
    reply: bytes
    outcome: str  # for the log


def outcome_of(tally: Tally | None) -> str:
    if tally is None or tally.reason:
        return "unsure unscored"
    return f"{tally.verdict} bits={tally.bits:+.1f}"
