from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from spamscore.cli.options import PATH, complain_of, home_option, json_option, print_json
from spamscore.cli.reading import progress_bar
from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.methods import METHODS
from spamscore.home import Home
from spamscore.learn.train import train
from spamscore.mailboxes.opening import Opener
from spamscore.show.report import report_lines

_NOT_HAM = ("--spam", "--unlabelled")
_TRAILING = "trailing paths"


class _Trailing(NamedTuple):
    """A path that follows an option's own, as the shell makes of `--spam junk-*`."""

    option: str
    path: str


class _Train(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Once parsed, the order of options and accounts is lost.
        ctx.meta[_TRAILING] = list(_trailing_paths(args))
        return super().parse_args(ctx, args)


def _trailing_paths(arguments: Sequence[str]) -> Iterator[_Trailing]:
    option = ""
    words = iter(arguments)
    for word in words:
        if word.startswith("-"):
            name, equals, _ = word.partition("=")
            option = name if name in _NOT_HAM else ""
            if option and not equals:
                next(words, None)
        elif option:
            yield _Trailing(option, word)


@click.command("train", cls=_Train)
@click.argument("accounts", nargs=-1, type=PATH, metavar="[MAILDIR]...")
@click.option("--spam", multiple=True, type=PATH, metavar="PATH", help="Learn this mail as spam.")
@click.option(
    "--ham",
    multiple=True,
    type=PATH,
    metavar="PATH",
    help="Learn this as ham, which is wanted mail.",
)
@click.option(
    "--unlabelled",
    multiple=True,
    type=PATH,
    metavar="PATH",
    help="Add unsorted mail, which helps while there are few lessons.",
)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    metavar="NAME",
    help=f"Make the model by this method, now and in later runs: {', '.join(METHODS)}.",
)
@click.option(
    "--dry-run", is_flag=True, help="Show how each folder would be taken, and change nothing."
)
@click.option("--quiet", "-q", is_flag=True, help="Print only problems.")
@home_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    *,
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
    """Learn from your mail, and bring the model up to date.

    MAILDIR is a whole account: Junk is spam, kept folders are ham, and new mail waits until you
    have had the chance to act. PATH is a message, an mbox, a maildir, a folder of messages, or -
    for standard input. With neither, the model is only brought up to date.
    """
    for trailing in context.meta[_TRAILING]:
        if not Opener(home, Config(home.config)).is_plainly_an_account(trailing.path):
            raise SpamscoreError(
                f"{trailing.path} would be learned as ham: repeat {trailing.option} before each"
                " of its paths, or put an account first"
            )
    with progress_bar(quiet=quiet) as progress:
        report = train(
            accounts,
            spam=spam,
            ham=ham,
            unlabelled=unlabelled,
            home=home,
            method=method,
            dry_run=dry_run,
            progress=progress,
            share_refit=True,
        )
    if as_json:
        print_json(report.as_json())
    elif not quiet:
        print("\n".join(report_lines(report)))
    complain_of(report.problems)
