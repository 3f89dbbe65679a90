"""Rich output as a string, coloured and sized for standard output."""

from __future__ import annotations

import sys

from rich.cells import cell_len
from rich.console import Console, OverflowMethod, RenderableType
from rich.table import Table
from rich.text import Text

from spamscore.balance.clues import Spelling
from spamscore.show.text import printable

STYLES = {"spam": "red", "ham": "green", "unsure": "yellow"}
NARROW_NAME_WIDTH = 22  # what 80 columns leave beside many figures
_WIDEST = 100  # columns; beyond this the eye loses a row between its name and its figures


def showable(text: str) -> str:
    """As it will stand on the screen, so that its width is known in any locale."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


ON_TERMINAL = Spelling(escaped=showable, width_of=cell_len)


def rendered(view: RenderableType) -> str:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, _WIDEST)
    with console.capture() as capture:
        console.print(view)
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())


def _overflow() -> OverflowMethod:
    return "ellipsis" if showable("…") == "…" else "crop"


def mail_text(text: str, style: str = "") -> Text:
    """Text from a message, which is never markup or control."""
    return Text(showable(text), style, no_wrap=True, overflow=_overflow())


def plain_table(name: str, *figures: str, name_width: int = 30) -> Table:
    """A column of names, then columns of figures."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column(name, max_width=name_width)
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
