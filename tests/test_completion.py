"""The Tab key, pressed in real shells that are set up as docs/commands.md says."""

import os
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pytest
from support import COMMAND, ROOT, program

from spamscore.cli.commands import COMMANDS, spamscore

START_FILES = {
    "bash": ".bashrc",
    "zsh": ".zshrc",
    "fish": ".config/fish/completions/spamscore.fish",
}
# Where pipx links the package's file, and what the shell needs in order to look there.
PACKAGED = {
    "bash": (
        "bash-completion/completions/spamscore",
        ". /usr/share/bash-completion/bash_completion",
    ),
    "zsh": (
        "zsh/site-functions/_spamscore",
        "fpath+=(~/.local/share/zsh/site-functions); autoload -Uz compinit && compinit",
    ),
    "fish": ("fish/vendor_completions.d/spamscore.fish", None),
}
COMPLETED = {
    "camp": "campaigns",
    "help rest": "help restore",
    "sweep --dr": "sweep --dry-run",
    "train --method ber": "train --method bernoulli",
    "recipe proc": "recipe procmail",
    "train --spam let": "train --spam letter.eml",
    "classify ~/Mail": "classify HOME/Maildir/",
    "--home ~/Mail": "--home HOME/Maildir/",
    "evaluate --method=log": "evaluate --method=logistic",
    "train --ham=let": "train --ham=letter.eml",
    "--home=Maildir stat": "--home=Maildir status",
    "forget two": "forget two words:2,S",
    "recipe --maildir let": "recipe --maildir let",
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def eventually(find, screen):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline, screen()
        time.sleep(0.05)
    return found


def after_tab(shell, home, lines):
    """What each line has become, once typed after `spamscore` and followed by Tab."""
    path = f"{Path(COMMAND).parent}:{os.defpath}"
    settings = {"HOME": str(home), "PATH": path, "LC_ALL": "C.UTF-8"}
    settings |= {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
    with TemporaryDirectory() as sockets:  # pytest's folders are too deep for one

        def tmux(*arguments):
            command = [program("tmux"), "-S", f"{sockets}/tmux", "-f", os.devnull, *arguments]
            return subprocess.check_output(command, env=settings, cwd=home, text=True)

        def screen():
            return tmux("capture-pane", "-p", "-J", "-S", "-").strip()

        def echoed(number):
            return eventually(
                lambda: re.search(rf"(?m)^{number}: spamscore (.*)", screen()), screen
            )

        tmux("new-session", "-d", "-x", "200", program(shell), "-i")
        try:
            eventually(screen, screen)
            for number, line in enumerate(lines):
                tmux("send-keys", f"spamscore {line}", "Tab", "C-a", f"echo {number}: ", "Enter")
                yield echoed(number)[1].strip().replace(str(home), "HOME")
        finally:
            tmux("kill-server")


@pytest.mark.parametrize("set_up", ["as documented", "by the package"])
@pytest.mark.parametrize("shell", START_FILES)
def test_tab_completes_commands_options_choices_and_paths(shell, set_up, tmp_path):
    if set_up == "as documented":
        (lines,) = re.findall(rf"(?s)```{shell}\n(.*?)```", (ROOT / "docs/commands.md").read_text())
        write(tmp_path / START_FILES[shell], lines)
    else:
        place, lines = PACKAGED[shell]
        packaged = ROOT / f"manual/completion/spamscore.{shell}"
        write(tmp_path / ".local/share" / place, packaged.read_text())
        if lines:
            write(tmp_path / START_FILES[shell], lines)
    # Or fish would start to read every manual page, and go on after the test.
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)
    (tmp_path / "Maildir").mkdir()
    (tmp_path / "letter.eml").touch()
    (tmp_path / "two words:2,S").touch()
    found = [line.rstrip("/") for line in after_tab(shell, tmp_path, COMPLETED)]
    assert found == [line.rstrip("/") for line in COMPLETED.values()]
    assert not (tmp_path / ".local/share/spamscore").exists()
    assert list((tmp_path / "Maildir").iterdir()) == []


def test_completing_a_commands_name_loads_no_command():
    asked = {"_SPAMSCORE_COMPLETE": "bash_complete", "COMP_WORDS": "spamscore ", "COMP_CWORD": "1"}
    settings = os.environ | asked | {"PYTHONVERBOSE": "1"}
    done = subprocess.run([COMMAND], env=settings, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [f"plain,{name}" for name in COMMANDS]
    assert "import 'spamscore.cli.commands'" in done.stderr
    assert "import 'spamscore.cli.train'" not in done.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_whatever_takes_a_path_completes_one(name):
    context = click.Context(spamscore)
    for each in spamscore.get_command(context, name).params:
        if re.search("PATH|FILE|DIR|ACCOUNT", each.metavar or ""):
            kinds = [offer.type for offer in each.shell_complete(context, "")]
            assert kinds in (["file"], ["dir"]), each.name
