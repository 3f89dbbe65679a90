"""The reply to a whole message: its new headers, or a refusal."""

from __future__ import annotations

from spamscore.mail.stamp import stamp_fields, unscored_stamp
from spamscore.score.classifier import Classifier
from spamscore.server.answer import Answer, outcome_of
from spamscore.server.homes import Homes
from spamscore.server.milter.delivered import as_delivered
from spamscore.server.milter.protocol import CONTINUE, delete_all, insert_on_top, smtp_reply
from spamscore.server.milter.rejection import REJECTION, has_learned_enough, is_sure_spam
from spamscore.server.milter.transaction import SmtpClient, Transaction


def user_of(transaction: Transaction) -> str:
    """Whose model may score it. One stamp serves every copy, so with several it is nobody's."""
    if not (recipient := transaction.only_recipient):
        return ""
    address = recipient.address.lower()
    return address.partition("@")[0] if recipient.transport == "local" else address


def decide(
    client: SmtpClient, transaction: Transaction, homes: Homes, *, reject_from: float | None
) -> Answer:
    """Never raises: any fault of ours accepts the message."""
    if transaction.is_authenticated:  # it may be on its way out, where a stamp has no place
        return Answer(reply=_accepted(transaction, stamp=[]), outcome="authenticated")
    if transaction.unscored_because:
        return _unscored(transaction, transaction.unscored_because)
    try:
        raw = as_delivered(client, transaction)
        judgement = homes.classifier(user_of(transaction)).judge(raw)
        outcome = outcome_of(judgement.tally)
        if (
            reject_from is not None
            and not transaction.is_for_postmaster
            and is_sure_spam(judgement.tally, from_bits=reject_from)
            and _site_agrees(raw, homes.classifier(""), from_bits=reject_from)
        ):
            return Answer(reply=smtp_reply(REJECTION), outcome=f"{outcome} rejected")
        return Answer(reply=_accepted(transaction, stamp=judgement.stamp), outcome=outcome)
    except Exception as error:  # its text might quote the mail
        return _unscored(transaction, f"failed with {type(error).__name__}")


def _site_agrees(raw: bytes, site: Classifier, *, from_bits: float) -> bool:
    """A user's model never refuses alone, since their address may be an alias for others too."""
    return has_learned_enough(site) and is_sure_spam(site.judge(raw).tally, from_bits=from_bits)


def _unscored(transaction: Transaction, reason: str) -> Answer:
    reply = _accepted(transaction, stamp=unscored_stamp(reason))
    return Answer(reply=reply, outcome=f"{outcome_of(None)}: {reason}")


def _accepted(transaction: Transaction, *, stamp: list[str]) -> bytes:
    deletions = [delete_all(name, count=count) for name, count in transaction.old_stamps.items()]
    insertions = [insert_on_top(name, value) for name, value in reversed(stamp_fields(stamp))]
    return b"".join([*deletions, *insertions, CONTINUE])
