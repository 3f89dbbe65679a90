"""`spamscore help`"""

from __future__ import annotations

from typing import cast

import click
from click.shell_completion import CompletionItem


def _complete_command(
    context: click.Context, _: click.Parameter, typed: str
) -> list[CompletionItem]:
    program = context.find_root()
    return program.command.shell_complete(program, typed)


@click.command("help")
@click.argument("name", metavar="[COMMAND]", required=False, shell_complete=_complete_command)
@click.pass_context
def command(context: click.Context, name: str | None) -> None:
    """List the commands, or describe COMMAND and its options."""
    described = context.find_root()
    if name is not None:
        _, named, _ = cast(click.Group, described.command).resolve_command(described, [name])
        assert named  # or resolving would have failed, with a suggestion
        described = click.Context(named, parent=described, info_name=name, **named.context_settings)
    print(described.get_help())
