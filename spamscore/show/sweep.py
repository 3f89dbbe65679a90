"""What `sweep` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from spamscore.show.text import local_time, printable
from spamscore.sweeping.report import Moved, SweepReport

_SENDER_CHARACTERS = 40


def sweep_lines(report: SweepReport) -> Iterator[str]:
    yield from map(_line, report.moved)
    yield from _learning_lines(report)
    if report.learning or report.moved:
        yield printable(_about_undo(report) if report.is_undo else _about_sweep(report))
    yield from _watch_lines(report)


def news_lines(report: SweepReport) -> Iterator[str]:
    """For a log, where a sweep that did nothing leaves no line."""
    when = local_time(report.time)
    lines = (*map(_line, report.moved), *_learning_lines(report), *_watch_lines(report))
    yield from (f"{when}  {line}" for line in lines)


def failure_lines(report: SweepReport) -> list[str]:
    lines = {}
    for account, error in report.failures.items():
        pause = report.pauses.get(account)
        lines[str(error)] = f"{error}; trying again in {pause:,.0f} s" if pause else str(error)
    return list(lines.values())


def _line(moved: Moved) -> str:
    sender = printable(moved.sender)
    if len(sender) > _SENDER_CHARACTERS:  # the address is at the end, and tells the most
        sender = "..." + sender[3 - _SENDER_CHARACTERS :]
    verdict = f"{moved.verdict:6} {moved.bits or 0:+6.1f}"
    return f"{verdict}  {sender:{_SENDER_CHARACTERS}}  {printable(moved.subject)}".rstrip()


def _learning_lines(report: SweepReport) -> Iterator[str]:
    learning = report.learning
    if learning and learning.run and learning.header and not report.dry_run:
        spam, ham = learning.header["spam"], learning.header["ham"]
        yield f"Learned from the mail: the model now has {spam:,} spam and {ham:,} ham."


def _watch_lines(report: SweepReport) -> Iterator[str]:
    return (printable(f"Watching {account}.") for account in report.watched)


def _about_sweep(report: SweepReport) -> str:
    moved = Counter(each.to for each in report.moved)
    where = " and ".join(f"{count:,} to {folder}" for folder, count in moved.items())
    text = f"{'Would move' if report.dry_run else 'Moved'} {where or 'nothing'}"
    if left := " and ".join(f"{count:,} {verdict}" for verdict, count in report.left.items()):
        text += f", and {'leave' if report.dry_run else 'left'} {left} in the inbox"
    return f"{text}."


def _about_undo(report: SweepReport) -> str:
    if report.undone is None:
        return "There is no sweep to undo."
    sweep = f"the sweep of {local_time(report.undone)}"
    if not report.moved:
        return f"Nothing is left to put back from {sweep}."
    return f"{'Would put' if report.dry_run else 'Put'} back {len(report.moved):,} from {sweep}."
