"""One message in the list that `classify PATH` prints."""

from __future__ import annotations

import click
from rich.cells import cell_len

from spamscore.balance.brief import main_reason
from spamscore.balance.groups import groups_of
from spamscore.mail.addresses import sender_of, shown_sender
from spamscore.score.verdicts import Scored
from spamscore.show.console import ON_TERMINAL, STYLES, showable
from spamscore.show.text import legible, printable

_VERDICT_WIDTH = len("unsure  +10.0  ")
_SENDER_WIDTH = 28
# For a pipe, where columns that usual mail fills make the paths line up.
_SUBJECT_WIDTH = 40
_REASON_WIDTH = 70


def line_for_pipe(scored: Scored) -> str:
    """The verdict and the bits come first, and the whole path last."""
    tally = scored.tally
    columns = [
        f"{tally.verdict:6} {tally.bits:+6.1f}",
        _padded(_sender(scored, _SENDER_WIDTH), _SENDER_WIDTH),
        _padded(ON_TERMINAL.cut(legible(scored.message.subject), _SUBJECT_WIDTH), _SUBJECT_WIDTH),
        _padded(_reason(scored, _REASON_WIDTH), _REASON_WIDTH),
        printable(scored.path),
    ]
    return "  ".join(columns)


def lines_for_terminal(scored: Scored, *, columns: int, has_colour: bool) -> str:
    def styled(text: str, colour: str | None = None) -> str:
        return click.style(text, fg=colour, dim=not colour) if has_colour else text

    tally, room = scored.tally, columns - _VERDICT_WIDTH
    sender_width = min(_SENDER_WIDTH, room // 2)
    sender = _padded(_sender(scored, sender_width), sender_width)
    subject = ON_TERMINAL.cut(legible(scored.message.subject), room - sender_width - 2)
    verdict = styled(f"{tally.verdict:6} {tally.bits:+6.1f}", STYLES[tally.verdict])
    path = showable(scored.path)
    indent = " " * max(2, min(_VERDICT_WIDTH, columns - cell_len(path)))
    lines = [
        f"{verdict}  {sender}  {subject}".rstrip(),
        " " * _VERDICT_WIDTH + ON_TERMINAL.cut(_reason(scored, room), room),
        indent + styled(_end_of(path, columns - len(indent))),
    ]
    return "\n".join(lines)


def _sender(scored: Scored, width: int) -> str:
    """The address, where there is just one: anyone can choose the name beside it."""
    sender = sender_of(scored.message) or legible(shown_sender(scored.message))
    return _end_of(showable(sender), width)


def _reason(scored: Scored, width: int) -> str:
    return main_reason(scored.tally, groups_of(scored.tally), width=width, spelling=ON_TERMINAL)


def _end_of(text: str, width: int) -> str:
    """For addresses and paths, whose end tells the most."""
    return ON_TERMINAL.cut(text[::-1], width)[::-1]


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
