"""The manual page, made of the commands' own help and of sections of docs/commands.md.

To read it in a checkout: python -m manual.page | man -l -
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import click
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from manual.roff import blocks, bold, escaped, item, prose
from spamscore.cli.commands import COMMANDS, spamscore

_REFERENCE = Path(__file__).parent.parent / "docs/commands.md"
_CLOSING_SECTIONS = ("Exit status", "Environment", "Files", "Examples", "Completion")


def page_lines(version: str) -> Iterator[str]:
    reference = SyntaxTreeNode(MarkdownIt().enable("table").parse(_REFERENCE.read_text("utf-8")))
    program = click.Context(spamscore, info_name="spamscore", **spamscore.context_settings)
    summary = spamscore.get_short_help_str(limit=80).rstrip(".")
    yield f'.TH SPAMSCORE 1 "" "spamscore {version}" "User Commands"'
    yield ".nh\n.ad l"  # no option is hyphenated across lines
    yield f".SH NAME\nspamscore \\- {prose(summary[0].lower() + summary[1:])}"
    yield f".SH SYNOPSIS\n{_usage(program)}"
    yield from _section(reference, "Description")
    yield ".SH OPTIONS"
    yield from _options(program)
    yield ".SH COMMANDS"
    for name in COMMANDS:
        command = spamscore.get_command(program, name)
        assert command
        yield from _command(
            command.context_class(command, program, name, **command.context_settings)
        )
    for title in _CLOSING_SECTIONS:
        yield from _section(reference, title)
    yield ".SH SEE ALSO\n.BR procmail (1),\n.BR maildrop (1),\n.BR spamc (1)"
    yield f".PP\nThe full guide is the folder {bold('docs')} of the source."


def _usage(context: click.Context) -> str:
    pieces = context.command.collect_usage_pieces(context)
    return " ".join([bold(context.command_path), *map(escaped, pieces)])


def _command(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f".SS {escaped(str(context.info_name))}\n{_usage(context)}"
    for text in (command.help, command.epilog):
        for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
            yield f".PP\n{prose(paragraph)}"
    yield from _options(context)


def _options(context: click.Context) -> Iterator[str]:
    """A command's leave out those that the whole program has."""
    above = context.parent.command.get_params(context.parent) if context.parent else []
    shared = {option.name for option in above}
    for option in context.command.get_params(context):
        is_listed = isinstance(option, click.Option) and option.name not in shared
        if is_listed and (record := option.get_help_record(context)):
            usage, meaning = record
            yield item(bold(usage), prose(meaning))


def _section(reference: SyntaxTreeNode, title: str) -> Iterator[str]:
    nodes = reference.children
    (start,) = (
        place
        for place, node in enumerate(nodes)
        if node.type == "heading" and node.children[0].content == title
    )
    yield f".SH {title.upper()}"
    yield from blocks(list(takewhile(lambda node: node.type != "heading", nodes[start + 1 :])))


if __name__ == "__main__":
    print("\n".join(page_lines(version="in development")))
