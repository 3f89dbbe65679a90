import subprocess

import pytest
from support import COMMAND

from spamscore.cli.commands import COMMANDS


def run(*arguments, code=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, input=b"")
    assert done.returncode == code
    return done


def test_help_alone_lists_the_commands():
    listed = run("help").stdout
    assert listed == run("--help").stdout
    assert all(f"\n  {name} ".encode() in listed for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_describes_a_command_and_does_not_run_it(name):
    described = run("help", name).stdout
    assert described.startswith(f"Usage: spamscore {name} ".encode())
    assert described == run(name, "--help").stdout


@pytest.mark.parametrize("before", [[], ["help"]])
@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("trian", "did you mean 'train'?"),
        ("STATUS", "did you mean 'status'?"),
        ("zz", "see --help"),
    ],
)
def test_a_mistyped_command_gets_the_nearest(before, typed, advice):
    complaint = run(*before, typed, code=2).stderr.decode()
    assert complaint == f"spamscore: there is no command '{typed}'; {advice}\n"
