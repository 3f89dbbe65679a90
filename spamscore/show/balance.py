"""A tally drawn as a balance: ham to the left, spam to the right."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from spamscore.model.tally import Evidence, Tally, WordEvidence
from spamscore.show.balance_rows import (
    ASCII_GLYPHS,
    BLOCK_GLYPHS,
    SHOWN_WORDS,
    BalanceRow,
    balance_rows,
)
from spamscore.show.console import NARROW_NAME_WIDTH, STYLES, mail_text, plain_table
from spamscore.show.text import percent

# Cells on each side of the pivot. The longest arm fits 80 columns beside the longest name.
_LONGEST_ARM = 14
_SHORTEST_ARM = 6
_NAME_WIDTH = 33
_LEAST_TEXT_WIDTH = 40  # kept for names and figures, as the arms shrink on a narrow terminal


def weightiest(words: list[WordEvidence], count: int) -> list[WordEvidence]:
    """The strongest words, spam's first. The losing side keeps a third of the places."""
    spam = [word for word in words if word.bits > 0]
    ham = [word for word in words if word.bits < 0]
    reserved = spam[: count // 3] + ham[: count // 3]
    others = [word for word in words[:count] if word.bits and word not in reserved]
    shown = (reserved + others)[:count]
    return sorted(shown, key=lambda word: (word.bits < 0, -abs(word.bits)))


def balance(tally: Tally, rows: int = SHOWN_WORDS) -> RenderableType:
    words = tally.words()
    shown = weightiest(words, rows)
    evidence = [Evidence("prior (head start)", tally.prior_bits), *tally.other]
    evidence += [Evidence(word.word, word.bits) for word in shown]
    if rest := len(words) - len(shown):
        bits = tally.bits - sum(row.bits for row in evidence)
        evidence.append(Evidence(f"{rest} other words", bits))
    beam = _Beam(balance_rows(evidence, ends_with_rest=rest > 0))
    style = STYLES[tally.verdict]
    headline = Text.assemble(
        (tally.verdict, f"bold {style}"),
        (f"  {tally.bits:+.1f} bits", "bold"),
        f"  ({percent(tally.probability)} spam)",
    )
    spam, ham = tally.thresholds["spam"], tally.thresholds["ham"]
    rule = f"ham below {ham:+.1f} bits, spam from {spam:+.1f}, unsure between"
    footer = Text(f"unsure because of {tally.reason}" if tally.reason else rule, "dim")
    return Group(headline, "", beam, "", footer)


class _Beam:
    """Drawn late, once the terminal's width and encoding are known."""

    def __init__(self, rows: list[BalanceRow]) -> None:
        self._rows = rows

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        glyphs = ASCII_GLYPHS if options.ascii_only else BLOCK_GLYPHS
        arm = min(_LONGEST_ARM, max(_SHORTEST_ARM, (options.max_width - _LEAST_TEXT_WIDTH) // 2))
        table = plain_table("", "bits", name_width=_NAME_WIDTH)
        table.add_column(f"{'ham ':>{arm}}{glyphs.pivot} spam", width=2 * arm + 1, no_wrap=True)
        table.add_column("tally", justify="right", no_wrap=True)
        for row in self._rows:
            bar = row.bar(arm=arm, glyphs=glyphs)
            coloured = Text.assemble(
                (bar.ham, STYLES["ham"]), (glyphs.pivot, "dim"), (bar.spam.rstrip(), STYLES["spam"])
            )
            table.add_row(mail_text(row.name), f"{row.bits:+.2f}", coloured, f"{row.tally:+.2f}")
        yield table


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
