"""What `status` prints. It does without rich, whose import would take as long as all the rest."""

from __future__ import annotations

import textwrap
import time
from collections.abc import Iterator

import click

from spamscore.lessons.runs import SWEEP
from spamscore.reports.durations import duration
from spamscore.reports.status import Health, Status
from spamscore.show.month import has_mail, month_notes, month_table, spam_moved, trend_lines
from spamscore.show.text import local_time, printable

_WIDTH = 80
_INDENT = " " * 12
_SHOWN_RUNS = 5
_SHOWN_MAILBOXES = 4
_RUN_COUNTS = ("learned", "relabelled", "confirmed", "taken_back", "unlabelled", "forgotten")
_WHEN_MAIL_TEACHES = (
    "Most mail does once it is read or 7 days old, and unsure mail once you sort it."
)
_HEADLINES = {
    Health.WORKING: ("Working.", "green"),
    Health.NEEDS_ATTENTION: ("Needs attention.", "red"),
    Health.UNTRAINED: ("Not trained yet.", "yellow"),
    Health.NOT_FILTERING: ("Not filtering.", "red"),
    Health.NO_NEW_MAIL: ("Ready.", "green"),
    Health.UNKNOWN: ("Trained.", "yellow"),
}


def status_lines(status: Status) -> Iterator[str]:
    """With colours, which the caller may strip."""
    yield from _headline(status)
    if has_mail(status.last_30_days):
        yield ""
        yield from month_table(status)
        for note in month_notes(status):
            yield from (click.style(line, dim=True) for line in _wrapped(note))
    yield ""
    if activity := list(_activity(status)):
        yield from [*activity, ""]
    yield from _home(status)
    if status.problems or status.next_step:
        yield ""
    for problem in status.problems:
        yield from _row("Problem", problem, colour="red")
    if step := status.next_step:
        yield from _row("Next", step["why"], colour="yellow")
        yield f"  {click.style(printable(step['command']), bold=True)}"  # on one line, for pasting


def _wrapped(text: str, indent: str = "") -> list[str]:
    """Paths stay whole."""
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _row(name: str, text: str, *, colour: str | None = None) -> Iterator[str]:
    first, *rest = _wrapped(text, _INDENT)
    yield (click.style(name, fg=colour, bold=True) if colour else name) + first[len(name) :]
    yield from rest


def _headline(status: Status) -> Iterator[str]:
    word, colour = _HEADLINES[status.health]
    first, *rest = _wrapped(f"{word} {_summary(status)}")
    yield click.style(word, fg=colour, bold=True) + first[len(word) :]
    yield from rest


def _summary(status: Status) -> str:
    figures = status.last_30_days
    match status.health:
        case Health.NEEDS_ATTENTION:
            count = len(status.problems)
            return f"See the {f'{count} problems' if count > 1 else 'problem'} at the end."
        case Health.UNTRAINED:
            return "It gives no verdicts until it has learned from spam and from wanted mail."
        case Health.NOT_FILTERING:
            return "Mail is coming in, but none of it is stamped or swept."
        case Health.NO_NEW_MAIL | Health.UNKNOWN if status.users:
            return "This is a site's home. Give --home a user's to see how their mail fares."
        case Health.NO_NEW_MAIL:
            return "Its runs have found no new mail that was stamped or swept."
        case Health.UNKNOWN:
            return "No run is on record for an account, so new mail is not counted."
    if figures["unfiled"] > figures["junked"]:
        return f"In 30 days it stamped {figures['unfiled']:,} as spam, which no rule filed in Junk."
    return (
        f"In 30 days it junked {figures['junked']:,}. You moved {spam_moved(figures):,} to Junk and"
        f" {figures['rescued_from_junk']:,} out of it."
    )


def _activity(status: Status) -> Iterator[str]:
    now = time.time()
    for number, line in enumerate(trend_lines(status)):
        yield from _row("" if number else "Trend", line)
    if status.newest_mail:
        yield from _row("Last mail", f"came {duration(now - status.newest_mail)} ago")
    latest = {run["mailbox"]: run for run in reversed(status.last_runs)}
    runs = [run for run in status.last_runs if run["has_stopped"] or run is latest[run["mailbox"]]]
    runs.sort(key=lambda run: not run["has_stopped"])
    for number, run in enumerate(runs[:_SHOWN_MAILBOXES]):
        done = "swept and learned from" if run["command"] == SWEEP else "learned from"
        text = f"{duration(now - run['time'])} ago, {done} {run['mailbox']}"
        yield from _row("" if number else "Last run", text)
    if more := len(runs[_SHOWN_MAILBOXES:]):
        yield from _row("", f"and {more:,} more, which --json lists")
    if status.users:
        yield from _row("Users", f"{status.users:,}, each with a home in {status.home}/users")


def _home(status: Status) -> Iterator[str]:
    yield f"Home        {printable(status.home)}"
    others = {"unlabelled": status.unlabelled, "forgotten": status.forgotten}
    counts = {"spam": status.spam, "ham": status.ham}
    counts |= {name: count for name, count in others.items() if count}
    yield f"Lessons     {', '.join(f'{count:,} {name}' for name, count in counts.items())}"
    if labelled := status.spam + status.ham:
        assumed = labelled - status.told
        yield f"            {status.told:,} told by you, {assumed:,} assumed from where they lay"
    doubts = [
        f"{status.doubted_as[label]:,} {label} that read like {other}"
        for label, other in (("ham", "spam"), ("spam", "ham"))
        if status.doubted_as[label]
    ]
    if doubts:
        yield f"Doubted     {' and '.join(doubts)}"
    if status.waiting:
        count = "1 message has" if status.waiting == 1 else f"{status.waiting:,} messages have"
        yield from _row("Waiting", f"{count} taught nothing yet. {_WHEN_MAIL_TEACHES}")
    yield from _model(status)
    if status.runs:
        yield "Recent runs that changed lessons"
    for run in status.runs[-_SHOWN_RUNS:]:
        done = [f"{run[name]:,} {name.replace('_', ' ')}" for name in _RUN_COUNTS if run.get(name)]
        yield f"  {run['id']:5}  {local_time(run['time'])}  {run['command']:7} {', '.join(done)}"


def _model(status: Status) -> Iterator[str]:
    if status.uses_site_model:
        yield "Model       the site's, until this user has enough lessons"
    elif status.thresholds and status.model_age_seconds is not None:
        age = duration(status.model_age_seconds)
        yield f"Model       {status.words:,} words, {status.method}, fitted {age} ago"
        spam, ham = status.thresholds["spam"], status.thresholds["ham"]
        yield f"Thresholds  ham below {ham:+.1f} bits, spam from {spam:+.1f}"
