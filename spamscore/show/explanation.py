"""The whole of `explain` for one message."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.text import Text

from spamscore.lessons.lesson import Basis, Lesson
from spamscore.reports.explanation import Explanation
from spamscore.scan.answers import sweep_of
from spamscore.show.balance import balance, heading
from spamscore.show.text import local_time, printable
from spamscore.show.word_table import weightiest, word_table

_HINT = "All clues are learned from your mail. --details shows the counts behind them."
_KEY = "spam, ham: lessons that hold the word. bits = ratio x trust."


def explanation_view(explanation: Explanation, rows: int, *, details: bool) -> RenderableType:
    tally = explanation.tally
    parts: list[RenderableType] = [
        *heading(sender=explanation.sender, subject=explanation.subject),
        "",
        balance(tally, rows),
    ]
    if not details:
        parts.append(Text(_HINT, "dim"))
    elif shown := weightiest(tally.words(), rows):
        parts += ["", word_table(shown), Text(_KEY, "dim"), ""]
    parts += [Text(printable(line)) for line in (_history(explanation), *explanation.notes)]
    return Group(*parts)


_BECAUSE = {
    Basis.NAMED: "you named it",
    Basis.REVIEWED: "you said so in a review",
    Basis.MOVED: "you moved it",
    Basis.MARKED: "you answered or flagged it",
    Basis.FILED: "assumed from where it lay",
    Basis.FOLDER: "assumed from its folder's label",
    Basis.REGULAR: "you keep this sender's mail",
}


def _lesson_text(lesson: Lesson | None) -> str:
    if lesson and lesson.label and lesson.basis:
        return f"Learned as {lesson.label} in run {lesson.runs[-1]}: {_BECAUSE[lesson.basis]}."
    if lesson and lesson.is_forgotten:
        return "Learned once, then forgotten."
    if lesson and lesson.is_overruled:
        return "Not learned, because only your rule gave it its verdict."
    if lesson and lesson.steps and not lesson.is_unlabelled:
        return f"Learned once, then taken back in run {lesson.runs[-1]}."
    return "This message has not been learned."


def _history(explanation: Explanation) -> str:
    text = _lesson_text(explanation.lesson)
    verdict, bits = explanation.at_delivery
    if verdict:
        text += f" At delivery: {verdict}" + ("." if bits is None else f", {bits:+.1f} bits.")
    if swept := explanation.lesson and sweep_of(explanation.lesson):
        text += f" Swept on {local_time(swept.time)}."
    return text
