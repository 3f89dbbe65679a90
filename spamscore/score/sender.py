"""The sender's rows of the tally: the network's stored answer, and what a forged From loses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from spamscore.mail.addresses import sender_of
from spamscore.mail.message import Message
from spamscore.mail.trace import Trace, has_reports, trace_of
from spamscore.model.checked import Checks, checked, is_listed, looks_forged, usually_passes
from spamscore.model.format import Model
from spamscore.model.layouts import layouts_of
from spamscore.model.observed import observe
from spamscore.model.tally import Evidence, Tally, Unearned

if TYPE_CHECKING:
    from spamscore.lessons.lesson import Lesson
    from spamscore.model.schema import SenderNetwork

_FORGED = "From looks forged"
_REPEATING_FROM = ("reply-to", "return-path", "sender")  # a forger copies the address into these


def checks_of_message(network: SenderNetwork, message: Message) -> Checks:
    if not has_reports(message):
        return Checks()
    sender = sender_of(message)
    return _checks(network, trace_of(message, sender), sender)


def _checks(network: SenderNetwork, trace: Trace, sender: str) -> Checks:
    known = network["correspondents"]
    is_known = is_listed(sender, known) if known else None
    return checked(trace, sender, layouts_of(network), is_known=is_known)


def fails_its_checks(network: SenderNetwork | None, message: Message) -> bool:
    """Whether the address in From is not to be taken at its word."""
    sender = sender_of(message)
    checks = checks_of_message(network, message) if network else Checks()
    if any(checks.observed):
        history = network.get("history") if network else None
        return checks.observed.shows_failure or bool(history and looks_forged(checks, history))
    # No report is known to be our own server's. A forger might add a pass, but never a failure.
    reports = trace_of(message, sender).reports
    return any(observe([report], sender, is_known=None).shows_failure for report in reports)


def sender_row(network: SenderNetwork, checks: Checks) -> Evidence:
    return Evidence(checks.observed.in_words(), float(network["answers"][checks.observed.key]))


def unearned_credit(
    network: SenderNetwork, checks: Checks, words: Sequence[str], *, sensed: Iterable[Evidence] = ()
) -> Unearned | None:
    """All that From has earned, if it looks forged. `sensed` are the rows of sensors on From."""
    history = network.get("history")
    if not history or not looks_forged(checks, history):
        return None
    of_from = {word for word in words if word.startswith(("from:", "from-shape:"))}
    repeated = {
        origin + word.removeprefix("from") for word in of_from for origin in _REPEATING_FROM
    }
    # The user may have written the rule just because this sender's mail never passes.
    sensor_bits = sum(min(row.bits, 0) for row in sensed) if usually_passes(checks, history) else 0
    return Unearned(name=_FORGED, words=of_from | repeated, other_bits=sensor_bits)


def lesson_tally(
    model: Model,
    lesson: Lesson,
    words: Sequence[str],
    thresholds: Mapping[str, float] | None = None,
) -> Tally:
    """With the same rows, for a message of which only the lesson is at hand."""
    if not (network := model.header.get("sender")):
        return Tally(model, words, thresholds=thresholds)
    checks = _checks(network, lesson.trace, lesson.sender_address)
    unearned = unearned_credit(network, checks, words)
    of_sender = [sender_row(network, checks)]
    return Tally(model, words, thresholds=thresholds, of_sender=of_sender, unearned=unearned)
