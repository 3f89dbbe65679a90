"""What `review` prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from spamscore.balance.groups import groups_of
from spamscore.balance.sentence import leading, sentence
from spamscore.errors import SpamscoreError
from spamscore.lessons.lesson import Label
from spamscore.model.tally import Tally
from spamscore.reviewing.filing import Filed
from spamscore.reviewing.question import Question
from spamscore.show.balance import verdict_sentence
from spamscore.show.console import ON_TERMINAL, STYLES, mail_text
from spamscore.show.text import legible, local_time, printable

View = RenderableType

NOTHING_TO_ASK = "No message needs an answer."
THE_END = "\nThat was the last message."
_NAME_WIDTH = len("Subject: ")
_OPENING_LINES = 4
_GROUPS_SHOWN = 4  # with the rest, a question then fits 24 rows
_MARGIN = "  > "  # so that no text from mail can pass for ours


def question_view(question: Question, number: int, total: int) -> View:
    place = f"{number} of {total}, in {printable(question.folder)}"
    parts: list[View] = ["", Rule(Text(place, "bold"), align="left", style="dim")]
    parts += [_Sender(question.sender), _Subject(question.subject)]
    parts.append(Text(f"Arrived: {local_time(question.time)}"))
    if question.attachments:
        parts.append(mail_text(f"Files:   {', '.join(question.attachments)}"))
    parts += ["", _Opening(question.opening), "", _field("Why:", Text(question.why, "bold"))]
    if question.tally:
        parts.append(_Reasons(question.tally))
    return Group(*parts, "")


def keys_line(*, can_answer: bool, can_undo: bool) -> View:
    keys = {"s": "spam", "h": "ham (wanted)", "space": "skip"} if can_answer else {}
    keys |= ({"u": "undo"} if can_undo else {}) | {"q": "quit"}
    return Text("   ").join(
        Text.assemble((f"[{key}]", "bold"), f" {meaning}") for key, meaning in keys.items()
    )


def answered(label: Label, filed: Filed) -> View:
    if filed.is_forgotten:
        return "Not learned, because this message has just been forgotten."
    return Text.assemble("Learned as ", (label, STYLES[label]), _whereabouts(filed, "moved to"))


def undone(filed: Filed | None) -> View:
    return Text(f"Undone{_whereabouts(filed, 'put back in')}" if filed else "Going back.")


def not_undone(error: SpamscoreError) -> View:
    return Text(printable(f"Not undone: {error}."))


def _whereabouts(filed: Filed, moved: str) -> str:
    if filed.problem:
        return printable(f", but not moved: {filed.problem}.")
    if not filed.folder:
        return "."
    return printable(f", and {moved if filed.has_moved else 'left in'} {filed.folder}.")


def summary(answers: Sequence[Label]) -> View:
    if not answers:
        return "\nNothing was answered."
    counts = f"{answers.count(Label.SPAM):,} spam and {answers.count(Label.HAM):,} ham"
    return f"\nYour answers are stored: {counts}."


def listing_lines(questions: Sequence[Question]) -> Iterator[str]:
    """Nothing is cut, so that a path can be given to another command."""
    for question in questions:
        tally = question.tally
        fields = {
            "From:": question.sender,
            "Subject:": question.subject,
            "Why:": question.why,
            "Filter:": sentence(tally, groups_of(tally), escaped=str) if tally else "",
            "Path:": question.path,
        }
        yield from (
            f"{name:{_NAME_WIDTH}}{printable(value)}" for name, value in fields.items() if value
        )
        yield ""
    yield "Run 'spamscore review' in a terminal to answer them." if questions else NOTHING_TO_ASK


def _field(name: str, value: Text) -> Table:
    """A long value wraps under itself."""
    grid = Table.grid()
    grid.add_column(width=_NAME_WIDTH)
    grid.add_row(name, value)
    return grid


class _Sender:
    """Cut at its start, since the address is at the end and anyone can choose the name."""

    def __init__(self, sender: str) -> None:
        self._sender = legible(sender) or "(none)"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        name = "From:    "
        room = options.max_width - len(name)
        yield mail_text(name + ON_TERMINAL.cut(printable(self._sender)[::-1], room)[::-1])


class _Subject:
    def __init__(self, subject: str) -> None:
        self._subject = legible(subject) or "(none)"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        yield mail_text(ON_TERMINAL.cut(f"Subject: {self._subject}", options.max_width))


class _Opening:
    def __init__(self, text: str) -> None:
        self._text = legible(text) or "(no text)"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        room = max(1, options.max_width - len(_MARGIN))
        lines = [line.plain for line in Text(printable(self._text)).wrap(console, room)]
        last = ON_TERMINAL.cut("".join(lines[_OPENING_LINES - 1 :]), room)
        for line in filter(None, [*lines[: _OPENING_LINES - 1], last]):
            yield Text.assemble((_MARGIN, "dim"), line.rstrip(), no_wrap=True)


class _Reasons:
    """The balance's sentence, and the main clue of each group that weighs most."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[View]:
        groups = groups_of(self._tally)
        verdict = verdict_sentence(self._tally, groups)
        verdict.style = ""
        yield _field("Filter:", verdict)
        shown = [group for side in Label for group in leading(groups, side=side)][:_GROUPS_SHOWN]
        for group in shown:
            bits, name = f"{group.bits:+7.1f}", f"  {printable(group.name)}"
            if clue := group.main_clue:
                room = options.max_width - len(f"{bits}{name} ()")
                name += f" ({clue.text(width=room, spelling=ON_TERMINAL)})"
            line = Text.assemble((bits, STYLES["spam" if group.bits > 0 else "ham"]), name)
            line.truncate(options.max_width)
            yield line
