"""What `explain --word` and `explain --top` print."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from spamscore.reports.vocabulary import WordFacts, WordReport
from spamscore.show.console import mail_text, plain_table
from spamscore.show.text import local_time, printable
from spamscore.show.word_table import word_table

_SHOWN_LESSONS = 20  # enough to see what they have in common
_KEY = "spam, ham: lessons with the word. bits = ratio x trust, in a typical message."


def top_view(report: WordReport) -> RenderableType:
    figures = ("information", "spam", "ham", "ratio", "trust", "bits")
    table = plain_table("word", *figures)
    for facts in report.words:
        word = facts.evidence
        table.add_row(
            mail_text(word.word),
            *(f"{facts.information:.4f}", str(word.spam), str(word.ham)),
            *(f"{word.ratio:+.2f}", f"{word.trust:.3f}", f"{word.bits:+.2f}"),
        )
    headline = (
        f"Class entropy: {report.class_entropy:.4f} bits"
        f" ({report.spam:,} spam, {report.ham:,} ham lessons)"
    )
    key = "information: how many of those bits this word alone settles."
    keys = Text(key, "dim"), Text(_KEY, "dim")
    return Group(Text(headline, "bold"), "", table, "", *keys, *_notes(report))


def words_view(report: WordReport) -> RenderableType:
    parts: list[RenderableType] = []
    if known := [facts.evidence for facts in report.words if facts.known]:
        parts += [word_table(known), ""]
    for facts in report.words:
        parts += [*_about(facts, report.class_entropy), ""]
    if known:
        parts.append(Text(_KEY, "dim"))
    elif parts:
        parts.pop()  # the empty line above the key
    return Group(*parts, *_notes(report))


def _notes(report: WordReport) -> list[Text]:
    return [Text(printable(note)) for note in report.notes]


def _about(facts: WordFacts, class_entropy: float) -> Iterator[RenderableType]:
    name = (printable(facts.evidence.word), "bold")
    if facts.known:
        told = f" tells {facts.information:.4f} of the {class_entropy:.4f} bits of class entropy."
        yield Text.assemble(name, told)
    else:
        yield Text.assemble(name, " is not in the model, so it counts for 0 bits.")
    if facts.overlaps:
        table = plain_table(
            "says the same as", "I(W;V|class)", "overlap", "together", name_width=40
        )
        for word, bits, share, together in facts.overlaps:
            table.add_row(mail_text(word), f"{bits:.4f}", f"{share:.0%}", str(together))
        yield Padding.indent(table, 2)
    lessons = facts.lessons or []
    for lesson in lessons[:_SHOWN_LESSONS]:
        yield mail_text(f"  {lesson.label:4}  {local_time(lesson.arrived)}  {lesson.subject}")
        yield Text(printable(f"        {lesson.origin}"), "dim", overflow="ignore", no_wrap=True)
    if len(lessons) > _SHOWN_LESSONS:
        yield Text(f"  {len(lessons) - _SHOWN_LESSONS:,} older lessons; --json lists all")
