"""What the tests share: the real command, and made-up mail."""

import json
import os
import random
import shutil
import subprocess
import sys
from email.utils import formatdate
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "corpora/sample"
UNSEEN_SPAM = (ROOT / "corpora/unseen/spam.eml").read_bytes()
UNSEEN_HAM = (ROOT / "corpora/unseen/ham.eml").read_bytes()
COMMAND = str(Path(sys.executable).with_name("spamscore"))

_VOCABULARY = {
    "spam": "winner prize claim urgent casino pills cheap offer bonus wire lottery unlock",
    "ham": "meeting garden agenda tulips lunch minutes patch review thursday notes choir draft",
    "either": "the and you for with this please today from about more time here next",
}


class Spamscore:
    """The installed command, with a home of its own."""

    def __init__(self, home):
        self.home = Path(home)

    def argv(self, command, *arguments):
        return [COMMAND, command, "--home", str(self.home), *map(str, arguments)]

    def run(self, *arguments, stdin=b"", code=0, **options):
        """Runs it and checks its exit code, unless `code` is None. Output is bytes."""
        done = subprocess.run(
            self.argv(*arguments), input=stdin, capture_output=True, timeout=300, **options
        )
        assert code in (None, done.returncode), done.stderr.decode(errors="replace")
        assert b"Traceback" not in done.stderr, done.stderr.decode(errors="replace")
        return done

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).stdout.decode()

    def json(self, *arguments, **options):
        return json.loads(self.text(*arguments, "--json", **options))

    def bits(self, raw):
        return self.json("explain", stdin=raw)["bits"]

    def configure(self, text):
        self.home.mkdir(mode=0o700, exist_ok=True)
        (self.home / "config.toml").write_text(text)


def made_up(label, number, *, headers="", text=""):
    """A message of the class, the same each time for the same number."""
    chance = random.Random(f"{label}{number}")
    words = chance.sample(_VOCABULARY[label].split(), 5)
    words += chance.sample(_VOCABULARY["either"].split(), 6)
    return (
        f"{headers}From: sender{number % 7}@{label}.example\nTo: sam@example.net\n"
        f"Subject: {' '.join(words[:2])}\nDate: {formatdate(1_750_000_000 + 3600 * number)}\n"
        f"Message-ID: <{label}{number}@example.org>\n\n{' '.join(words)} {text}\n"
    ).encode()


def stamped(verdict, raw):
    return f"X-Spamscore-Verdict: {verdict}; bits=+0.0; p=0.5\n".encode() + raw


def maildir(path, messages=(), *, flags="S"):
    """Makes a maildir, adds the messages to it, and returns their paths."""
    for holder in ("cur", "new", "tmp"):
        (path / holder).mkdir(parents=True, exist_ok=True)
    numbers = [name.partition(".")[0] for name in os.listdir(path / "cur")]
    first = max((int(number) + 1 for number in numbers if number.isdigit()), default=0)
    paths = []
    for number, raw in enumerate(messages, first):
        paths.append(path / "cur" / f"{number:05}.{path.name.strip('.')}:2,{flags}")
        paths[-1].write_bytes(raw)
    return paths


def account(path, each=15):
    """A Maildir++ account with this many messages in the inbox and in Junk."""
    maildir(path, [made_up("ham", number) for number in range(each)])
    maildir(path / ".Junk", [made_up("spam", number) for number in range(each)])
    return path


def program(name):
    """The path of an outside program. Skips the test without it, except in CI."""
    found = shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/bin")
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{name} is missing: .ci/run must install it")
    pytest.skip(f"{name} is not installed")
