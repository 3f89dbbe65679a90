import os
import shutil
import time
from itertools import count
from pathlib import Path

import pytest
from support import Spamscore, account, maildir

import spamscore


class Mail:
    """An account, and a home that has learned its 15 ham and 15 spam."""

    def __init__(self, path, command):
        self.path, self.command = path, command
        self._numbers = count()

    def scan(self, *options):
        return self.command.json("train", self.path, *options)

    def cron(self):
        """A rescan without a process of its own, for the tests that make many."""
        return spamscore.train(self.path, home=self.command.home)

    def put(self, folder, raw, flags="S", *, days_old=0):
        """With `flags=None` it is delivered to new/."""
        maildir(self.path / folder)
        name = f"9{next(self._numbers):04}.added"
        file = self.path / folder / (f"new/{name}" if flags is None else f"cur/{name}:2,{flags}")
        file.write_bytes(raw)
        self.age(file, days_old)
        return file

    def age(self, file, days):
        os.utime(file, (time.time() - days * 86400,) * 2)

    def flag(self, file, flags):
        return file.rename(
            file.parent.with_name("cur") / f"{file.name.partition(':')[0]}:2,{flags}"
        )

    def counts(self):
        found = spamscore.status(self.command.home)
        return {"spam": found.spam, "ham": found.ham}

    def is_told(self, raw):
        return spamscore.explain(raw, self.command.home).lesson.is_told

    def first(self, folder):
        return min((self.path / folder / "cur").iterdir())

    def move(self, file, folder):
        maildir(self.path / folder)
        return Path(shutil.move(file, self.path / folder / "cur"))

    def label(self, raw):
        return spamscore.explain(raw, self.command.home).as_json()["learned"]


@pytest.fixture
def mail(tmp_path):
    found = Mail(account(tmp_path / "Maildir"), Spamscore(tmp_path / "home"))
    spamscore.train([found.path], home=found.command.home)
    return found


@pytest.fixture
def hooked():
    """The environment in which the real command loads hooks/sitecustomize.py."""

    def environment(**settings):
        hooks = {"PYTHONPATH": str(Path(__file__).with_name("hooks"))}
        return os.environ | hooks | {name: str(value) for name, value in settings.items()}

    return environment
