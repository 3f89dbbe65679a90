"""What `evaluate` prints."""

from __future__ import annotations

import math
from collections.abc import Iterator
from textwrap import indent

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from spamscore.evaluation.curves import Bin
from spamscore.evaluation.misfiled import Suspect
from spamscore.evaluation.result import Evaluation
from spamscore.show import evaluation_sentences as sentences
from spamscore.show import evaluation_tables as tables
from spamscore.show.console import STYLES, mail_text, rendered
from spamscore.show.text import printable

_LONGEST_ARM = 30  # cells on each side of the pivot; with the names, this fills 80 columns


def evaluation_text(found: Evaluation, config_path: str) -> str:
    sections = [
        _paragraphs(
            Text(sentences.headline(found), "bold"),
            _table(tables.outcome_rows(found.replays[0])),
            sentences.outlook(found),
            Text(sentences.procedure(found), "dim"),
        ),
        _misfiled(found) if found.doubted is not None else "",
        _threshold(found, config_path),
        _scores(found),
        _methods(found) if len(found.replays) > 1 else "",
    ]
    return "\n".join(filter(None, sections))


def _paragraphs(*parts: RenderableType) -> str:
    return "\n".join(rendered(part) for part in parts if part)


def _section(title: str, *parts: RenderableType) -> str:
    return rendered(Text(title, "bold")) + _paragraphs(*parts)


def _misfiled(found: Evaluation) -> str:
    start = _section("Mail that may be misfiled", sentences.misfiled(found))
    return start + "\n" * bool(found.misfiled) + "".join(map(_suspect, found.misfiled))


def _threshold(found: Evaluation, config_path: str) -> str:
    advice = sentences.threshold_advice(found)
    parts = [_section("The spam threshold", advice.text)]
    if advice.setting:  # not folded, so that the path can be pasted
        parts += [f"{sentences.where_to_set(printable(config_path))}\n"]
        parts += [f"{indent(advice.setting, '    ')}\n"]
    note = Text(sentences.about_cuts(found.replays[0]), "dim")
    return "\n".join([*parts, _paragraphs(_table(tables.threshold_rows(found)), note)])


def _scores(found: Evaluation) -> str:
    replay = found.replays[0]
    measures = f"{sentences.ranking(replay)} {sentences.honesty(replay.calibration)}"
    return _section("Scores", sentences.SCORES, _Histogram(replay.histogram), measures.strip())


def _methods(found: Evaluation) -> str:
    return _section(
        "Methods",
        sentences.METHODS,
        _table(tables.method_rows(found)),
        sentences.EMBEDDING,
        _table(tables.embedding_rows(found)),
        *sentences.embedding_notes(found),
    )


def _table(rows: tables.Rows) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    # On a narrow screen, cells fold, since a cut figure would be another figure.
    for at, heading in enumerate(rows.headings):
        table.add_column(heading, justify="right" if at else "left", overflow="fold")
    for row in rows.rows:
        table.add_row(*row, style="bold" if tables.IN_FORCE in row[0] else "")
    return table


def _suspect(suspect: Suspect) -> str:
    subject = mail_text(suspect.subject or "(no subject)")
    line = Text.assemble(
        (f"filed as {suspect.label:4}", STYLES[suspect.label]),
        f" {tables.chance_text(suspect.chance_wrong):>4} doubt  ",
        subject,
        no_wrap=True,
        overflow=subject.overflow,
    )
    # The path is never cut or folded, so that it can be pasted.
    return f"{rendered(Group(line))}    {printable(suspect.path)}\n"


class _Histogram:
    """Ham to the left and spam to the right, as on the balance."""

    def __init__(self, bins: list[Bin]) -> None:
        self._bins = bins
        self._most = max(max(span.ham, span.spam) for span in bins)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        block, pivot, rule = "#|-" if options.ascii_only else "█│─"
        names = max(len(tables.bin_text(span)) for span in self._bins)
        digits = len(f"{self._most:,}") + 1
        side = max(digits + 4, min(_LONGEST_ARM, (options.max_width - names - 3) // 2))

        def bar(count: int) -> str:
            return block * math.ceil((side - digits) * math.sqrt(count / self._most))

        yield Text(f"{'bits':>{names}} {'ham ':>{side}}{pivot} spam", "dim")
        verdict = "ham"
        for span in self._bins:
            if span.low is not None and span.verdict != verdict:
                verdict = span.verdict
                mark = f"{rule * 2} {verdict} from {tables.edge_text(span.low)} bits "
                yield Text(" " * (names + 1) + mark.ljust(2 * side + 1, rule), STYLES[verdict])
            ham = f"{span.ham:,} {bar(span.ham)}" if span.ham else ""
            spam = f"{bar(span.spam)} {span.spam:,}" if span.spam else ""
            yield Text.assemble(
                f"{tables.bin_text(span):>{names}} ",
                (ham.rjust(side), STYLES["ham"]),
                (pivot, "dim"),
                (spam, STYLES["spam"]),
            )
