"""What `train` and `forget` print."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from spamscore.learn.report import Report
from spamscore.show.text import printable


def report_lines(report: Report) -> Iterator[str]:
    if report.dry_run:
        yield f"{'role':10} {'messages':>8}  folder"
        for folder in report.folders:
            yield printable(f"{folder.role:10} {folder.messages:8,}  {folder.name}")
        yield "\nDry run; a real one would give:"
    elif report.run:
        yield f"Run {report.run}"
    yield _count("learned", sum(report.learned.values()), _listed(report.learned))
    relabelled = {f"to {label}": count for label, count in report.relabelled.items()}
    yield _count("relabelled", sum(relabelled.values()), _listed(relabelled))
    yield _count("known", report.known)
    yield _count("waiting", report.waiting, "new, or not called ham, and you have not acted on it")
    if report.taken_back:
        yield _count("taken back", report.taken_back)
    if report.unlabelled:
        yield _count("unlabelled", report.unlabelled)
    yield _count("skipped", sum(report.skipped.values()), _listed(report.skipped))
    if correction := report.correction:
        yield (
            f"This {correction.label} scored {correction.bits_before:+.1f} bits before,"
            f" and {correction.bits_after:+.1f} after ({correction.verdict_after})."
        )
    if not report.dry_run:
        yield from _model_lines(report)


def forget_lines(report: Report) -> Iterator[str]:
    yield _count("forgotten", report.forgotten)
    if report.skipped:
        yield _count("skipped", sum(report.skipped.values()), _listed(report.skipped))
    yield from _model_lines(report)


def _model_lines(report: Report) -> Iterator[str]:
    header = report.header
    if header:
        yield printable(
            f"Model: {header['spam']:,} spam, {header['ham']:,} ham,"
            f" {header['word_count']:,} words, {header['method']}, in {report.model}"
        )
        if unlabelled := header.get("unlabelled"):
            yield printable(unlabelled["summary"])
    elif report.run:
        yield "The lessons are stored. Another run, still at work, will refit the model."


def _count(name: str, count: int, detail: str = "") -> str:
    return f"  {name:10} {count:7,}" + (f"  ({detail})" if count and detail else "")


def _listed(counts: Mapping[str, int]) -> str:
    return printable(", ".join(f"{count:,} {name}" for name, count in counts.items() if count))
