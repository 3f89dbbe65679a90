"""What becomes of a whole message: its stamp, or a refusal."""

from __future__ import annotations

from typing import NamedTuple

from spamscore.mail.stamp import stamp_fields, unscored_stamp
from spamscore.server.homes import Homes
from spamscore.server.log import outcome_of
from spamscore.server.milter.delivered import as_delivered
from spamscore.server.milter.protocol import CONTINUE, delete_all, insert_on_top, smtp_reply
from spamscore.server.milter.rejection import REJECTION, has_learned_enough, is_sure_spam
from spamscore.server.milter.transaction import SmtpClient, Transaction
from spamscore.server.scorers import Scorers


class Decision(NamedTuple):
    stamp: list[str]
    outcome: str  # for the log
    is_refused: bool = False

    def reply(self, transaction: Transaction, *, keeps_space: bool) -> bytes:
        if self.is_refused:
            return smtp_reply(REJECTION)
        space = " " if keeps_space else ""
        old = [delete_all(name, count=count) for name, count in transaction.old_stamps.items()]
        new = [insert_on_top(name, space + value) for name, value in stamp_fields(self.stamp)]
        return b"".join([*old, *reversed(new), CONTINUE])


def user_of(transaction: Transaction) -> str:
    """Whose model may score it. One stamp serves every copy, so with several it is nobody's."""
    if not (recipient := transaction.only_recipient):
        return ""
    address = recipient.address.lower()
    return address.partition("@")[0] if recipient.transport == "local" else address


async def decide(
    client: SmtpClient,
    transaction: Transaction,
    homes: Homes,
    scorers: Scorers,
    *,
    reject_from: float | None,
) -> Decision:
    """Never raises: any fault of ours accepts the message."""
    if transaction.is_authenticated:  # it may be on its way out, where a stamp has no place
        return Decision(stamp=[], outcome="authenticated")
    if transaction.unscored_because:
        return _unscored(transaction.unscored_because)
    try:
        raw = as_delivered(client, transaction)
        tally, stamp = await scorers.judge(homes.classifier(user_of(transaction)), raw)
        if (
            reject_from is not None
            and not transaction.is_for_postmaster
            and is_sure_spam(tally, from_bits=reject_from)
            and await _site_agrees(raw, homes, scorers, from_bits=reject_from)
        ):
            return Decision(stamp=[], outcome=f"{outcome_of(tally)} refused", is_refused=True)
        return Decision(stamp=stamp, outcome=outcome_of(tally))
    except Exception as error:  # its text might quote the mail
        return _unscored(f"failed with {type(error).__name__}")


async def _site_agrees(raw: bytes, homes: Homes, scorers: Scorers, *, from_bits: float) -> bool:
    """A user's model never refuses alone, since their address may be an alias for others too."""
    site = homes.classifier("")
    if not has_learned_enough(site):
        return False
    judgement = await scorers.judge(site, raw)
    return is_sure_spam(judgement.tally, from_bits=from_bits)


def _unscored(reason: str) -> Decision:
    return Decision(stamp=unscored_stamp(reason), outcome=f"{outcome_of(None)}: {reason}")
