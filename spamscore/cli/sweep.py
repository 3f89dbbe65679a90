from __future__ import annotations

import signal
import sys
from collections.abc import Iterator

import click

from spamscore.cli.options import PATH, complain_of, home_option, json_option, print_json
from spamscore.cli.reading import progress_bar
from spamscore.home import Home
from spamscore.show.sweep import failure_lines, news_lines, sweep_lines
from spamscore.sweeping.report import SweepReport
from spamscore.sweeping.sweep import sweep
from spamscore.sweeping.watching import watch


@click.command("sweep")
@click.argument("accounts", nargs=-1, type=PATH, metavar="[ACCOUNT]...")
@click.option("--all", "read_too", is_flag=True, help="Judge mail that you have read, too.")
@click.option("--no-unsure", is_flag=True, help="Leave unsure mail in the inbox.")
@click.option("--dry-run", is_flag=True, help="List what would move, and change nothing.")
@click.option("--undo", is_flag=True, help="Put back what the last sweep moved.")
@click.option("--watch", "stays", is_flag=True, help="Keep running, and file mail as it comes.")
@click.option("--quiet", "-q", is_flag=True, help="Print only problems.")
@home_option
@json_option
def command(
    *,
    accounts: tuple[str, ...],
    read_too: bool,
    no_unsure: bool,
    dry_run: bool,
    undo: bool,
    stays: bool,
    quiet: bool,
    home: Home,
    as_json: bool,
) -> int:
    """Learn from an account, and move the spam in its inbox to Junk.

    ACCOUNT is imaps://USER@HOST, a name under [accounts] in config.toml, or a maildir. With none,
    it is every account in config.toml. Unread mail is judged once, and what is unsure goes to
    Unsure. Nothing is altered or deleted, and a message that you move back stays there.
    """
    if stays and (dry_run or undo):
        raise click.UsageError("--watch goes with neither --dry-run nor --undo")
    with progress_bar(quiet=quiet) as progress:
        if stays:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            reports = watch(
                accounts, home=home, read_too=read_too, unsure=not no_unsure, progress=progress
            )
            report = next(reports)
        else:
            report = sweep(
                accounts,
                home=home,
                read_too=read_too,
                unsure=not no_unsure,
                dry_run=dry_run,
                undo=undo,
                progress=progress,
            )
    _print(report, sweep_lines(report), quiet=quiet, as_json=as_json)
    if stays:
        _keep_printing(reports, said=report.problems, quiet=quiet, as_json=as_json)
    return min((error.exit_code for error in report.failures.values()), default=0)


def _keep_printing(
    reports: Iterator[SweepReport], *, said: list[str], quiet: bool, as_json: bool
) -> None:
    for report in reports:
        if report.learning:  # a problem that lasts is named once
            said, report.problems = report.problems, [p for p in report.problems if p not in said]
        _print(report, news_lines(report), quiet=quiet, as_json=as_json)


def _print(report: SweepReport, lines: Iterator[str], *, quiet: bool, as_json: bool) -> None:
    if as_json:
        print_json(report.as_json())
    elif not quiet:
        sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
    complain_of([*failure_lines(report), *report.problems])
