"""Draws the README's picture from the real command's output on the sample mail."""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

ARGUMENTS = ["explain", "corpora/unseen/spam.eml"]


def main() -> None:
    command = Path(sys.executable).with_name("spamscore")
    with tempfile.TemporaryDirectory() as home:
        settings = os.environ | {"SPAMSCORE_HOME": home, "FORCE_COLOR": "1", "COLUMNS": "80"}
        settings |= {"TERM": "xterm", "NO_COLOR": ""}
        subprocess.run([command, "train", "--quiet", "corpora/sample"], env=settings, check=True)
        shown = subprocess.check_output([command, *ARGUMENTS], env=settings, text=True)
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(Text.from_ansi(shown.rstrip()))
    picture = console.export_svg(title=f"spamscore {' '.join(ARGUMENTS)}", theme=MONOKAI)
    # Without rich's web fonts, so that viewing it fetches nothing.
    picture = re.sub(r"(?s)@font-face \{.*?\}", "", picture)
    picture = picture.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, monospace")
    Path(sys.argv[1]).write_text(picture)


if __name__ == "__main__":
    main()
