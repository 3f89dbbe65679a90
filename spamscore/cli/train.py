from __future__ import annotations

import os
import sys
from contextlib import AbstractContextManager, nullcontext

import click

from spamscore.cli.options import (
    Invocation,
    complain_of,
    home_option,
    json_option,
    print_json,
)
from spamscore.errors import SpamscoreError
from spamscore.fit.methods import METHODS
from spamscore.home import Home
from spamscore.learn.train import train
from spamscore.mailboxes.roles import SPAM
from spamscore.scan.places import account_places
from spamscore.scan.scan import Progress
from spamscore.show.report import report_lines


@click.command("train")
@click.argument("accounts", nargs=-1, metavar="[MAILDIR]...")
@click.option("--spam", multiple=True, metavar="PATH", help="Learn this as spam.")
@click.option("--ham", multiple=True, metavar="PATH", help="Learn this as ham.")
@click.option("--unlabelled", multiple=True, metavar="PATH", help="Unsorted mail, to help out.")
@click.option("--method", type=click.Choice(METHODS), help="How to fit; later runs remember it.")
@click.option("--dry-run", is_flag=True, help="Show each folder's role and count; change nothing.")
@click.option("--quiet", "-q", is_flag=True, help="Print only problems.")
@home_option
@json_option
@click.pass_obj
def command(
    invocation: Invocation,
    accounts: tuple[str, ...],
    spam: tuple[str, ...],
    ham: tuple[str, ...],
    unlabelled: tuple[str, ...],
    method: str | None,
    dry_run: bool,
    quiet: bool,
    home: Home,
    as_json: bool,
) -> None:
    """Learn from mail, and refit the model.

    MAILDIR is a whole account: Junk is spam, kept folders are ham, and Trash, Drafts and Sent
    teach no label. PATH is a message, an mbox, a maildir, a folder of messages, or - for
    standard input. With neither, the model is only brought up to date.
    """
    _check_for_loose_spam(sys.argv, accounts)
    with _progress(sys.stderr.isatty() and not quiet) as progress:
        report = train(
            accounts,
            spam=spam,
            ham=ham,
            unlabelled=unlabelled,
            home=home,
            method=method,
            dry_run=dry_run,
            progress=progress,
            learner=invocation.learner,
        )
    if as_json:
        print_json(report.as_json())
    elif not quiet:
        print("\n".join(report_lines(report)))
    complain_of(report.problems)


def _check_for_loose_spam(words: list[str], accounts: tuple[str, ...]) -> None:
    """The shell turns `--spam junk-*` into one spam path and accounts, which would teach ham."""
    for option, spam, following in zip(words, words[1:], words[2:], strict=False):
        is_beside = os.path.dirname(spam.rstrip("/")) == os.path.dirname(following.rstrip("/"))
        if not (option == "--spam" and following in accounts and is_beside):
            continue
        if all(place.role != SPAM for place in account_places(following, {})):
            raise SpamscoreError(
                f"{following} would be learned as ham: repeat --spam before each spam path,"
                " or put an account first"
            )


def _progress(is_shown: bool) -> AbstractContextManager[Progress | None]:
    if not is_shown:
        return nullcontext()
    from spamscore.show.progress import reading_progress

    return reading_progress()
