"""What 1,500 unlabelled messages do for a filter that has few lessons of a class."""

import json
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean

from bench.corpus import Corpus, by_class, write_maildir
from bench.filters import Program
from bench.metrics import measure
from bench.runner import measure_all, parse_options
from bench.tables import number, print_table

UNLABELLED, SCORED, DRAWS = 1_500, 2_000, 8


@dataclass(frozen=True)
class Start:
    """How many lessons there are."""

    spam: int
    ham: int


@dataclass(frozen=True)
class Draw:
    times_lower: float  # The ROC error.
    was_used: bool
    share_error: float


STARTS = (Start(spam=20, ham=20), Start(spam=15, ham=1_000))


def draw(program: Program, corpus: Corpus, start: Start, seed: int) -> Draw:
    messages = random.Random(seed).sample(corpus.messages, len(corpus.messages))
    spam, ham = by_class(messages)
    lessons = spam[: start.spam] + ham[: start.ham]
    learned = set(lessons)
    rest = [message for message in messages if message not in learned]
    rest = random.Random(seed).sample(rest, len(rest))  # Its start had lost most of one class.
    unlabelled, scored = rest[:UNLABELLED], rest[UNLABELLED : UNLABELLED + SCORED]
    with program.fresh() as ours, tempfile.TemporaryDirectory() as scratch:

        def error() -> float:
            return measure([message.spam for message in scored], ours.score(scored)).roc_error

        ours.learn(lessons)
        before = error()
        write_maildir(unlabelled, Path(scratch))
        report = ours.run("train", "--home", ours.home, "--json", "--unlabelled", scratch).stdout
        note = json.loads(report)["unlabelled_mail"]
        share = mean(message.spam for message in unlabelled)
        return Draw(
            times_lower=before / error(),
            was_used=note["used"],
            share_error=abs(note["spam_share"] - share),
        )


def print_start(program: Program, corpora: list[Corpus], start: Start) -> None:
    needed = start.spam + start.ham + UNLABELLED + SCORED
    results = measure_all(
        [corpus for corpus in corpora if len(corpus.messages) >= needed],
        lambda corpus: [draw(program, corpus, start, seed) for seed in range(DRAWS)],
    )
    if not results:
        sys.exit(f"this needs a corpus of at least {needed:,} messages")
    results["all"] = [each for draws in results.values() for each in draws]
    rows = [
        [
            name,
            number(geometric_mean(each.times_lower for each in draws), 2),
            number(min(each.times_lower for each in draws), 2),
            f"{sum(each.was_used for each in draws)} of {len(draws)}",
            number(100 * mean(each.share_error for each in draws)),
        ]
        for name, draws in results.items()
    ]
    head = ["corpus", "ROC error, times lower", "worst draw", "used", "share off by, points"]
    print_table(f"Unlabelled mail after {start.spam} spam and {start.ham:,} ham", head, rows)


def main() -> None:
    options = parse_options(__doc__)
    for start in STARTS:
        print_start(options.programs[0], options.corpora, start)


if __name__ == "__main__":
    main()
