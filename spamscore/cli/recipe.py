from __future__ import annotations

import click

from spamscore.cli.options import (
    PATH,
    complete_folder,
    complete_from,
    home_option,
    json_option,
    print_json,
)
from spamscore.errors import SpamscoreError
from spamscore.home import Home
from spamscore.recipes import PROGRAMS, recipe
from spamscore.recipes.wiring import DOVECOT_VERSIONS


@click.command("recipe", epilog=f"PROGRAM is one of {', '.join(PROGRAMS)}.")
@click.argument(
    "program", required=False, metavar="PROGRAM", shell_complete=complete_from(PROGRAMS)
)
@click.option(
    "--maildir",
    default="~/Maildir",
    show_default=True,
    metavar="DIR",
    shell_complete=complete_folder,
    help="Say where your mail is.",
)
@click.option(
    "--account",
    "accounts",
    multiple=True,
    type=PATH,
    metavar="ACCOUNT",
    help="Name an account for the sweep recipe. It can be repeated.",
)
@click.option("--no-unsure", is_flag=True, help="Leave unsure mail in the inbox.")
@click.option(
    "--dovecot",
    metavar="|".join(DOVECOT_VERSIONS),
    shell_complete=complete_from(DOVECOT_VERSIONS),
    help="Write for this version of Dovecot, not for the installed one.",
)
@home_option
@json_option
def command(
    *,
    program: str | None,
    maildir: str,
    accounts: tuple[str, ...],
    no_unsure: bool,
    dovecot: str | None,
    home: Home,
    as_json: bool,
) -> None:
    """Print the lines that connect a mail program to spamscore.

    Every path in them is spelled out, and their comments say where they go. Nothing is installed
    until you put them there.
    """
    if not program:  # click would list its choices on a line each
        raise SpamscoreError(f"name a program: {', '.join(PROGRAMS)}")
    text = recipe(
        program,
        home=home,
        maildir=maildir,
        unsure=not no_unsure,
        dovecot=dovecot,
        accounts=accounts,
    )
    if as_json:
        print_json({"program": program, "recipe": text})
    else:
        print(text, end="")
