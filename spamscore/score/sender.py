"""The sender network's row of the tally: what was observed, and the model's stored answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spamscore.mail.authentication import ServerReport, reports_of, sender_of
from spamscore.mail.message import Message
from spamscore.model.format import Model, SenderNetwork
from spamscore.model.observed import Observed, observe
from spamscore.model.tally import Evidence

if TYPE_CHECKING:
    from spamscore.lessons.lesson import Lesson


def observe_message(network: SenderNetwork, message: Message) -> Observed:
    if "authentication-results" not in dict(message.headers):
        return Observed()
    sender = sender_of(message)
    return _observe_now(network, sender, reports_of(message, sender))


def _observe_now(network: SenderNetwork, sender: str, reports: Sequence[ServerReport]) -> Observed:
    known = network["correspondents"]
    is_known = (bool(sender) and f" {sender} " in f" {known} ") if known else None
    return observe(reports, network["servers"], is_known)


def sender_evidence(network: SenderNetwork, message: Message) -> list[Evidence]:
    return _row(network, observe_message(network, message))


def lesson_evidence(model: Model, lesson: Lesson) -> list[Evidence]:
    """The same row for a message of which only the lesson is at hand."""
    if not (network := model.header.get("sender")):
        return []
    return _row(network, _observe_now(network, lesson.sender_address, lesson.reports))


def _row(network: SenderNetwork, observed: Observed) -> list[Evidence]:
    return [Evidence(observed.in_words(), float(network["answers"][observed.key]))]
