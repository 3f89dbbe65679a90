"""When `--reject-from` refuses a message. Unlike a wrong stamp, a wrong refusal is for good."""

from __future__ import annotations

import math

from spamscore.errors import NoModel, SpamscoreError
from spamscore.model.tally import Tally
from spamscore.score.classifier import Classifier

# Of each class. SpamAssassin waits for as many before it lets its own classifier count at all.
FEWEST_LESSONS_TO_REJECT = 200
REJECTION = (
    "550 5.7.1 This message looks like spam and was not delivered. If it is not spam,"
    " please tell postmaster at the recipient's domain, whose mail is never refused as spam."
)
# A refit may lift the threshold past the setting, and that must not keep the server from starting.
_ALWAYS_TAKEN_BITS = 12


def is_sure_spam(tally: Tally | None, *, from_bits: float) -> bool:
    """The verdict counts too, since a refit may lift the spam threshold above `from_bits`."""
    return tally is not None and tally.verdict == "spam" and tally.bits >= from_bits


def has_learned_enough(site: Classifier) -> bool:
    try:
        return min(site.model.spam, site.model.ham) >= FEWEST_LESSONS_TO_REJECT
    except NoModel:
        return False


def check_reject_from(bits: float, site: Classifier) -> None:
    if not (math.isfinite(bits) and bits > 0):
        raise SpamscoreError("--reject-from takes a number of bits above 0, like 20")
    try:
        threshold = site.thresholds["spam"]
    except NoModel:
        return
    if bits < min(threshold, _ALWAYS_TAKEN_BITS):
        raise SpamscoreError(
            f"--reject-from {bits:g} would refuse mail that is not called spam:"
            f" give a number well above the spam threshold, which is {threshold:g} bits"
        )
