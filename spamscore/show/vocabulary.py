"""What `explain --word` and `explain --top` print."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from spamscore.balance.meanings import in_plain_words
from spamscore.model.tally import WordEvidence
from spamscore.reports.vocabulary import WordFacts, WordReport
from spamscore.show.amounts import side_of, towards
from spamscore.show.console import STYLES, mail_text, plain_table
from spamscore.show.text import local_time, printable
from spamscore.show.word_table import word_table

_SHOWN_LESSONS = 20  # enough to see what they have in common
_MUCH_THE_SAME = 0.5  # of what a word could tell, the share that another has told already
_KEY = "spam, ham: lessons with the word. bits = ratio x trust, in a typical message."


def top_view(report: WordReport, *, details: bool) -> RenderableType:
    if details:
        return _top_figures(report)
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("in spam", "in ham", "bits"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("word or trait")
    for word in (facts.evidence for facts in report.words):
        bits = Text(f"{word.bits:+z.2f}", STYLES[side_of(word.bits)] if round(word.bits, 2) else "")
        name = Text(printable(_trait(word) or word.word), overflow="fold")
        table.add_row(f"{word.spam:,}", f"{word.ham:,}", bits, name)
    headline = f"What best tells your {report.spam:,} spam from your {report.ham:,} ham"
    key = (
        "Bits are what each adds to a typical message: + for spam, - for ham. They can be few"
        " where other words already say the same. --details shows the words as they are stored,"
        " with the figures that rank them."
    )
    return Group(Text(headline, "bold"), "", table, "", Text(key, "dim"), *_notes(report))


def _trait(word: WordEvidence) -> str:
    """What it stands for, unless it is just a word of the text."""
    return in_plain_words(word.word, side=side_of(word.ratio)) if ":" in word.word else ""


def _top_figures(report: WordReport) -> RenderableType:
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


def words_view(report: WordReport, *, details: bool) -> RenderableType:
    parts: list[RenderableType] = []
    for facts in report.words:
        parts += _in_sentences(facts)
        if details and facts.known:
            parts += [Padding.indent(each, 2) for each in _figures(facts, report.class_entropy)]
        parts += [*_lessons(facts), ""]
    known = [facts.evidence for facts in report.words if facts.known]
    key = f"The filter has learned {report.spam:,} spam and {report.ham:,} ham."
    if known and details:
        parts += [word_table(known), "", Text(_KEY, "dim")]
    elif known:
        key += " --details shows the maths."
    return Group(*parts, Text(key, "dim"), *_notes(report))


def _notes(report: WordReport) -> list[Text]:
    return [Text(printable(note)) for note in report.notes]


def _in_sentences(facts: WordFacts) -> Iterator[RenderableType]:
    word = facts.evidence
    name = (printable(word.word), "bold")
    if not facts.known:
        yield Text.assemble(name, " is not in the model, so it counts for nothing.")
        return
    yield Text.assemble(name, f" is in {word.spam:,} of your spam and {word.ham:,} of your ham.")
    remarks = [Text.assemble("In a typical message it adds ", towards(word.bits), ".")]
    if trait := _trait(word):
        remarks.append(Text(printable(f"A balance shows it under {trait}.")))
    if alike := [each.word for each in facts.overlaps or [] if each.share >= _MUCH_THE_SAME]:
        remarks.append(Text(printable(f"It says much the same as {', '.join(alike)}.")))
    yield Padding.indent(Group(*remarks), 2)


def _figures(facts: WordFacts, class_entropy: float) -> Iterator[RenderableType]:
    yield f"It tells {facts.information:.4f} of the {class_entropy:.4f} bits of class entropy."
    if facts.overlaps:
        table = plain_table("overlaps with", "I(W;V|class)", "overlap", "together", name_width=40)
        for word, bits, share, together in facts.overlaps:
            table.add_row(mail_text(word), f"{bits:.4f}", f"{share:.0%}", str(together))
        yield table


def _lessons(facts: WordFacts) -> Iterator[Text]:
    lessons = facts.lessons or []
    for lesson in lessons[:_SHOWN_LESSONS]:
        yield mail_text(f"  {lesson.label:4}  {local_time(lesson.arrived)}  {lesson.subject}")
        yield Text(printable(f"        {lesson.origin}"), "dim", overflow="ignore", no_wrap=True)
    if len(lessons) > _SHOWN_LESSONS:
        yield Text(f"  {len(lessons) - _SHOWN_LESSONS:,} older lessons; --json lists all")
