"""An evaluation as one HTML page, which runs no script and loads nothing."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from spamscore.evaluation.misfiled import Suspect
from spamscore.evaluation.result import Evaluation
from spamscore.show import evaluation_plots as plots
from spamscore.show import evaluation_sentences as sentences
from spamscore.show import evaluation_tables as tables
from spamscore.show.text import printable

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>spamscore on your mail</title>
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1d2329; --dim: #5b6670; --rule: #e1e5e9;
  --ham: #12806f; --spam: #cf4520; --main: #2458c6 }
@media (prefers-color-scheme: dark) { :root { --page: #15191d; --ink: #e5e9ed; --dim: #9aa6b1;
  --rule: #2e363e; --ham: #3fbfa9; --spam: #f2825f; --main: #7ba6ff } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page);
  max-width: 960px; margin: 2.5rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem; margin: 0 } h2 { font-size: 1.1rem; margin: 2.2rem 0 0 }
p { margin: .3rem 0 .8rem } .lead { font-size: 1.25rem } .cards + p { margin-top: 1rem }
pre { border: 1px solid var(--rule); border-radius: 8px; padding: .6rem .9rem; margin: 0 0 1rem }
section + p { margin-top: .8rem } p, pre { overflow-wrap: anywhere }
.pairs { display: grid; gap: 0 2.5rem;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)) }
.pairs section { display: grid; grid-row: span 3; grid-template: subgrid / minmax(0, 1fr) }
.cards { display: grid; gap: .7rem; margin-top: 1.3rem;
  grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)) }
.cards div { border: 1px solid var(--rule); border-radius: 8px; padding: .7rem .9rem }
.cards b { display: block; font-size: 1.7rem; line-height: 1.3 }
small { display: block; color: var(--dim) }
.wide { overflow-x: auto } .wide svg { min-width: 640px }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .45rem; text-align: right; vertical-align: top;
  border-bottom: 1px solid var(--rule) }
td { white-space: nowrap } th { color: var(--dim); font-weight: 400; font-size: .85rem }
th:first-child, td:first-child, .mail { text-align: left } .now { font-weight: 700 }
td.mail { white-space: normal; overflow-wrap: anywhere; width: 100% }
td.ham, td.spam { min-width: 3.5rem }
svg { display: block; width: 100%; overflow: visible } text { font-size: 12px; fill: var(--dim) }
polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
circle, rect { fill: currentColor } .faint { opacity: .4 }
.grid { color: var(--rule); stroke-width: 1 }
.guide { color: var(--dim); stroke-width: 1; stroke-dasharray: 5 4 }
.ham { color: var(--ham) } .spam { color: var(--spam) } .series0 { color: var(--main) }
.series1 { color: #d9930d } .series2 { color: #b35cc4 } .series3 { color: #3aa657 }
.series4 { color: #8a939b }
.key { text-align: center; font-size: .85rem } .key span { display: inline-block; margin: 0 .5rem }
.key i { display: inline-block; width: .7em; height: .7em; margin-right: .35em;
  background: currentColor }
</style>
"""


def evaluation_page(found: Evaluation, config_path: str) -> str:
    parts = [*_opening(found), *_advice(found, config_path), *_plots(found)]
    if len(found.replays) > 1:
        parts += _methods(found)
    return _HEAD + "\n".join(parts) + "\n</html>\n"


def _opening(found: Evaluation) -> Iterator[str]:
    yield f'<h1>spamscore on your mail</h1><p class="lead">{escape(sentences.headline(found))}</p>'
    yield '<div class="cards">'
    for name, count, share, interval in tables.outcome_rows(found.replays[0]).rows:
        yield f"<div>{name}<b>{share}</b><small>{count}<br>likely {interval}</small></div>"
    yield f"</div>{_paragraph(sentences.outlook(found))}"
    yield f"<small>{escape(sentences.procedure(found))}</small>"


def _advice(found: Evaluation, config_path: str) -> Iterator[str]:
    if found.doubted is not None:
        head = '<tr><th>filed as<th>doubt<th>bits<th class="mail">message'
        rows = "".join(map(_suspect, found.misfiled))
        table = f"<table>{head}{rows}</table>" if rows else ""
        yield _section("Mail that may be misfiled", sentences.misfiled(found), table)
    advice, setting = sentences.threshold_advice(found), ""
    if advice.setting:
        setting = _paragraph(sentences.where_to_set(printable(config_path)))
        setting += f"<pre>{escape(advice.setting)}</pre>"
    yield _section("The spam threshold", advice.text, setting)


def _plots(found: Evaluation) -> Iterator[str]:
    replay = found.replays[0]
    histogram = f'<div class="wide">{plots.histogram_plot(replay)}</div>'
    yield _section("Scores", sentences.SCORES, histogram)
    yield '<div class="pairs">'
    cuts = _table(tables.threshold_rows(found))
    note = f"This is what junking from other scores would have done. {sentences.about_cuts(replay)}"
    yield _section("Other thresholds", note, cuts)
    yield _section(
        "What would another threshold trade?",
        "The line runs through every threshold, and the dot is yours. Nearer the top left is"
        f" better. {sentences.ranking(replay)}",
        plots.roc_plot(found),
    )
    if replay.learning_curve:
        yield _section(
            "Is it getting better?",
            "These are its errors on new mail as the lessons grew, so the lines should fall."
            " The early points rest on few messages.",
            plots.learning_plot(replay),
        )
    yield _section(
        "Can its probabilities be believed?",
        f"They can if the dots lie near the diagonal. {sentences.honesty(replay.calibration)}",
        plots.calibration_plot(replay),
    )
    yield "</div>"


def _methods(found: Evaluation) -> Iterator[str]:
    yield _section("Methods", sentences.METHODS, _table(tables.method_rows(found)))
    yield _section("Naive Bayes", sentences.EMBEDDING, _table(tables.embedding_rows(found)))
    yield from map(_paragraph, sentences.embedding_notes(found))


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _section(title: str, note: str, content: str) -> str:
    return f"<section><h2>{title}</h2>{_paragraph(note)}<div>{content}</div></section>"


def _table(rows: tables.Rows) -> str:
    lines = ["<tr>" + "".join(f"<th>{escape(heading)}" for heading in rows.headings)]
    for row in rows.rows:
        start = '<tr class="now">' if tables.IN_FORCE in row[0] else "<tr>"
        lines.append(start + "".join(f"<td>{escape(cell)}" for cell in row))
    return f'<div class="wide"><table>{"".join(lines)}</table></div>'


def _suspect(suspect: Suspect) -> str:
    subject, sender, path = (
        escape(printable(text))
        for text in (suspect.subject or "(no subject)", suspect.sender, suspect.path)
    )
    return (
        f'<tr><td class="{suspect.label}">{suspect.label}'
        f"<td>{tables.chance_text(suspect.chance_wrong)}<td>{suspect.bits:+.1f}"
        f'<td class="mail">{subject}<small>{sender}</small><small>{path}</small>'
    )
