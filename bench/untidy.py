"""The account and home of someone who has never corrected the filter."""

import os
import random
import re
from collections.abc import Sequence
from pathlib import Path

import spamscore
from bench.corpus import FIRST_ARRIVAL, Message, write_maildir
from bench.users import Folder

# Chosen to be plausible, not measured.
SHARE_BEFORE_THE_FILTER = 1 / 3
SPAM_LEFT_IN_THE_INBOX = 0.1
HAM_IN_JUNK = 0.01
CRON_RUNS = 4

_VERDICT = re.compile(rb"(?m)^X-Spamscore-Verdict: (\w+)")
_FOLDER_FOR_VERDICT = {"spam": Folder.JUNK, "unsure": Folder.UNSURE, "ham": Folder.INBOX}


def live_untidily(
    messages: Sequence[Message], account: Path, home: Path, chance: random.Random
) -> dict[str, Message]:
    """Fill the account, train as cron would, and return the message in each file."""
    for folder in _FOLDER_FOR_VERDICT.values():
        write_maildir([], account / folder.value)
    files: dict[str, Message] = {}

    def deliver(message: Message, raw: bytes, folder: Folder) -> None:
        flags = "S" if folder is Folder.INBOX else ""
        file = account / folder.value / "cur" / f"{message.position:07}:2,{flags}"
        file.write_bytes(raw)
        os.utime(file, (FIRST_ARRIVAL + 60 * message.position,) * 2)
        files[str(file)] = message

    first = round(SHARE_BEFORE_THE_FILTER * len(messages))
    for message in messages[:first]:
        is_misfiled = chance.random() < (SPAM_LEFT_IN_THE_INBOX if message.spam else HAM_IN_JUNK)
        folder = Folder.JUNK if message.spam != is_misfiled else Folder.INBOX
        deliver(message, message.path.read_bytes(), folder)
    spamscore.train(account, home=home)

    later = messages[first:]
    for run in range(CRON_RUNS):
        classifier = spamscore.Classifier(home, many=True)
        for message in later[run * len(later) // CRON_RUNS : (run + 1) * len(later) // CRON_RUNS]:
            raw = classifier.stamp(message.path.read_bytes())
            deliver(message, raw, _FOLDER_FOR_VERDICT[_VERDICT.findall(raw)[0].decode()])
        spamscore.train(account, home=home)
    return files
