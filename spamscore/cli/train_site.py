from __future__ import annotations

import gc
import sys
from collections.abc import Sequence

import click

from spamscore.cli.options import complain, home_option, json_option, print_json
from spamscore.errors import TEMPORARY_FAILURE
from spamscore.home import Home
from spamscore.learn.site import train_site, watch_site
from spamscore.learn.site_account import Outcome
from spamscore.show.text import printable


@click.command("train-site")
@click.argument("users", nargs=-1, metavar="[USER]...")
@click.option("--watch", is_flag=True, help="Keep running, and learn each move at once.")
@click.option("--quiet", "-q", is_flag=True, help="Print only problems.")
@home_option
@json_option
def command(*, users: tuple[str, ...], watch: bool, quiet: bool, home: Home, as_json: bool) -> int:
    """Learn from every account that Dovecot has, or from those named.

    Each teaches its user's own model, in the folder `users` of the home. Only those that
    config.toml lists as teachers also teach the site's.
    """
    if watch and users:
        raise click.UsageError("--watch takes every user, so name none")
    gc.enable()
    has_failed = False
    last_problems: dict[str, Sequence[str]] = {}
    for outcome in watch_site(home) if watch else train_site(home, users):
        has_failed |= outcome.has_failed
        is_worth_a_line = outcome.user and (outcome.has_changed or not watch)
        if is_worth_a_line and as_json:
            print_json(_as_json(outcome))
        elif is_worth_a_line and not (quiet or outcome.has_failed):
            print(_line(outcome))
        sys.stdout.flush()  # for a log, and so that no learner inherits the text
        for problem in outcome.problems:
            if problem not in last_problems.get(outcome.user, ()):
                complain(f"{outcome.user}: {problem}" if outcome.user else problem)
        last_problems[outcome.user] = outcome.problems
    return TEMPORARY_FAILURE if has_failed else 0


def _line(outcome: Outcome) -> str:
    header = outcome.header
    model = f"{header['spam']:,} spam, {header['ham']:,} ham" if header else "no model yet"
    return printable(f"{outcome.user}: {model}{'' if outcome.has_changed else '; nothing new'}")


def _as_json(outcome: Outcome) -> dict[str, object]:
    header = outcome.header
    return {
        "user": outcome.user,
        "changed": outcome.has_changed,
        "failed": outcome.has_failed,
        "spam": header and header["spam"],
        "ham": header and header["ham"],
        "problems": outcome.problems,
    }
