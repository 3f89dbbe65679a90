from __future__ import annotations

from collections.abc import Sequence

from spamscore.cli.options import print_json
from spamscore.home import Home
from spamscore.reports.vocabulary import explain_words, top_words
from spamscore.show.console import rendered
from spamscore.show.vocabulary import top_view, words_view


def show_top(home: Home, count: int, *, details: bool, as_json: bool) -> None:
    report = top_words(count, home)
    if as_json:
        print_json(report.as_json())
    else:
        print(rendered(top_view(report, details=details)), end="")


def show_words(
    home: Home, words: Sequence[str], *, lessons: bool, details: bool, as_json: bool
) -> None:
    report = explain_words(words, home, lessons=lessons)
    if as_json:
        print_json(report.as_json())
    else:
        print(rendered(words_view(report, details=details)), end="")
