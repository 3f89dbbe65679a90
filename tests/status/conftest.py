import os
import subprocess
import time
from email.utils import formatdate
from itertools import count
from pathlib import Path

import pytest
from accounts import Maildir
from support import COMMAND, Spamscore, made_up, program, stamped

HOUR, DAY = 3600, 86400


class User(Spamscore):
    """A home and an account, whose past is made by running the command under faketime."""

    def __init__(self, home, mail):
        super().__init__(home)
        self.mail = mail
        self._numbers = count(100)

    def start(self, *, days_ago=40, command="train"):
        for label, folder in (("ham", "INBOX"), ("spam", "Junk")):
            old = (made_up(label, number) for number in range(15))
            self.mail.put(folder, *old, flags="S", days_old=90)
        self.cron(command, hours_ago=24 * days_ago)
        return self

    def cron(self, *arguments, hours_ago=0):
        clock = [program("faketime"), "-f", f"-{hours_ago * HOUR:.0f}"]
        command = self.argv(*arguments or ["train"], self.mail.address)
        # Without NO_FAKE_STAT the files' times would move with the clock.
        environment = os.environ | {"NO_FAKE_STAT": "1"}
        subprocess.run([*clock, *command], env=environment, check=True, capture_output=True)

    def receive(self, label, folder, *, stamp=None, many=1, days_old=0, flags=""):
        date = formatdate(time.time() - days_old * DAY)
        received = f"Received: from out.{label}.example by mx.example.net; {date}\n"
        raws = [made_up(label, next(self._numbers), headers=received) for _ in range(many)]
        raws = [stamped(stamp, raw) if stamp else raw for raw in raws]
        self.mail.put(folder, *raws, flags=flags, days_old=days_old)
        return raws

    def ordinary_days(self, days, *, spam=3, ham=3):
        for days_old in days:
            self.receive("spam", "Junk", stamp="spam", many=spam, days_old=days_old)
            self.receive("ham", "INBOX", stamp="ham", many=ham, days_old=days_old)

    def status(self):
        return self.json("status")

    def figures(self):
        """Those that are not 0."""
        month = self.status()["last_30_days"]
        return {name: value for name, value in month.items() if value and isinstance(value, int)}

    def screen(self):
        return " ".join(self.text("status").split())

    def paste(self):
        """Runs the last line of the screen in a shell."""
        line = self.text("status").splitlines()[-1]
        path = os.pathsep.join([str(Path(COMMAND).parent), os.environ["PATH"]])
        done = subprocess.run(
            ["sh", "-c", line], env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture
def user_of(tmp_path, monkeypatch):
    """Makes the user of an account. The thresholds put made-up mail clearly on each side."""
    monkeypatch.setenv("HOME", str(tmp_path))

    def make(mail, *, home="Sam's home", settings=""):
        (tmp_path / home).parent.mkdir(parents=True, exist_ok=True)
        user = User(tmp_path / home, mail)
        user.configure(f"{settings}\n[thresholds]\nspam = 2\nham = -2\n")
        return user

    return make


@pytest.fixture
def user(user_of, tmp_path):
    return user_of(Maildir(tmp_path / "Sam's mail"))
