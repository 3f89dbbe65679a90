from __future__ import annotations

import signal
import sys
from contextlib import suppress

import click

from spamscore.cli.keys import discard_typed_ahead, next_key, single_keys
from spamscore.cli.options import PATH, complain_of, home_option, json_option, print_json
from spamscore.cli.reading import progress_bar
from spamscore.errors import AccountFault
from spamscore.home import Home
from spamscore.lessons.lesson import Label
from spamscore.reviewing.sitting import QUESTIONS, Review, Sitting, review
from spamscore.show import review as show
from spamscore.show.console import rendered

_LABELS = {"s": Label.SPAM, "h": Label.HAM}
_SKIP, _UNDO, _QUIT = " ", "u", "q"
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGTERM)


@click.command("review")
@click.argument("accounts", nargs=-1, type=PATH, metavar="[ACCOUNT]...")
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=QUESTIONS,
    metavar="N",
    help=f"Ask about at most this many messages, in place of {QUESTIONS}.",
)
@click.option("--list", "only_lists", is_flag=True, help="List the messages, and ask nothing.")
@home_option
@json_option
def command(
    *, accounts: tuple[str, ...], count: int, only_lists: bool, home: Home, as_json: bool
) -> int:
    """Answer spam or ham for the mail that the filter would learn most from.

    It shows one message at a time: doubted lessons, Unsure, and likely ham in Junk. Press s for
    spam, h for ham, the space bar to skip, u to undo and q to quit. Each answer is learned, and
    moves the message to Junk or out of it. Without a terminal the messages are only listed.

    ACCOUNT is imaps://USER@HOST, a name under [accounts] in config.toml, or a maildir. With none,
    it is every account that this home has learned from.
    """
    if as_json or only_lists or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        with progress_bar(quiet=False) as progress:
            found = review(accounts, home=home, count=count, progress=progress)
        if as_json:
            print_json(found.as_json())
        else:
            sys.stdout.writelines(f"{line}\n" for line in show.listing_lines(found.questions))
        _complain_of(found)
    else:
        _say("Looking for the mail that is most worth an answer...")
        with progress_bar(quiet=False) as progress:
            sitting = Sitting(accounts, home=home, count=count, progress=progress)
        found = sitting.review
        _sit(sitting)
    return min((error.exit_code for error in found.failures.values()), default=0)


def _complain_of(found: Review) -> None:
    complain_of([*map(str, found.failures.values()), *found.problems])


def _sit(sitting: Sitting) -> None:
    """However it ends, the answers so far go into the model."""
    with sitting:
        _complain_of(sitting.review)
        if not sitting.question:
            _say(show.NOTHING_TO_ASK)
            return
        for each in _ENDING_SIGNALS:
            signal.signal(each, _end)
        try:
            with suppress(EOFError), single_keys():
                while _take_turn(sitting):
                    pass
        finally:
            for each in _ENDING_SIGNALS:  # a closed terminal sends more than one
                signal.signal(each, signal.SIG_IGN)
            with suppress(OSError):
                _say(show.summary(sitting.answers))
    if sitting.answers:
        _say("The model is up to date.")


def _end(*_: object) -> None:
    raise KeyboardInterrupt


def _take_turn(sitting: Sitting) -> bool:
    """False once the person quits."""
    question, total = sitting.question, len(sitting.review.questions)
    keys = {_QUIT, *([_UNDO] if sitting.position else []), *([*_LABELS, _SKIP] if question else [])}
    view = show.question_view(question, sitting.position + 1, total) if question else show.THE_END
    discard_typed_ahead()
    _say(view)
    _say(show.keys_line(can_answer=bool(question), can_undo=_UNDO in keys))
    while (key := next_key()) not in keys:
        pass
    if key in _LABELS:
        _say(show.answered(_LABELS[key], sitting.answer(_LABELS[key])))
    elif key == _SKIP:
        sitting.skip()
        _say("Skipped.")
    elif key == _UNDO:
        try:
            _say(show.undone(sitting.undo()))
        except AccountFault as fault:
            _say(show.not_undone(fault))
    return key != _QUIT


def _say(view: show.View) -> None:
    sys.stdout.write(rendered(view))
    sys.stdout.flush()
