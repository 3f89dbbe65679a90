import shutil
import subprocess

import pytest
from support import COMMAND, UNSEEN_HAM, UNSEEN_SPAM, Spamscore, maildir

AWKWARD = 'it\'s a "b" $HOME `c` #1; 5% <enter> ^é'


class Wiring:
    """A user whose command, home and maildir are all under one awkward name."""

    def __init__(self, top, sample_home):
        self.top, self.maildir, self.path = top, top / "Maildir", top / "spamscore"
        self.command = Spamscore(shutil.copytree(sample_home, top / "home"))
        # Whatever the tuning, the two unseen messages fall on either side.
        middle = (self.command.bits(UNSEEN_SPAM) + self.command.bits(UNSEEN_HAM)) / 2
        self.command.configure(f"[thresholds]\nspam = {middle}\nham = {middle}\n")
        self.path.symlink_to(COMMAND)
        maildir(self.maildir)
        maildir(self.maildir / ".Junk")

    def recipe(self, program, *options):
        arguments = ["./spamscore", "recipe", program, "--home", "home", "--maildir", "Maildir"]
        return subprocess.check_output([*arguments, *options], cwd=self.top, text=True)

    def break_filter(self, script):
        self.path.unlink()
        if script:
            self.path.write_text(f"#!/bin/sh\n{script}\n")
            self.path.chmod(0o755)

    def delivered(self, folder=""):
        return [file.read_bytes() for file in (self.maildir / folder / "new").iterdir()]


@pytest.fixture(params=["plain", AWKWARD], ids=["plain", "awkward"])
def wiring(request, tmp_path, sample_home):
    return Wiring(tmp_path / request.param, sample_home)
