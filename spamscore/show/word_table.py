"""Where single words get their bits."""

from __future__ import annotations

from collections.abc import Iterable

from rich.table import Table

from spamscore.model.tally import WordEvidence
from spamscore.show.console import NARROW_NAME_WIDTH, mail_text, plain_table


def weightiest(words: list[WordEvidence], count: int) -> list[WordEvidence]:
    """The strongest words, spam's first. The losing side keeps a third of the places."""
    spam = [word for word in words if word.bits > 0]
    ham = [word for word in words if word.bits < 0]
    reserved = spam[: count // 3] + ham[: count // 3]
    others = [word for word in words[:count] if word.bits and word not in reserved]
    shown = (reserved + others)[:count]
    return sorted(shown, key=lambda word: (word.bits < 0, -abs(word.bits)))


def word_table(words: Iterable[WordEvidence]) -> Table:
    """Where each word's bits come from."""
    figures = ("spam", "ham", "P(w|spam)", "P(w|ham)", "ratio", "trust", "bits")
    table = plain_table("word", *figures, name_width=NARROW_NAME_WIDTH)
    for word in words:
        table.add_row(
            mail_text(word.word),
            *(str(word.spam), str(word.ham), _share(word.p_spam), _share(word.p_ham)),
            *(f"{word.ratio:+.2f}", f"{word.trust:.3f}", f"{word.bits:+.2f}"),
        )
    return table


def _share(probability: float) -> str:
    return f"{probability:.4f}" if probability >= 0.001 else f"{probability:.1e}"
