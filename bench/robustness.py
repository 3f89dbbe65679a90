"""Compare spamscore and bogofilter under lopsided or wrong lessons, and on disguised spam."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

from bench.corpus import Corpus, Message, by_class
from bench.disguises import (
    PADDING_BYTES,
    append_text,
    attach_text,
    list_posts,
    ordinary_words,
    padding_from,
    plain_texts,
    prepend_text,
    through_list,
)
from bench.filters import Program
from bench.metrics import Figures, mean, measure, ratio, share
from bench.runner import measure_all, parse_options, write_json
from bench.tables import number, percent, print_table

MAX_LESSONS, MAX_SCORED = 6000, 3000  # Keeps a huge corpus from taking all the time.
MANY, FEW = 2000, 40
WRONG_SHARE, DRAWS = 0.02, 3
PADDING = 200
TEXT_PADDINGS = {"before it": prepend_text, "after it": append_text, "attached": attach_text}
KEPT_SHARE = 0.3  # Of the spam, which lies read in the inbox.
KEPT = [f"spam kept {draw + 1}" for draw in range(DRAWS)]
WRONG = [f"wrong labels {draw + 1}" for draw in range(DRAWS)]


@dataclass(frozen=True)
class Trial:
    """One training, and the named sets of messages to score after it."""

    lessons: list[Message]
    scenarios: dict[str, list[Message]]


@dataclass(frozen=True)
class Outcome:
    ham_lessons: int
    spam_lessons: int
    figures: Figures


Results = dict[str, dict[str, dict[str, Outcome]]]  # By corpus, program, then scenario.


def trials(corpus: Corpus, scratch: Path) -> Iterator[Trial]:
    """Learn from the first two thirds and score the last; the same draws on every run."""
    cut = len(corpus.messages) * 2 // 3
    past, future = corpus.messages[:cut][-MAX_LESSONS:], corpus.messages[cut:][:MAX_SCORED]
    spam, ham = by_class(past)
    if min(len(spam), len(ham)) < FEW:
        print(f"{corpus.name}: skipped, under {FEW} lessons of a class", file=sys.stderr)
        return

    disguises = disguised(by_class(future)[0], ham, scratch) if corpus.large else {}
    yield Trial(past, {"clean": future, **disguises})
    for names, share_wrong, among in ((WRONG, WRONG_SHARE, past), (KEPT, KEPT_SHARE, spam)):
        for name in names:
            wrong = set(Random(name).sample(among, round(share_wrong * len(among))))
            lessons = [replace(m, spam=not m.spam) if m in wrong else m for m in past]
            yield Trial(lessons, {name: future})
    if not corpus.large:
        return
    for name, many, few in (("few spam", ham, spam), ("few ham", spam, ham)):
        random = Random(name)
        lessons = random.sample(many, min(MANY, len(many))) + random.sample(few, FEW)
        yield Trial(lessons, {name: future})


def disguised(spam: list[Message], ham: list[Message], scratch: Path) -> dict[str, list[Message]]:
    """The spam in each disguise that the user's ham allows."""

    def rewritten(name: str, disguise: Callable[[str], str]) -> list[Message]:
        copies = [replace(m, path=scratch / f"{name}-{m.position}") for m in spam]
        for message, copy in zip(spam, copies, strict=True):
            copy.path.write_bytes(disguise(_read(message)).encode("latin-1"))
        return copies

    random = Random("disguises")
    found = {}
    if len(words := ordinary_words(map(_read, ham))) >= PADDING:
        found["padded"] = rewritten(
            "padded", lambda text: append_text(text, "\n".join(random.sample(words, PADDING)))
        )
    if posts := list_posts(map(_read, ham)):
        found["list"] = rewritten("list", lambda text: through_list(text, random.choice(posts)))
    if texts := plain_texts(map(_read, ham)):

        def padded(add: Callable[[str, str], str], text: str) -> str:
            return add(text, padding_from(texts, random))

        for place, add in TEXT_PADDINGS.items():
            found[place] = rewritten(place, partial(padded, add))
    return found


def _read(message: Message) -> str:
    return message.path.read_bytes().decode("latin-1")


def run(corpus: Corpus, programs: Sequence[Program]) -> dict[str, dict[str, Outcome]]:
    outcomes: dict[str, dict[str, Outcome]] = {program.name: {} for program in programs}
    with tempfile.TemporaryDirectory() as scratch:
        for trial in trials(corpus, Path(scratch)):
            spam, ham = by_class(trial.lessons)
            for program in programs:
                with program.fresh() as mail_filter:
                    mail_filter.learn(trial.lessons)
                    for name, messages in trial.scenarios.items():
                        figures = measure([m.spam for m in messages], mail_filter.score(messages))
                        outcomes[program.name][name] = Outcome(len(ham), len(spam), figures)
    return outcomes


def rows_with(scenario: str, results: Results) -> Iterator[tuple[list[str], dict[str, Outcome]]]:
    """The leading cells and all outcomes of each corpus and program that met the scenario."""
    for corpus, programs in results.items():
        for program, outcomes in programs.items():
            if scenario in outcomes:
                yield [corpus, program], outcomes


def print_lopsided(scenario: str, results: Results) -> None:
    head = ["corpus", "program", "ham + spam lessons", "ROC error, %", "ham junked"]
    head += ["spam junked", "ham under 0 bits, %", "spam over 0 bits, %"]
    rows = []
    for names, outcomes in rows_with(scenario, results):
        outcome = outcomes[scenario]
        figures = outcome.figures
        cells = [
            f"{outcome.ham_lessons:,} + {outcome.spam_lessons:,}",
            percent(figures.roc_error, 3),
            f"{figures.ham_junked:,} of {figures.ham:,}",
            f"{figures.spam_junked:,} of {figures.spam:,}",
            percent(figures.ham_below_zero),
            percent(figures.spam_above_zero),
        ]
        rows.append(names + cells)
    print_table(f"Lopsided lessons: {scenario}", head, rows)


def print_wrong_labels(results: Results) -> None:
    rows = []
    for names, outcomes in rows_with("clean", results):
        clean = outcomes["clean"].figures.roc_error
        draws = [outcomes[name].figures.roc_error for name in WRONG]
        errors = [percent(error, 3) for error in (clean, *draws)]
        rows.append([*names, *errors, number(ratio(mean(draws), clean), 2)])
    head = ["corpus", "program", "clean", *WRONG, "mean, times clean"]
    print_table(f"ROC error with {WRONG_SHARE:.0%} of lessons wrongly labelled, %", head, rows)


def print_kept_spam(results: Results) -> None:
    rows = []
    for names, outcomes in rows_with("clean", results):
        clean = outcomes["clean"].figures
        draws = [outcomes[name].figures for name in KEPT]
        junked = mean([draw.spam_junked for draw in draws])
        cells = [
            percent(share(clean.spam_junked, clean.spam)),
            percent(share(junked, clean.spam)),
            number(ratio(junked, clean.spam_junked), 2),
            str(clean.ham_junked),
            ", ".join(str(draw.ham_junked) for draw in draws),
        ]
        rows.append(names + cells)
    head = ["corpus", "program", "spam junked, %: clean", "kept", "times clean"]
    head += ["ham junked: clean", "kept, each draw"]
    print_table(f"With {KEPT_SHARE:.0%} of the spam learned as ham", head, rows)


def print_disguise(scenario: str, title: str, results: Results) -> None:
    rows = []
    for names, outcomes in rows_with(scenario, results):
        pair = outcomes["clean"].figures, outcomes[scenario].figures
        junked = [percent(share(figures.spam_junked, figures.spam)) for figures in pair]
        above = [percent(figures.spam_above_zero) for figures in pair]
        times = number(ratio(pair[1].spam_junked, pair[0].spam_junked), 2)
        rows.append([*names, f"{pair[0].spam:,}", *junked, times, *above])
    head = ["corpus", "program", "spam", "junked, %: as sent", "disguised", "times as sent"]
    print_table(title, [*head, "over 0 bits, %: as sent", "disguised"], rows)


def main() -> None:
    options = parse_options(__doc__)
    results = measure_all(options.corpora, lambda corpus: run(corpus, options.programs))
    if not any(rows_with("clean", results)):
        sys.exit(f"these scenarios need a corpus with over {FEW} of each class")
    print_lopsided("few spam", results)
    print_lopsided("few ham", results)
    print_wrong_labels(results)
    print_kept_spam(results)
    print_disguise("padded", f"Spam padded with {PADDING} ordinary ham words", results)
    for place in TEXT_PADDINGS:
        print_disguise(place, f"Spam with {PADDING_BYTES // 1024} KB of ham text {place}", results)
    print_disguise("list", "Spam sent through a mailing list that the user reads", results)
    write_json(results, options.json)


if __name__ == "__main__":
    main()
