from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from spamscore.cli.options import PATH, complain_of, home_option, json_option, print_json
from spamscore.errors import SpamscoreError
from spamscore.evaluation.evaluate import Activity, evaluate
from spamscore.files.replacing import replacing
from spamscore.fit.methods import EVERY_METHOD, METHODS
from spamscore.home import Home
from spamscore.show.evaluation import evaluation_text
from spamscore.show.evaluation_page import evaluation_page


@click.command("evaluate")
@click.argument("paths", nargs=-1, type=PATH, metavar="[MAILDIR... | INDEX]")
@click.option("--spam", multiple=True, type=PATH, metavar="PATH", help="Take this mail as spam.")
@click.option("--ham", multiple=True, type=PATH, metavar="PATH", help="Take this mail as ham.")
@click.option(
    "--method",
    type=click.Choice([*METHODS, EVERY_METHOD]),
    metavar="NAME",
    help=f"Try one of {', '.join(METHODS)}; or compare them with `{EVERY_METHOD}`.",
)
@click.option(
    "--misfiled",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="List at most N messages that may be misfiled.",
)
@click.option("--report", type=PATH, metavar="FILE.html", help="Also write a page with plots.")
@home_option
@json_option
def command(
    *,
    paths: tuple[str, ...],
    spam: tuple[str, ...],
    ham: tuple[str, ...],
    method: str | None,
    misfiled: int,
    report: str | None,
    home: Home,
    as_json: bool,
) -> None:
    """Measure how well the filter does on your own mail. It changes nothing.

    The mail is replayed in arrival order, and each message is scored by a model of the mail
    before it. It takes 10 spams and 10 wanted messages, and is only a rough guide below 40 of each.
    With no paths, the mail is the home's lessons. MAILDIR and PATH are as for `train`.
    INDEX is a file with lines of `ham PATH` or `spam PATH`, in arrival order.
    """
    if report is not None:
        _check_report(report)
    with _status_line() as progress:
        found = evaluate(
            paths,
            spam=spam,
            ham=ham,
            home=home,
            method=method,
            misfiled=misfiled,
            progress=progress,
        )
    if as_json:
        print_json(found.as_json())
    else:
        print(evaluation_text(found, home.config), end="")
    complain_of(found.problems)
    if report:
        try:
            with replacing(report, durable=False, keep_as_ours=True) as page:
                page.write(evaluation_page(found, home.config).encode())
        except OSError as error:
            raise SpamscoreError(f"cannot write {report}: {error.strerror}") from None


def _check_report(path: str) -> None:
    # `--report MBOX`, with the page's name forgotten, must not replace the mail.
    if not path.lower().endswith((".html", ".htm")):
        raise SpamscoreError(f"--report would write over {path!r}: give a name that ends in .html")
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path) or not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise SpamscoreError(f"cannot write {path}: name a file in a folder that you can write to")


@contextmanager
def _status_line() -> Iterator[Activity]:
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if text != shown and sys.stderr.isatty():
            print(f"\r{text:{len(shown)}}\r", end="", file=sys.stderr, flush=True)
        shown = text

    try:
        yield lambda doing, done, total: show(f"{doing} {done / total:.0%}" if total else doing)
    finally:
        show("")
