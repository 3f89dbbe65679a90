"""Whether 20 answers to `review` help an untidy user more than 100 answers at random."""

import random
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import spamscore
from bench.corpus import Corpus, Message, by_class
from bench.metrics import mean, roc_error
from bench.runner import parse_options, write_json
from bench.tables import percent, print_table
from bench.untidy import live_untidily
from spamscore.mail.read import read_message
from spamscore.words import words_of

MESSAGES = 2_500
SHARE_IN_THE_ACCOUNT = 0.6  # The rest comes later, and is only scored.
SEEDS, RANDOM_DRAWS = 6, 3  # The draws are for each seed.
CHOSEN, AT_RANDOM = 20, 100
WAYS = BEFORE, RANDOM, REVIEW = "no answers", f"{AT_RANDOM} at random", f"{CHOSEN} by review"


@dataclass(frozen=True)
class Outcome:
    roc_error: float
    spam_unjunked: float
    ham_junked: float


class LaterMail:
    """It is read once, and scored by several models."""

    def __init__(self, messages: Sequence[Message]) -> None:
        read = ([read_message(each.path.read_bytes()) for each in it] for it in by_class(messages))
        self._classes = [[(each, words_of(each)) for each in side] for side in read]

    def outcome_in(self, home: Path) -> Outcome:
        classifier = spamscore.Classifier(home, many=True)
        spam, ham = ([classifier.tally(*each) for each in side] for side in self._classes)
        return Outcome(
            roc_error=roc_error([each.bits for each in spam], [each.bits for each in ham]),
            spam_unjunked=mean([each.verdict != "spam" for each in spam]),
            ham_junked=mean([each.verdict == "spam" for each in ham]),
        )


def averaged(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(
        roc_error=mean([each.roc_error for each in outcomes]),
        spam_unjunked=mean([each.spam_unjunked for each in outcomes]),
        ham_junked=mean([each.ham_junked for each in outcomes]),
    )


def answer_at_random(home: Path, files: Mapping[str, Message], chance: random.Random) -> None:
    """Naming a message gives the same told lesson as an answer, and leaves the account as it is."""
    drawn = chance.sample(sorted(files), min(AT_RANDOM, len(files)))
    spam = [file for file in drawn if files[file].spam]
    spamscore.train(spam=spam, ham=[file for file in drawn if file not in spam], home=home)


def answer_review(home: Path, files: Mapping[str, Message]) -> None:
    with spamscore.Sitting(home=home, count=CHOSEN) as sitting:
        while question := sitting.question:
            sitting.answer("spam" if files[question.path].spam else "ham")


def one_user(corpus: Corpus, seed: int) -> dict[str, Outcome]:
    chance = random.Random(seed)
    sample = chance.sample(corpus.messages, min(MESSAGES, len(corpus.messages)))
    sample.sort(key=lambda message: message.position)
    split = round(SHARE_IN_THE_ACCOUNT * len(sample))
    later = LaterMail(sample[split:])
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        home = top / "home"
        files = live_untidily(sample[:split], top / "Maildir", home, chance)
        before, at_random = later.outcome_in(home), []
        for draw in range(RANDOM_DRAWS):
            copy = shutil.copytree(home, top / f"copy-{draw}")
            answer_at_random(copy, files, chance)
            at_random.append(later.outcome_in(copy))
        answer_review(home, files)
        return {BEFORE: before, RANDOM: averaged(at_random), REVIEW: later.outcome_in(home)}


def print_results(results: Mapping[str, Sequence[Mapping[str, Outcome]]]) -> None:
    means = {
        name: [averaged([user[way] for user in users]) for way in WAYS]
        for name, users in results.items()
    }
    rows = [
        [
            name,
            " / ".join(percent(each.roc_error, 3) for each in means[name]),
            f"{sum(u[REVIEW].roc_error < u[RANDOM].roc_error for u in users)} of {len(users)}",
            " / ".join(percent(each.spam_unjunked) for each in means[name]),
            " / ".join(percent(each.ham_junked, 2) for each in means[name]),
        ]
        for name, users in results.items()
    ]
    head = ["corpus", "ROC error, %", "review wins", "spam unjunked, %", "ham junked, %"]
    print_table(" / ".join(WAYS), head, rows)


def main() -> None:
    options = parse_options(__doc__)
    results = {}
    # One after another, since the library forks workers and so must have the only thread.
    for corpus in (each for each in options.corpora if all(by_class(each.messages))):
        results[corpus.name] = [one_user(corpus, seed) for seed in range(SEEDS)]
        print(f"{corpus.name}: done", file=sys.stderr)
    print_results(results)
    write_json({name: dict(enumerate(users)) for name, users in results.items()}, options.json)


if __name__ == "__main__":
    main()
