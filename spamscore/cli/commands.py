"""The list of commands, and how their faults become one line and an exit code."""

from __future__ import annotations

import io
import os
import signal
import sys
from difflib import get_close_matches
from importlib import import_module

import click
from click.shell_completion import CompletionItem

from spamscore.cli.deliver import EXIT_ERROR
from spamscore.cli.options import HOME_HELP, complain, complete_folder
from spamscore.errors import TEMPORARY_FAILURE, SpamscoreError

# Each is the `command` of the module of its name. The summaries spare `--help` and the Tab key
# from loading them.
COMMANDS = {
    "train": "Learn from a maildir, or from mail that you label.",
    "sweep": "Learn from an IMAP account or a maildir, and move its spam to Junk.",
    "review": "Answer spam or ham for the mail that the filter would learn most from.",
    "train-site": "Learn from every account of a Dovecot site.",
    "classify": "Add a verdict to the message on standard input, or list verdicts.",
    "explain": "Show why a message got its verdict.",
    "forget": "Take lessons back.",
    "status": "Say whether the filter is working, and what to do next.",
    "evaluate": "Measure how well the filter does on your own mail.",
    "campaigns": "Group junk into campaigns, and find what does not belong.",
    "recipe": "Print the lines that connect a mail program to spamscore.",
    "backup": "Write all lessons and settings to one file.",
    "restore": "Bring a backup into this home.",
    "serve": "Score mail for Postfix, Exim and spamc.",
    "help": "Show this list, or the help for one command.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = cmd_name.replace("-", "_")
        command: click.Command = import_module(f"spamscore.cli.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not ctx.resilient_parsing:
            nearest = get_close_matches(name.lower(), COMMANDS, n=1)
            hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
            ctx.fail(f"there is no command '{name}'{hint}")
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=COMMANDS[name]) for name in names] + options

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`spamscore help COMMAND` describes one command, and `man spamscore` all of them.",
)
@click.option("--home", metavar="DIR", shell_complete=complete_folder, help=HOME_HELP)
@click.version_option(package_name="spamscore", message="%(prog)s %(version)s")
@click.pass_context
def spamscore(context: click.Context, home: str | None) -> None:
    """A spam filter that explains every verdict."""
    context.obj = home


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = spamscore.main(arguments, "spamscore", standalone_mode=False)
        sys.stdout.flush()
        return code or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        mistake = error.format_message().rstrip(".")
        has_suggestion = mistake.endswith(("?", "?)"))
        complain(mistake if has_suggestion else f"{mistake}; see --help")
        return _failure(arguments, error.exit_code, is_usage=True)
    except SpamscoreError as error:
        complain(str(error))
        return _failure(arguments, error.exit_code)
    except click.Abort:
        return _failure(arguments, 128 + signal.SIGINT)
    except SystemExit as error:  # click's answer to a closed pipe
        return _failure(arguments, TEMPORARY_FAILURE) if error.code else 0
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would fail again
        if not isinstance(error, BrokenPipeError):
            complain(f"{error.filename or 'output'}: {error.strerror}")
        return _failure(arguments, TEMPORARY_FAILURE)
    except Exception:
        sys.excepthook(*sys.exc_info())
        return _failure(arguments, TEMPORARY_FAILURE)


def _failure(arguments: list[str], code: int, *, is_usage: bool = False) -> int:
    """A mistake in a delivery recipe must defer mail, never bounce it or read as a verdict."""
    if "--exit-code" in arguments:
        return EXIT_ERROR
    return TEMPORARY_FAILURE if is_usage and "classify" in arguments and not os.isatty(1) else code
