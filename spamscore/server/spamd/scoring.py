"""The replies to the verbs that score a message."""

from __future__ import annotations

import re
from typing import NamedTuple

from spamscore.mail.stamp import plain, stamped
from spamscore.model.tally import Tally
from spamscore.score.classifier import Judgement
from spamscore.server.log import outcome_of
from spamscore.server.spamd.protocol import Answer, Request, reply
from spamscore.show.plain_balance import plain_balance

_SYMBOL_WORDS = 12
_SPAMC_HEAD_END = re.compile(rb"\r\n\r\n|\n\n")


class Score(NamedTuple):
    """As clients see it: at one decimal, and at the threshold only if it is spam."""

    verdict: str
    bits: float
    threshold: float

    @classmethod
    def of(cls, tally: Tally | None) -> Score:
        if tally is None:
            return cls(verdict="unsure", bits=0.0, threshold=1.0)
        threshold = round(tally.thresholds["spam"], 1)
        bits = 0.0 if tally.reason else round(tally.bits, 1)
        # Exim compares the two numbers, so ham must not round up to the threshold.
        if tally.verdict != "spam":
            bits = min(bits, threshold - 0.1)
        # Adding zero turns -0.0 into 0.0.
        return cls(verdict=tally.verdict, bits=bits + 0.0, threshold=threshold + 0.0)

    @property
    def is_spam(self) -> bool:
        return self.verdict == "spam"


def score_answer(request: Request, raw: bytes, judgement: Judgement, *, for_milter: bool) -> Answer:
    score, verb = Score.of(judgement.tally), request.verb
    tally = judgement.tally if judgement.tally and not judgement.tally.reason else None
    body = b""
    if verb in ("PROCESS", "HEADERS"):
        stamp = judgement.stamp + _milter_headers(score) if for_milter else judgement.stamp
        body = b"".join(stamped(raw, (), stamp))
        # spamc puts its own copy of the rest back, so the cut must be where it makes its own.
        if verb == "HEADERS" and (empty := _SPAMC_HEAD_END.search(raw)):
            body = body[: len(body) - (len(raw) - empty.end())]
    elif verb == "SYMBOLS":
        words = [plain(row.name) for row in tally.strongest(_SYMBOL_WORDS)] if tally else []
        body = ",".join([f"SPAMSCORE_{score.verdict.upper()}", *words]).encode()
    elif verb == "REPORT" or (verb == "REPORT_IFSPAM" and score.is_spam):
        lines = plain_balance(tally) if tally else [judgement.stamp[0].partition(": ")[2]]
        body = "".join(f"{line}\n" for line in lines).encode()
    header = f"Spam: {score.is_spam} ; {score.bits:.1f} / {score.threshold:.1f}"
    return Answer(reply=reply(request, headers=[header], body=body), outcome=outcome_of(tally))


def _milter_headers(score: Score) -> list[str]:
    """spamass-milter passes on SpamAssassin's headers and no others."""
    answer = "Yes" if score.is_spam else "No"
    status = (
        f"X-Spam-Status: {answer}, score={score.bits:.1f} required={score.threshold:.1f}"
        f" tests=SPAMSCORE_{score.verdict.upper()}"
    )
    return ["X-Spam-Flag: YES", status] if score.is_spam else [status]
