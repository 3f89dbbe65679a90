"""Live through five weeks with each habit, and compare with learning nothing after day one."""

import argparse
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.corpus import Corpus, Message, by_class, find
from bench.five_weeks import DAYS, Mistakes, Outcome, Periods, live
from bench.runner import measure_all, write_json
from bench.tables import percent, print_table
from bench.users import FROZEN, HABITS

ALREADY_FILED, ARRIVING, HELD_BACK = 500, 30 * DAYS, 2_000
# How much worse than the frozen model a habit may end.
SPAM_POINTS_ALLOWED, HAM_ALLOWED = 2, 2
Results = dict[str, dict[str, Outcome]]  # By corpus, then by habit.


def interleaved(messages: Sequence[Message]) -> list[Message]:
    """Each class in its own order, but spread evenly: some corpora have months of only one."""
    progress = {
        message: (rank + 0.5) / len(side)
        for side in by_class(messages)
        for rank, message in enumerate(side)
    }
    return sorted(messages, key=progress.__getitem__)


def periods(corpus: Corpus) -> Periods:
    """The newest mail of a large corpus, or a small corpus in thirds."""
    # From spamassassin's oldest mail a frozen model junks 1%, which no habit could fall below.
    messages = interleaved(corpus.messages)[-(ALREADY_FILED + ARRIVING + HELD_BACK) :]
    third = len(messages) // 3
    start = min(ALREADY_FILED, third)
    end = start + min(ARRIVING, third)
    return Periods(
        already_filed=messages[:start],
        arriving=messages[start:end],
        held_back=messages[end:],
    )


def misses_more_spam(found: Mistakes, frozen: Mistakes) -> bool:
    return 100 * (found.spam_missed - frozen.spam_missed) > SPAM_POINTS_ALLOWED * found.spam


def junks_more_ham(found: Mistakes, frozen: Mistakes) -> bool:
    return found.ham_junked - frozen.ham_junked > HAM_ALLOWED


def print_results(results: Results, habits: Sequence[str]) -> None:
    def table(title: str, cell: Callable[[Outcome, Outcome], str]) -> None:
        rows = [
            [habit, *(cell(found[habit], found[FROZEN]) for found in results.values())]
            for habit in habits
        ]
        print_table(title, ["habit", *results], rows)

    def spam_junked(found: Outcome, frozen: Outcome) -> str:
        mark = "! " if misses_more_spam(found.final, frozen.final) else ""
        return mark + percent(found.final.share_of_spam_junked)

    def ham_junked(found: Outcome, frozen: Outcome) -> str:
        mark = "! " if junks_more_ham(found.final, frozen.final) else ""
        return mark + str(found.final.ham_junked)

    table(f"Spam junked at the end, % (! is over {SPAM_POINTS_ALLOWED} below frozen)", spam_junked)
    table(f"Ham junked at the end (! is over {HAM_ALLOWED} above frozen)", ham_junked)
    table(
        "During the five weeks: spam in the inbox / ham in Junk",
        lambda found, _: f"{found.lived.spam_missed} / {found.lived.ham_junked}",
    )
    sizes = [
        [name, *(f"{part.spam:,} / {part.ham:,}" for part in (frozen.lived, frozen.final))]
        for name, frozen in ((name, found[FROZEN]) for name, found in results.items())
    ]
    print_table("Messages: spam / ham", ["corpus", "in the five weeks", "held back"], sizes)


def parse_arguments() -> argparse.Namespace:
    """Read the command line, and exit at once if a corpus or a program is missing."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds NAME/index for each corpus")
    add("--only", action="append", default=[], metavar="NAME", help="this corpus (repeatable)")
    add("--habit", action="append", choices=HABITS, help="this one, and frozen (repeatable)")
    add("--sweep", action="store_true", help="file with sweep, and not at delivery")
    add("--seed", type=int, default=0, help="for what the user reads, and when")
    add("--command", metavar="PATH", help="spamscore (default: the one beside this Python)")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser.set_defaults(command=str(Path(sys.executable).with_name("spamscore")))
    given = parser.parse_args()
    for command in (given.command, "faketime"):
        if shutil.which(command) is None:
            sys.exit(f"{command} is missing: install it")
    if given.json and not given.json.parent.is_dir():
        sys.exit(f"cannot write {given.json}: its folder does not exist")
    try:
        given.corpora = find(given.folder, given.only)
    except ValueError as error:
        sys.exit(str(error))
    return given


def main() -> None:
    given = parse_arguments()
    habits = {name: HABITS[name] for name in (FROZEN, *(given.habit or HABITS))}
    if given.sweep:
        habits = {name: habit.with_sweep() for name, habit in habits.items() if habit.is_filed}
    corpora = [corpus for corpus in given.corpora if all(by_class(corpus.messages))]
    if not corpora:
        sys.exit("no corpus has both spam and ham: name another")

    def measure(corpus: Corpus) -> dict[str, Outcome]:
        mail = periods(corpus)
        return {name: live(given.command, habits[name], mail, seed=given.seed) for name in habits}

    results = measure_all(corpora, measure)
    print_results(results, list(habits))
    write_json(results, given.json)


if __name__ == "__main__":
    main()
