"""Replay each corpus in delivery order through spamscore and bogofilter, and compare them."""

from collections.abc import Sequence
from dataclasses import dataclass

from bench.corpus import LARGE, Corpus, Message
from bench.filters import Program, Score
from bench.metrics import Figures, geometric_mean, mean, measure, ratio
from bench.runner import measure_all, parse_options, write_json
from bench.tables import number, percent, print_table

FIRST_LESSONS = 20  # Of each class.
EARLY_MESSAGES = 500  # The first that are scored.
Results = dict[str, dict[str, Figures]]  # By corpus, then by program.


@dataclass(frozen=True)
class Replay:
    whole: Figures
    early: Figures


def first_lessons(corpus: Corpus) -> int:
    """The length of the shortest prefix with enough of each class."""
    spam = 0
    for length, message in enumerate(corpus.messages[:-1], start=1):
        spam += message.spam
        if min(spam, length - spam) >= FIRST_LESSONS:
            return length
    raise ValueError(f"{corpus.name} has nothing to score after {FIRST_LESSONS} of each class")


def replay(corpus: Corpus, program: Program) -> Replay:
    """Score each batch before learning it, as a user who retrains now and then would."""
    start = learned = first_lessons(corpus)
    batch: Sequence[Message] = corpus.messages[:start]
    scores: list[Score] = []
    with program.fresh() as mail_filter:
        while learned < len(corpus.messages):
            mail_filter.learn(batch)
            batch = corpus.messages[learned : learned + max(25, min(500, learned // 8))]
            scores += mail_filter.score(batch)
            learned += len(batch)
    is_spam = [message.spam for message in corpus.messages[start:]]
    return Replay(
        whole=measure(is_spam, scores),
        early=measure(is_spam[:EARLY_MESSAGES], scores[:EARLY_MESSAGES]),
    )


def print_roc(results: Results, programs: list[str], title: str, summary: bool) -> None:
    errors = {name: [row[p].roc_error for p in programs] for name, row in results.items()}
    if summary:
        columns = zip(*errors.values(), strict=True)
        errors["geometric mean"] = [geometric_mean(column) for column in columns]
    head = ["corpus", *programs]
    rows = [[name, *(percent(error, 3) for error in row)] for name, row in errors.items()]
    if len(programs) == 2:
        head.append("times better")
        for row, (ours, theirs) in zip(rows, errors.values(), strict=True):
            row.append(number(ratio(theirs, ours), 2))
    print_table(f"ROC error, %{title}", head, rows)


def print_verdicts(results: Results, programs: list[str], title: str, summary: bool) -> None:
    def row(name: str, corpora: list[dict[str, Figures]]) -> list[str]:
        return [
            name,
            f"{sum(corpus[programs[0]].ham for corpus in corpora):,}",
            *(str(sum(corpus[p].ham_junked for corpus in corpora)) for p in programs),
            *(percent(mean([corpus[p].spam_unjunked for corpus in corpora])) for p in programs),
        ]

    head = ["corpus", "ham", *(f"ham junked: {p}" for p in programs)]
    head += [f"spam unjunked, %: {p}" for p in programs]
    rows = [row(name, [corpus]) for name, corpus in results.items()]
    if summary:
        rows.append(row("total ham, mean spam", list(results.values())))
    print_table(f"At default thresholds{title}", head, rows)


def print_near_misses(results: Results, programs: list[str]) -> None:
    shares = {
        name: [*(row[p].spam_called_ham for p in programs), *(row[p].ham_unsure for p in programs)]
        for name, row in results.items()
    }
    shares["mean"] = [mean(column) for column in zip(*shares.values(), strict=True)]
    head = ["corpus", *(f"spam called ham: {p}" for p in programs)]
    head += [f"ham unsure: {p}" for p in programs]
    rows = [[name, *map(percent, row)] for name, row in shares.items()]
    print_table("The other wrong verdicts, %", head, rows)


def print_calibration(results: Results, programs: list[str], title: str) -> None:
    head = ["corpus", *(f"spam among those given 99%+: {p}" for p in programs)]
    head += [f"calibration error: {p}" for p in programs]
    rows = [
        [
            name,
            *(percent(row[p].spam_among_confident, 2) for p in programs),
            *(percent(row[p].calibration_error, 2) for p in programs),
        ]
        for name, row in results.items()
    ]
    print_table(f"Calibration, %{title}", head, rows)


def main() -> None:
    options = parse_options(__doc__)
    replays = measure_all(
        options.corpora, lambda corpus: {p.name: replay(corpus, p) for p in options.programs}
    )
    programs = [program.name for program in options.programs]
    results = {name: {p: row[p].whole for p in programs} for name, row in replays.items()}
    early = {name: {p: row[p].early for p in programs} for name, row in replays.items()}
    for large, title in ((True, ""), (False, f" (corpora under {LARGE:,} messages)")):
        if group := {c.name: results[c.name] for c in options.corpora if c.large == large}:
            print_roc(group, programs, title, summary=large)
            print_verdicts(group, programs, title, summary=large)
            print_calibration(group, programs, title)
    print_near_misses(results, programs)
    title = f" (the first {EARLY_MESSAGES} messages scored)"
    print_verdicts(early, programs, title, summary=True)
    print_calibration(early, programs, title)
    write_json(replays, options.json)


if __name__ == "__main__":
    main()
