from __future__ import annotations

import click

from spamscore.cli.options import home_option, json_option, print_json
from spamscore.errors import SpamscoreError
from spamscore.home import Home
from spamscore.recipes import PROGRAMS, recipe


@click.command("recipe", epilog=f"PROGRAM is one of {', '.join(PROGRAMS)}.")
@click.argument("program", required=False, metavar="PROGRAM")
@click.option("--maildir", default="~/Maildir", show_default=True, metavar="DIR", help="Your mail.")
@click.option("--account", "accounts", multiple=True, metavar="ACCOUNT", help="What to sweep.")
@click.option("--no-unsure", is_flag=True, help="Leave unsure mail in the inbox.")
@click.option("--dovecot", metavar="2.3|2.4", help="Whose syntax; the installed one if absent.")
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
    """Print the wiring for a mail program, with every path spelled out."""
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
