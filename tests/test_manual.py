import os
import re
import subprocess

import click
import pytest
from support import program

from manual.page import page_lines
from manual.roff import prose
from spamscore.cli.commands import COMMANDS, spamscore


def as_man_shows(roff):
    done = subprocess.run(
        [program("man"), "--warnings=w", "--local-file", "-"],
        input=roff,
        capture_output=True,
        encoding="utf-8",
        env={"PATH": os.defpath, "MANWIDTH": "80", "LC_ALL": "C.UTF-8"},
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def page():
    return as_man_shows("\n".join(page_lines("1.0")) + "\n")


def test_the_page_has_the_usual_sections_and_fits_the_terminal(page):
    usual = {"NAME", "SYNOPSIS", "DESCRIPTION", "FILES", "ENVIRONMENT", "EXIT STATUS", "EXAMPLES"}
    assert usual <= set(page.splitlines())
    assert max(map(len, page.splitlines())) <= 80


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_stands_under_its_command_with_its_help(page, name):
    (section,) = re.findall(rf"(?ms)^   {name}$(.*?)^ {{0,3}}\S", page)
    squeezed = "".join(section.split())
    for option in spamscore.get_command(click.Context(spamscore), name).params:
        if isinstance(option, click.Option) and option.name != "home":
            assert re.search(rf"(?m)^ +(-\w, )?{option.opts[0]}( |$)", section)
            assert "".join(option.help.replace("`", "").split()) in squeezed


@pytest.mark.parametrize("text", [".SH no heading", "'so not", r'a\fB "b" ~/c --d', "déjà ±"])
def test_help_is_shown_as_it_was_written(text):
    assert text in as_man_shows(f".TH T 1\n.SH S\n{prose(text)}\n")
