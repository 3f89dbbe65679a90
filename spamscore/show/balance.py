"""A tally drawn as a balance: ham to the left, spam to the right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich import console as rich
from rich.table import Table
from rich.text import Text

from spamscore.balance.groups import Group, groups_of
from spamscore.balance.sentence import sentence
from spamscore.model.tally import Tally, probability_of
from spamscore.show.balance_rows import (
    ARM,
    ASCII_GLYPHS,
    BAR_WIDTH,
    BLOCK_GLYPHS,
    SHOWN_CLUES,
    BalanceRow,
    Glyphs,
    balance_rows,
    figure_width,
)
from spamscore.show.console import ON_TERMINAL, STYLES, mail_text
from spamscore.show.text import legible, percent, printable

_LEAST_NAME_WIDTH = 38  # with less, the clues cannot be read, so the bars give way


def heading(*, sender: str, subject: str) -> list[Text]:
    fields = {"From:    ": sender, "Subject: ": subject}
    return [mail_text(name + legible(value)) for name, value in fields.items() if value]


def verdict_sentence(tally: Tally, groups: Sequence[Group]) -> Text:
    text = Text(sentence(tally, groups, escaped=printable), "bold")
    text.stylize(STYLES[tally.verdict], end=len(tally.verdict))
    return text


def balance(tally: Tally, clues: int = SHOWN_CLUES) -> rich.RenderableType:
    groups = groups_of(tally)
    spam, ham = tally.thresholds["spam"], tally.thresholds["ham"]
    score = Text.assemble((f"Score: {tally.bits:+.1f} bits", "bold"))
    if not tally.ruled_by:
        score.append(f", or {percent(tally.probability)} spam. Each bit doubles the odds.")
    score.append(f"\nHam (wanted mail) is below {ham:+.1f}, spam from {spam:+.1f}")
    score.append(f" ({percent(probability_of(spam))}), unsure between.")
    return rich.Group(verdict_sentence(tally, groups), "", _Beam(groups, clues), "", score)


class _Beam:
    """Drawn late, once the terminal's width and encoding are known."""

    def __init__(self, groups: Sequence[Group], clues: int) -> None:
        self._groups = groups
        self._clues = clues

    def __rich_console__(
        self, console: rich.Console, options: rich.ConsoleOptions
    ) -> Iterator[Table]:
        glyphs = ASCII_GLYPHS if options.ascii_only else BLOCK_GLYPHS
        name_width = options.max_width - 2 * (figure_width(self._groups) + 1)
        has_bars = name_width - (BAR_WIDTH + 1) >= _LEAST_NAME_WIDTH
        if has_bars:
            name_width -= BAR_WIDTH + 1
        table = Table(box=None, padding=(0, 0, 0, 1), pad_edge=False, header_style="dim")
        table.add_column("", max_width=name_width)
        table.add_column("bits", justify="right", no_wrap=True)
        if has_bars:
            table.add_column(f"{'ham ':>{ARM}}{glyphs.pivot} spam", width=BAR_WIDTH, no_wrap=True)
        table.add_column("tally", justify="right", no_wrap=True)
        rows = balance_rows(self._groups, clues=self._clues, width=name_width, spelling=ON_TERMINAL)
        for row in rows:
            bars = [_drawn(row, glyphs)] if has_bars else []
            if row.tally is None:
                table.add_row(mail_text(row.name), Text(f"{row.bits:+.2f}", "dim"), *bars)
            else:
                bits = Text(f"{row.bits:+.2f}", "bold")
                table.add_row(mail_text(row.name, "bold"), bits, *bars, f"{row.tally:+.2f}")
        yield table


def _drawn(row: BalanceRow, glyphs: Glyphs) -> Text:
    bar = row.bar(glyphs)
    return Text.assemble(
        (bar.ham, STYLES["ham"]), (glyphs.pivot, "dim"), (bar.spam.rstrip(), STYLES["spam"])
    )
