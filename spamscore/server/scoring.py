"""The replies to the verbs that score a message."""

from __future__ import annotations

import re
from typing import NamedTuple

from spamscore.mail.stamp import plain, stamped
from spamscore.model.tally import Tally
from spamscore.score.classifier import Classifier
from spamscore.server.protocol import Request, reply
from spamscore.show.text import percent

_SHOWN_WORDS = 12
_ARM = 10  # cells on each side of the pivot
_NAME_WIDTH = 32
_SPAMC_HEAD_END = re.compile(rb"\r\n\r\n|\n\n")


class Score(NamedTuple):
    """As clients see it: at one decimal, and at the threshold only if it is spam."""

    verdict: str
    bits: float
    threshold: float

    @classmethod
    def of(cls, tally: Tally | None) -> Score:
        if tally is None:
            return cls("unsure", 0.0, 1.0)
        threshold = round(tally.thresholds["spam"], 1)
        bits = 0.0 if tally.reason else round(tally.bits, 1)
        # Exim compares the two numbers, so ham must not round up to the threshold.
        if tally.verdict != "spam":
            bits = min(bits, threshold - 0.1)
        return cls(tally.verdict, bits + 0.0, threshold + 0.0)

    @property
    def is_spam(self) -> bool:
        return self.verdict == "spam"


def score_reply(
    request: Request, raw: bytes, classifier: Classifier, milter_headers: bool
) -> tuple[bytes, str]:
    """The reply, and its outcome for the log."""
    tally, stamp = classifier.judge(raw)
    score, verb = Score.of(tally), request.verb
    if tally and tally.reason:
        tally = None
    body = b""
    if verb in ("PROCESS", "HEADERS"):
        body = b"".join(stamped(raw, (), stamp + _for_milter(score) if milter_headers else stamp))
        # spamc puts its own copy of the rest back, so the cut must be where it makes its own.
        if verb == "HEADERS" and (empty := _SPAMC_HEAD_END.search(raw)):
            body = body[: len(body) - (len(raw) - empty.end())]
    elif verb == "SYMBOLS":
        words = [plain(row.name)[:200] for row in tally.strongest(_SHOWN_WORDS)] if tally else []
        body = ",".join([f"SPAMSCORE_{score.verdict.upper()}", *words]).encode()
    elif verb == "REPORT" or (verb == "REPORT_IFSPAM" and score.is_spam):
        lines = _balance(tally) if tally else [stamp[0].partition(": ")[2]]
        body = "".join(f"{line}\n" for line in lines).encode()
    header = f"Spam: {score.is_spam} ; {score.bits:.1f} / {score.threshold:.1f}"
    outcome = f"{score.verdict} bits={tally.bits:+.1f}" if tally else "unsure unscored"
    return reply(request, [header], body), outcome


def _for_milter(score: Score) -> list[str]:
    """spamass-milter passes on SpamAssassin's headers and no others."""
    answer = "Yes" if score.is_spam else "No"
    status = (
        f"X-Spam-Status: {answer}, score={score.bits:.1f} required={score.threshold:.1f}"
        f" tests=SPAMSCORE_{score.verdict.upper()}"
    )
    return ["X-Spam-Flag: YES", status] if score.is_spam else [status]


def _balance(tally: Tally) -> list[str]:
    """Short ASCII lines, none empty, since Exim folds them into a header."""
    rows = tally.summary(_SHOWN_WORDS)
    # The last row may outweigh any one word many times; its bar is cut, not theirs shrunk.
    longest = max([0.01, *(abs(row.bits) for row in rows[:-1])])
    lines = [
        f"{tally.verdict}  {tally.bits:+.1f} bits  ({percent(tally.probability)} spam)",
        f"{'evidence':{_NAME_WIDTH}} {'bits':>7} {'ham ':>{_ARM}}|{' spam':{_ARM}} {'tally':>7}",
    ]
    running = 0.0
    for name, bits in rows:
        running += bits
        bar = "#" * min(_ARM, round(abs(bits) / longest * _ARM))
        left, right = (bar, "") if bits < 0 else ("", bar)
        lines.append(
            f"{plain(name):{_NAME_WIDTH}.{_NAME_WIDTH}} {bits:+7.2f}"
            f" {left:>{_ARM}}|{right:{_ARM}} {running:+7.2f}"
        )
    return lines
