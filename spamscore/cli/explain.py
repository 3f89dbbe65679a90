from __future__ import annotations

import click

from spamscore.cli.mistakes import complain_of_settings
from spamscore.cli.options import PATH, home_option, json_option, print_json
from spamscore.cli.reading import message_at
from spamscore.home import Home
from spamscore.mailboxes.addresses import STANDARD_INPUT
from spamscore.reports.explanation import explain, explain_message_id


@click.command("explain")
@click.argument("arguments", nargs=-1, type=PATH, metavar="[PATH]")
@click.option("--message-id", metavar="ID", help="Explain the learned message with this ID.")
@click.option(
    "--rows",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="Name this many clues in the balance.",
)
@click.option("--details", is_flag=True, help="Show the counts and probabilities behind it all.")
@click.option(
    "--word", "words", multiple=True, metavar="WORD...", help="Say what these words count for."
)
@click.option("--lessons", is_flag=True, help="With --word, list the messages that hold each word.")
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="List the N words that best tell spam from ham.",
)
@click.option(
    "--sensors",
    is_flag=True,
    help="Say what your own rules do, and try them on the account at PATH, if one is given.",
)
@click.option(
    "--sender",
    is_flag=True,
    help="Say what SPF, DKIM and DMARC count for, and how the message at PATH fared in them.",
)
@home_option
@json_option
def command(
    *,
    arguments: tuple[str, ...],
    message_id: str | None,
    rows: int,
    details: bool,
    words: tuple[str, ...],
    lessons: bool,
    top: int | None,
    sensors: bool,
    sender: bool,
    home: Home,
    as_json: bool,
) -> None:
    """Show why a message got its verdict.

    PATH is a message file, or MBOX#NUMBER as `classify` prints it. Without a PATH, the message is
    read from standard input. The options also answer questions about words, senders and your own
    rules.
    """
    is_plain_path = arguments and not (words or sensors or sender)
    if sum(map(bool, (is_plain_path, message_id, words, top, sensors, sender))) > 1:
        raise click.UsageError(
            "give only one of PATH, --message-id, --word, --top, --sensors and --sender"
        )
    if lessons and not words:
        raise click.UsageError("--lessons goes with --word")
    if as_json or top or sender:  # the other views show them among their notes
        complain_of_settings(home)
    if words or top:
        from spamscore.cli.explain_words import show_top, show_words

        if top:
            show_top(home, top, details=details, as_json=as_json)
        else:
            show_words(
                home, [*words, *arguments], lessons=lessons, details=details, as_json=as_json
            )
        return
    if sensors:
        from spamscore.cli.explain_sensors import show_sensors

        show_sensors(home, arguments, details=details, as_json=as_json)
        return
    if len(arguments) > 1:
        raise click.UsageError("give one message; `classify --balance` takes several")
    if sender:
        from spamscore.cli.explain_sender import show_sender

        show_sender(home, arguments[0] if arguments else None, details=details, as_json=as_json)
        return
    if message_id:
        explanation = explain_message_id(message_id, home)
    else:
        explanation = explain(message_at(arguments[0] if arguments else STANDARD_INPUT, home), home)
    if as_json:
        print_json(explanation.as_json())
    else:
        from spamscore.show.console import rendered
        from spamscore.show.explanation import explanation_view

        print(rendered(explanation_view(explanation, rows, details=details)), end="")
