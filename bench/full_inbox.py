"""What a first sweep makes of an inbox in which spam has piled up for months."""

import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from bench.corpus import Corpus, by_class, write_maildir
from bench.filters import Spamscore
from bench.runner import measure_all, parse_options, write_json
from bench.tables import percent, print_table

MESSAGES = 3_000
SHARES_IN_THE_INBOX = (0.3, 0.6, 0.9)  # Of all the spam. It is unread, and the rest is in Junk.
UNREAD_HAM = 0.2


def first_sweep(command: str, corpus: Corpus, share: float) -> dict[str, int]:
    """Counts of the unread mail, by class and by where it went."""
    chance = random.Random(0)
    spam, ham = by_class(chance.sample(corpus.messages, min(MESSAGES, len(corpus.messages))))
    unread = spam[: round(share * len(spam))] + ham[: round(UNREAD_HAM * len(ham))]
    with tempfile.TemporaryDirectory() as scratch:
        account, home = Path(scratch, "Maildir"), Path(scratch, "home")
        inbox = [*unread, *ham[round(UNREAD_HAM * len(ham)) :]]
        files = write_maildir(inbox, account)
        for file in files[len(unread) :]:
            file.rename(f"{file}:2,S")
        write_maildir(spam[round(share * len(spam)) :], account / ".Junk")
        done = Spamscore(command, home).run("sweep", "--home", home, "--json", account)
    verdicts = {
        Path(each["path"]).name: each["verdict"] for each in json.loads(done.stdout)["moved"]
    }
    counts: Counter[str] = Counter()
    for message, file in zip(unread, files, strict=False):
        label = "spam" if message.spam else "ham"
        counts.update([label, f"{label} as {verdicts.get(file.name, 'ham')}"])
    return counts


def main() -> None:
    options = parse_options(__doc__)
    command = options.programs[0].command
    corpora = [corpus for corpus in options.corpora if all(by_class(corpus.messages))]
    results = measure_all(
        corpora, lambda each: [first_sweep(command, each, share) for share in SHARES_IN_THE_INBOX]
    )

    def cell(counts: dict[str, int]) -> str:
        junked, unsure = (counts[f"spam as {each}"] / counts["spam"] for each in ("spam", "unsure"))
        ham = f"{counts['ham as spam']} + {counts['ham as unsure']} of {counts['ham']}"
        return f"{percent(junked, 0)} + {percent(unsure, 0)}%; {ham}"

    head = ["corpus", *(f"{share:.0%} of spam in the inbox" for share in SHARES_IN_THE_INBOX)]
    rows = [[name, *map(cell, found)] for name, found in results.items()]
    print_table("To Junk + to Unsure: of the spam in the inbox; of the unread ham", head, rows)
    write_json(results, options.json)


if __name__ == "__main__":
    main()
