"""The whole of `explain` for one message."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.text import Text

from spamscore.mail.stamp import read_stamp
from spamscore.reports.explanation import Explanation
from spamscore.show.balance import balance, weightiest, word_table
from spamscore.show.console import mail_text
from spamscore.show.text import printable


def explanation_view(explanation: Explanation, rows: int) -> RenderableType:
    tally = explanation.tally
    parts: list[RenderableType] = [mail_text(f"Subject: {explanation.subject}", "dim")]
    parts += [balance(tally, rows), ""]
    if shown := weightiest(tally.words(), rows):
        key = "spam, ham: lessons that hold the word. bits = ratio x trust."
        parts += [word_table(shown), Text(key, "dim"), ""]
    parts += [Text(printable(line)) for line in (_history(explanation), *explanation.notes)]
    return Group(*parts)


def _history(explanation: Explanation) -> str:
    lesson = explanation.lesson
    if lesson and lesson.label:
        text = f"Learned as {lesson.label} in run {lesson.runs[-1]}."
    else:
        text = "Learned once, then forgotten." if lesson and lesson.is_forgotten else "Not learned."
    verdict, bits = read_stamp(explanation.stamp)
    if verdict:
        text += f" At delivery: {verdict}" + ("." if bits is None else f", {bits:+.1f} bits.")
    return text
